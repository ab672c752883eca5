"""Runs Claude Code's hooks at each of agy's events, and turns their verdicts into agy's answer.

agy rejects an answer with one key that it does not know, and at PreToolUse even `{}` is a denial.
"""

from __future__ import annotations

import sys

from ..rules import calls, fastjson
from . import transcript
from .handlers import Hooks

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from ..rules.calls import Call
    from .verdicts import Verdict

# Claude Code gives up after this many forced continuations without a tool call.
_MOST_CONTINUATIONS = 8


def main(config_path: str, agy_event: str) -> None:
    events: dict[str, Callable[[Hooks], dict[str, Any] | None]] = {
        "PreToolUse": pre_tool_use,
        "PostToolUse": post_tool_use,
        "SessionStart": session_start,
        "PreInvocation": pre_invocation,
        "Stop": stop,
    }
    hooks = Hooks(config_path, fastjson.load(0))
    if hooks.apply_here and (answer := events[agy_event](hooks)):
        sys.stdout.buffer.write(fastjson.line(answer))


def pre_tool_use(hooks: Hooks) -> dict[str, Any] | None:
    translated, judged = _run_for_tool(hooks, "PreToolUse")
    verdicts = [verdict for _call, verdict in judged]
    hooks.pending.add(_messages(verdicts))
    if reason := _reasons(verdicts, "block"):
        return {"decision": "deny", "reason": reason}
    if judged and (gone := hooks.missing()):
        return {"decision": "force_ask", "reason": f"A hook cannot check this call, since {gone} is gone."}
    overwrite: dict[str, Any] = {}
    for call, verdict in judged:
        changes = {} if verdict.updated_input is None else call.overwrite(verdict.updated_input)
        if changes is None:
            # Going ahead would do the very thing that the hook meant to change.
            wanted = fastjson.dumps(verdict.updated_input)
            return {"decision": "deny", "reason": f"A hook changed this call. Make it again with this input: {wanted}"}
        overwrite.update(changes)
    answer: dict[str, Any] = {"overwrite": overwrite} if overwrite else {}
    decisions = {verdict.decision for verdict in verdicts}
    if "ask" in decisions:
        return {"decision": "force_ask", "reason": _reasons(verdicts, "ask") or "A hook asks for approval.", **answer}
    # An approval of one subagent says nothing about the others in the call, and in Codex it grants nothing.
    if "allow" in decisions and len(translated) == 1 and _is_recent(hooks) and not hooks.from_codex:
        return {"decision": "auto_approve", **answer}
    # To agy, allow means only that its own permissions decide.
    return {"decision": "allow", **answer} if overwrite else None


def post_tool_use(hooks: Hooks) -> None:
    if hooks.payload.get("error") and not hooks.from_codex:
        return
    verdicts = [verdict for _call, verdict in _run_for_tool(hooks, "PostToolUse")[1]]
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


def _run_for_tool(hooks: Hooks, event: str) -> tuple[list[Call], list[tuple[Call, Verdict]]]:
    tool_call = hooks.payload["toolCall"]
    use_id = tool_call.get("id") or f"{hooks.conversation}-{hooks.payload.get('stepIdx', 0)}"
    translated = calls.translate(tool_call, hooks.session.cwd, hooks.config.get("servers") or {})
    chosen = [pair for call in translated for pair in hooks.about(event, call)]
    jobs = []
    for handler, call in chosen:
        fields = {"tool_name": call.tool, "tool_input": call.input, "tool_use_id": use_id}
        if event == "PostToolUse":
            fields["tool_response"] = _response(call)
        jobs.append((handler, fields))
    return translated, [(call, verdict) for (_handler, call), verdict in zip(chosen, hooks.run(event, jobs))]


def _response(call: Call) -> dict[str, Any]:
    """agy does not show hooks a tool's output, so this holds only what the input tells us."""
    if call.tool == "Bash":
        return {"stdout": "", "stderr": "", "interrupted": False, "isImage": False}
    if call.tool == "Read":
        return {"type": "text", "file": {"filePath": call.input["file_path"]}}
    echoed = {"file_path": "filePath", "content": "content", "old_string": "oldString", "new_string": "newString"}
    return {key: call.input[field] for field, key in echoed.items() if field in call.input and call.path}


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
