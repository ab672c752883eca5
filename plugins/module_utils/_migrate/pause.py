"""A developer who rolled back can keep a schedule from migrating them again."""

from __future__ import annotations

import os
from collections.abc import Iterable

from .._agy.paths import Paths
from .._model.artifacts import Claim
from .._model.findings import OTHER, PAUSED, Finding, Subject
from .._model.options import USERS_SERVER, WITHDRAWN


def pause_of(paths: Paths, claims: Iterable[Claim]) -> Finding | None:
    """A migrated home cannot be paused, so that a new policy always reaches it."""
    if not os.path.lexists(paths.pause) or any({USERS_SERVER, WITHDRAWN}.isdisjoint(it.opt_ins) for it in claims):
        return None
    return Finding(Subject(OTHER, "file", os.path.basename(paths.pause), paths.pause), PAUSED)
