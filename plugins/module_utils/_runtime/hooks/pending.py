"""What hooks said when agy could not take it, kept until the conversation's next model call."""

from __future__ import annotations

import os
import time
import zlib

from ..rules import fastjson

_SCRATCH = os.path.normpath(f"{__file__}/../../../scratch")
_FOLDER = f"{_SCRATCH}/pending"
_KEEP_SECONDS = 24 * 60 * 60


class Pending:
    """One file for each batch of messages, so that hooks that run at once need no lock."""

    def __init__(self, config_path: str, conversation: str) -> None:
        checksums = (zlib.crc32(text.encode(errors="replace")) for text in (config_path, conversation))
        self._prefix = "{:08x}{:08x}-".format(*checksums)

    def add(self, messages: list[list[str]]) -> None:
        """Without a scratch folder the messages are lost, and the hook's decision still stands."""
        if not messages:
            return
        name = f"{self._prefix}{time.time_ns()}-{os.getpid()}"
        unfinished = f"{_FOLDER}/.{name}"
        try:
            # Rollback removes the scratch folder, and a hook that is still running must not bring it back.
            if os.path.isdir(_SCRATCH):
                os.makedirs(_FOLDER, 0o700, exist_ok=True)
            with open(os.open(unfinished, os.O_WRONLY | os.O_CREAT, 0o600), "wb") as file:
                file.write(fastjson.line(messages))
            os.rename(unfinished, f"{_FOLDER}/{name}")
        except OSError:
            return

    def take(self) -> list[list[str]]:
        """This conversation's messages, oldest first. It also clears out those that no conversation came back for."""
        messages = []
        for name in sorted(os.listdir(_FOLDER)) if os.access(_FOLDER, os.R_OK) else ():
            path = f"{_FOLDER}/{name}"
            try:
                if time.time() - os.stat(path).st_mtime > _KEEP_SECONDS:
                    os.unlink(path)
                elif name.startswith(self._prefix):
                    batch = fastjson.load(path)
                    os.unlink(path)
                    messages += batch
            except (OSError, ValueError):
                continue
        return messages
