"""Findings for what Codex has and no resource moves."""

from __future__ import annotations

import os
from typing import Any

from ..._formats.values import as_map
from ..._model.findings import NO_COUNTERPART, OTHER, Subject
from ..reasons import NEVER_COPIED, UNREAD_POLICY, device_profiles, left_alone
from .config import Config

_PRIVATE = ("auth.json", ".credentials.json", "history.jsonl", "sessions", "archived_sessions", "shell_snapshots")
_WITHOUT_COUNTERPART = ("memories", "automations", "themes", ".env")
# Read by a resource, or of no consequence outside Codex.
_ACCOUNTED_FOR = {
    *("mcp_servers", "projects", "plugins", "marketplaces", "hooks", "skills", "rules", "developer_instructions"),
    *("project_doc_fallback_filenames", "allow_managed_hooks_only", "notice"),
}
_LIMITS = (
    *("allowed_sandbox_modes", "allowed_approval_policies", "allowed_web_search_modes", "permissions"),
    *("default_permissions", "shell_environment_policy"),
)


def _is_guardrail(key: str, value: Any) -> bool:
    return (
        key in _LIMITS
        or (key, value) == ("web_search", "disabled")
        or (key == "sandbox_mode" and value != "danger-full-access")
    )


def report_unmigrated(config: Config) -> None:
    for layer in (config.requirements, *config.global_layers, *config.project_layers):
        is_in_force = layer.project is None or layer.project.trusted
        for key, value in layer.values.items():
            has_roles = key == "agents" and layer.name in ("user", "project")
            is_only_roles = has_roles and all(isinstance(role, dict) for role in as_map(value).values())
            if key not in _ACCOUNTED_FOR and value not in ({}, []) and not is_only_roles:
                subject = Subject(OTHER, "setting", key, layer.path, is_in_force and _is_guardrail(key, value))
                config.reader.report(subject, left_alone(key))
    # Its managed folder is /etc/codex on a Mac too.
    library = os.path.normpath(f"{config.options.locations['codex'].managed_folder}/../../Library")
    for profile in device_profiles(library, config.options.home, "com.openai.codex"):
        config.reader.report(Subject(OTHER, "settings file", os.path.basename(profile), profile, True), UNREAD_POLICY)
    for entry in config.reader.folder(Subject(OTHER, "file", "Codex's folder", config.folder)):
        subject = Subject(OTHER, "file", entry.name, entry.path)
        if entry.name in _PRIVATE or entry.name.endswith(".sqlite"):
            config.reader.report(subject, NEVER_COPIED)
        elif entry.name in _WITHOUT_COUNTERPART:
            config.reader.report(subject, NO_COUNTERPART)
        elif entry.name.endswith(".config.toml"):
            config.reader.report(subject._replace(kind="profile"), NO_COUNTERPART)
