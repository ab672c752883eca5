"""Plans a rollback: nothing is wanted."""

from __future__ import annotations

import os

from .._base.errors import MigrationError, UnreadableError
from .._model.findings import Finding, Subject
from .._model.history import claims_in
from .._reconcile.decide import Wanted
from .._reconcile.ledger import Ledger
from .._reconcile.plan import Reconciler
from .._reconcile.steps import Plan
from .._resources.common.context import Context
from .claims import is_out_of_scope
from .included import kept_for_the_user
from .pages import is_outside_roots, is_page, with_pages
from .sources import Sources
from .stashes import STASHED, stashed_projects


def plan_rollback(context: Context, ledger: Ledger, sources: Sources, resources: list[str]) -> Plan:
    if not context.options.confirm_removal:
        _refuse_to_take_the_only_copies(context, sources)
    reconciler = Reconciler(context.paths, ledger, context.repositories)
    options = context.options
    # Without their ignore lines, the private files in a stash would come back in git's sight.
    stashed = stashed_projects(ledger, context.repositories)
    waiting = {it for it in ledger.claims() if it.repository in stashed and not is_out_of_scope(options, resources, it)}
    wanted = Wanted(
        lambda it: is_page(it) or it in waiting or is_out_of_scope(options, resources, it), is_rollback=True
    )
    decisions = reconciler.decide(wanted)
    if kept := kept_for_the_user(reconciler, decisions):
        decisions = reconciler.decide(wanted._replace(items=kept))
    for project, resource in {it.repository: it.resource for it in sorted(waiting)}.items():
        subject = Subject(resource, "leftover", os.path.basename(project), project)
        decisions.findings.append(Finding(subject, STASHED.saying(project=project), project))
    claims = claims_in(decisions.records)
    # With `roots`, what lies outside them stays migrated, and so stays on the pages.
    remaining = {claim.resource for claim in claims if options.roots and not is_page(claim)}
    decisions = with_pages(
        reconciler,
        decisions,
        resources,
        stays=lambda it: it.resource in remaining and is_outside_roots(options, it),
        is_rollback=True,
    )
    return reconciler.plan(decisions, sources.after_rollback(claims), is_rollback=True)


def _refuse_to_take_the_only_copies(context: Context, sources: Sources) -> None:
    try:
        doubts = sources.doubts(context.setup, detached=True)
        lost = [context.options.locations[tool].folder for tool in doubts]
    except UnreadableError as error:
        lost = [error.path]
    if lost:
        raise MigrationError(
            f"This home is detached, and {' and '.join(lost)} no longer holds what was migrated. A rollback would "
            "delete the only copies, so nothing was changed. To go ahead, set confirm_removal."
        )
