"""Turns one file's hooks into entries of the dispatcher's config."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from .._agy import runtime
from .._agy.names import fingerprint, slug
from .._agy.paths import Paths
from .._model.artifacts import Part, digest_value, entry
from .._model.findings import MALFORMED, UNSUPPORTED, Finding, Reason, with_differences
from .._model.setup import Handler, Hooks
from .._runtime.rules import names, permissions, tools
from .hook_needs import Code, differences, never_fires

NO_SUCH_EVENT = Reason(
    "hook_event", UNSUPPORTED, "agy has no such event. Move the script to another one, if any will do."
)
NO_SUCH_CALL = Reason("hook_tool", UNSUPPORTED, "agy makes no call like {tools}, so the hook never sees one. {advice}")
# The others may have another meaning or input in Codex.
_CODEX_EVENTS = ("PreToolUse", "PostToolUse", "UserPromptSubmit", "SessionStart", "Stop")
_CURRENT_TOOLS = tools.CLAUDE_TOOLS - tools.ABSENT.keys()


class Converted(NamedTuple):
    findings: list[Finding]
    entries: list[Part]


def scope_of(hooks: Hooks, hooks_file: str, paths: Paths) -> str:
    """What the keys of one file's handlers start with. Release 1.0.0 named that file's config so."""
    return f"{slug(hooks.name)}-{fingerprint(hooks_file.removeprefix(paths.home))}"


def convert(
    hooks: Hooks,
    resource: str,
    scope: str,
    paths: Paths,
    server_names: Callable[[], Mapping[str, str]],
    code_of: Callable[[Handler], Code],
) -> Converted:
    """Finding the names of the servers means reading every plugin, so it is left until a matcher needs them."""
    findings = []
    entries: dict[str, Part] = {}
    shared = {"project": hooks.project.path if hooks.project else None, **hooks.settings}
    for handler in hooks.handlers:
        subject = handler.subject(resource, hooks.origin)
        if refusal := _refusal(handler, hooks.is_from_codex):
            findings.append(Finding(subject, refusal))
            continue
        code = code_of(handler)
        reason = _unseen_calls(handler) or with_differences(differences(handler, code, hooks.is_from_codex))
        findings.append(Finding(subject, reason, paths.dispatch_config))
        reads = [it for it in (tools.TRANSCRIPT, tools.RESULT) if code.may_read(it)]
        value = {"name": handler.name, "event": handler.event, **handler.fields, "reads": reads}
        extras: dict[str, Any] = {"needs": code.in_source if subject.guardrail else None, **shared}
        extras["servers"] = server_names() if _may_see_servers(handler) else None
        value.update({field: extra for field, extra in extras.items() if extra})
        key = f"{scope}:{handler.event}:{digest_value(dict(handler.fields))[:8]}"
        entries.setdefault(key, entry(paths.dispatch_config, runtime.HOOKS, key, value, secret=True))
    return Converted(findings, list(entries.values()))


def _refusal(handler: Handler, is_from_codex: bool) -> Reason | None:
    if handler.event not in (_CODEX_EVENTS if is_from_codex else runtime.EVENTS):
        return NO_SUCH_EVENT
    if "if" in handler.fields and handler.event not in tools.TOOL_EVENTS:
        return MALFORMED.saying(problem="a handler with `if` runs on tool events only")
    return never_fires(handler, is_from_codex)


def _may_see_servers(handler: Handler) -> bool:
    listed = names.listed_in(handler.fields.get("matcher", ""))
    return handler.event in tools.TOOL_EVENTS and not (listed and tools.CLAUDE_TOOLS.issuperset(listed))


def _unseen_calls(handler: Handler) -> Reason | None:
    """The handler is installed all the same, for its other tools and for an agy that has these."""
    matcher, condition = handler.fields.get("matcher", ""), permissions.parse(handler.fields.get("if", ""))

    def is_for(tool: str) -> bool:
        return names.selects(matcher, tool) and (condition is None or condition.tool == tool)

    if handler.event not in tools.TOOL_EVENTS:
        return None
    seen = set(filter(is_for, _CURRENT_TOOLS))
    named = [tool for tool in tools.ABSENT if is_for(tool) and (tool in matcher or not seen)]
    unseen = [tool for tool in named if seen.isdisjoint(tools.ABSENT[tool])]
    if not unseen or ((seen or "mcp" in matcher) and not handler.subject("", "").guardrail):
        return None
    instead = " and ".join(dict.fromkeys(other for tool in unseen for other in tools.ABSENT[tool][:1]))
    advice = f"Have it check {instead}, which agy uses for that." if instead else "Move the check to a Stop hook."
    return NO_SUCH_CALL.saying(tools=" or ".join(unseen), advice=advice)
