"""Whether the hooks and rules that were migrated to block still do."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from .._agy import runtime
from .._agy.entries import approves, is_guardrail, starts_hook
from .._agy.permissions import never_asks
from .._base.errors import UnreadableError
from .._base.files import object_or_empty
from .._formats.values import as_map, as_text
from .._model.artifacts import ENTRY, Key
from .._model.findings import INVALID, Reason, Subject
from .._reconcile.comparer import Comparer
from .._reconcile.ledger import Ledger
from .inspection import Inspection

OFF = Reason("guardrail_off", INVALID, "{cause}. {remedy}")

_RESTORE = "Delete what is left of it, and run the migration again."


def check_guardrails(inspection: Inspection, ledger: Ledger) -> None:
    paths, comparer = inspection.paths, Comparer(ledger, ())
    config, failure = object_or_empty(paths.dispatch_config), next(_dispatcher_failures(inspection), None)
    dispatched = {
        claim for key, it in ledger.records.items() if key.path == paths.dispatch_config for claim in it.claims
    }
    for key, record in ledger.records.items():
        value = as_map(as_map(config.get(key.pointer[0])).get(key.name)) if key.pointer else {}
        name = as_text(value.get("name")) or (key.name if key.kind == ENTRY else ".".join(key.pointer))
        subject = Subject(min(record.claims).resource, "guardrail", name, key.path, guardrail=True)
        is_dispatched = key.path == paths.dispatch_config and _blocks(key, value)
        # agy's copy of a rule is no loss while the dispatcher has the rule.
        is_agys_alone = (
            key.path == paths.settings
            and _restrains(key)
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


def _restrains(key: Key) -> bool:
    return is_guardrail(key) or key.name == "enableTerminalSandbox"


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
