"""One run on one home: read, translate, reconcile."""

from __future__ import annotations

import os
from collections.abc import Mapping
from functools import partial
from typing import NamedTuple

from ._agy.paths import Paths
from ._errors import MigrationError
from ._files import is_within_any
from ._findings import CONFLICT, OTHER, Finding
from ._options import LISTS_DENY_RULES, RESOURCES, Options
from ._reconcile import ledger, writer
from ._reconcile.artifacts import Claim, Item
from ._reconcile.decide import EDITED, EXISTS
from ._reconcile.lock import locked
from ._reconcile.plan import make_plan
from ._reconcile.steps import Plan
from ._resources.context import Context, Resource
from ._resources.privacy import keep_out_of_git
from ._resources.registration import register

# agy may rewrite a file between our reading and our writing it. Then we plan again.
MAX_ATTEMPTS = 5


class Run(NamedTuple):
    context: Context
    resources: list[str]
    plan: Plan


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
    context = Context(options, ledger.load(Paths(options.home)))
    names = list(resources)
    takeover = None
    if os.path.lexists(context.paths.old_manifest):
        # Few hosts need it, and what is not imported is not compiled.
        from ._takeover import Takeover

        takeover = Takeover(context, names)
    if options.state == "absent":
        stands = partial(_is_out_of_scope, options, names)
        plan = make_plan(context.paths, context.ledger, (), stands, (), rolling_back=True)
    else:
        plan = _plan_migration(context, resources)
    if takeover:
        plan.findings += dict.fromkeys(takeover.findings(plan, names))
    run = Run(context, names, plan)
    if options.policy.fail_on_lost_guardrail and (lost := [it for it in plan.findings if it.loses_guardrail]):
        raise LostGuardrailError(run, lost)
    return run


def _plan_migration(context: Context, resources: Mapping[str, Resource]) -> Plan:
    plan = _plan_wishes(context, resources)
    context.refused_notes = {
        finding.subject.source for finding in plan.findings if finding.subject.kind == "note" and _is_shut_out(finding)
    }
    if context.refused_notes:
        # Memory that a repository cannot take has another way to arrive.
        plan = _plan_wishes(context, resources)
    plan.findings += _findings_of_readers(context, list(resources))
    plan.findings += [it for it in context.setup.findings_of_twins(plan.findings) if it.subject.resource in resources]
    return plan


def _is_shut_out(finding: Finding) -> bool:
    return finding.reason.outcome == CONFLICT and finding.reason.code not in (EDITED.code, EXISTS.code)


def _plan_wishes(context: Context, resources: Mapping[str, Resource]) -> Plan:
    setup = context.setup
    has_input = setup.sources or (context.options.has(LISTS_DENY_RULES) and not context.options.require_source)
    wishes = [wish for resource in resources.values() for wish in resource(context)] if has_input else []
    items = [wish for wish in wishes if isinstance(wish, Item)]
    for item in items:
        item.claim = item.claim._replace(tool=_tool_behind(context, item))
    keep_out_of_git(context, items)
    register(context, items)
    stands = partial(_stands, context, list(resources))
    plan = make_plan(context.paths, context.ledger, items, stands, setup.read_only_paths, revoked=context.revoked)
    plan.findings += [wish for wish in wishes if isinstance(wish, Finding)]
    return plan


def _findings_of_readers(context: Context, resources: list[str]) -> list[Finding]:
    """Readers serve several resources, so they may meet one file twice, or one that is not this run's business."""
    log = context.setup.log
    met_anyway = set(log.findings)
    if "permissions" in resources:
        context.setup.report_the_rest()
    is_whole = len(resources) == len(RESOURCES)
    return [
        finding
        for finding in dict.fromkeys(log.findings)
        if finding.subject.resource in resources
        or (finding.subject.resource == OTHER and (is_whole or finding.subject.guardrail or finding in met_anyway))
    ]


def _tool_behind(context: Context, item: Item) -> str:
    """A policy's rules and the proposal belong to no one source."""
    origin = item.claim.origin
    is_proposal = context.paths.proposal in (origin, *(artifact.path for artifact in item.artifacts[:1]))
    return context.setup.tool_behind(origin) if os.path.isabs(origin) and not is_proposal else ""


def _is_out_of_scope(options: Options, resources: list[str], claim: Claim) -> bool:
    return claim.resource not in resources or bool(claim.project and not options.covers(claim.project))


def _stands(context: Context, resources: list[str], claim: Claim) -> bool:
    """Whether an earlier claim stays although this run did not renew it, because this run could not have."""
    options, setup = context.options, context.setup
    return (
        _is_out_of_scope(options, resources, claim)
        or not all(map(options.has, claim.opt_ins))
        or (options.require_source and not setup.sources)
        # What has no file for its origin came from the options, and needs no source.
        or (os.path.isabs(claim.origin) and not setup.speaks_for(claim.tool, in_a_project=bool(claim.project)))
        or is_within_any(claim.origin, setup.log.unavailable)
        # Trust is withdrawn from a folder whether it is there or not.
        or bool(claim.project and claim.resource != "trust" and not os.path.isdir(claim.project))
    )
