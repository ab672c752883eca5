"""One run on one home: read, translate, reconcile."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from .._agy.paths import Paths
from .._base.errors import MigrationError
from .._base.files import is_within
from .._base.git import Repositories
from .._base.text import counted
from .._model.findings import CONFLICT, EXISTS, INVALID, OTHER, Finding, Reason, Subject
from .._model.history import History
from .._model.options import Options
from .._model.setup import NOTHING
from .._reconcile import ledger, writer
from .._reconcile.decide import EDITED
from .._reconcile.lock import LOCK_FILE, locked, locked_for_other_hosts
from .._reconcile.nodes import status_of
from .._reconcile.steps import Change, Plan
from .._resources.common.context import Context, Resource
from .._sources.listings import Listings
from .._sources.setup import Setup
from .._sources.table import TOOLS
from .._sources.walk import FolderFinder
from .folders import other_folders
from .migration import Migration
from .moves import follow_moves
from .pause import pause_of
from .rollback import plan_rollback
from .sources import Sources

# agy may rewrite a file between our reading and our writing it. Then we plan again.
MAX_ATTEMPTS = 5

ROOT_MISSING = Reason(
    "root_missing", INVALID, "roots names it, and there is no such folder. Correct it, or leave it out."
)


class Run(NamedTuple):
    context: Context
    resources: list[str]
    plan: Plan
    outputs: Mapping[str, Any] = NOTHING
    # For each source from which nothing is withdrawn, why not.
    stopped: Mapping[str, str] = NOTHING


class LostGuardrailError(MigrationError):
    def __init__(self, run: Run, lost: list[Finding]) -> None:
        names = ", ".join(f"{finding.subject.name} ({finding.reason.code})" for finding in lost[:10])
        super().__init__(
            f"{counted(len(lost), 'guardrail')} would not hold under agy, and the policy forbids that: {names}. "
            "Nothing was changed. Each finding says what to do."
        )
        self.run = run


def migrate(options: Options, resources: Mapping[str, Resource], *, dry_run: bool) -> Run:
    """A dry run is the same path without its last step."""
    with locked(options.home, exclusive=not dry_run), ExitStack() as stack:
        listings = Listings(Paths(options.home).listings, is_recording=not dry_run)
        plan = partial(_plan, options, resources, listings)
        run = plan()
        if os.path.lexists(stale := f"{options.home}/{LOCK_FILE}"):
            run.plan.changes.append(Change("remove", stale, "file"))
        if dry_run or not run.plan.changes:
            return run
        paths = run.context.paths
        stack.enter_context(locked_for_other_hosts(options.home))
        if (status.st_mtime_ns if (status := status_of(paths.ledger)) else 0) != run.plan.before.saved_at_ns:
            run = plan()
        for _attempt in range(MAX_ATTEMPTS - 1):
            with suppress(writer.StalePlanError):
                writer.apply(run.plan, paths, listings.to_store)
                return run
            run = plan()
        writer.apply(run.plan, paths)
        return run


def _plan(options: Options, resources: Mapping[str, Resource], listings: Listings) -> Run:
    return plan_run(options, ledger.load(Paths(options.home)), resources, listings)


def plan_run(
    options: Options, recorded: ledger.Ledger, resources: Mapping[str, Resource], listings: Listings | None = None
) -> Run:
    paths, repositories, names = Paths(options.home), Repositories(options.home), list(resources)
    sources = Sources(options, recorded, names)
    options = sources.options
    origins = {claim.origin for claim in recorded.claims() if claim.project}
    finder = FolderFinder(repositories, listings or Listings(paths.listings), origins, options.subfolders)
    setup = Setup(
        replace(options, sources=list(TOOLS) if options.state == "absent" else sources.followed), repositories, finder
    )
    recorded, moves = follow_moves(recorded, None if options.state == "absent" else setup, repositories)
    takeover = None
    if os.path.lexists(paths.old_manifest):
        # Few hosts need it, and what is not imported is not compiled.
        from .takeover import Takeover

        takeover = Takeover(options, setup, recorded, names)
    context = Context(options, paths, setup, History(recorded.records, recorded.folders), repositories)
    if options.state == "absent":
        run = Run(context, names, plan_rollback(context, recorded, sources, names))
    elif pause := pause_of(paths, recorded.claims()):
        return Run(context, names, Plan(recorded, recorded, findings=[pause]))
    else:
        run = _plan_migration(context, recorded, sources, resources)
    plan = run.plan
    if takeover:
        plan.findings += dict.fromkeys(takeover.findings(plan, names))
    plan.findings += [*moves, *_missing_roots(options, recorded), *other_folders(options)]
    lost = [
        it for it in plan.findings if it.loses_guardrail and it.reason.code not in options.policy.accept_lost_guardrails
    ]
    if options.policy.fail_on_lost_guardrail and lost:
        raise LostGuardrailError(run, lost)
    return run


def _missing_roots(options: Options, recorded: ledger.Ledger) -> Iterator[Finding]:
    """One that held a migrated project was no typing mistake."""
    for root in options.roots:
        if not os.path.isdir(root) and not any(is_within(claim.project, root) for claim in recorded.claims()):
            yield Finding(Subject(OTHER, "root", root, root), ROOT_MISSING)


def _plan_migration(
    context: Context, recorded: ledger.Ledger, sources: Sources, resources: Mapping[str, Resource]
) -> Run:
    migration = Migration(context, recorded, sources, resources)
    plan = migration.plan()
    if refused := {it.subject.source for it in plan.findings if it.subject.kind == "note" and _is_shut_out(it)}:
        # Memory that a repository cannot take is migrated in another way.
        migration = Migration(replace(context, refused_notes=frozenset(refused)), recorded, sources, resources)
        plan = migration.plan()
    return Run(context, list(resources), plan, migration.outputs, migration.stopped)


def _is_shut_out(finding: Finding) -> bool:
    return finding.reason.outcome == CONFLICT and finding.reason.code not in (EDITED.code, EXISTS.code)
