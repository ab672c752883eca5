"""Which accounts of a host have something to migrate or to roll back."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable, Mapping, Sequence
from fnmatch import fnmatchcase
from pwd import getpwuid, struct_passwd
from typing import Any

from .._agy.paths import Paths
from .._base.profiles import Profiles
from .._sources.table import TOOLS

EVERYONE = "all"

_SETUPS = [sign for tool in TOOLS.values() for sign in (tool.folder, *tool.signs)]
_NO_LOGIN = ("nologin", "false", "true", "sync")


def own_account() -> dict[str, str]:
    """Who this process runs as, and where. In a container, a user id may have no name."""
    try:
        user = getpwuid(os.geteuid()).pw_name
    except KeyError:
        user = str(os.geteuid())
    return {"user": user, "host": os.uname().nodename}


def discovery_arguments(settings: Mapping[str, Any]) -> dict[str, Any]:
    """Those of `accounts_with_setup`, from the role's variables."""
    extra_paths = [path for path in (settings["claude_dir"], settings["codex_dir"]) if path]
    return {"min_uid": settings["min_uid"], "exclude": settings["exclude_users"], "extra_paths": extra_paths}


def accounts_with_setup(
    entries: Iterable[struct_passwd], min_uid: int | None, exclude: Sequence[str], extra_paths: Sequence[str]
) -> list[dict[str, Any]]:
    if min_uid is None:
        min_uid = 501 if sys.platform == "darwin" else 1000
    # An absolute path is the same for every account, so it says nothing about one.
    signs = [*_SETUPS, *(path.removeprefix("~/") for path in extra_paths if not os.path.isabs(path))]
    by_uid: dict[int, dict[str, Any]] = {}
    for entry in entries:
        name, uid, home = entry.pw_name, entry.pw_uid, entry.pw_dir
        if uid < min_uid or any(fnmatchcase(name, pattern) for pattern in exclude) or not _is_person(entry):
            continue
        is_seen = any(map(os.path.lexists, (Paths(home).state, *(f"{home}/{sign}" for sign in signs))))
        is_seen = is_seen or _names_a_folder(Profiles(home))
        if is_seen or not os.access(home, os.X_OK):
            by_uid.setdefault(uid, {"name": name, "uid": uid, "home": home, "confirmed": is_seen})
    return sorted(by_uid.values(), key=lambda account: str(account["name"]))


def _names_a_folder(profiles: Profiles) -> bool:
    paths = (it.path for name, tool in TOOLS.items() for it in profiles.settings(tool.variable, name))
    return any(not path or os.path.isdir(path) for path in paths)


def _is_person(entry: struct_passwd) -> bool:
    can_log_in = os.path.basename(entry.pw_shell) not in _NO_LOGIN
    return can_log_in and os.path.isdir(entry.pw_dir) and os.stat(entry.pw_dir).st_uid == entry.pw_uid
