"""MCP servers, from the state file, .mcp.json files, managed policy and Claude Desktop."""

from __future__ import annotations

import math
import os
from collections.abc import Iterator
from fnmatch import fnmatchcase
from typing import Any

from ..._files import ancestry, is_within
from ..._findings import (
    ADAPTED,
    HELD,
    MALFORMED,
    PROJECT_GONE,
    SHADOWED,
    SWITCHED_OFF,
    UNSUPPORTED,
    UNTRUSTED,
    Reason,
    Subject,
)
from ..._formats.values import as_list, as_map, as_strings, as_text
from ..model import Project, Server
from .config import Config, last_value

NOT_APPROVED = Reason(
    "not_approved", HELD, "It is not approved for this project. Approve it in Claude Code to move it."
)
HEADERS_HELPER = Reason(
    "headers_helper", UNSUPPORTED, "agy cannot run a headersHelper. Add the server to agy with OAuth or fixed headers."
)
SIGN_IN = Reason("sign_in_again", ADAPTED, "Sign in to it again under agy: credentials are never copied.")
DISABLED = Reason("arrives_disabled", ADAPTED, "It says `disabled`, which Claude Code ignores and agy obeys.")

DESKTOP_FOLDERS = ("Library/Application Support/Claude", ".config/Claude")
_TRANSPORTS = {"stdio": "stdio", "http": "http", "streamable-http": "http", "sse": "sse", "ws": "ws"}


def _problem(raw: Any) -> str | None:
    if not isinstance(raw, dict):
        return "the entry is not an object"
    if as_text(raw.get("type")).lower() not in (*_TRANSPORTS, ""):
        return "its type is unknown"
    for key, kind in (("args", list), ("env", dict), ("headers", dict)):
        value = raw.get(key) or kind()
        members = value.values() if isinstance(value, dict) else value
        if not isinstance(value, kind) or any(isinstance(member, (dict, list)) for member in members):
            return f"{key} is not a {'list' if kind is list else 'map'} of strings"
    return None


def parse_server(name: str, origin: str, project: Project | None, raw: Any) -> Server | Reason:
    if problem := _problem(raw):
        return MALFORMED.saying(problem=problem)
    command, url = as_text(raw.get("command")), as_text(raw.get("url") or raw.get("httpUrl")).strip()
    transport = _TRANSPORTS.get(as_text(raw.get("type")).lower(), "http" if url and not command else "stdio")
    if not (command.strip() if transport == "stdio" else url):
        return MALFORMED.saying(problem="it has no command" if transport == "stdio" else "it has no url")
    if transport == "stdio" and command.startswith(("http://", "https://")):
        return MALFORMED.saying(problem="its command is a URL, so it was added without --transport")
    if raw.get("headersHelper"):
        return HEADERS_HELPER
    settings = _settings(raw)
    differences = [reason for key, reason in (("disabled", DISABLED), ("oauth", SIGN_IN)) if raw.get(key)]
    server = Server(name, origin, project, transport, settings=settings, differences=differences)
    if transport == "stdio":
        args = [as_text(arg) for arg in raw.get("args") or ()]
        return server._replace(command=command, args=args, env=_strings(raw.get("env")))
    return server._replace(url=url, headers=_strings(raw.get("headers")))


def _strings(value: Any) -> dict[str, str]:
    return {name: as_text(member) for name, member in as_map(value).items() if member is not None}


def _settings(raw: dict[str, Any]) -> dict[str, Any]:
    settings: dict[str, Any] = {}
    timeout = raw.get("timeout")
    if isinstance(timeout, (int, float)) and 1000 <= timeout < 2**40:
        settings["timeoutSeconds"] = math.ceil(timeout / 1000)
    if client := as_text(as_map(raw.get("oauth")).get("clientId")):
        settings["oauth"] = {"clientId": client}
    if raw.get("disabled"):
        settings["disabled"] = True
    return settings


class ServerReader:
    def __init__(self, config: Config) -> None:
        self._config = config
        self._log = config.log
        self._managed_file = f"{config.options.claude_managed_dir}/managed-mcp.json"
        self._is_managed_only = os.path.lexists(self._managed_file)

    def read(self) -> list[Server]:
        config = self._config
        servers = self._strongest(self._users_own())
        for project in config.projects_and_home:
            servers += self._strongest(self._of_project(project))
        for path, entry in config.state.projects.items():
            if config.options.covers(path) and not os.path.isdir(path):
                for name in as_map(entry.get("mcpServers")):
                    self._log.report(_subject(name, config.state_file), PROJECT_GONE.saying(project=path))
        return servers

    def _strongest(self, candidates: Iterator[Server]) -> list[Server]:
        servers: dict[str, Server] = {}
        for server in candidates:
            winner = servers.setdefault(server.name, server)
            if winner is not server:
                self._log.report(_subject(server.name, server.origin), SHADOWED.saying(winner=winner.origin))
        return list(servers.values())

    def _users_own(self) -> Iterator[Server]:
        config = self._config
        yield from self._parse(self._listed_in(self._managed_file), self._managed_file, None)
        for settings in config.managed:
            yield from self._parse(settings.values.get("managedMcpServers"), settings.path, None)
        yield from self._parse(config.state.servers, config.state_file, None)
        for folder in DESKTOP_FOLDERS:
            path = f"{config.home}/{folder}/claude_desktop_config.json"
            if not os.path.lexists(path):
                self._log.unavailable.add(path)
            for server in self._parse(self._listed_in(path), path, None):
                yield server._replace(expands_variables=False)

    def _of_project(self, project: Project) -> Iterator[Server]:
        config = self._config
        entry = config.state.projects.get(project.path, {})
        switched_off = set(as_strings(entry.get("disabledMcpServers")))
        candidates = [
            *self._parse(entry.get("mcpServers"), config.state_file, project),
            *self._approved(project, entry),
        ]
        for server in candidates:
            if server.name in switched_off:
                self._log.report(
                    _subject(server.name, server.origin), SWITCHED_OFF.saying(setting="disabledMcpServers")
                )
            else:
                yield server

    def _approved(self, project: Project, entry: dict[str, Any]) -> Iterator[Server]:
        config = self._config
        places = [entry, *(layer.values for layer in config.layers(project))]
        rejected = {name for place in places for name in as_strings(place.get("disabledMcpjsonServers"))}
        accepted = {name for place in places for name in as_strings(place.get("enabledMcpjsonServers"))}
        accepts_all = last_value(config.layers(project), "enableAllProjectMcpServers") is True
        for folder in folders_above(project.path, config.home) if project.trusted else [project.path]:
            path = f"{folder}/.mcp.json"
            boundary = config.boundary(project) if is_within(folder, config.boundary(project)) else ""
            for name, raw in as_map(self._listed_in(path, boundary)).items():
                if project.trusted and name not in rejected and (accepts_all or name in accepted):
                    yield from self._parse({name: raw}, path, project)
                elif folder == project.path:
                    reason = NOT_APPROVED if project.trusted else UNTRUSTED.saying(project=project.path)
                    self._log.report(_subject(name, path), reason)

    def _listed_in(self, path: str, boundary: str = "") -> Any:
        subject = _subject(os.path.basename(path), path)
        values = self._log.json(subject, boundary) or {}
        if "mcpServers" not in values and path.endswith("/.mcp.json") and values:
            self._log.report(subject, MALFORMED.saying(problem="its servers are not inside mcpServers"))
        return values.get("mcpServers")

    def _parse(self, listed: Any, origin: str, project: Project | None) -> Iterator[Server]:
        if listed and not isinstance(listed, dict):
            self._log.unreadable(_subject("mcpServers", origin), "mcpServers is not an object")
        for name, raw in as_map(listed).items():
            if server := self.admit(_subject(name, origin), parse_server(name, origin, project, raw)):
                yield server

    def admit(self, subject: Subject, parsed: Server | Reason) -> Server | None:
        """The server, unless it is malformed or an administrator has ruled it out."""
        if isinstance(parsed, Reason):
            self._log.report(subject, parsed)
        elif setting := self._forbidding_setting(parsed):
            self._log.report(subject, SWITCHED_OFF.saying(setting=setting))
        else:
            return parsed
        return None

    def _forbidding_setting(self, server: Server) -> str | None:
        if self._is_managed_only and not is_within(server.origin, self._config.options.claude_managed_dir):
            return "managed-mcp.json"
        layers = self._config.layers(None)
        if any(_is_listed(server, layer.values.get("deniedMcpServers")) for layer in layers):
            return "deniedMcpServers"
        allowed = last_value(layers, "allowedMcpServers")
        return "allowedMcpServers" if allowed is not None and not _is_listed(server, allowed) else None


def _is_listed(server: Server, entries: Any) -> bool:
    return any(
        entry.get("serverName") == server.name
        or entry.get("serverCommand") == [server.command, *server.args]
        or bool(server.url and fnmatchcase(server.url, as_text(entry.get("serverUrl"))))
        for entry in map(as_map, as_list(entries))
    )


def folders_above(path: str, home: str) -> list[str]:
    """A project's folder and those above it, as far as the home if it is in one."""
    return [folder for folder in ancestry(path) if is_within(folder, home) or not is_within(path, home)]


def _subject(name: str, origin: str) -> Subject:
    return Subject("mcp", "server", name, origin)
