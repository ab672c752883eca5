"""What a set of decisions would take out of agy, and whether that is too much to do unasked."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from .._model.artifacts import NODE, Item, Key, Part
from .._model.options import APPLY_PERMISSIONS
from .._reconcile.decide import Decisions
from .._reconcile.plan import Reconciler
from .._resources.common.context import Context
from .company import taken_over
from .included import kept_for_the_user
from .installed import moving
from .policy import Bans
from .rewriting import rewritten
from .sources import GONE, MOST
from .withdrawals import Thing, lone_settings, things_among, withdraw, without_updates

_FEWEST_OF_MANY = 4
_DROPPED = "The source no longer has it, or no longer lets it move"


@dataclass
class Losses:
    context: Context
    reconciler: Reconciler
    bans: Bans
    old_home: str
    # For each source that is not as we left it, in what way. Without those whose removals are stopped already.
    doubts: Mapping[str, str]
    # What the decisions were made on.
    items: Sequence[Item]
    decisions: Decisions

    def safeguards(self) -> list[Item]:
        """A copy of each thing that goes, and what the user's own servers and rules still need."""
        causes = [(thing, self._cause(thing)) for thing in self._withdrawn]
        causes += [(thing, "The source has another in its place") for thing in self.overwritten]
        causes += [(it, "Another takes its place") for it in self._things(taken_over(self.context, self.decisions))]
        copies = [withdraw(thing, cause, self.reconciler.comparer, self.context.paths) for thing, cause in causes]
        return [*copies, *self._kept_for_the_user]

    def stops(self) -> dict[str, str]:
        """For each source from which nothing should be withdrawn, why not."""
        options = self.context.options
        if options.removal_stopped is not None:
            return {tool: cause for tool, cause in options.removal_stopped.items() if cause != GONE}
        if options.confirm_removal:
            return {}
        # On a new laptop every path changes, and the tool may well have been set up anew.
        overwritten = self.overwritten if self.old_home == options.home else []
        affected = {thing.claim.tool for thing in (*self.dropped, *overwritten)}
        counts = _sizes(self.dropped)
        totals = _sizes(self._things(self.reconciler.ledger.records) if self.dropped else ())
        return {
            tool: self.doubts.get(tool, MOST)
            for tool in sorted(affected)
            if tool in self.doubts or _is_most(counts[tool], totals[tool])
        }

    @cached_property
    def dropped(self) -> list[Thing]:
        """What nobody asked to have removed. The agy-migrate script's work has the whole folder for its origin."""
        folders = {os.path.realpath(location.folder) for location in self.context.options.locations.values()}
        return [it for it in self._withdrawn if self._cause(it) == _DROPPED and it.claim.origin not in folders]

    @cached_property
    def overwritten(self) -> list[Thing]:
        """What a source that is not the one we know would write over. That is no mere update."""
        doubted = {tool for tool, doubt in self.doubts.items() if doubt != MOST}
        if not doubted:
            return []
        writes = (it for it in self.decisions.writes if it.actual.digest in it.written and it.wanted not in it.written)
        return [it for it in self._things(write.artifact.key for write in writes) if it.claim.tool in doubted]

    @cached_property
    def _kept_for_the_user(self) -> list[Item]:
        return kept_for_the_user(self.reconciler, self.decisions)

    @cached_property
    def _withdrawn(self) -> list[Thing]:
        removals, ledger = self.decisions.removals, self.reconciler.ledger
        if not removals:
            return []
        kept = {artifact.key for item in self._kept_for_the_user for artifact in item.artifacts}
        gone = (key for key in removals if key not in kept and self._in_the_new_home(key) not in self.decisions.records)
        things = without_updates(self._things(gone), self.items)
        items = [*self.items, *self._kept_for_the_user]
        things += lone_settings(removals, ledger.records, items, self.reconciler.comparer, self.context.paths)
        return [thing for thing in things if thing.claim.repository not in ledger.removed]

    def _things(self, keys: Iterable[Key]) -> list[Thing]:
        return things_among(keys, self.reconciler.ledger.records, self.context.paths)

    def _in_the_new_home(self, key: Key) -> Key:
        if key.kind == NODE or self.old_home == self.context.options.home:
            return key
        part = Part(key, self.reconciler.comparer.document(key).get(key))
        return rewritten(part, moving(self.old_home, self.context.options.home)).key

    def _cause(self, thing: Thing) -> str:
        if thing.claim in self.bans.claims or not self.bans.keys.isdisjoint(thing.keys):
            return "The policy forbids it"
        if opt_in := next(filter(self.context.options.withdraws, thing.claim.opt_ins), None):
            return f"{opt_in} is false"
        return _DROPPED if thing.claim.tool else "It is no longer listed"


def _sizes(things: Iterable[Thing]) -> Counter[str]:
    return Counter(thing.claim.tool for thing in things if APPLY_PERMISSIONS not in thing.claim.opt_ins)


def _is_most(count: int, total: int) -> bool:
    return (count >= _FEWEST_OF_MANY and count * 2 > total) or count == total > 1
