"""Decides a tool call. To agy, even the answer `{}` is a denial."""

from __future__ import annotations

from ..rules import calls, fastjson, tools
from . import answers, approvals
from .guard import Guard
from .handlers import missing
from .verdicts import Verdict

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ..rules.calls import Call
    from .handlers import Handler, Hooks

_NO_FOLDER = (
    "agy did not say which folder it works in, so a project's rules cannot be checked. Start it with --add-dir."
)


def pre_tool_use(hooks: Hooks) -> dict[str, Any] | None:
    answer, tool_call = _decide(hooks), hooks.payload["toolCall"]
    decision = answer["decision"] if answer else ""
    if decision == "deny" or not hooks.config.get("hooks"):
        return answer
    if decision == "force_ask" or tool_call["name"] == tools.QUESTION_TOOL:
        from . import notifications

        notifications.asking(hooks, calls.translate(tool_call, hooks.session.cwd, {})[0].tool)
    if tool_call["name"] == tools.SUBAGENT_TOOL:
        from . import subagents

        launched = calls.translate(tool_call, hooks.session.cwd, {})
        subagents.note_launch(launched, hooks.session_id, hooks.session_transcript, hooks.session.start)
    return answer


def _decide(hooks: Hooks) -> dict[str, Any] | None:
    """A denial wins, then a question, then an approval. No hook's approval lifts a rule."""
    tool_call, guard = hooks.payload["toolCall"], Guard(hooks.config, hooks.session, hooks.payload)
    judged = hooks.run_for_tool(
        "PreToolUse", hooks.payload, [(*pair, {}) for pair in hooks.about("PreToolUse", tool_call)]
    )
    verdicts = [verdict for _handler, _call, verdict in judged]
    hooks.pending.add(answers.messages(verdicts))
    overwrite = _overwrite(judged)
    changed = {**tool_call, "args": {**(tool_call.get("args") or {}), **overwrite}}
    verdicts += [
        verdict for each in ([tool_call, changed] if overwrite else [tool_call]) for verdict in guard.judge(each)
    ]
    if not hooks.knows_folder and _depends_on_the_folder(hooks.config):
        verdicts.append(Verdict("ask", _NO_FOLDER))
    if reason := answers.reasons(verdicts, "block"):
        return {"decision": "deny", "reason": reason}
    answer: dict[str, Any] = {"overwrite": overwrite} if overwrite else {}
    if gone := next(filter(None, (missing(handler) for handler, _call, _verdict in judged)), None):
        return {"decision": "force_ask", "reason": f"A hook cannot check this call, since {gone} is gone.", **answer}
    if any(verdict.decision == "ask" for verdict in verdicts):
        reason = answers.reasons(verdicts, "ask") or "A hook asks for approval."
        return {"decision": "force_ask", "reason": reason, **answer}
    by_hook = any(verdict.decision == "allow" and hooks.may_approve(handler) for handler, _call, verdict in judged)
    if hooks.is_recent and approvals.approves(guard.rules, hooks.session, changed, by_hook):
        return {"decision": "auto_approve", **answer}
    # To agy, allow means only that its own permissions decide.
    return {"decision": "allow", **answer} if overwrite else None


def _overwrite(judged: list[tuple[Handler, Call, Verdict]]) -> dict[str, Any]:
    """The arguments that the hooks change. A verdict whose change agy cannot make becomes a denial."""
    overwrite: dict[str, Any] = {}
    for _handler, call, verdict in judged:
        changes = {} if verdict.updated_input is None else call.overwrite(verdict.updated_input)
        if changes is None and verdict.decision != "block":
            wanted = fastjson.dumps(verdict.updated_input)
            verdict.decision = "block"
            verdict.reason = f"A hook changed this call. Make it again with this input: {wanted}"
        overwrite.update(changes or {})
    return overwrite


def _depends_on_the_folder(config: dict[str, Any]) -> bool:
    entries = (entry for part in ("rules", "hooks") for entry in config.get(part, {}).values())
    return bool(config.get("checkouts")) or any(entry.get("project") for entry in entries)
