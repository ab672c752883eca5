"""Permission rules, from every settings file."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence

from ..._findings import SWITCHED_OFF, Subject
from ..._formats.values import as_list, as_strings
from ..._runtime.names import sanitised
from ..model import Plugin, Project, Rules, Server
from .config import Config, last_value
from .servers import forbidding_setting

_LISTS = ("allow", "ask", "deny")
_SERVER_LISTS = ("allowedMcpServers", "deniedMcpServers")


def read_rules(config: Config, servers: Sequence[Server], plugins: Sequence[Plugin]) -> list[Rules]:
    rules = list(_written(config))
    # agy has no per-project switch for a global server, so one that is off in a project is denied there.
    for project in config.projects:
        names = dict.fromkeys(_servers_off_in(config, project, servers, plugins))
        if denied := [f"mcp__{sanitised(name)}" for name in names]:
            rules.append(Rules(config.state_file, project, project.path, deny=denied))
    return rules


def _written(config: Config) -> Iterator[Rules]:
    is_managed_only = last_value(config.managed, "allowManagedPermissionRulesOnly") is True
    for settings in config.every_file:
        permissions = settings.values.get("permissions") or {}
        subject = Subject("permissions", "rule list", "permissions", settings.path, guardrail=True)
        if not isinstance(permissions, dict):
            config.log.unreadable(subject, "permissions is not an object")
        elif permissions and is_managed_only and settings.layer != "managed":
            config.log.report(subject, SWITCHED_OFF.saying(setting="allowManagedPermissionRulesOnly"))
        else:
            anchor = settings.project.path if settings.project else os.path.dirname(settings.path)
            yield Rules(settings.path, settings.project, anchor, *(as_list(permissions.get(name)) for name in _LISTS))


def _servers_off_in(
    config: Config, project: Project, servers: Sequence[Server], plugins: Sequence[Plugin]
) -> Iterator[str]:
    yield from as_strings(config.state.projects.get(project.path, {}).get("disabledMcpServers"))
    for plugin in plugins:
        if project.path in plugin.off_in:
            yield from (f"plugin:{plugin.name}:{server.name}" for server in plugin.servers)
    if any(key in layer.values for layer in config.own_layers(project) for key in _SERVER_LISTS):
        yield from (it.name for it in servers if it.project is None and forbidding_setting(config, it, project))
