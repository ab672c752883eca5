"""What a handler counts on and does not get under agy, as far as its event, its matcher and its code show."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from .._model.findings import ADAPTED, MALFORMED, UNSUPPORTED, Reason
from .._model.setup import Handler
from .._runtime.rules import names, tools

NEVER_FIRES = Reason(
    "hook_never_fires", UNSUPPORTED, "It would never run: under agy {cause}. Change its matcher, if another will do."
)
EVENT_DIFFERS = Reason("hook_event_differs", ADAPTED, "Under agy {difference}.")
LACKS = Reason("hook_feature_missing", ADAPTED, "It uses {features}. Check that it does its job without.")
INPUT_MADE = Reason(
    "hook_input_made", ADAPTED, "It gets {inputs} in Claude Code's shape, made from agy's transcript.", is_harmless=True
)


class _Occasions(NamedTuple):
    """The values that an event's matcher is tested against."""

    told: tuple[str, ...]
    untold: tuple[str, ...]
    difference: str


_OCCASIONS = {
    "SessionStart": _Occasions(
        ("startup",),
        ("resume", "compact", "fork"),
        "SessionStart runs as `startup` for each new conversation, and not on resume or after a compaction",
    ),
    "PreCompact": _Occasions(
        ("manual",),
        ("manual", "auto"),
        "PreCompact runs before /compact only, not before automatic compaction, and cannot steer the summary",
    ),
    "Notification": _Occasions(
        ("idle_prompt", "permission_prompt"),
        ("permission_prompt", "elicitation_dialog", "auth_success"),
        "Notification runs when agy is idle, has a question, or asks because of a migrated rule or hook, "
        "and not when it asks for approval by itself",
    ),
    "StopFailure": _Occasions(
        ("rate_limit", "authentication_failed", "invalid_request", "server_error", "unknown"),
        (),
        "StopFailure knows only rate_limit, authentication_failed, invalid_request, server_error and unknown",
    ),
}
_AGENT_TYPES = "an agent has agy's name for its type, and none at its start if several types start at once"
_NOT_GIVEN = (
    *("duration_ms", "context_window", "structuredPatch", "originalFile", "background_tasks", "session_crons"),
    *("CLAUDE_EFFORT", "gitBranch", "costUSD", "totalTokens", "totalDurationMs", "isCompactSummary"),
)
_IGNORED = ("updatedToolOutput", "updatedMCPToolOutput", "watchPaths", "sessionTitle", "initialUserMessage")
# What a handler's code may name, and what becomes of that.
_FEATURES = {
    "CLAUDE_ENV_FILE": "whose variables do not reach agy's commands",
    "permission_mode": "which is always `default`",
    ".claude/projects": "where agy keeps no sessions",
    **dict.fromkeys(_NOT_GIVEN, "which agy does not give"),
    **dict.fromkeys(_IGNORED, "which agy ignores"),
}
_FEATURE = re.compile(rf"(?:{'|'.join(map(re.escape, _FEATURES))})\b")
# Errors in any dialect: nothing to repeat, or Python's flags.
_BROKEN = re.compile(r"(?:^|(?<!\\)[(|])[*+]|\(\?[a-zA-Z]+\)")


class Code(NamedTuple):
    """A handler's command line, with the scripts that it runs."""

    text: str
    # It also runs something that we cannot read.
    is_partial: bool
    # The scripts that the command names in the source tool's folder.
    in_source: Sequence[str] = ()

    def may_read(self, field: str) -> bool:
        return self.is_partial or field in self.text


def never_fires(handler: Handler, is_from_codex: bool) -> Reason | None:
    matcher = handler.fields.get("matcher", "*")
    # With an empty branch, every valid expression matches.
    if not is_from_codex and matcher != "*" and not names.found_in(f"{matcher}|", "") and _has_matcher(handler):
        if _BROKEN.search(matcher):
            return MALFORMED.saying(problem="its matcher is not a valid regular expression, so it never runs")
        return NEVER_FIRES.saying(cause="its matcher is not a valid regular expression")
    occasions = _OCCASIONS.get(handler.event)
    if occasions and not _selects(matcher, occasions.told):
        return NEVER_FIRES.saying(cause=occasions.difference)
    return None


def differences(handler: Handler, code: Code, is_from_codex: bool) -> list[Reason]:
    found = [EVENT_DIFFERS.saying(difference=it) for it in _of_event(handler)]
    features = [f"{name}, {_FEATURES[name]}" for name in sorted(set(_FEATURE.findall(code.text)))]
    features += ["asyncRewake, which cannot wake agy"] * handler.wakes
    inputs = {"transcript_path": "a transcript"}
    if handler.event == "PostToolUse":
        inputs[tools.RESULT] = "the tool's output"
    named = [field for field in inputs if field in code.text]
    if is_from_codex:
        features += [f"{field}, which is not in Codex's shape" for field in named]
    elif named:
        found.append(INPUT_MADE.saying(inputs=" and ".join(map(inputs.__getitem__, named))))
    return [*([LACKS.saying(features="; ".join(features))] if features else []), *found]


def _of_event(handler: Handler) -> Iterator[str]:
    matcher, occasions = handler.fields.get("matcher", "*"), _OCCASIONS.get(handler.event)
    if occasions and _selects(matcher, occasions.untold):
        yield occasions.difference
    if handler.event.startswith("Subagent") and not names.selects(matcher, ""):
        yield _AGENT_TYPES


def _has_matcher(handler: Handler) -> bool:
    return handler.event not in ("UserPromptSubmit", "Stop")


def _selects(matcher: str, values: Sequence[str]) -> bool:
    return any(names.selects(matcher, value) for value in values)
