"""What hooks said when agy could not take it, kept until the conversation's next model call."""

from __future__ import annotations

import os
import time
import zlib

from ..rules import fastjson

_SCRATCH = os.path.normpath(f"{__file__}/../../../scratch")
_FOLDER = f"{_SCRATCH}/pending"
_KEEP_SECONDS = 24 * 60 * 60
_LONGEST_CONTEXT = 10_000
_PREVIEW = 2000


class Pending:
    """One file for each batch of messages, so that hooks that run at once need no lock."""

    def __init__(self, conversation: str) -> None:
        self._prefix = f"{zlib.crc32(conversation.encode(errors='replace')):08x}-"

    def add(self, messages: list[list[str]]) -> None:
        """Without a scratch folder the messages are lost, and the hook's decision still stands."""
        if messages:
            _save(self._prefix, fastjson.line(messages))

    def shortened(self, context: str) -> str:
        """As in Claude Code, long context goes to a file, and the model gets its path and its start."""
        if len(context) <= _LONGEST_CONTEXT:
            return context
        path = _save("context-", context.encode(errors="replace"))
        if path is None:
            return context[:_LONGEST_CONTEXT]
        return f"A hook's output was too long, and is saved in {path}. It starts:\n{context[:_PREVIEW]}"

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


def _save(prefix: str, content: bytes) -> str | None:
    name = f"{prefix}{time.time_ns()}-{os.getpid()}"
    unfinished = f"{_FOLDER}/.{name}"
    try:
        # Rollback removes the scratch folder, and a hook that is still running must not bring it back.
        if os.path.isdir(_SCRATCH):
            os.makedirs(_FOLDER, 0o700, exist_ok=True)
        with open(os.open(unfinished, os.O_WRONLY | os.O_CREAT, 0o600), "wb") as file:
            file.write(content)
        os.rename(unfinished, f"{_FOLDER}/{name}")
    except OSError:
        return None
    return f"{_FOLDER}/{name}"
