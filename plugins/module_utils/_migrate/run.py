"""One run on one home: read, translate, reconcile."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from .._agy.paths import Paths
from .._base.errors import MigrationError
from .._base.files import is_within
from .._base.git import Repositories
from .._model.artifacts import Item, Keep, Output
from .._model.findings import CONFLICT, EXISTS, INVALID, OTHER, Finding, Reason, Subject
from .._model.history import History
from .._model.options import RESOURCES, Options
from .._reconcile import ledger, writer
from .._reconcile.decide import EDITED, Wanted
from .._reconcile.lock import locked
from .._reconcile.plan import make_plan
from .._reconcile.steps import Plan
from .._resources.common.context import Context, Resource
from .._sources.setup import Setup
from .claims import is_out_of_scope, keeps_claim
from .policy import Bans
from .privacy import keep_out_of_git
from .registration import register
from .runtime import runtime_files

# agy may rewrite a file between our reading and our writing it. Then we plan again.
MAX_ATTEMPTS = 5

ROOT_MISSING = Reason(
    "root_missing", INVALID, "roots names it, and there is no such folder. Correct it, or leave it out."
)


class Run(NamedTuple):
    context: Context
    resources: list[str]
    plan: Plan
    outputs: Mapping[str, Any]


class LostGuardrailError(MigrationError):
    def __init__(self, run: Run, lost: list[Finding]) -> None:
        names = ", ".join(f"{finding.subject.name} ({finding.reason.code})" for finding in lost[:10])
        super().__init__(
            f"{len(lost)} guardrails would not hold under agy, and the policy forbids that: {names}. "
            "Nothing was changed. Each finding says what to do."
        )
        self.run = run


def migrate(options: Options, resources: Mapping[str, Resource], *, dry_run: bool) -> Run:
    """A dry run is the same path without its last step."""
    with locked(options.home, exclusive=not dry_run):
        attempts_left = MAX_ATTEMPTS
        while True:
            run = _plan(options, resources)
            try:
                if not dry_run:
                    writer.apply(run.plan, run.context.paths)
                return run
            except writer.StalePlanError:
                attempts_left -= 1
                if not attempts_left:
                    raise


def _plan(options: Options, resources: Mapping[str, Resource]) -> Run:
    paths, repositories, names = Paths(options.home), Repositories(), list(resources)
    setup, recorded = Setup(options, repositories), ledger.load(paths)
    takeover = None
    if os.path.lexists(paths.old_manifest):
        # Few hosts need it, and what is not imported is not compiled.
        from .takeover import Takeover

        takeover = Takeover(options, setup, recorded, names)
    context = Context(options, paths, setup, History(recorded.records, recorded.folders), repositories)
    if options.state == "absent":
        run = Run(
            context,
            names,
            make_plan(paths, recorded, Wanted(partial(is_out_of_scope, options, names), is_rollback=True)),
            {},
        )
    else:
        run = _plan_migration(context, recorded, resources)
    plan = run.plan
    if takeover:
        plan.findings += dict.fromkeys(takeover.findings(plan, names))
    plan.findings += _missing_roots(options, recorded)
    if options.policy.fail_on_lost_guardrail and (lost := [it for it in plan.findings if it.loses_guardrail]):
        raise LostGuardrailError(run, lost)
    return run


def _missing_roots(options: Options, recorded: ledger.Ledger) -> Iterator[Finding]:
    """One that held a migrated project was no typing mistake."""
    for root in options.roots:
        if not os.path.isdir(root) and not any(is_within(claim.project, root) for claim in recorded.claims()):
            yield Finding(Subject(OTHER, "root", root, root), ROOT_MISSING)


def _plan_migration(context: Context, recorded: ledger.Ledger, resources: Mapping[str, Resource]) -> Run:
    run = _plan_translation(context, recorded, resources)
    refused = {it.subject.source for it in run.plan.findings if it.subject.kind == "note" and _is_shut_out(it)}
    if refused:
        # Memory that a repository cannot take has another way to arrive.
        run = _plan_translation(replace(context, refused_notes=frozenset(refused)), recorded, resources)
    findings = run.plan.findings
    findings += _findings_of_readers(context.setup, resources)
    findings += [it for it in context.setup.findings_of_duplicates(findings) if it.subject.resource in resources]
    return run


def _is_shut_out(finding: Finding) -> bool:
    return finding.reason.outcome == CONFLICT and finding.reason.code not in (EDITED.code, EXISTS.code)


def _plan_translation(context: Context, recorded: ledger.Ledger, resources: Mapping[str, Resource]) -> Run:
    setup = context.setup
    is_our_business = setup.sources or recorded.records or not context.options.require_source
    yielded = [it for translate in resources.values() for it in translate(context)] if is_our_business else []
    items = [it for it in yielded if isinstance(it, Item)]
    keep_out_of_git(context, items)
    register(context, items)
    bans = Bans(context, resources, {item.claim for item in items})
    kept_origins = {it.origin for it in yielded if isinstance(it, Keep)}
    wanted = Wanted(
        keeps_claim=lambda claim: claim not in bans.claims and keeps_claim(context, resources, kept_origins, claim),
        items=[*items, *bans.items],
        revoked=bans.keys,
        runtime=lambda claims: runtime_files(context.paths) if any(it.resource in resources for it in claims) else [],
    )
    plan = make_plan(context.paths, recorded, wanted, setup.read_only_paths)
    plan.findings += [it for it in yielded if isinstance(it, Finding)]
    return Run(context, list(resources), plan, {it.name: it.value for it in yielded if isinstance(it, Output)})


def _findings_of_readers(setup: Setup, resources: Collection[str]) -> list[Finding]:
    """Readers serve several resources, so they may meet a file that is not this run's business."""
    findings, is_whole = setup.findings, len(resources) == len(RESOURCES)
    if "permissions" in resources:
        unmigrated = setup.findings_of_unmigrated()
        findings += [it for it in unmigrated if is_whole or it.subject.guardrail or it.subject.resource != OTHER]
    return [finding for finding in findings if finding.subject.resource in (*resources, OTHER)]
