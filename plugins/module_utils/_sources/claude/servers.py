"""MCP servers, from the state file, .mcp.json files, managed policy and Claude Desktop."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from typing import Any

from ..._base.files import is_within
from ..._formats.values import as_map, as_strings
from ..._model.findings import (
    MALFORMED,
    NOT_APPROVED,
    SHADOWED,
    SWITCHED_OFF,
    UNTRUSTED,
    Subject,
    missing_project,
)
from ..._model.options import PROMOTE_PROJECT_MCP
from ..._model.setup import Project, Server
from .config import Config, last_value
from .managed import PLUGINS_ONLY, is_left_to_plugins
from .server_fields import parse_server
from .server_limits import admit

DESKTOP_FOLDERS = ("Library/Application Support/Claude", ".config/Claude")


class ServerReader:
    def __init__(self, config: Config) -> None:
        self._config = config
        self._reader = config.reader

    def read(self) -> list[Server]:
        config = self._config
        servers = self._strongest(self._users_own())
        found = {it.path: self._strongest(self._of_project(it)) for it in config.projects_and_home}
        for path, own in found.items():
            # A main checkout's server that is made global is there in its worktrees too.
            is_promoted = config.options.allows(PROMOTE_PROJECT_MCP)
            promoted = found.get(config.main_checkouts.get(path, ""), []) if is_promoted else []
            taken = {server.name for server in promoted}
            servers += [server for server in own if server.name not in taken]
        for path, entry in config.state.projects.items():
            if config.options.covers(path) and not os.path.isdir(path):
                for name in as_map(entry.get("mcpServers")):
                    self._reader.report(_subject(name, config.state_file), missing_project(path))
        return servers

    def _strongest(self, candidates: Iterator[Server]) -> list[Server]:
        servers: dict[str, Server] = {}
        for server in candidates:
            winner = servers.setdefault(server.name, server)
            if winner is not server:
                self._reader.report(_subject(server.name, server.origin), SHADOWED.saying(winner=winner.origin))
        return list(servers.values())

    def _users_own(self) -> Iterator[Server]:
        config = self._config
        yield from self._parse(self._listed_in(config.managed_servers_file), config.managed_servers_file, None)
        for settings in config.managed:
            yield from self._parse(settings.values.get("managedMcpServers"), settings.path, None)
        yield from self._parse(config.state.servers, config.state_file, None)
        for folder in DESKTOP_FOLDERS:
            path = f"{config.home}/{folder}/claude_desktop_config.json"
            if not os.path.lexists(path):
                self._reader.unavailable.add(path)
            for server in self._parse(self._listed_in(path), path, None):
                yield server._replace(expands_variables=False)

    def _of_project(self, project: Project) -> Iterator[Server]:
        config = self._config
        entry = config.recorded_for(project)
        switched_off = set(as_strings(entry.get("disabledMcpServers")))
        candidates = [
            *self._parse(entry.get("mcpServers"), config.state_file, project),
            *self._approved(project, entry),
        ]
        for server in candidates:
            if server.name in switched_off:
                reason = SWITCHED_OFF.saying(setting="disabledMcpServers")
                self._reader.report(_subject(server.name, server.origin), reason)
            else:
                yield server

    def _approved(self, project: Project, entry: dict[str, Any]) -> Iterator[Server]:
        config = self._config
        places = [entry, *(layer.values for layer in config.layers(project))]
        rejected = rejected_in(config, project)
        accepted = {name for place in places for name in as_strings(place.get("enabledMcpjsonServers"))}
        accepts_all = last_value(config.layers(project), "enableAllProjectMcpServers") is True
        for folder in config.folders_above(project) if project.trusted else [project.path]:
            path = f"{folder}/.mcp.json"
            boundary = config.boundary(project) if is_within(folder, config.boundary(project)) else ""
            for name, raw in as_map(self._listed_in(path, boundary)).items():
                if project.trusted and name not in rejected and (accepts_all or name in accepted):
                    yield from self._parse({name: raw}, path, project)
                elif folder == project.path:
                    reason = NOT_APPROVED if project.trusted else UNTRUSTED.saying(project=project.path)
                    self._reader.report(_subject(name, path), reason)

    def _listed_in(self, path: str, boundary: str = "") -> Any:
        subject = _subject(os.path.basename(path), path)
        values = self._reader.json(subject, boundary) or {}
        if "mcpServers" not in values and path.endswith("/.mcp.json") and values:
            self._reader.report(subject, MALFORMED.saying(problem="its servers are not inside mcpServers"))
        return values.get("mcpServers")

    def _parse(self, listed: Any, origin: str, project: Project | None) -> Iterator[Server]:
        if listed and not isinstance(listed, dict):
            self._reader.unreadable(_subject("mcpServers", origin), "mcpServers is not an object")
        for name, raw in as_map(listed).items():
            if is_left_to_plugins(self._config, "mcp") and not is_within(origin, self._config.managed_folder):
                self._reader.report(_subject(name, origin), SWITCHED_OFF.saying(setting=PLUGINS_ONLY))
            elif server := admit(self._config, _subject(name, origin), parse_server(name, origin, project, raw)):
                yield server


class Endpoints:
    """Claude Code does not start a plugin's server if another has the same command line or address."""

    def __init__(self, configured: Iterable[Server]) -> None:
        self._names: dict[tuple[Project | None, tuple[str, ...]], str] = {}
        for server in configured:
            self.add(server, server.name)

    def add(self, server: Server, name: str) -> None:
        # These stand for something else in each plugin.
        if not any("${CLAUDE_PLUGIN_" in word or "${user_config." in word for word in _endpoint(server)):
            self._names.setdefault((server.project, _endpoint(server)), name)

    def name_of(self, server: Server) -> str | None:
        return self._names.get((None, _endpoint(server))) or self._names.get((server.project, _endpoint(server)))


def _endpoint(server: Server) -> tuple[str, ...]:
    return (server.url, server.command, *server.args)


def rejected_in(config: Config, project: Project) -> set[str]:
    """The names that the user, or any layer of settings, has rejected among the servers of a .mcp.json."""
    layers = (config.user, *config.own_layers(project), *config.managed)
    places = (config.recorded_for(project), *(layer.values for layer in layers))
    return {name for place in places for name in as_strings(place.get("disabledMcpjsonServers"))}


def _subject(name: str, origin: str) -> Subject:
    return Subject("mcp", "server", name, origin)
