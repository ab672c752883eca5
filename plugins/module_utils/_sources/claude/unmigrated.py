"""Findings for what Claude Code has and no resource moves."""

from __future__ import annotations

import os
from glob import escape, glob
from typing import Any

from ..._formats.values import as_map
from ..._model.findings import HELD, NO_COUNTERPART, OTHER, UNSUPPORTED, Reason, Subject
from ..._model.options import INCLUDE_REPOS
from ..._model.setup import GUARDING_EVENTS
from ..reasons import NEVER_COPIED, UNREAD_POLICY, device_profiles, left_alone
from .config import THROWAWAY_WORKTREES, Config
from .managed import PLUGINS_ONLY
from .modes import carried_keys, flattened, in_force
from .servers import DESKTOP_FOLDERS

ENVIRONMENT = Reason(
    "settings_env",
    UNSUPPORTED,
    "Hooks get them, but agy's commands and servers do not. Export those that they need in its shell: {names}.",
    is_to_do=True,
)
NESTED = Reason(
    "nested_setup", UNSUPPORTED, "Only a project's top folder is migrated. Move this up to {project} to migrate it."
)
NOT_WALKED = Reason(
    "not_looked_for",
    HELD,
    "Untracked files in a repository's subfolders were searched for only where Claude Code was started.",
    INCLUDE_REPOS,
    is_passing=True,
)
THROWAWAY = Reason(
    "throwaway_worktrees",
    UNSUPPORTED,
    "Claude Code makes these for single sessions, so they are not set up. Use git worktree move to keep one.",
)

_PRIVATE = (".credentials.json", "history.jsonl", "tasks", "todos", "plans", "file-history", "jobs")
_WITHOUT_COUNTERPART = ("workflows", "themes", "keybindings.json", "agent-memory", "plugins/synced")
_OF_A_PROJECT = (".mcp.json", *(f".claude/{name}" for name in ("skills", "commands", "agents")))
_MOVED_FROM_SUBFOLDERS = {"$schema", "permissions", "permissions.allow", "permissions.ask", "permissions.deny"}
# Read by a resource, or of no consequence outside Claude Code.
_ACCOUNTED_FOR = {
    *("statusLine", "editorMode", "outputStyle"),
    *("$schema", "permissions", "hooks", "disableAllHooks", "enabledPlugins", "extraKnownMarketplaces"),
    *("pluginConfigs", "skillOverrides", "claudeMd", "claudeMdExcludes", "autoMemoryEnabled", "autoMemoryDirectory"),
    *("enableAllProjectMcpServers", "enabledMcpjsonServers", "disabledMcpjsonServers", "managedMcpServers"),
    *("allowedMcpServers", "deniedMcpServers", "allowManagedHooksOnly", "allowManagedPermissionRulesOnly"),
    *("allowManagedMcpServersOnly", "permissions.allow", "permissions.ask", "permissions.deny"),
    *(PLUGINS_ONLY, "strictKnownMarketplaces", "blockedMarketplaces", "policyHelper"),
    *("allowedHttpHookUrls", "httpHookAllowedEnvVars"),
}
_SANDBOX_LIMITS = ("sandbox.filesystem.denyRead", "sandbox.filesystem.denyWrite", "sandbox.network.deniedDomains")


def report_unmigrated(config: Config) -> None:
    _report_settings(config)
    _report_files(config)
    _report_unread_policy(config)
    _report_nested(config)


def _report_files(config: Config) -> None:
    places = [(f"{config.folder}/{name}", NEVER_COPIED) for name in _PRIVATE]
    places += [(f"{config.folder}/{name}", left_alone(name)) for name in _WITHOUT_COUNTERPART]
    places += [(f"{config.home}/{folder}/Claude Extensions", NO_COUNTERPART) for folder in DESKTOP_FOLDERS]
    for project in config.projects:
        names = ("workflows", "agent-memory", "agent-memory-local")
        places += [(f"{project.path}/.claude/{name}", NO_COUNTERPART) for name in names]
        if any(os.path.isfile(f"{it}/.git") for it in glob(f"{escape(project.path)}/{THROWAWAY_WORKTREES}/*")):
            places.append((f"{project.path}/{THROWAWAY_WORKTREES}", THROWAWAY))
    for path, reason in places:
        if os.path.lexists(path):
            config.reader.report(Subject(OTHER, "file", os.path.basename(path), path), reason)
    if os.path.isdir(transcripts := f"{config.folder}/projects"):
        config.reader.report(Subject(OTHER, "file", "transcripts", transcripts), NEVER_COPIED)


def _report_unread_policy(config: Config) -> None:
    def subject(path: str) -> Subject:
        return Subject(OTHER, "settings file", os.path.basename(path), path, guardrail=True)

    if config.reader.json(from_server := subject(f"{config.folder}/remote-settings.json")):
        config.reader.report(from_server, UNREAD_POLICY)
    for settings in config.managed:
        if settings.values.get("policyHelper"):
            config.reader.report(subject(settings.path)._replace(kind="setting", name="policyHelper"), UNREAD_POLICY)
    library, is_macos, _ = config.managed_folder.partition("/Application Support/")
    for profile in device_profiles(library, config.home, "com.anthropic.claudecode") if is_macos else ():
        config.reader.report(subject(profile), UNREAD_POLICY)


def _report_nested(config: Config) -> None:
    """Claude Code also reads these from the subfolder of a repository that it is started in."""
    if INCLUDE_REPOS not in config.options.opt_ins and any(it.trusted and it.repository for it in config.projects):
        config.reader.report(Subject(OTHER, "file", "untracked files in subfolders", config.state_file), NOT_WALKED)
    for folder in config.subfolders:
        left = {path: False for name in _OF_A_PROJECT if os.path.lexists(path := f"{folder.path}/{name}")}
        for settings in config.own_layers(folder):
            values = flattened(settings.values)
            if values.keys() - {*_MOVED_FROM_SUBFOLDERS, *carried_keys(settings)}:
                left[settings.path] = any(_is_guardrail(key, value) for key, value in values.items())
        for path, is_guardrail in left.items():
            subject = Subject(OTHER, "file", os.path.relpath(path, folder.repository), path, is_guardrail)
            config.reader.report(subject, NESTED.saying(project=folder.repository))


def _report_settings(config: Config) -> None:
    for settings in config.every_file:
        for key, value in flattened(settings.values).items():
            is_global_too = key in carried_keys(config.user) and value == in_force(config, key)
            if key in (*_ACCOUNTED_FOR, *carried_keys(settings)) or is_global_too or value in ({}, [], None):
                continue
            reason = ENVIRONMENT.saying(names=", ".join(as_map(value))) if key == "env" else left_alone(key)
            config.reader.report(Subject(OTHER, "setting", key, settings.path, _is_guardrail(key, value)), reason)


def _is_guardrail(key: str, value: Any) -> bool:
    if key in ("sandbox.enabled", *_SANDBOX_LIMITS):
        return bool(value)
    if key == "sandbox.allowUnsandboxedCommands":
        return value is False
    if key == "hooks":
        return any(as_map(value).get(event) for event in GUARDING_EVENTS)
    if key == "permissions.defaultMode":
        return value in ("plan", "dontAsk")
    return key.removeprefix("permissions.") in ("disableBypassPermissionsMode", "disableAutoMode") and bool(value)
