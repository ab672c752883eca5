"""Looks for names in git's index without starting git, which takes longer and holds all of it in memory."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Iterator
from contextlib import suppress

from .files import MIB

_UNCOMPRESSED = (b"DIRC\0\0\0\2", b"DIRC\0\0\0\3")
# Longer than any path.
_OVERLAP = 8192
_HEAD_BYTES = 32 * 1024
# Offsets, with SHA-1. With any other hash the length before a path does not fit, and all of the index is searched.
_FIRST_ENTRY, _PATH_IN_ENTRY = 12, 62


class UnusualIndexError(Exception):
    """Only git can tell."""


def _is_unusual(git_dir: str) -> bool:
    return not os.path.isfile(f"{git_dir}/index") or any(it.startswith("sharedindex.") for it in os.listdir(git_dir))


def _pieces(git_dir: str) -> Iterator[bytes]:
    """Each path lies whole in at least one."""
    path = f"{git_dir}/index"
    try:
        if not os.path.lexists(path) and os.access(git_dir, os.X_OK):
            return
        if _is_unusual(git_dir):
            raise UnusualIndexError
        with open(path, "rb", buffering=0) as stream:
            size = os.fstat(stream.fileno()).st_size
            for start in range(0, size or 1, MIB):
                piece = os.pread(stream.fileno(), min(MIB + _OVERLAP, size - start), start)
                if not (start or piece.startswith(_UNCOMPRESSED)):
                    raise UnusualIndexError
                yield piece
    except FileNotFoundError:
        return
    except OSError as error:
        raise UnusualIndexError from error


def may_name(git_dir: str, name: str) -> bool:
    """In any case, and anywhere in a path."""
    try:
        return not name.isascii() or any(name.lower().encode() in piece.lower() for piece in _pieces(git_dir))
    except UnusualIndexError:
        return True


def may_start_with(git_dir: str, name: str) -> bool:
    """The index is sorted, so the paths that start with a dot are all in its head."""
    with suppress(OSError, IndexError):
        if name.startswith(".") and name.isascii() and not _is_unusual(git_dir):
            with open(f"{git_dir}/index", "rb", buffering=0) as stream:
                head = stream.read(_HEAD_BYTES)
            start = _FIRST_ENTRY
            while head.startswith(_UNCOMPRESSED):
                end = head.find(b"\0", path := start + _PATH_IN_ENTRY)
                if int.from_bytes(head[path - 2 : path], "big") != end - path:
                    break
                if head[path] > ord("."):
                    return name.lower().encode() in head[:path].lower()
                start += (end - start + 8) // 8 * 8
    return may_name(git_dir, name)


def surely_holds(git_dir: str, relative: str) -> bool:
    """A path follows its length, in two bytes, and ends with a zero."""
    name = os.fsencode(relative)
    try:
        return any(b"%s%s\0" % (len(name).to_bytes(2, "big"), name) in piece for piece in _pieces(git_dir))
    except UnusualIndexError:
        return False


def paths_through(git_dir: str, names: Collection[str]) -> set[str]:
    """The paths that have one of these names as a step, but not as the first."""
    pattern = re.compile(b"/(?:%s)[/\\0]" % b"|".join(re.escape(os.fsencode(name)) for name in sorted(names)))
    paths = set()
    for piece in _pieces(git_dir):
        for found in pattern.finditer(piece):
            zero, end = piece.rfind(b"\0", 0, found.start()), piece.find(b"\0", found.start())
            if zero >= 0 and end >= 0:
                if piece[zero + 1] != end - zero - 2:
                    raise UnusualIndexError
                paths.add(os.fsdecode(piece[zero + 2 : end]))
    return paths
