"""What one run has to say on the pages, and which of the earlier entries it must leave there."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping
from functools import cache
from typing import NamedTuple

from .._model.findings import OTHER, PROJECT_REFUSED, UNREADABLE, Finding
from .._model.history import PageEntry
from .._reconcile.decide import Decisions
from .._reconcile.ledger import portable
from .._reconcile.plan import Reconciler
from .._resources.common.context import Context
from . import note
from .installed import moving
from .pages import GLOSSARY, is_outside_roots, with_pages


class Reading(NamedTuple):
    # For each resource of the run, the tools that it read.
    tools: Mapping[str, tuple[str, ...]]
    # Those from which nothing is withdrawn.
    stopped: Collection[str]
    terms: Iterable[PageEntry]
    unmigrated: Iterable[Finding]


def renew_pages(context: Context, reconciler: Reconciler, decisions: Decisions, reading: Reading) -> Decisions:
    read, stopped, terms, unmigrated = reading
    options, home = context.options, context.options.home
    from_the_home = cache(moving(home, "~"))
    # What no resource moves is found along with the permissions.
    owned = [("permissions", it) for it in unmigrated]
    owned += [(it.subject.resource, it) for it in decisions.findings if it.subject.resource != OTHER]
    # A source that is read for the others says nothing about a resource that is detached from it.
    followed = {resource for resource, tools in read.items() if tools or not context.setup.sources}
    lines = (
        PageEntry(
            resource, section, from_the_home(name), from_the_home(text), portable(it.subject.source, home)
        )._replace(loss=(it.reason.code, it.reason.outcome) if section == note.UNBLOCKED else ())
        for resource, it in owned
        if resource in followed and it.subject.kind != "leftover" and not it.reason.is_passing
        for section, name, text in note.lines_of(it)
    )
    roots = tuple(portable(root, home) for root in options.roots)
    entries = {it._replace(tools=read[it.resource], roots=roots) for it in (*terms, *lines)}
    said = {entry.statement for entry in entries}
    seen = {(note.name_of(it), portable(it.subject.source, home)) for resource, it in owned if resource in followed}
    # A text that cannot be read today stays migrated, so it still needs its terms.
    half_read = {resource for resource, it in owned if it.reason.code in (UNREADABLE.code, PROJECT_REFUSED.code)}

    def stays(entry: PageEntry) -> bool:
        if entry.statement not in said and (entry.name, entry.source) in seen:
            return False
        is_needed = entry.section == GLOSSARY and entry.resource in half_read
        is_followed = set(entry.tools) <= set(read[entry.resource]).difference(stopped)
        return is_needed or not is_followed or is_outside_roots(options, entry)

    return with_pages(reconciler, decisions, read, entries, stays, expects_more=options.is_step_of_a_plan)
