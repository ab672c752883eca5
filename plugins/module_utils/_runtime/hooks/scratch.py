"""Private files in the runtime's scratch folder. Without that folder they are lost, and decisions still stand."""

from __future__ import annotations

import os
import time

from ..rules import fastjson

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

PENDING, NOTES, TRANSCRIPTS = "pending", "notes", "transcripts"
_ROOT = os.path.normpath(f"{__file__}/../../../scratch")
_KEEP_SECONDS = 24 * 60 * 60


def digest(text: str) -> str:
    import zlib

    return f"{zlib.crc32(text.encode(errors='replace')):08x}"


def folder(name: str) -> str:
    # Rollback removes the scratch folder, and a hook that is still running must not bring it back.
    if not os.path.isdir(f"{_ROOT}/{name}") and os.path.isdir(_ROOT):
        os.makedirs(f"{_ROOT}/{name}", 0o700, exist_ok=True)
    return f"{_ROOT}/{name}"


def private(path: str, flags: int) -> int:
    """An opener for `open`."""
    return os.open(path, flags | os.O_CREAT, 0o600)


def save(kind: str, name: str, content: bytes) -> str | None:
    """Returns the path. No reader sees half a file."""
    try:
        unfinished = f"{folder(kind)}/.{name}-{os.getpid()}"
        with open(unfinished, "wb", opener=private) as file:
            file.write(content)
        os.rename(unfinished, f"{_ROOT}/{kind}/{name}")
    except OSError:
        return None
    return f"{_ROOT}/{kind}/{name}"


def load(kind: str, name: str, *, remove: bool = False) -> Any:
    try:
        value = fastjson.load(f"{_ROOT}/{kind}/{name}")
        if remove:
            os.unlink(f"{_ROOT}/{kind}/{name}")
    except (OSError, ValueError):
        return None
    return value


def sweep(kind: str) -> list[str]:
    """Clears out what nobody came back for, and returns the names that are left, in order."""
    left = []
    for name in sorted(os.listdir(f"{_ROOT}/{kind}")) if os.access(f"{_ROOT}/{kind}", os.R_OK) else ():
        try:
            if time.time() - os.stat(f"{_ROOT}/{kind}/{name}").st_mtime > _KEEP_SECONDS:
                os.unlink(f"{_ROOT}/{kind}/{name}")
            else:
                left.append(name)
        except OSError:
            continue
    return left
