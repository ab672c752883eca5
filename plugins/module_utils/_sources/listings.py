"""Remembers what each folder held, so that a later run lists only those that have changed."""

from __future__ import annotations

import io
import json
import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property

from .._base.errors import UnreadableError
from .._base.files import MAX_JSON_BYTES, read_bytes

# A second change within one tick of a coarse clock would leave the folder's time as it was.
MARGIN_NS = 3 * 10**9
# A network mount or one of WSL's may report an old time for a folder that has changed.
_LOCAL_TYPES = (b"ext2", b"ext3", b"ext4", b"xfs", b"btrfs", b"zfs", b"f2fs", b"tmpfs", b"overlay")


def local_devices() -> set[int]:
    with suppress(OSError):
        if sys.platform == "darwin":
            return {os.stat("/System/Volumes/Data").st_dev}
        with open("/proc/self/mountinfo", "rb") as mounts:
            rows = [(line.split()[2], line.partition(b" - ")[2].split()[0]) for line in mounts]
        return {os.makedev(*map(int, device.split(b":"))) for device, kind in rows if kind in _LOCAL_TYPES}
    return set()


class Listings:
    """A folder is known by its inode and change time. Unlike the modification time, no program can set that back."""

    def __init__(self, path: str = "", *, is_recording: bool = False) -> None:
        self._path = path
        self._is_recording = is_recording
        self._latest_ns = time.time_ns() - MARGIN_NS
        self._recorded: dict[str, str] = {}

    @cached_property
    def _stored(self) -> dict[str, str]:
        """One string for each walk, as a dictionary of all folders at once would take ten times the memory."""
        with suppress(UnreadableError, ValueError, AttributeError, RecursionError):
            stored = json.loads(read_bytes(self._path, MAX_JSON_BYTES) or b"{}") if self._path else {}
            return {walk: text for walk, text in stored.items() if isinstance(text, str)}
        return {}

    @cached_property
    def _devices(self) -> set[int]:
        return local_devices()

    def would_learn(self, root: str, purpose: str) -> bool:
        """Whether this walk would be remembered, and never was."""
        is_new = self._is_recording and f"{root}\0{purpose}" not in self._stored
        return is_new and os.stat(root).st_dev in self._devices

    @contextmanager
    def remembering(self, root: str, purpose: str, list_folder: Callable[[str], str]) -> Iterator[Callable[[str], str]]:
        """The same function, answering from memory where it can. `purpose` tells it from other such functions."""
        walk = f"{root}\0{purpose}"
        fields = iter(self._stored.get(walk, "").split("\0"))
        known, recorded = dict(zip(fields, fields)), []
        if not (known or self._is_recording):
            yield list_folder
            return
        devices, latest = self._devices, self._latest_ns if self._is_recording else 0

        def remembered(folder: str) -> str:
            status = os.stat(folder)
            key = f"{status.st_ino}:{status.st_ctime_ns}"
            is_local = status.st_dev in devices
            listing = known.get(key) if is_local else None
            if listing is None:
                listing = list_folder(folder)
            if is_local and status.st_ctime_ns < latest:
                recorded.append(f"{key}\0{listing}")
            return listing

        yield remembered
        if recorded and (text := "\0".join(recorded)) != self._stored.get(walk):
            self._recorded[walk] = text

    def to_store(self) -> bytes | None:
        """None if there is nothing new."""
        if not self._recorded:
            return None
        kept = {walk: text for walk, text in self._stored.items() if os.path.isdir(walk.partition("\0")[0])}
        # Piece by piece, which takes less memory.
        content = io.BytesIO()
        content.writelines(map(str.encode, json.JSONEncoder().iterencode({**kept, **self._recorded})))
        return content.getvalue()
