"""What a hook meant by its exit status and output, read as Claude Code reads them."""

from __future__ import annotations

from ..rules import fastjson

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_LONGEST_TEXT = 10_000
_TOP_FIELDS = {
    **dict.fromkeys(("continue", "suppressOutput"), bool),
    **dict.fromkeys(("stopReason", "systemMessage", "reason", "decision"), str),
    "hookSpecificOutput": dict,
}
_SPECIFIC_FIELDS: dict[str, type] = {
    **dict.fromkeys(("additionalContext", "permissionDecision", "permissionDecisionReason"), str),
    "updatedInput": dict,
}
_DECISIONS = {None: "", "approve": "allow", "block": "block"}
_PERMISSIONS = {None: "", "allow": "allow", "ask": "ask", "deny": "block", "defer": ""}


class Verdict:
    def __init__(self, decision: str = "", reason: str = "") -> None:
        self.decision = decision  # or allow, ask, block
        self.reason = reason
        self.updated_input: dict[str, Any] | None = None
        self.context = ""  # for the model
        self.notice = ""  # for the user
        self.halt = ""  # why the agent must stop


def read(event: str, handler: dict[str, Any], status: int | None, stdout: str, stderr: str) -> Verdict:
    """A status of None is a timeout."""
    verdict, failure, stdout = Verdict(), "", stdout.removeprefix("\ufeff").strip()
    if _goes_async(stdout):
        return verdict
    if status is None:
        failure = "it timed out"
    elif stdout.startswith("{") and stdout.endswith("}"):
        try:
            verdict = _from_json(event, fastjson.loads(stdout))
        except (KeyError, TypeError, ValueError):
            failure = "its JSON output is not valid"
    elif status != 0:
        failure = "no valid answer" if "url" in handler else f"exit status {status}"
    elif event in ("SessionStart", "UserPromptSubmit"):
        verdict.context = stdout

    if status == 2:
        stated = verdict.reason if verdict.decision == "block" else ""
        verdict.decision, verdict.reason = "block", stated or stderr
    elif failure:
        detail = stderr.rpartition("\n")[2] if status is not None else ""
        message = f"A {event} hook failed ({failure}). {detail}".strip()
        if handler.get("onFailure") == "block" and not event.endswith("Stop") and not handler.get("async"):
            verdict.decision, verdict.reason = "block", message
        else:
            verdict.notice = message[:_LONGEST_TEXT]
    if verdict.decision == "block":
        verdict.reason = verdict.reason[:_LONGEST_TEXT] or f"Blocked by a {event} hook."
    return verdict


def _goes_async(stdout: str) -> bool:
    """A hook that starts its output with `{"async": true}` gives up its say."""
    first = stdout.partition("\n")[0]
    try:
        return first.startswith("{") and '"async"' in first and fastjson.loads(first).get("async") is True
    except ValueError:
        return False


def _from_json(event: str, answer: dict[str, Any]) -> Verdict:
    _check(answer, _TOP_FIELDS)
    specific = answer.get("hookSpecificOutput")
    if specific is None:
        specific = {}
    elif specific["hookEventName"] != event:
        raise ValueError("hookEventName")
    _check(specific, _SPECIFIC_FIELDS)
    verdict = Verdict()
    verdict.decision = _DECISIONS[answer.get("decision")]
    verdict.reason = answer.get("reason") or ""
    if event == "PreToolUse":
        permission = _PERMISSIONS[specific.get("permissionDecision")]
        verdict.decision = "block" if verdict.decision == "block" else permission or verdict.decision
        verdict.reason = specific.get("permissionDecisionReason") or verdict.reason
        verdict.updated_input = specific.get("updatedInput")
    verdict.context = specific.get("additionalContext") or ""
    verdict.notice = answer.get("systemMessage") or ""
    if answer.get("continue") is False:
        verdict.halt = answer.get("stopReason") or f"Stopped by a {event} hook."
    return verdict


def _check(answer: dict[str, Any], fields: dict[str, type]) -> None:
    for field, kind in fields.items():
        if field in answer and not isinstance(answer[field], kind):
            raise TypeError(field)
