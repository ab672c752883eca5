"""Tells which of our ignore lines hide a given set of files."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Mapping

from .._base.files import ancestry
from .._model.artifacts import LINE, Key
from .._model.history import Record


def lines_that_hide(paths: Iterable[str], records: Mapping[Key, Record]) -> set[Key]:
    """A line names a file, or a folder above it, by its real path from the .gitignore or the repository's root."""
    covering = {place for path in paths for place in ancestry(os.path.realpath(path))}
    lines = (key for key in records if key.kind == LINE) if covering else ()
    return {key for key in lines if not covering.isdisjoint(_meanings(key, records[key]))}


def _meanings(key: Key, record: Record) -> list[str]:
    # A project may lie below the root of its repository.
    roots = {folder for claim in record.claims if claim.repository for folder in ancestry(claim.repository)}
    hidden = re.sub(r"\\(.)", r"\1", key.name)
    return [base + hidden for base in (os.path.realpath(os.path.dirname(key.path)), *roots)]
