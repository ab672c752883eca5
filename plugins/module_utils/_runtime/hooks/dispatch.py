"""The one process that agy starts for an event. Its config holds every hook and every permission rule."""

from __future__ import annotations

import sys

from ..rules import fastjson
from .adapter import EVENTS
from .handlers import Hooks

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def main(config_path: str, agy_event: str) -> None:
    try:
        answer = EVENTS[agy_event](Hooks(fastjson.load(config_path), fastjson.load(0)))
    except Exception as error:
        if agy_event != "PreToolUse":
            raise
        # The error's own text may quote a rule or a command.
        cause = error.strerror if isinstance(error, OSError) else type(error).__name__
        reason = f"The hooks and rules in {config_path} could not be checked ({cause}). Run the migration again."
        answer = {"decision": "force_ask", "reason": reason}
    reply(answer)


def reply(answer: dict[str, Any] | None) -> None:
    if answer:
        sys.stdout.buffer.write(fastjson.line(answer))
