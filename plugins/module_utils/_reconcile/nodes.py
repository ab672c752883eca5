"""Tells whether a file or link is as we want it, or as we left it."""

from __future__ import annotations

import hashlib
import os
import stat

from .._base.errors import UnreadableError
from .._base.files import MIB, describe, has_no_modes
from .._model.artifacts import Copy, File, Link, Node, digest_bytes
from .._model.history import Record

FOLDER = "folder"
SPECIAL = "special"
# What a power cut leaves of a file. It is nobody's edit.
EMPTIED = "emptied"
_LINK = "link:"

STAGING = ".agy-migrate.tmp"
# Python leaves this beside a plugin's scripts when they run. It is nobody's work.
BYTECODE = "__pycache__"


def stamp_of(status: os.stat_result) -> str:
    return f"{status.st_ino}:{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"


def status_of(path: str) -> os.stat_result | None:
    try:
        return os.lstat(path)
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise UnreadableError(path, describe(error)) from error


def current_stamp(path: str) -> str | None:
    status = status_of(path)
    return stamp_of(status) if status else None


def type_of(digest: str) -> str:
    return FOLDER if digest == FOLDER else "link" if digest.startswith(_LINK) else "file"


class Inspector:
    """Digests of nodes. A file whose size and times are as recorded is not read."""

    def __init__(self, ledger_saved_at_ns: int) -> None:
        self._saved_at_ns = ledger_saved_at_ns

    def actual(self, path: str, record: Record | None, *, trusts_stamp: bool = False) -> tuple[str | None, str | None]:
        """The digest and stamp of what is there, or None twice."""
        status = status_of(path)
        if status is None:
            return None, None
        if stat.S_ISLNK(status.st_mode):
            digest = _LINK + digest_bytes(os.fsencode(os.readlink(path)))
        elif stat.S_ISREG(status.st_mode):
            digest = self._of_file(path, status, record, record.stamp if record and trusts_stamp else "")
            if record and digest not in record.digests:
                if not status.st_size:
                    digest = EMPTIED
                elif has_no_modes(status) and digest[:-1] in record.digests:
                    digest = digest[:-1]
        else:
            digest = FOLDER if stat.S_ISDIR(status.st_mode) else SPECIAL
        return digest, stamp_of(status)

    def wanted(self, node: Node, record: Record | None) -> tuple[str, str]:
        """The digest that the node should have and, for a copy, the stamp of its source."""
        if isinstance(node, File):
            return _with_execute_bit(digest_bytes(node.content), node.mode), ""
        if isinstance(node, Link):
            return _LINK + digest_bytes(os.fsencode(node.target)), ""
        if not isinstance(node, Copy):
            return FOLDER, ""
        status = status_of(node.source)
        if status is None or not stat.S_ISREG(status.st_mode):
            raise UnreadableError(node.source, "it is no longer a regular file")
        return self._of_file(node.source, status, record, record.source_stamp if record else ""), stamp_of(status)

    def _of_file(self, path: str, status: os.stat_result, record: Record | None, stamp: str) -> str:
        # An edit in the clock tick in which the ledger was saved would leave the stamp as it was.
        if record and len(record.digests) == 1 and stamp == stamp_of(status) and status.st_ctime_ns < self._saved_at_ns:
            return next(iter(record.digests))
        hasher = hashlib.sha256()
        try:
            with open(path, "rb", buffering=0) as stream:
                while chunk := stream.read(min(MIB, status.st_size + 1)):
                    hasher.update(chunk)
        except OSError as error:
            raise UnreadableError(path, describe(error)) from error
        return _with_execute_bit(hasher.hexdigest()[:32], status.st_mode)


def _with_execute_bit(digest: str, mode: int) -> str:
    return digest + "x" if mode & stat.S_IXUSR else digest
