"""Runs the handlers for a tool call that has ended: those for a success, or those for a failure."""

from __future__ import annotations

import os

from ..rules import tools
from . import answers, steps
from .codex import is_from_codex
from .results import Result

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ..rules.calls import Call
    from .handlers import Handler, Hooks

_SUCCESS, _FAILURE = "PostToolUse", "PostToolUseFailure"


def post_tool_use(hooks: Hooks) -> None:
    """A handler that needs the output waits for it if it must. What it says could not reach the model sooner."""
    payload = hooks.payload
    chosen = _chosen(hooks, payload)
    step = steps.at(hooks.agy_transcript, payload.get("stepIdx", 0)) if chosen else None
    can_do_without = [it for it in chosen if not _needs_result(it[0])]
    is_awaited = len(can_do_without) < len(chosen) and not (step or payload.get("error"))
    job = {"event": _SUCCESS, "toolCall": payload["toolCall"], "stepIdx": payload.get("stepIdx", 0)}
    is_put_off = is_awaited and os.path.exists(hooks.agy_transcript) and hooks.put_off(job)
    _report(hooks, payload, can_do_without if is_put_off else chosen, step)


def after_waiting(hooks: Hooks, job: dict[str, Any]) -> None:
    chosen = [it for it in _chosen(hooks, job) if _needs_result(it[0])]
    _report(hooks, job, chosen, steps.at(hooks.agy_transcript, job["stepIdx"]))


def _chosen(hooks: Hooks, payload: dict[str, Any]) -> list[tuple[Handler, Call]]:
    return [pair for event in (_SUCCESS, _FAILURE) for pair in hooks.about(event, payload["toolCall"])]


def _needs_result(handler: Handler) -> bool:
    return handler["event"] == _FAILURE or tools.RESULT in handler.get("reads", ())


def _report(hooks: Hooks, payload: dict[str, Any], chosen: list[tuple[Handler, Call]], step: steps.Step | None) -> None:
    jobs: dict[str, list[tuple[Handler, Call, dict[str, Any]]]] = {_SUCCESS: [], _FAILURE: []}
    for handler, call in chosen:
        result = Result(call, step, payload.get("error") or "")
        if handler["event"] == _FAILURE and result.error:
            jobs[_FAILURE].append((handler, call, {"error": result.error, "is_interrupt": False}))
        # Codex has one event for both.
        elif handler["event"] == _SUCCESS and (is_from_codex(handler) or not result.error):
            jobs[_SUCCESS].append((handler, call, {"tool_response": result.response()}))
    verdicts = [judged[2] for event, listed in jobs.items() for judged in hooks.run_for_tool(event, payload, listed)]
    feedback = answers.reasons(verdicts, "block")
    hooks.pending.add(answers.messages(verdicts) + ([["context", f"A hook reports: {feedback}"]] if feedback else []))
