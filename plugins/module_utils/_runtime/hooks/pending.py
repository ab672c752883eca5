"""What has to wait for the conversation's next model call."""

from __future__ import annotations

import os
import time

from ..rules import fastjson
from . import scratch

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_LONGEST_CONTEXT = 10_000
_PREVIEW = 2000


class Pending:
    """One file for each batch, so that hooks that run at once need no lock."""

    def __init__(self, queue: str) -> None:
        self._queue = queue

    @property
    def _prefix(self) -> str:
        return f"{scratch.digest(self._queue)}-"

    def add(self, batch: list[Any]) -> bool:
        """Whether anything was stored."""
        return bool(batch and _save(self._prefix, fastjson.line(batch)))

    def take(self) -> list[Any]:
        """Oldest first."""
        names = [name for name in scratch.sweep(scratch.PENDING) if name.startswith(self._prefix)]
        return [it for name in names for it in scratch.load(scratch.PENDING, name, remove=True) or ()]


def shortened(context: str) -> str:
    """As in Claude Code, long context goes to a file, and the model gets its path and its start."""
    if len(context) <= _LONGEST_CONTEXT:
        return context
    path = _save("context-", context.encode(errors="replace"))
    if path is None:
        return context[:_LONGEST_CONTEXT]
    return f"A hook's output was too long, and is saved in {path}. It starts:\n{context[:_PREVIEW]}"


def _save(prefix: str, content: bytes) -> str | None:
    return scratch.save(scratch.PENDING, f"{prefix}{time.time_ns()}-{os.getpid()}", content)
