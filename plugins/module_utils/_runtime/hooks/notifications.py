"""Tells Notification handlers that agy waits for the user, where that can be known."""

from __future__ import annotations

import os
import time

from ..rules import fastjson, tools
from . import processes, scratch

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .handlers import Hooks

_IDLE_SECONDS = 60


def asking(hooks: Hooks, tool: str) -> None:
    message = "has a question for you" if tool == tools.QUESTION_TOOL else f"needs your permission to use {tool}"
    _send(hooks, "permission_prompt", f"agy {message}")


def turn_ended(hooks: Hooks) -> None:
    """As in Claude Code, the user is told after a minute, unless they have gone on or left by then."""
    handlers = hooks.of("Notification", "idle_prompt")
    turn = time.time_ns()
    if handlers and scratch.save(scratch.NOTES, _note(hooks), fastjson.line(turn)) and processes.detach():
        try:
            time.sleep(handlers[0].get("idle_seconds", _IDLE_SECONDS))
            if hooks.agy_pid:
                os.kill(int(hooks.agy_pid), 0)  # Sends nothing, and fails if agy has ended.
            if scratch.load(scratch.NOTES, _note(hooks)) == turn:
                _send(hooks, "idle_prompt", "agy is waiting for your input")
        finally:
            os._exit(0)


def turn_goes_on(hooks: Hooks) -> None:
    scratch.load(scratch.NOTES, _note(hooks), remove=True)


def _note(hooks: Hooks) -> str:
    """By process, since /clear starts another conversation in it."""
    return f"idle-{scratch.digest(hooks.agy_pid or hooks.conversation)}"


def _send(hooks: Hooks, kind: str, message: str) -> None:
    fields = {"message": message, "notification_type": kind}
    hooks.run("Notification", [({**it, "async": True}, fields) for it in hooks.of("Notification", kind)])
