"""The two files that all resources write together: the developer's note and the glossary.

The ledger has each resource's entries, so that it can run, be detached or be rolled back on its own.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator

from .._agy import markdown as agy
from .._agy.paths import Paths
from .._base.files import encode_text, from_home
from .._convert import glossary
from .._model.artifacts import NODE, Claim, File, Item, Key
from .._model.findings import MOVED, Finding, Subject
from .._model.history import PageEntry
from .._model.options import PAGE, Options
from .._reconcile.decide import Decisions, Wanted
from .._reconcile.plan import Reconciler
from . import note

GLOSSARY = "glossary"


def is_page(claim: Claim) -> bool:
    return PAGE in claim.opt_ins


def is_outside_roots(options: Options, entry: PageEntry) -> bool:
    return not all(options.covers(from_home(options.home, root)) for root in entry.roots or ("/",))


def with_pages(
    reconciler: Reconciler,
    decisions: Decisions,
    resources: Collection[str],
    renewed: Iterable[PageEntry] = (),
    stays: Callable[[PageEntry], bool] = lambda _entry: False,
    *,
    is_rollback: bool = False,
    expects_more: bool = False,
) -> Decisions:
    """The pages depend on all other decisions, so theirs are made last. Those others must have kept them.

    A home in which nothing is migrated has no pages, unless the run is an early step of a plan that `expects_more`.
    """
    paths, ledger = reconciler.paths, reconciler.ledger
    records = {key: it for key, it in ledger.records.items() if any(map(is_page, it.claims))}
    kept = [it for it in ledger.pages if it.resource not in resources or stays(it)]
    said = {it.statement for it in kept}
    is_migrated = expects_more or any(key not in records for key in decisions.records)
    entries = sorted({*kept, *(it for it in renewed if it.statement not in said)}) if is_migrated else []
    wanted = Wanted(lambda _claim: False, list(_items(paths, entries)), is_rollback=is_rollback)
    ours = reconciler.limited_to(records).decide(wanted)
    return Decisions(
        {**{key: it for key, it in decisions.records.items() if key not in records}, **ours.records},
        [*decisions.writes, *ours.writes],
        {**decisions.removals, **ours.removals},
        decisions.abandoned | ours.abandoned,
        decisions.committed,
        decisions.postponed | ours.postponed,
        [*decisions.findings, *(it for it in ours.findings if not it.arrived and it.subject.resource in resources)],
        frozenset(it for it in entries if it.section == GLOSSARY or it.loss or Key(NODE, paths.note) in ours.records),
    )


def glossary_rule(path: str, terms: Iterable[PageEntry]) -> File:
    fields = {"trigger": "always_on", "description": "agy's names for Claude Code's tools and commands"}
    return File(path, agy.generated(fields, glossary.render((it.name, it.text) for it in terms)))


def _items(paths: Paths, entries: list[PageEntry]) -> Iterator[Item]:
    terms = [it for it in entries if it.section == GLOSSARY]
    lines = [it for it in entries if it.section != GLOSSARY]
    rule = glossary_rule(paths.glossary, terms)
    page = File(paths.note, encode_text(note.render((it.section, it.name, it.text) for it in lines)))
    # Any resource's run writes both, so one claim will do. With more, a change would look like each one's.
    if terms:
        finding = Finding(Subject(terms[0].resource, "rule", GLOSSARY, rule.path), MOVED, rule.path)
        yield Item(_claim(terms[0].resource), [finding], [rule])
    if entries:
        # The note is the user's to edit or replace, so that is no finding.
        yield Item(_claim(entries[0].resource), [], [page])


def _claim(resource: str) -> Claim:
    return Claim(resource, "", "", (PAGE,))
