"""Permission rules, from every settings file."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence

from ..._findings import SWITCHED_OFF, Subject
from ..._formats.values import as_list, as_strings
from ..._runtime.names import sanitised
from ..model import Plugin, Rules
from .config import Config, last_value

_LISTS = ("allow", "ask", "deny")


def read_rules(config: Config, plugins: Sequence[Plugin]) -> list[Rules]:
    return [*_written(config), *_implied_by_switches(config, plugins)]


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


def _implied_by_switches(config: Config, plugins: Sequence[Plugin]) -> Iterator[Rules]:
    """agy has no per-project switch for a global server, so one that is off in a project is denied there."""
    for project in config.projects:
        names = as_strings(config.state.projects.get(project.path, {}).get("disabledMcpServers"))
        names += [
            f"plugin:{plugin.name}:{server.name}"
            for plugin in plugins
            if project.path in plugin.off_in
            for server in plugin.servers
        ]
        if names:
            yield Rules(config.state_file, project, project.path, deny=[f"mcp__{sanitised(name)}" for name in names])
