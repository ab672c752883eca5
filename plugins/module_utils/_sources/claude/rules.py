"""Permission rules, from every settings file."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence

from ..._base.files import object_or_empty
from ..._formats.values import as_list, as_map, as_strings
from ..._model.findings import SWITCHED_OFF, Subject
from ..._model.setup import Plugin, Project, Rules, Server
from ..._runtime.rules.names import sanitised
from .config import Config, last_value
from .modes import modes_of
from .server_limits import forbidding_setting
from .servers import rejected_in

_LISTS = ("allow", "ask", "deny")
_SERVER_LISTS = ("allowedMcpServers", "deniedMcpServers")


def read_rules(config: Config, servers: Sequence[Server], plugins: Sequence[Plugin]) -> list[Rules]:
    return [*_without_repeats(config, list(_written(config))), *_denials(config.unscoped, servers, plugins)]


def _written(config: Config) -> Iterator[Rules]:
    is_managed_only = last_value(config.managed, "allowManagedPermissionRulesOnly") is True
    nested = [layer for folder in config.subfolders for layer in config.own_layers(folder) if layer.values]
    # Even an empty user's file stands for a mode.
    unset = [config.user] if not config.user.values and os.path.isdir(config.folder) else []
    for settings in (*config.every_file, *unset, *nested):
        project, permissions = settings.project, settings.values.get("permissions") or {}
        subject = Subject("permissions", "rule list", "permissions", settings.path, guardrail=True)
        lists = [as_list(as_map(permissions).get(name)) for name in _LISTS]
        if not isinstance(permissions, dict):
            config.reader.unreadable(subject, "permissions is not an object")
            continue
        if any(lists) and is_managed_only and settings.layer != "managed":
            config.reader.report(subject, SWITCHED_OFF.saying(setting="allowManagedPermissionRulesOnly"))
            lists = [[], [], []]
        yield Rules(
            settings.path,
            project,
            project.path if project else os.path.dirname(settings.path),
            lists[0],
            lists[1],
            lists[2],
            modes_of(config, settings),
            is_read_live=bool(project and project.path != config.home and not is_managed_only),
            reaches_subfolders=settings.layer != "project",
        )
    if config.state.projects and not is_managed_only:
        yield Rules(config.state_file, None, "", is_read_live=True)


def _without_repeats(config: Config, written: Sequence[Rules]) -> Iterator[Rules]:
    """The guard applies a main checkout's rules in its worktrees, so they need only the files that differ."""
    lists = {(it.project.path, it.origin): (it.allow, it.ask, it.deny, it.modes) for it in written if it.project}
    for rules in written:
        if rules.project and (main := config.main_checkouts.get(rules.project.repository)):
            folder = main + rules.project.path.removeprefix(rules.project.repository)
            twin = f"{folder}/.claude/{os.path.basename(rules.origin)}"
            if lists.get((folder, twin)) == (rules.allow, rules.ask, rules.deny, rules.modes):
                continue
        yield rules


def _denials(config: Config, servers: Sequence[Server], plugins: Sequence[Plugin]) -> Iterator[Rules]:
    """agy has no per-project switch for a global server, so one that is off in a project is denied there."""
    off = {it.path: dict.fromkeys(_servers_off_in(config, it, servers, plugins)) for it in config.projects_and_home}
    for project in config.projects_and_home:
        off_in_main = off.get(config.main_checkouts.get(project.path, ""), {})
        if denied := [f"mcp__{sanitised(name)}" for name in off[project.path] if name not in off_in_main]:
            yield Rules(config.state_file, project, project.path, deny=denied)


def _servers_off_in(
    config: Config, project: Project, servers: Sequence[Server], plugins: Sequence[Plugin]
) -> Iterator[str]:
    yield from as_strings(config.recorded_for(project).get("disabledMcpServers"))
    yield from _rejected(config, project, servers)
    for plugin in plugins:
        if project.path in plugin.off_in:
            yield from (f"plugin:{plugin.name}:{server.name}" for server in plugin.servers)
    if any(key in layer.values for layer in config.own_layers(project) for key in _SERVER_LISTS):
        yield from (it.name for it in servers if it.project is None and forbidding_setting(config, it, project))


def _rejected(config: Config, project: Project, servers: Sequence[Server]) -> list[str]:
    """Any pull may bring the team's conversion of a .mcp.json. A server of the user's own with that name stays on."""
    if not (rejected := rejected_in(config, project)):
        return []
    files = (object_or_empty(f"{folder}/.mcp.json") for folder in config.folders_above(project))
    listed = {name for file in files for name in as_map(file.get("mcpServers"))}
    own = {*as_map(config.recorded_for(project).get("mcpServers")), *(it.name for it in servers if it.project is None)}
    return sorted((rejected & listed) - own)
