"""The options that the modules share, and how they become `Options`."""

from __future__ import annotations

import os
from collections.abc import Mapping
from functools import partial
from typing import Any

from ._agy.binary import parse_version
from ._errors import MigrationError
from ._options import Options, Policy

_NAMES: dict[str, Any] = {"type": "list", "elements": "str"}
_OFF: dict[str, Any] = {"type": "bool", "default": False}

# Paths are `str`: the `path` type would expand `$` in a folder's name, and `~` to another home than `home`.
HOME_SPEC: dict[str, Any] = {
    "home": {"type": "str"},
    "agy_path": {"type": "str"},
}
SOURCE_SPEC: dict[str, Any] = {
    "sources": {**_NAMES, "choices": ["claude", "codex"], "default": ["claude"]},
    "codex_dir": {"type": "str"},
    "codex_managed_dir": {"type": "str"},
    "claude_dir": {"type": "str"},
    "claude_managed_dir": {"type": "str"},
}
MIGRATION_SPEC: dict[str, Any] = {
    **HOME_SPEC,
    **SOURCE_SPEC,
    "state": {"type": "str", "choices": ["present", "absent"], "default": "present"},
    "roots": {**_NAMES, "default": []},
    "include_repos": _OFF,
    "include_orphan_memory": _OFF,
    "register_projects": {"type": "bool", "default": True},
    "promote_project_mcp": _OFF,
    "bridge_remote_mcp": _OFF,
    "apply_permissions": _OFF,
    "approved_permissions": _NAMES,
    "return_proposal": _OFF,
    "agy_version": {"type": "str"},
    "require_source": _OFF,
    "brief": _OFF,
    "toml_library": {"type": "str", "no_log": True},
    "policy": {
        "type": "dict",
        "options": {
            "allow_mcp_servers": _NAMES,
            "block_mcp_servers": {**_NAMES, "default": []},
            "allow_plugins": _NAMES,
            "block_plugins": {**_NAMES, "default": []},
            "deny_rules": _NAMES,
            "never_allow_rules": {**_NAMES, "default": []},
            "fail_on_lost_guardrail": _OFF,
        },
    },
}
_TAKEN_AS_GIVEN = (
    *("state", "include_repos", "include_orphan_memory", "register_projects", "promote_project_mcp"),
    *("bridge_remote_mcp", "apply_permissions", "approved_permissions", "agy_version", "require_source", "sources"),
    "toml_library",
)


def options_from(params: Mapping[str, Any]) -> Options:
    """Takes the parameters of any of the specs above."""
    home_as_given = os.path.abspath(os.path.expanduser(params.get("home") or "~"))
    home = _owned_home(home_as_given)
    located = partial(from_home, home)

    chosen = params.get("claude_dir") or (None if params.get("home") else os.environ.get("CLAUDE_CONFIG_DIR"))
    claude_dir = os.path.realpath(located(chosen or ".claude"))
    # Claude Code keeps its state file inside a folder that it was given, and beside the default one.
    inside = f"{claude_dir}/.claude.json"
    is_default = claude_dir == os.path.realpath(f"{home}/.claude")
    is_inside = chosen and (not (is_default and params.get("claude_dir")) or os.path.exists(inside))
    if params.get("agy_version") and not parse_version(params["agy_version"]):
        raise MigrationError("agy_version is not a version. Write it as in `agy --version`, such as 1.5.18.")
    managed = "/Library/Application Support/ClaudeCode" if os.uname().sysname == "Darwin" else "/etc/claude-code"
    codex_dir = params.get("codex_dir") or (None if params.get("home") else os.environ.get("CODEX_HOME"))
    return Options(
        home=home,
        home_as_given=home_as_given,
        claude_dir=claude_dir,
        claude_state_file=inside if is_inside else f"{home}/.claude.json",
        claude_managed_dir=os.path.normpath(located(params.get("claude_managed_dir") or managed)),
        codex_dir=os.path.normpath(located(codex_dir or ".codex")),
        codex_managed_dir=os.path.normpath(located(params.get("codex_managed_dir") or "/etc/codex")),
        roots=[os.path.realpath(located(root.strip())) for root in params.get("roots") or () if root.strip()],
        agy_path=located(params["agy_path"]) if params.get("agy_path") else None,
        policy=Policy(**params.get("policy") or {}),
        **{name: params[name] for name in _TAKEN_AS_GIVEN if name in params},
    )


def from_home(home: str, path: str) -> str:
    """In an option, `~` and relative paths start from the home that the module works on."""
    return os.path.join(home, path[2:] if path == "~" or path.startswith("~/") else path)


def _owned_home(path: str) -> str:
    if not os.path.isdir(path):
        raise MigrationError(f"The home {path} is not a folder that this user can enter. Check `home` and become_user.")
    owner = os.stat(path).st_uid
    if owner != os.geteuid():
        raise MigrationError(
            f"{path} belongs to user {owner}, and this module runs as user {os.geteuid()}. "
            "Run it as the owner of the home, with become_user."
        )
    return os.path.realpath(path)
