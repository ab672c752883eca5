"""Whether the hooks and rules that were migrated to block still do."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from .._agy import runtime
from .._agy.entries import approves, is_guardrail, starts_hook
from .._agy.permissions import never_asks
from .._base.errors import UnreadableError
from .._base.files import from_home, object_or_empty
from .._formats.values import as_map, as_text
from .._model.artifacts import ENTRY, Key, digest_value
from .._model.findings import INVALID, Reason, Subject
from .._model.history import Record
from .._reconcile.comparer import Comparer
from .._reconcile.ledger import Ledger
from .._resources.permissions.guardrails import NEVER_ASKS
from .inspection import Inspection

OFF = Reason("guardrail_off", INVALID, "{cause}. {remedy}")

# agy's settings that restrain, and what a run calls them.
_SETTINGS = {"enableTerminalSandbox": "sandbox.enabled", "agentMode": "permissions.defaultMode"}
_RESTORE = "Delete what is left of it, and run the migration again."


def check_guardrails(inspection: Inspection, ledger: Ledger) -> None:
    paths, comparer = inspection.paths, Comparer(ledger, ())
    config, failure = object_or_empty(paths.dispatch_config), next(_dispatcher_failures(inspection), None)
    settings = object_or_empty(paths.settings)
    dispatched = {
        claim for key, it in ledger.records.items() if key.path == paths.dispatch_config for claim in it.claims
    }
    for key, record in ledger.records.items():
        value = as_map(as_map(config.get(key.pointer[0])).get(key.name)) if key.pointer else {}
        name = as_text(value.get("name")) or (key.name if key.kind == ENTRY else ".".join(key.pointer))
        subject = Subject(min(record.claims).resource, "guardrail", _SETTINGS.get(name, name), key.path, guardrail=True)
        is_dispatched = key.path == paths.dispatch_config and _blocks(key, value)
        # agy's copy of a rule is no loss while the dispatcher has the rule.
        is_agys_alone = (
            key.path == paths.settings
            and _restrains(key, record, settings)
            and dispatched.isdisjoint(record.claims if key.pointer else ())
        )
        with suppress(UnreadableError):
            if (is_dispatched or is_agys_alone) and comparer.look(key).digest not in record.digests:
                inspection.report(subject, OFF.saying(cause=f"It is changed or gone in {key.path}", remedy=_RESTORE))
            elif is_dispatched and failure:
                inspection.report(subject, failure)
            elif starts_hook(key):
                _check_earlier_hook(inspection, subject, key)
    _check_asking(inspection, ledger, config)
    _recall_losses(inspection, ledger, asks=not never_asks(settings))


def _recall_losses(inspection: Inspection, ledger: Ledger, *, asks: bool) -> None:
    """What could not be migrated left nothing in agy's files to check, and its source may be gone."""
    named = {it.subject.name for it in inspection.findings if it.loses_guardrail}
    for entry in sorted(it for it in ledger.pages if it.loss and it.name not in named):
        code, outcome = entry.loss
        source = from_home(inspection.paths.home, entry.source) if entry.source.startswith("~") else entry.source
        if not (asks and code == NEVER_ASKS.code):
            subject = Subject(entry.resource, "guardrail", entry.name, source, guardrail=True)
            inspection.report(subject, Reason(code, outcome, entry.text))


def _check_asking(inspection: Inspection, ledger: Ledger, config: dict[str, Any]) -> None:
    path = inspection.paths.settings
    if not never_asks(object_or_empty(path)):
        return
    names = [it.get("name") for it in map(as_map, as_map(config.get("rules")).values()) if it.get("kind") == "ask"]
    if not names and any(key.pointer == ("permissions", "ask") for key in ledger.records):
        names = ["permissions.ask"]
    reason = OFF.saying(cause=f"toolPermission is always-proceed in {path}", remedy="Choose request-review.")
    for name in names:
        inspection.report(Subject("permissions", "guardrail", as_text(name), path, guardrail=True), reason)


def _restrains(key: Key, record: Record, settings: dict[str, Any]) -> bool:
    if key.name == "agentMode":
        # With no saved mode agy starts in Auto. Any saved one is the user's choice, and a loss only in place of plan.
        return key.name not in settings or digest_value("plan") in record.digests
    return is_guardrail(key) or key.name in _SETTINGS


def _blocks(key: Key, value: dict[str, Any]) -> bool:
    if key.pointer == runtime.HOOKS:
        return ":PreToolUse:" in key.name and not value.get("async")
    return not approves(key)


def _dispatcher_failures(inspection: Inspection) -> Iterator[Reason]:
    paths = inspection.paths
    name, wanted = runtime.named_hook(paths, "PreToolUse")
    present = object_or_empty(paths.hooks).get(name)
    if (
        not any(it.subject.source == paths.hooks for it in inspection.loadable)
        and as_map(present).get("enabled") is not False
    ):
        yield OFF.saying(
            cause=f"agy loads no hook from {paths.hooks}", remedy="Fix the file, and run the migration again."
        )
    elif not runtime.starts(present, wanted):
        cause = f"The hook {name} in {paths.hooks} is switched off, changed or gone"
        yield OFF.saying(cause=cause, remedy=_RESTORE)


def _check_earlier_hook(inspection: Inspection, subject: Subject, key: Key) -> None:
    """Release 1.0.0 gave each file's hooks, and the guard, a named hook of their own."""
    present = object_or_empty(key.path).get(key.name)
    is_dispatcher = key.name == runtime.named_hook(inspection.paths, "PreToolUse")[0]
    if not is_dispatcher and "PreToolUse" in as_map(present) and as_map(present).get("enabled") is False:
        inspection.report(subject, OFF.saying(cause=f"It is switched off in {key.path}", remedy="Switch it on."))
