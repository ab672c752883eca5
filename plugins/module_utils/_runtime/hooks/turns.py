"""The events of a turn. agy has three, which also fire for subagents, wake-ups, cancels and /compact."""

from __future__ import annotations

from ..rules import fastjson
from . import after_tool, answers, notifications, scratch, steps

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .handlers import Hooks

# Claude Code gives up after this many forced continuations without a tool call.
_MOST_CONTINUATIONS = 8
_NORMAL_ENDS = ("NO_TOOL_CALL", "MODEL_STOP", "")
_COMPACT = "/compact"
# Claude Code's kinds of failure, and the statuses of Google's API that are of that kind.
_FAILURES = {
    "rate_limit": ("RESOURCE_EXHAUSTED",),
    "authentication_failed": ("UNAUTHENTICATED", "PERMISSION_DENIED"),
    "invalid_request": ("INVALID_ARGUMENT",),
    "server_error": ("UNAVAILABLE", "INTERNAL", "DEADLINE_EXCEEDED"),
}


def session_start(hooks: Hooks) -> dict[str, Any] | None:
    # With no prompt this may be a subagent. The first model call, which comes next, tells.
    if hooks.is_subagent and hooks.put_off({"event": "SessionStart"}):
        return None
    return answers.injection(_start(hooks, "SessionStart", "startup"), hooks.is_recent)


def pre_invocation(hooks: Hooks) -> dict[str, Any] | None:
    """Fires before every model call."""
    starts_turn = not hooks.payload.get("invocationNum")
    if starts_turn:
        notifications.turn_goes_on(hooks)
        scratch.sweep(scratch.NOTES)
        scratch.sweep(scratch.TRANSCRIPTS)
    said = _catch_up(hooks)
    # A halt that is left over from the last turn has nothing more to stop.
    said += [message for message in hooks.pending.take() if not (starts_turn and message[0] == "halt")]
    if hooks.is_subagent and starts_turn and not hooks.payload.get("initialNumSteps"):
        said += _start(hooks, "SubagentStart", None)
    refusal, about_prompt = _prompt(hooks, starts_turn)
    said += about_prompt
    halt = "\n".join(text for kind, text in said if kind == "halt")
    if not (refusal or halt):
        return answers.injection(said, hooks.is_recent)
    hooks.pending.add([message for message in said if message[0] != "halt"])
    return answers.refusal(refusal) if refusal else answers.halt(halt, hooks.is_recent)


def stop(hooks: Hooks) -> dict[str, Any] | None:
    payload = hooks.payload
    hooks.pending.add(_catch_up(hooks))
    ending = str(payload.get("terminationReason") or "").upper().removeprefix("EXECUTOR_TERMINATION_REASON_")
    if ending == "ERROR" or (payload.get("error") and ending in _NORMAL_ENDS):
        _failure(hooks)
    elif ending in _NORMAL_ENDS:
        # A prompt that the last model call took in was not yet known before that call.
        refusal, said = _prompt(hooks, starts_turn=False)
        hooks.pending.add([["notice", refusal]] if refusal else said)
        if reason := _objection_to_stopping(hooks):
            return {"decision": "continue", "reason": reason}
        if not hooks.is_subagent and payload.get("fullyIdle") is not False:
            notifications.turn_ended(hooks)
    return None


def _catch_up(hooks: Hooks) -> list[list[str]]:
    said = []
    for job in hooks.later.take() if hooks.later else ():
        if job["event"] == "PostToolUse":
            after_tool.after_waiting(hooks, job)
        elif not hooks.is_subagent:
            said += _start(hooks, "SessionStart", "startup")
    return said


def _start(hooks: Hooks, event: str, source: str | None) -> list[list[str]]:
    fields = {"source": source, "model": hooks.payload.get("modelName", "")} if source else {}
    handlers = hooks.of(event, source) if source else hooks.of_subagent(event)
    verdicts = hooks.run(event, [(handler, fields) for handler in handlers])
    objection = answers.reasons(verdicts, "block")
    return answers.messages(verdicts) + ([["notice", objection]] if objection else [])


def _prompt(hooks: Hooks, starts_turn: bool) -> tuple[str, list[list[str]]]:
    """Why a new prompt is refused, or else what its hooks say."""
    prompt = hooks.payload.get("lastUserInput") or ""
    event, handlers, fields = "UserPromptSubmit", hooks.of("UserPromptSubmit"), {"prompt": prompt}
    is_compaction = prompt.split(maxsplit=1)[:1] == [_COMPACT]
    if is_compaction:
        event, handlers = "PreCompact", hooks.of("PreCompact", "manual")
        fields = {"trigger": "manual", "custom_instructions": prompt.strip().removeprefix(_COMPACT).strip() or None}
    if not (prompt and handlers and _is_new(hooks, prompt, starts_turn)):
        return "", []
    verdicts = hooks.run(event, [(handler, fields) for handler in handlers])
    refusal = answers.reasons(verdicts, "block")
    return refusal, [] if refusal else answers.messages(verdicts)


def _is_new(hooks: Hooks, prompt: str, starts_turn: bool) -> bool:
    """agy repeats the last prompt in every payload, so one that is sent during a turn shows as a change."""
    note, digest = f"prompt-{scratch.digest(hooks.scope + hooks.conversation)}", scratch.digest(prompt)
    earlier = scratch.load(scratch.NOTES, note)
    if earlier != digest:
        scratch.save(scratch.NOTES, note, fastjson.line(digest))
    return earlier not in (None, digest) or (starts_turn and not _is_wake_up(hooks))


def _is_wake_up(hooks: Hooks) -> bool:
    """Whether no prompt has come since the model last spoke. A transcript that lags behind proves nothing."""
    is_complete = False
    for step in steps.backwards(hooks.agy_transcript):
        is_complete |= steps.number_of(step) + 1 >= hooks.payload.get("initialNumSteps", 0)
        if step.get("type") in (steps.PROMPT, steps.RESPONSE):
            return is_complete and step.get("type") == steps.RESPONSE
    return False


def _objection_to_stopping(hooks: Hooks) -> str:
    event = "SubagentStop" if hooks.is_subagent else "Stop"
    handlers = hooks.of_subagent(event) if hooks.is_subagent else hooks.of(event)
    if not handlers:
        return ""
    continuations = hooks.payload.get("executionNum") or 0
    responses = steps.last_responses(hooks.agy_transcript, _MOST_CONTINUATIONS)
    fields = {
        "stop_hook_active": bool(hooks.payload.get("continuationActive") or continuations),
        "last_assistant_message": steps.text_of(responses[0]) if responses else "",
    }
    verdicts = hooks.run(event, [(handler, fields) for handler in handlers])
    hooks.pending.add(answers.messages(verdicts, ("notice",)))
    is_stuck = continuations >= _MOST_CONTINUATIONS and not any(step.get("tool_calls") for step in responses)
    if is_stuck or any(verdict.halt for verdict in verdicts):
        return ""
    return "\n".join(filter(None, [answers.reasons(verdicts, "block"), *(verdict.context for verdict in verdicts)]))


def _failure(hooks: Hooks) -> None:
    """As in Claude Code, what these handlers answer is ignored."""
    details = str(hooks.payload.get("error") or "")
    kind = next((kind for kind, statuses in _FAILURES.items() if any(it in details for it in statuses)), "unknown")
    fields = {"error": kind, "error_details": details, "last_assistant_message": details}
    if not hooks.is_subagent:
        hooks.run("StopFailure", [(handler, fields) for handler in hooks.of("StopFailure", kind)])
