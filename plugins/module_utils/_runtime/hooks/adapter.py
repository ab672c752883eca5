"""Runs Claude Code's hooks at each of agy's events, and turns their verdicts into agy's answer.

agy rejects an answer with one key that it does not know, and at PreToolUse even `{}` is a denial.
"""

from __future__ import annotations

from ..rules import fastjson
from . import approvals, transcript
from .guard import Guard
from .handlers import is_from_codex, missing

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ..rules.calls import Call
    from .handlers import Handler, Hooks
    from .verdicts import Verdict

# Claude Code gives up after this many forced continuations without a tool call.
_MOST_CONTINUATIONS = 8


def pre_tool_use(hooks: Hooks) -> dict[str, Any] | None:
    """A denial wins, then a question, then an approval. No hook's approval lifts a rule."""
    tool_call, guard = hooks.payload["toolCall"], Guard(hooks.config, hooks.session, hooks.payload)
    judged = _run_for_tool(hooks, "PreToolUse")
    verdicts = [verdict for _handler, _call, verdict in judged]
    hooks.pending.add(_messages(verdicts))
    overwrite: dict[str, Any] = {}
    for _handler, call, verdict in judged:
        changes = {} if verdict.updated_input is None else call.overwrite(verdict.updated_input)
        if changes is None and verdict.decision != "block":
            # Going ahead would do the very thing that the hook meant to change.
            wanted = fastjson.dumps(verdict.updated_input)
            verdict.decision, verdict.reason = (
                "block",
                f"A hook changed this call. Make it again with this input: {wanted}",
            )
        overwrite.update(changes or {})
    changed = {**tool_call, "args": {**(tool_call.get("args") or {}), **overwrite}}
    verdicts += [
        verdict for each in ([tool_call, changed] if overwrite else [tool_call]) for verdict in guard.judge(each)
    ]
    if reason := _reasons(verdicts, "block"):
        return {"decision": "deny", "reason": reason}
    answer: dict[str, Any] = {"overwrite": overwrite} if overwrite else {}
    if gone := next(filter(None, (missing(handler) for handler, _call, _verdict in judged)), None):
        return {"decision": "force_ask", "reason": f"A hook cannot check this call, since {gone} is gone.", **answer}
    if any(verdict.decision == "ask" for verdict in verdicts):
        return {"decision": "force_ask", "reason": _reasons(verdicts, "ask") or "A hook asks for approval.", **answer}
    by_hook = any(verdict.decision == "allow" and hooks.may_approve(handler) for handler, _call, verdict in judged)
    if _is_recent(hooks) and approvals.approves(guard.rules, hooks.session, changed, by_hook):
        return {"decision": "auto_approve", **answer}
    # To agy, allow means only that its own permissions decide.
    return {"decision": "allow", **answer} if overwrite else None


def post_tool_use(hooks: Hooks) -> None:
    verdicts = [verdict for _handler, _call, verdict in _run_for_tool(hooks, "PostToolUse")]
    feedback = _reasons(verdicts, "block")
    hooks.pending.add(_messages(verdicts) + ([["context", f"A hook reports: {feedback}"]] if feedback else []))


def session_start(hooks: Hooks) -> dict[str, Any] | None:
    fields = {"source": "startup", "model": hooks.payload.get("modelName", "")}
    verdicts = hooks.run("SessionStart", [(handler, fields) for handler in hooks.of("SessionStart", "startup")])
    objection = _reasons(verdicts, "block")
    return _injection(hooks, _messages(verdicts) + ([["notice", objection]] if objection else []))


def pre_invocation(hooks: Hooks) -> dict[str, Any] | None:
    """Fires before every model call. The first of a turn is where a prompt is submitted."""
    starts_turn, prompt = not hooks.payload.get("invocationNum"), hooks.payload.get("lastUserInput")
    handlers = hooks.of("UserPromptSubmit") if starts_turn and prompt else []
    verdicts = hooks.run("UserPromptSubmit", [(handler, {"prompt": prompt}) for handler in handlers])
    if refusal := _reasons(verdicts, "block"):
        return _termination(refusal)
    # A halt that is left over from the last turn has nothing more to stop.
    messages = [message for message in hooks.pending.take() if not (starts_turn and message[0] == "halt")]
    messages += _messages(verdicts)
    if halt := "\n".join(text for kind, text in messages if kind == "halt"):
        hooks.pending.add([message for message in messages if message[0] != "halt"])
        return _termination(halt)
    return _injection(hooks, messages)


def stop(hooks: Hooks) -> dict[str, Any] | None:
    payload = hooks.payload
    # Claude Code has other events for the end of a subagent and for a turn that fails.
    if payload.get("error") or (_is_recent(hooks) and not payload.get("lastUserInput")):
        return None
    continuations = payload.get("executionNum") or 0
    responses = transcript.last_responses(payload.get("transcriptPath") or "", _MOST_CONTINUATIONS)
    said = responses[0].get("content") if responses else ""
    fields = {
        "stop_hook_active": bool(payload.get("continuationActive") or continuations),
        "last_assistant_message": said if isinstance(said, str) else "",
    }
    verdicts = hooks.run("Stop", [(handler, fields) for handler in hooks.of("Stop")])
    hooks.pending.add([message for message in _messages(verdicts) if message[0] == "notice"])
    is_stuck = continuations >= _MOST_CONTINUATIONS and not any(step.get("tool_calls") for step in responses)
    if is_stuck or any(verdict.halt for verdict in verdicts):
        return None
    reason = "\n".join(filter(None, [_reasons(verdicts, "block"), *(verdict.context for verdict in verdicts)]))
    return {"decision": "continue", "reason": reason} if reason else None


EVENTS = {
    "PreToolUse": pre_tool_use,
    "PostToolUse": post_tool_use,
    "SessionStart": session_start,
    "PreInvocation": pre_invocation,
    "Stop": stop,
}


def _run_for_tool(hooks: Hooks, event: str) -> list[tuple[Handler, Call, Verdict]]:
    use_id = hooks.payload["toolCall"].get("id") or f"{hooks.conversation}-{hooks.payload.get('stepIdx', 0)}"
    # Claude Code has another event for a call that failed.
    chosen = [pair for pair in hooks.about(event) if is_from_codex(pair[0]) or not hooks.payload.get("error")]
    jobs = []
    for handler, call in chosen:
        fields = {"tool_name": call.tool, "tool_input": call.input, "tool_use_id": use_id}
        if call.mcp:
            fields["mcp_server"] = {"name": call.mcp[0][0]}
        if event == "PostToolUse":
            fields["tool_response"] = [] if call.mcp else _response(call)
        jobs.append((handler, fields))
    return [(*pair, verdict) for pair, verdict in zip(chosen, hooks.run(event, jobs))]


def _response(call: Call) -> dict[str, Any]:
    """agy does not show hooks a tool's output, so this holds only what the input tells us."""
    if call.tool == "Bash":
        return {"stdout": "", "stderr": "", "interrupted": False, "isImage": False}
    if call.tool == "Read":
        return {"type": "text", "file": {"filePath": call.input["file_path"]}}
    echoed = {"file_path": "filePath", "content": "content", "old_string": "oldString", "new_string": "newString"}
    response = {key: call.input[field] for field, key in echoed.items() if field in call.input and call.path}
    # Whether the file was there before is no longer known.
    return {"type": "create", **response} if call.tool == "Write" else response


def _is_recent(hooks: Hooks) -> bool:
    """Whether the payload proves agy 1.5.4 or later, which takes every answer that we know."""
    return "hookEventName" in hooks.payload


def _reasons(verdicts: list[Verdict], decision: str) -> str:
    return "\n".join(dict.fromkeys(v.reason for v in verdicts if v.decision == decision and v.reason))


def _messages(verdicts: list[Verdict]) -> list[list[str]]:
    return [
        [kind, text]
        for verdict in verdicts
        for kind, text in (("context", verdict.context), ("notice", verdict.notice), ("halt", verdict.halt))
        if text
    ]


def _injection(hooks: Hooks, messages: list[list[str]]) -> dict[str, Any] | None:
    steps = [{"systemMessage": {"systemMessage": text}} for kind, text in messages if kind == "context"]
    if _is_recent(hooks):
        steps += [_for_user(text) for kind, text in messages if kind != "context"]
    return {"injectSteps": steps} if steps else None


def _termination(reason: str) -> dict[str, Any]:
    return {"injectSteps": [_for_user(reason)], "terminationBehavior": "terminate"}


def _for_user(text: str) -> dict[str, dict[str, str]]:
    return {"errorMessage": {"userMessage": text}}
