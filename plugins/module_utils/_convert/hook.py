"""Turns one file's hooks into the adapter's settings, and the named hook that makes agy start it."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from .._agy import runtime
from .._agy.names import fingerprint, slug
from .._agy.paths import Paths
from .._base.files import encode_json
from .._model.artifacts import File
from .._model.findings import ADAPTED, MALFORMED, MOVED, UNSUPPORTED, Finding, Reason
from .._model.setup import Handler, Hooks

NO_SUCH_EVENT = Reason(
    "hook_event", UNSUPPORTED, "agy has no such event. Move the script to another one, if any will do."
)
EVENT_DIFFERS = Reason("hook_event_differs", ADAPTED, "Under agy {difference}.")
_DIFFERENCES = {
    "PostToolUse": "the script does not get the tool's output",
    "SessionStart": "it runs for a new conversation only, not on resume",
}


class Converted(NamedTuple):
    findings: list[Finding]
    # None if no handler can run under agy.
    config: File | None = None
    hook: Any = None


def convert(
    hooks: Hooks, resource: str, target: str, paths: Paths, server_names: Callable[[], Mapping[str, str]]
) -> Converted:
    """Finding the names of the servers means reading every plugin, so it is left until a matcher needs them."""
    findings = []
    events: dict[str, list[Mapping[str, Any]]] = {}
    for handler in hooks.handlers:
        finding = Finding(handler.subject(resource, hooks.origin), _reason(handler))
        if finding.arrived:
            events.setdefault(handler.event, []).append(handler.fields)
        findings.append(finding._replace(target=target) if finding.arrived else finding)
    if not events:
        return Converted(findings)
    path = f"{paths.hook_configs}/{slug(hooks.name)}-{fingerprint(target.removeprefix(paths.home))}.json"
    hook = runtime.agy_hook(paths.runtime, path, events)
    sees_servers = any(entry.get("matcher") == "*" for entries in hook.values() for entry in entries)
    settings = {
        "project": hooks.project.path if hooks.project else None,
        "servers": server_names() if sees_servers else {},
        **hooks.settings,
        "env": hooks.settings.get("env", {}),
        "hooks": events,
    }
    return Converted(findings, File(path, encode_json(settings)), hook)


def _reason(handler: Handler) -> Reason:
    if handler.event not in runtime.EVENTS:
        return NO_SUCH_EVENT
    if "if" in handler.fields and not handler.event.endswith("ToolUse"):
        return MALFORMED.saying(problem="a handler with `if` runs on tool events only")
    return EVENT_DIFFERS.saying(difference=_DIFFERENCES[handler.event]) if handler.event in _DIFFERENCES else MOVED
