"""The settings that allow and forbid MCP servers."""

from __future__ import annotations

import re
from typing import Any

from ..._base.files import is_within
from ..._formats.values import as_list, as_map, as_text
from ..._model.findings import SWITCHED_OFF, Reason, Subject
from ..._model.setup import Project, Server
from ..._runtime.rules import wildcards
from .config import Config, last_value


def admit(config: Config, subject: Subject, parsed: Server | Reason) -> Server | None:
    """The server, unless it is malformed or a setting rules it out."""
    if isinstance(parsed, Reason):
        config.reader.report(subject, parsed)
    elif setting := forbidding_setting(config, parsed, parsed.project):
        config.reader.report(subject, SWITCHED_OFF.saying(setting=setting))
    else:
        return parsed
    return None


def forbidding_setting(config: Config, server: Server, project: Project | None) -> str | None:
    if config.has_managed_servers and not is_within(server.origin, config.managed_folder):
        return "managed-mcp.json"
    layers = config.layers(project)
    if any(_is_listed(server, layer.values.get("deniedMcpServers")) for layer in layers):
        return "deniedMcpServers"
    if last_value(config.managed, "allowManagedMcpServersOnly") is True:
        layers = config.managed
    allow_lists = [layer.values["allowedMcpServers"] for layer in layers if "allowedMcpServers" in layer.values]
    entries = [as_map(entry) for listed in allow_lists for entry in as_list(listed)]
    # Anyone can give a server an allowed name, so a name counts only while no entry says what must be behind it.
    key = "serverUrl" if server.url else "serverCommand"
    is_allowed = not allow_lists or _is_listed(server, [it for it in entries if key in it] or entries)
    return None if is_allowed else "allowedMcpServers"


def _is_listed(server: Server, entries: Any) -> bool:
    return any(
        entry.get("serverName") == server.name
        or entry.get("serverCommand") == [server.command, *server.args]
        or bool(server.url and url_matches(as_text(entry.get("serverUrl")), server.url))
        for entry in map(as_map, as_list(entries))
    )


def url_matches(pattern: str, url: str) -> bool:
    """A pattern with no path is for every path. A star in the host does not reach into the path."""
    (site, path), (wanted_site, wanted_path) = _site_and_path(url), _site_and_path(pattern)
    return wildcards.matches(wanted_site, site) and wildcards.matches(wanted_path or "*", path or "/")


def _site_and_path(url: str) -> tuple[str, str]:
    site = re.match(r"(?:[^/]*://)?[^/?#]*", url)
    end = site.end() if site else 0
    return re.sub(r"(?<=://).*@|\.(?=(?::\d+)?$)", "", url[:end]).lower(), url[end:]
