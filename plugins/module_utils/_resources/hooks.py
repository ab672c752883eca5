"""Each file's hooks become one named hook, which runs the user's own scripts through the adapter."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

from .._agy import runtime
from .._agy.names import fingerprint, slug
from .._files import encode_json
from .._findings import ADAPTED, MALFORMED, MOVED, UNSUPPORTED, Finding, Reason
from .._reconcile.artifacts import Artifact, File, Item, digest_bytes, entry
from .._sources.model import Handler, Hooks
from .context import Context, Wishes
from .hooks_file import unless_ignored
from .place import Place
from .scripts import scripts
from .server_names import claude_names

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


def wishes(context: Context) -> Wishes:
    for hooks in context.setup.hooks:
        place = Place(context, hooks.project)
        target = f"{place.folder}/hooks.json"
        findings, config, hook = convert(context, hooks, "hooks", target, {})
        record = context.ledger.records.get(config.key) if config else None
        if refusal := place.verdict(bool(config and record and digest_bytes(config.content) in record.digests)):
            yield from (Finding(it.subject, refusal) if it.arrived else it for it in findings)
        elif config:
            artifacts: list[Artifact] = [config, entry(target, (), hooks.name, hook)]
            # In a repository the entry names this user's home, so it is not for colleagues.
            private = [target] if hooks.project else []
            item = Item(place.claim("hooks", hooks.origin), findings, artifacts, scripts(context), private=private)
            yield unless_ignored(context, item, target)
        else:
            yield from findings


def convert(context: Context, hooks: Hooks, resource: str, target: str, env: Mapping[str, str]) -> Converted:
    findings = []
    events: dict[str, list[Mapping[str, Any]]] = {}
    for handler in hooks.handlers:
        finding = Finding(handler.subject(resource, hooks.origin), _reason(handler))
        if finding.arrived:
            events.setdefault(handler.event, []).append(handler.fields)
        findings.append(finding._replace(target=target) if finding.arrived else finding)
    if not events:
        return Converted(findings)
    path = (
        f"{context.paths.hook_configs}/{slug(hooks.name)}-{fingerprint(target.removeprefix(context.paths.home))}.json"
    )
    hook = runtime.agy_hook(context.paths.runtime, path, events)
    sees_servers = any(entry.get("matcher") == "*" for entries in hook.values() for entry in entries)
    settings = {
        "project": hooks.project.path if hooks.project else None,
        "servers": context.once(claude_names, hooks.project) if sees_servers else {},
        **hooks.settings,
        "env": {**hooks.settings.get("env", {}), **env},
        "hooks": events,
    }
    return Converted(findings, File(path, encode_json(settings)), hook)


def _reason(handler: Handler) -> Reason:
    if handler.event not in runtime.EVENTS:
        return NO_SUCH_EVENT
    if "if" in handler.fields and not handler.event.endswith("ToolUse"):
        return MALFORMED.saying(problem="a handler with `if` runs on tool events only")
    return EVENT_DIFFERS.saying(difference=_DIFFERENCES[handler.event]) if handler.event in _DIFFERENCES else MOVED
