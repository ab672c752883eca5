"""The options that the modules share, and how they become `Options`."""

from __future__ import annotations

import os
from collections.abc import Mapping
from functools import partial
from typing import Any

from .._agy import admin
from .._agy.versions import parse_version
from .._base.errors import MigrationError
from .._base.files import from_home
from .._formats.values import as_strings
from .._model.options import OPT_INS, Location, Options, Policy
from .._sources.table import TOOLS

_NAMES: dict[str, Any] = {"type": "list", "elements": "str"}
_OFF: dict[str, Any] = {"type": "bool", "default": False}

# Paths are `str`: the `path` type would expand `$` in a folder's name, and `~` to another home than `home`.
HOME_SPEC: dict[str, Any] = {
    "home": {"type": "str"},
    "agy_path": {"type": "str"},
    "agy_admin_dir": {"type": "str"},
}
SOURCE_SPEC: dict[str, Any] = {
    "sources": {**_NAMES, "choices": list(TOOLS), "default": ["claude"]},
    **{f"{name}_{option}": {"type": "str"} for name in TOOLS for option in ("dir", "managed_dir")},
}
MIGRATION_SPEC: dict[str, Any] = {
    **HOME_SPEC,
    **SOURCE_SPEC,
    "state": {"type": "str", "choices": ["present", "detached", "absent"], "default": "present"},
    "roots": {**_NAMES, "default": []},
    **{name: {"type": "bool"} for name in OPT_INS},
    "register_projects": {"type": "bool", "default": True},
    # A rule can hold a password, and Ansible writes a module's arguments to the host's syslog.
    "approved_permissions": {**_NAMES, "no_log": True},
    "confirm_removal": _OFF,
    "removal_stopped": {"type": "dict"},
    "subfolders": {"type": "dict"},
    "return_proposal": _OFF,
    "agy_version": {"type": "str"},
    "require_source": _OFF,
    "brief": _OFF,
    "toml_library": {"type": "str", "no_log": True},
    "policy": {
        "type": "dict",
        "no_log": True,
        "options": {
            "allow_mcp_servers": _NAMES,
            "block_mcp_servers": {**_NAMES, "default": []},
            "allow_plugins": _NAMES,
            "block_plugins": {**_NAMES, "default": []},
            "settings": {"type": "dict"},
            "mcp_servers": {"type": "dict"},
            "min_agy_version": {"type": "str"},
            "deny_rules": _NAMES,
            "allow_rules": _NAMES,
            "never_allow_rules": {**_NAMES, "default": []},
            "fail_on_lost_guardrail": _OFF,
            "accept_lost_guardrails": {**_NAMES, "default": []},
        },
    },
}
# What the doctor needs in order to tell what could still move.
DOCTOR_SPEC: dict[str, Any] = {
    **HOME_SPEC,
    **SOURCE_SPEC,
    **{name: MIGRATION_SPEC[name] for name in (*OPT_INS, "roots", "policy", "require_source", "toml_library")},
}

_TAKEN_AS_GIVEN = (
    *("state", "register_projects", "approved_permissions", "agy_version", "require_source", "sources"),
    *("confirm_removal", "removal_stopped", "toml_library"),
)


def options_from(params: Mapping[str, Any]) -> Options:
    """Takes the parameters of any of the specs above."""
    home_as_given = os.path.abspath(os.path.expanduser(params.get("home") or "~"))
    home = _owned_home(home_as_given)
    located = partial(from_home, home)

    check_version_option(params.get("agy_version"))
    return Options(
        home=home,
        home_as_given=home_as_given,
        locations={name: _location(name, home, params) for name in TOOLS},
        roots=[os.path.realpath(located(root.strip())) for root in params.get("roots") or () if root.strip()],
        agy_path=located(params["agy_path"]) if params.get("agy_path") else None,
        agy_admin_dir=located(params.get("agy_admin_dir") or admin.usual_folder()),
        opt_ins={name: params[name] for name in OPT_INS if params.get(name) is not None},
        subfolders={root: as_strings(it) for root, it in (params.get("subfolders") or {}).items()},
        policy=policy_from(params.get("policy") or {}),
        **{name: params[name] for name in _TAKEN_AS_GIVEN if name in params},
    )


def check_version_option(given: str | None) -> None:
    if given and not parse_version(given):
        raise MigrationError("agy_version is not a version. Write it as in `agy --version`, such as 1.5.18.")


def policy_from(given: Mapping[str, Any]) -> Policy:
    """A bad value in agy's settings stops agy at its start, and a bad server is dropped in silence."""
    policy = Policy(**given)
    if policy.min_agy_version and not parse_version(policy.min_agy_version):
        raise MigrationError("The policy's min_agy_version is not a version. Write it in quotes, such as '1.5.18'.")
    if policy.settings or policy.mcp_servers:
        from .._agy.shapes import COMPANY  # What is not imported is not compiled.

        shared = {"settings": policy.settings or {}, "mcp_servers": policy.mcp_servers or {}}
        if flaws := [str(flaw) for flaw in COMPANY(shared, "policy") if not flaw.tolerated]:
            raise MigrationError(f"{'; '.join(flaws)}. Nothing was changed.")
    return policy


def _location(name: str, home: str, params: Mapping[str, Any]) -> Location:
    tool = TOOLS[name]
    given, inherited = params.get(f"{name}_dir"), None if params.get("home") else os.environ.get(tool.variable)
    usual = tool.managed_folder_on_macos if os.uname().sysname == "Darwin" else tool.managed_folder
    folders = (given or inherited or tool.folder, params.get(f"{name}_managed_dir") or usual)
    folder, managed = (os.path.normpath(from_home(home, it)) for it in folders)
    return Location(folder, managed, "option" if given else "environment" if inherited else "")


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
