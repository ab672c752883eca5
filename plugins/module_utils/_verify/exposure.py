"""Secrets and private files that others can read."""

from __future__ import annotations

import os
import stat
from collections.abc import Iterable
from contextlib import suppress

from .._base.files import is_open_to_others
from .._base.git import GitUnavailableError
from .._base.secrets import may_hold_secret
from .._model.findings import INVALID, Reason, Subject
from .inspection import Inspection

OPEN_MODE = Reason(
    "open_to_others", INVALID, "It holds secrets or private data, and has mode {mode}. Use chmod go-rwx."
)
IN_GIT = Reason(
    "secret_in_git", INVALID, "It holds secrets or private data, and git tracks it. Untrack it and rotate any token."
)

_SHORTEST_SECRET = 8


def holds_secret(settings: Iterable[tuple[str, str]]) -> bool:
    """Takes names with their values. A false alarm fails a host, so paths, variables and short values pass."""
    return any(
        may_hold_secret([f"--{name}={value}"]) or ("=" not in value and may_hold_secret([value]))
        for name, value in settings
        if len(value) >= _SHORTEST_SECRET
        and not value.startswith(("/", "~/", "./", "../", "@", "-"))
        and "$" not in value
    )


def as_settings(words: list[str]) -> list[tuple[str, str]]:
    """A command line's values, each with the flag or variable that names it."""
    settings = []
    for before, word in zip(["", *words], words):
        name, assigns, value = word.partition("=")
        flag = before if before.startswith("-") and "=" not in before else ""
        settings.append((name, value) if assigns and "://" not in name else (flag, word))
    return settings


def check_private(inspection: Inspection, subject: Subject) -> None:
    path = os.path.realpath(subject.source)
    with suppress(OSError):
        mode = stat.S_IMODE(os.stat(path).st_mode)
        if is_open_to_others(path, mode, stat.S_IRGRP | stat.S_IROTH):
            inspection.report(subject, OPEN_MODE.saying(mode=f"{mode:04o}"))
    check_untracked(inspection, subject)


def check_untracked(inspection: Inspection, subject: Subject) -> None:
    path = os.path.realpath(subject.source)
    with suppress(GitUnavailableError):
        if any(repository.tracks(path) for repository in inspection.repositories.holding(os.path.dirname(path))):
            inspection.report(subject, IN_GIT)
