"""Holds all of agy's files against the policy, whoever wrote them."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from .._agy import permissions
from .._agy.names import MEMORY_PLUGIN
from .._agy.paths import SERVERS_KEY
from .._base.errors import UnreadableError
from .._base.files import read_object
from .._convert.endpoint import of_entry
from .._convert.permission import Surroundings, label
from .._convert.permission_policy import allow_entries, is_approved, is_banned
from .._formats.values import as_map, as_strings
from .._model.artifacts import NODE, Key
from .._model.findings import INVALID, Reason, Subject
from .._model.history import History
from .._model.options import Options
from .._resources.common.installed_names import plugin_names, plugin_server_names
from .._resources.common.server_names import original_name
from .inspection import Inspection, Loadable, file_subject
from .layout import Layout

FORBIDDEN = Reason("against_policy", INVALID, "agy uses it, and the policy forbids it ({rule}). Remove it from {path}.")
NOTHING_ASKED = Reason(
    "asks_nothing",
    INVALID,
    "With it agy runs any command unasked. Remove it from {path}, or put it in the policy's {key}.",
)
NOT_APPLIED = Reason(
    "policy_not_applied",
    INVALID,
    "The policy gives it to everyone, and {path} has none or another. Remove any other, and run the migration again.",
)

_ANY_COMMAND = ("command(*)", "unsandboxed(*)", "command(regex:.*)", "command(regex:.+)", "Bash", "Bash(*)")
# agy drops these from its settings when it starts. It keeps an empty agentMode: without one it starts in Auto.
_DEFAULTS = (False, "", "request-review")


class Audit:
    def __init__(self, inspection: Inspection, options: Options, history: History) -> None:
        self._inspection = inspection
        self._options = options
        self._policy = options.policy
        self._history = history
        self._paths = inspection.paths
        self._settings = _content(self._paths.settings)

    def check(self, checked_projects: Sequence[str]) -> None:
        if not self._policy.has_rules:
            return
        for loadable in self._loadable(checked_projects):
            if loadable.subject.resource == "mcp":
                self._check_servers(loadable)
            elif loadable.subject.kind == "plugin" and loadable.subject.name != MEMORY_PLUGIN:
                self._forbid(loadable.subject, self._policy.against_plugin(self._plugin(loadable.scope.folder)))
        self._check_permissions()
        self._check_what_everyone_gets()

    def _loadable(self, checked_projects: Sequence[str]) -> list[Loadable]:
        """agy also loads from the folders that the user trusts, where nothing was migrated and no other check looks."""
        trusted = {it for it in as_strings(self._settings.get("trustedWorkspaces")) if os.path.isabs(it)}
        elsewhere = Inspection(self._options, None, ())
        Layout(elsewhere).check(sorted(trusted.difference(checked_projects)))
        return [*self._inspection.loadable, *elsewhere.loadable]

    def _plugin(self, folder: str) -> list[str]:
        claims = self._history.claims_on(Key(NODE, f"{folder}/plugin.json"))
        return plugin_names(self._policy, folder, min(claims).origin if claims else "")

    def _forbid(self, subject: Subject, rule: str | None) -> None:
        if rule:
            path = os.path.dirname(subject.source) if subject.kind == "plugin" else subject.source
            self._inspection.report(subject, FORBIDDEN.saying(rule=rule, path=path))

    def _check_servers(self, loadable: Loadable) -> None:
        scope, path = loadable.scope, loadable.subject.source
        companys = list(map(of_entry, (self._policy.mcp_servers or {}).values()))
        written = {
            key.name: claim for key, claim in self._history.written_by("mcp", path.lstrip("/")) if key.path == path
        }
        for name, server in loadable.names.items():
            names = [original_name(name, written[name]) if name in written else name]
            names = plugin_server_names(name, self._plugin(scope.folder)) if scope.is_plugin else names
            ban = self._policy.against_server(names, of_entry(server), is_companys=of_entry(server) in companys)
            self._forbid(Subject("mcp", "server", name, path), ban)

    def _check_permissions(self) -> None:
        report, path = self._inspection.report, self._paths.settings
        mode = self._settings.get("toolPermission")
        policy, at_home = self._policy, Surroundings((self._paths.home,), "", {})
        approvals = policy.allow_rules or ()
        is_chosen = (policy.settings or {}).get(
            "toolPermission"
        ) == mode or f"setting(toolPermission={mode})" in approvals
        if permissions.never_asks(self._settings) and not is_chosen:
            subject = Subject("permissions", "setting", f"toolPermission: {mode}", path)
            report(subject, NOTHING_ASKED.saying(path=path, key="settings"))
        config = self._paths.dispatch_config
        rules = [(config, text, around) for _, text, around in allow_entries(_content(config))]
        for path, rule, around in (*rules, *((*it, at_home) for it in self._allow_rules())):
            subject = Subject("permissions", "allow rule", label(rule), path)
            if is_banned(rule, around, policy.never_allow_rules):
                report(subject, FORBIDDEN.saying(rule="never_allow_rules", path=path))
            elif rule.replace(" ", "") in _ANY_COMMAND and not is_approved(rule, around, approvals):
                report(subject, NOTHING_ASKED.saying(path=path, key="allow_rules"))

    def _allow_rules(self) -> Iterator[tuple[str, str]]:
        """agy merges those of its settings, of the file that it shares with the app, and of the open project."""
        paths = self._paths
        places = {
            paths.settings: ("permissions",),
            f"{paths.config}/config.json": ("userSettings", "globalPermissionGrants"),
            **{
                it.source: ("permissionGrants", "permissionGrants")
                for it in self._inspection.children(file_subject("permissions", paths.projects))
            },
        }
        for path, pointer in places.items():
            grants = _content(path)
            for step in pointer:
                grants = as_map(grants.get(step))
            yield from ((path, rule) for rule in as_strings(grants.get("allow")))

    def _check_what_everyone_gets(self) -> None:
        paths, policy = self._paths, self._policy
        missing = [
            Subject("permissions", "setting", name, paths.settings)
            for name, value in (policy.settings or {}).items()
            if self._settings.get(name, value if value in _DEFAULTS and name != "agentMode" else None) != value
        ]
        servers = as_map(_content(paths.servers).get(SERVERS_KEY))
        missing += [
            Subject("mcp", "server", name, paths.servers)
            for name, server in (policy.mcp_servers or {}).items()
            if of_entry(servers.get(name)) != of_entry(server)
            and not policy.against_server([name], of_entry(server), is_companys=True)
        ]
        # One in Claude Code's syntax is in our own hook's rules, whether or not agy can express it too.
        ours = map(as_map, as_map(_content(paths.dispatch_config).get("rules")).values())
        denied = [it.get("rule") for it in ours if it.get("kind") == "deny" and not it.get("project")]
        denied += as_strings(as_map(self._settings.get("permissions")).get("deny"))
        missing += [
            Subject(
                "permissions",
                "deny rule",
                label(it),
                paths.settings if permissions.parse(it) else paths.dispatch_config,
            )
            for it in policy.deny_rules or ()
            if it not in denied
        ]
        for subject in missing:
            self._inspection.report(subject, NOT_APPLIED.saying(path=subject.source))


def _content(path: str) -> dict[str, Any]:
    """A file that cannot be read has its finding already, from the check of its kind."""
    with suppress(UnreadableError):
        return as_map(read_object(path))
    return {}
