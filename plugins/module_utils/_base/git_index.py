"""Looks for names in git's index without starting git, which takes longer and holds all of it in memory."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress

from .files import MIB

_UNCOMPRESSED = (b"DIRC\0\0\0\2", b"DIRC\0\0\0\3")
# Longer than any path.
_OVERLAP = 8192
_HEAD_BYTES = 32 * 1024
# Offsets, with SHA-1. With any other hash no entry fits them, and git is asked.
_FIRST_ENTRY, _PATH_IN_ENTRY, _MODE_TO_PATH = 12, 62, 38
_MODES = tuple(mode.to_bytes(4, "big") for mode in (0o100644, 0o100755, 0o120000, 0o160000))
# What follows a folder's name in the list of trees, after the entries.
_CACHED_TREE = re.compile(rb"\0-?\d+ \d+\n")


class UnusualIndexError(Exception):
    """Only git can tell."""


def _is_unusual(git_dir: str) -> bool:
    return not os.path.isfile(f"{git_dir}/index") or any(it.startswith("sharedindex.") for it in os.listdir(git_dir))


def _pieces(git_dir: str) -> Iterator[tuple[bytes, int]]:
    """Each with the position to search from. It has the whole entry of any path that reaches past there."""
    path = f"{git_dir}/index"
    try:
        if not os.path.lexists(path) and os.access(git_dir, os.X_OK):
            return
        if _is_unusual(git_dir):
            raise UnusualIndexError
        with open(path, "rb", buffering=0) as stream:
            size = os.fstat(stream.fileno()).st_size
            for start in range(0, size or 1, MIB):
                lead = min(start, _OVERLAP)
                piece = os.pread(stream.fileno(), lead + min(MIB + _OVERLAP, size - start), start - lead)
                if not (start or piece.startswith(_UNCOMPRESSED)):
                    raise UnusualIndexError
                yield piece, lead
    except FileNotFoundError:
        return
    except OSError as error:
        raise UnusualIndexError from error


def _head(git_dir: str) -> bytes | None:
    """The entries up to the last that starts with a dot, if they are few. The index is sorted."""
    with suppress(OSError, IndexError):
        if not _is_unusual(git_dir):
            with open(f"{git_dir}/index", "rb", buffering=0) as stream:
                head = stream.read(_HEAD_BYTES)
            start = _FIRST_ENTRY
            while head.startswith(_UNCOMPRESSED):
                end = head.find(b"\0", path := start + _PATH_IN_ENTRY)
                if not _is_entry(head, path, end):
                    break
                if head[path] > ord("."):
                    return head[:start]
                start += (end - start + 8) // 8 * 8
    return None


def _is_entry(piece: bytes, start: int, end: int) -> bool:
    """Whether a path lies between the two, after its mode and its length, and with no flag set."""
    has_mode = start >= _MODE_TO_PATH and piece.startswith(_MODES, start - _MODE_TO_PATH)
    return has_mode and int.from_bytes(piece[start - 2 : start], "big") == end - start


def _paths_at(piece: bytes, positions: Iterable[int]) -> Iterator[str]:
    for position in positions:
        start, end = piece.rfind(b"\0", 0, position) + 2, piece.find(b"\0", position)
        if start <= position < end and _is_entry(piece, start, end):
            yield os.fsdecode(piece[start:end])
        elif end >= 0 and not _CACHED_TREE.match(piece, end):
            raise UnusualIndexError


def _positions(text: bytes, wanted: bytes, start: int) -> Iterator[int]:
    while (start := text.find(wanted, start)) >= 0:
        yield start
        start += 1


def paths_with(git_dir: str, name: str, *, is_first: bool) -> set[str]:
    """At least the paths that have this name as a step, in any case. `is_first` is for a dot name at the top."""
    # A sparse index has one entry for a whole folder.
    if not name.isascii() or (not is_first and os.path.lexists(f"{git_dir}/info/sparse-checkout")):
        raise UnusualIndexError
    head = _head(git_dir) if is_first else None
    pieces, wanted = _pieces(git_dir) if head is None else [(head, 0)], name.lower().encode()
    return {path for piece, start in pieces for path in _paths_at(piece, _positions(piece.lower(), wanted, start))}


def paths_through(git_dir: str, names: Collection[str]) -> set[str]:
    """The paths that have one of these names as a step, but not as the first."""
    pattern = re.compile(b"/(?:%s)[/\\0]" % b"|".join(re.escape(os.fsencode(name)) for name in sorted(names)))
    return {
        path
        for piece, start in _pieces(git_dir)
        for path in _paths_at(piece, (found.start() for found in pattern.finditer(piece, start)))
    }
