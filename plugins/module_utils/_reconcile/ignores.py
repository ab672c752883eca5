"""Tells which of our ignore lines hide a given set of files."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Iterable, Mapping

from .._base.files import ancestry, is_within_any
from .._model.artifacts import LINE, Key
from .._model.history import SHAREABLE, Record

NPMIGNORE = ".npmignore"


def lines_that_hide(paths: Iterable[str], records: Mapping[Key, Record]) -> set[Key]:
    """With a line of an .npmignore come those that it took over from a .gitignore, and the one that hides it."""
    lines = _naming(paths, records)
    files = {key.path for key in lines if key.path.endswith(NPMIGNORE)}
    taken_over = (key for key in (records if files else ()) if key.path in files and records[key].value == SHAREABLE)
    return {*lines, *taken_over, *_naming(files, records)}


def lines_to_leave(paths: Collection[str], records: Mapping[Key, Record]) -> set[Key]:
    """For files that outlast us: the lines that keep the private ones out of git and out of packages."""
    for_git = (key for key in _naming(paths, records) if not key.path.endswith(NPMIGNORE))
    private = {path for key in for_git if records[key].value != SHAREABLE for path in _meanings(key, records[key])}
    return lines_that_hide([it for it in paths if is_within_any(os.path.realpath(it), private)], records)


def _naming(paths: Iterable[str], records: Mapping[Key, Record]) -> set[Key]:
    """A line names a file, or a folder above it, by its real path from the ignore file or the repository's root."""
    covering = {place for path in paths for place in ancestry(os.path.realpath(path))}
    lines = (key for key in records if key.kind == LINE) if covering else ()
    return {key for key in lines if not covering.isdisjoint(_meanings(key, records[key]))}


def _meanings(key: Key, record: Record) -> list[str]:
    # A project may lie below the root of its repository.
    roots = {folder for claim in record.claims if claim.repository for folder in ancestry(claim.repository)}
    hidden = re.sub(r"\\(.)", r"\1", key.name)
    return [base + hidden for base in (os.path.realpath(os.path.dirname(key.path)), *roots)]
