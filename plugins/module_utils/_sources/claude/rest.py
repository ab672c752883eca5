"""Findings for what Claude Code has and no resource moves."""

from __future__ import annotations

import os

from ..._findings import NO_COUNTERPART, OTHER, UNSUPPORTED, Reason, Subject
from ..._formats.values import as_map
from .config import Config
from .servers import DESKTOP_FOLDERS

NEVER_COPIED = Reason("never_copied", UNSUPPORTED, "Credentials and session history are never copied.")
ENVIRONMENT = Reason(
    "settings_env", UNSUPPORTED, "agy sets no variables. Export those that your tools need in its shell: {names}."
)
NESTED = Reason(
    "nested_setup", UNSUPPORTED, "Only a project's top folder is migrated. Move this up to {project} to bring it along."
)

_PRIVATE = (".credentials.json", "history.jsonl", "tasks", "todos", "plans", "file-history", "jobs")
_WITHOUT_COUNTERPART = ("output-styles", "workflows", "themes", "keybindings.json", "agent-memory", "plugins/synced")
_OF_A_PROJECT = (".mcp.json", *(f".claude/{name}" for name in ("skills", "commands", "agents")))
_SETTINGS_FILES = (".claude/settings.json", ".claude/settings.local.json")
# Read by a resource, or of no consequence outside Claude Code.
_ACCOUNTED_FOR = {
    *("$schema", "permissions", "hooks", "disableAllHooks", "enabledPlugins", "extraKnownMarketplaces"),
    *("pluginConfigs", "skillOverrides", "claudeMd", "claudeMdExcludes", "autoMemoryEnabled", "autoMemoryDirectory"),
    *("enableAllProjectMcpServers", "enabledMcpjsonServers", "disabledMcpjsonServers", "managedMcpServers"),
    *("allowedMcpServers", "deniedMcpServers", "allowManagedHooksOnly", "allowManagedPermissionRulesOnly"),
    *("allowManagedMcpServersOnly", "permissions.allow", "permissions.ask", "permissions.deny"),
}


def report_the_rest(config: Config) -> None:
    _report_settings(config)
    _report_files(config)
    _report_nested(config)


def _report_files(config: Config) -> None:
    places = [(f"{config.folder}/{name}", NEVER_COPIED) for name in _PRIVATE]
    places += [(f"{config.folder}/{name}", NO_COUNTERPART) for name in _WITHOUT_COUNTERPART]
    places += [(f"{config.home}/{folder}/Claude Extensions", NO_COUNTERPART) for folder in DESKTOP_FOLDERS]
    for project in config.projects:
        names = ("output-styles", "workflows", "agent-memory", "agent-memory-local")
        places += [(f"{project.path}/.claude/{name}", NO_COUNTERPART) for name in names]
    for path, reason in places:
        if os.path.lexists(path):
            config.log.report(Subject(OTHER, "file", os.path.basename(path), path), reason)
    if os.path.isdir(transcripts := f"{config.folder}/projects"):
        config.log.report(Subject(OTHER, "file", "transcripts", transcripts), NEVER_COPIED)


def _report_nested(config: Config) -> None:
    """Claude Code also reads these from the subfolder of a repository that it is started in."""
    read = {project.path for project in config.projects}
    for project in config.projects:
        nested = [folder for folder in config.folders_set_up(project) if folder not in read]
        for path in (f"{folder}/{name}" for folder in nested for name in (*_OF_A_PROJECT, *_SETTINGS_FILES)):
            if os.path.lexists(path):
                subject = Subject(OTHER, "file", os.path.relpath(path, project.path), path)
                config.log.report(subject, NESTED.saying(project=project.path))


def _report_settings(config: Config) -> None:
    for settings in config.every_file:
        nested = {f"permissions.{key}": value for key, value in as_map(settings.values.get("permissions")).items()}
        for key, value in {**settings.values, **nested}.items():
            if key in _ACCOUNTED_FOR or value in ({}, [], None):
                continue
            is_guardrail = key == "sandbox" and as_map(value).get("enabled") is True
            reason = ENVIRONMENT.saying(names=", ".join(as_map(value))) if key == "env" else NO_COUNTERPART
            config.log.report(Subject(OTHER, "setting", key, settings.path, is_guardrail), reason)
