"""Plans a migration: what the resources yield, less what would be lost, with what must be kept up or copied."""

from __future__ import annotations

import os
from collections.abc import Collection, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from .._base.files import is_within
from .._base.text import some
from .._model.artifacts import Artifact, Claim, Item, Keep, Key, Output
from .._model.findings import OTHER, Finding
from .._model.history import claims_in
from .._model.options import APPLY_PERMISSIONS, FOLLOWED, RESOURCES
from .._reconcile.decide import Decisions, Wanted
from .._reconcile.ledger import Ledger
from .._reconcile.plan import Reconciler
from .._reconcile.steps import Plan
from .._resources.common.context import Context, Resource
from .._resources.common.team_servers import unless_started
from .claims import is_out_of_scope, keeps_claim
from .company import given_back, is_companys, placed, require_agy, with_company
from .entries import Reading, renew_pages
from .installed import earlier_home, kept_up, moving
from .losses import Losses
from .mode import with_asking_mode
from .moves import with_followed
from .pages import is_page
from .policy import Bans
from .privacy import keep_out_of_git, still_hidden
from .registration import register
from .rewriting import rewritten
from .runtime import runtime_files
from .sources import GONE, MOST, Sources
from .stashes import STASHED, stashed_projects
from .team import give_way, unless_converted
from .terms import explain
from .withdrawals import name_of, things_among

if TYPE_CHECKING:
    from .detach import Detachment

_NAMES_SHOWN = 5


class Migration:
    def __init__(self, context: Context, ledger: Ledger, sources: Sources, resources: Mapping[str, Resource]) -> None:
        self._context = context
        self._options = options = context.options
        self._sources = sources
        self._resources = list(resources)
        is_our_business = context.setup.sources or ledger.records or not options.require_source
        if is_our_business:
            require_agy(options)
        yielded = [it for name in resources for it in self._translate(name, resources[name])] if is_our_business else []
        self._items = [it for it in yielded if isinstance(it, Item)]
        self._findings = [it for it in yielded if isinstance(it, Finding)]
        self._kept_origins = {it.origin for it in yielded if isinstance(it, Keep)}
        self.outputs: dict[str, Any] = {it.name: it.value for it in yielded if isinstance(it, Output)}
        self._reconciler = Reconciler(context.paths, ledger, context.repositories, context.setup.read_only_paths)
        self._old_home = earlier_home(ledger, context.paths)
        self._detachments = self._detach() if options.state == "detached" else []
        self._findings = [unless_converted(context, finding) for finding in self._findings]
        register(context, self._items)
        give_way(context, self._reconciler.comparer, self._items)
        self._terms = explain(context, self._items)
        keep_out_of_git(context, ledger, self._items)
        self._stashed = stashed_projects(ledger, context.repositories)
        for item in (it for it in self._items if it.claim.repository in self._stashed):
            item.hold_back(STASHED.saying(project=item.claim.repository))
        self._bans = Bans(context, resources, {item.claim for item in self._items})
        self._doubts = sources.doubts(context.setup)
        # For each source from which nothing is withdrawn, why not.
        self.stopped = {tool: doubt for tool, doubt in self._doubts.items() if doubt == GONE}

    def _translate(self, name: str, resource: Resource) -> list[Any]:
        """Other resources may still follow a source that this one is detached from."""
        yielded = list(resource(self._context))
        is_read = self._follows_any(name) or not self._context.setup.sources
        followed = [it for it in yielded if (not self._is_detached(it.claim) if isinstance(it, Item) else is_read)]
        return with_company(self._context, name, self._resources, followed)

    def _follows_any(self, resource: str) -> bool:
        return not all(self._sources.is_detached(source.name, resource) for source in self._context.setup.sources)

    def _is_detached(self, claim: Claim) -> bool:
        """The proposal has a file for its origin, and comes from all sources together."""
        if claim.tool or not os.path.isabs(claim.origin):
            return self._sources.is_detached(claim.tool, claim.resource)
        return not self._follows_any(claim.resource)

    def _detach(self) -> list[Detachment]:
        from .detach import Detachment  # A home is detached once, and what is not imported is not compiled.

        tools = [tool for tool in self._sources.followed if os.path.isdir(self._options.locations[tool].folder)]
        detachments = [Detachment(self._options, self._context.paths, tool) for tool in tools]
        for item in (item for item in self._items if not (item.keep_existing or is_companys(item.claim))):
            for detachment in detachments:
                changed = [detachment.change(artifact, item.claim) for artifact in item.artifacts]
                replaced = [old.key for old, new in zip(item.artifacts, changed) if old.key != new.key]
                item.artifacts, item.replaces = changed, [*item.replaces, *replaced]
        return detachments

    def plan(self) -> Plan:
        losses = self._decide()
        if stops := {tool: cause for tool, cause in losses.stops().items() if tool not in self.stopped}:
            self._stop(stops, losses)
            losses = self._decide()
        self._findings += [self._sources.finding(tool, GONE) for tool, why in self.stopped.items() if why == GONE]
        decisions = (self._decide(more) if (more := losses.safeguards()) else losses).decisions
        claims = claims_in(decisions.records)
        added = decisions.records.keys() - self._reconciler.ledger.records.keys() if self.stopped else ()
        growing = {thing.claim.resource for thing in things_among(added, decisions.records, self._context.paths)}
        sources = self._sources.after_migration(self._context.setup, claims, self.stopped, growing)
        findings = [*decisions.findings, *self._findings]
        unmigrated = self._context.setup.findings_of_unmigrated if "permissions" in self._resources else []
        findings += self._findings_of_readers(findings)
        findings = with_followed(findings, decisions.records, self._reconciler.ledger, self._reconciler.comparer)
        decisions = self._with_pages(decisions._replace(findings=findings), unmigrated)
        plan = self._reconciler.plan(decisions, sources)
        is_whole = len(self._resources) == len(RESOURCES)
        plan.findings += [
            it for it in unmigrated if is_whole or it.subject.guardrail or it.subject.resource in self._resources
        ]
        return plan

    def _findings_of_readers(self, others: list[Finding]) -> list[Finding]:
        """Readers serve several resources, so they may meet a file that is not this run's business."""
        setup = self._context.setup
        findings = [it for it in setup.findings if it.subject.resource in (*self._resources, OTHER)]
        findings = [unless_started(self._context, finding) for finding in findings]
        duplicates = setup.findings_of_duplicates([*others, *findings])
        return [*findings, *(it for it in duplicates if it.subject.resource in self._resources)]

    def _with_pages(self, decisions: Decisions, unmigrated: list[Finding]) -> Decisions:
        tools = [source.name for source in self._context.setup.sources]
        read = {name: tuple(it for it in tools if not self._sources.is_detached(it, name)) for name in self._resources}
        return renew_pages(
            self._context, self._reconciler, decisions, Reading(read, self.stopped, self._terms, unmigrated)
        )

    def _is_in_scope(self, claim: Claim) -> bool:
        return not is_out_of_scope(self._options, self._resources, claim)

    def _is_frozen(self, claim: Claim) -> bool:
        cause = self.stopped.get(claim.tool)
        # However many allow rules go, that only takes access away.
        is_stopped = cause is not None and not (cause == MOST and APPLY_PERMISSIONS in claim.opt_ins)
        return is_stopped or self._is_detached(claim) or claim.repository in self._stashed

    def _keeps(self, claim: Claim) -> bool:
        removed = self._reconciler.ledger.removed
        return is_page(claim) or (
            claim not in self._bans.claims
            and keeps_claim(self._context, self._resources, self._kept_origins, self._is_frozen, removed, claim)
        )

    def _kept_by_sources(self, key: Key) -> list[Claim]:
        claims = () if key in self._bans.keys else self._context.history.claims_on(key)
        return sorted(claim for claim in claims if not is_companys(claim) and self._keeps(claim))

    def _decide(self, more: Sequence[Item] = ()) -> Losses:
        context, kept = self._context, self._kept_by_sources
        items = [*placed(self._items, kept, context, self._reconciler.comparer), *self._bans.items]
        items += given_back(self._items, kept, context, self._resources)
        items = with_asking_mode(context, items, kept)
        renewed = {it.key for item in items if not item.keep_existing for it in item.artifacts}
        ledger = self._reconciler.ledger
        change = self._change if self._detachments or self._old_home != self._options.home or ledger.moves else None
        replaced = {key for item in items for key in item.replaces}
        held = {it.key for item in items if item.keep_existing for it in item.artifacts}
        passed_over = {*renewed, *replaced, *self._bans.keys}
        items += kept_up(context, self._reconciler, passed_over, held, self._keeps, self._is_in_scope, change)
        items += [item for detachment in self._detachments for item in detachment.items(self._resources)]
        items += still_hidden(self._context, ledger, self._items, lambda it: self._is_in_scope(it) and self._keeps(it))
        decisions = self._reconciler.decide(Wanted(self._keeps, [*items, *more], self._bans.keys, self._runtime))
        doubts = {tool: doubt for tool, doubt in self._doubts.items() if tool not in self.stopped}
        return Losses(context, self._reconciler, self._bans, self._old_home, doubts, items, decisions)

    def _runtime(self, claims: Collection[Claim]) -> list[Artifact]:
        return runtime_files(self._context.paths) if any(claim.resource in self._resources for claim in claims) else []

    def _change(self, artifact: Artifact, claim: Claim) -> Artifact:
        if self._old_home != self._options.home:
            artifact = rewritten(artifact, moving(self._old_home, self._options.home))
        for new, earlier in self._reconciler.ledger.moves.items() if FOLLOWED in claim.opt_ins else ():
            for old in earlier if is_within(claim.project, new) else ():
                artifact = rewritten(artifact, moving(old, new))
        for detachment in self._detachments if claim.resource in self._resources else ():
            artifact = detachment.change(artifact, claim)
        return artifact

    def _stop(self, stops: Mapping[str, str], losses: Losses) -> None:
        for tool, cause in stops.items():
            names = [name_of(it, self._reconciler.comparer) for it in losses.dropped if it.claim.tool == tool]
            finding = self._sources.finding(tool, cause, some(names, _NAMES_SHOWN))
            self._findings.append(finding)
            protected = {key for thing in losses.overwritten if thing.claim.tool == tool for key in thing.keys}
            for item in self._items:
                if any(artifact.key in protected for artifact in item.artifacts):
                    item.hold_back(finding.reason)
        self.stopped.update(stops)
