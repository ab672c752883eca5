"""The one process that agy starts for an event. Its config holds every hook and every permission rule."""

from __future__ import annotations

import gc
import sys

from ..rules import fastjson
from .handlers import Hooks

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any


def main(config_path: str, agy_event: str, agy_pid: str = "") -> None:
    respond(config_path, agy_event, lambda config, payload: Hooks(config, payload, agy_pid=agy_pid))


def respond(config_path: str, agy_event: str, hooks_in: Callable[[Any, Any], Hooks]) -> None:
    gc.disable()  # The process is too short-lived to gain from it.
    try:
        answer = _answer(agy_event, hooks_in(fastjson.load(config_path), fastjson.load(0)))
    except Exception as error:
        if agy_event != "PreToolUse":
            raise
        # The error's own text may quote a rule or a command.
        cause = error.strerror if isinstance(error, OSError) else type(error).__name__
        reason = f"The hooks and rules in {config_path} could not be checked ({cause}). Run the migration again."
        answer = {"decision": "force_ask", "reason": reason}
    if answer:
        sys.stdout.buffer.write(fastjson.line(answer))


def _answer(agy_event: str, hooks: Hooks) -> dict[str, Any] | None:
    """Each import adds to every tool call, so here and below a module is imported only where it is needed."""
    if agy_event == "PreToolUse":
        from .before_tool import pre_tool_use

        return pre_tool_use(hooks)
    if agy_event == "PostToolUse":
        from .after_tool import post_tool_use

        post_tool_use(hooks)
        return None
    from . import turns

    handle = {"SessionStart": turns.session_start, "PreInvocation": turns.pre_invocation, "Stop": turns.stop}
    return handle[agy_event](hooks)
