"""Decides, for each artifact, whether it is written, left alone or taken out."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from functools import cache, partial
from typing import NamedTuple

from .._agy.entries import grants_access, is_guardrail
from .._agy.paths import Paths
from .._base.errors import MigrationError, UnreadableError
from .._base.files import ancestry, is_refused, is_within
from .._base.git import EXCLUDE_FILE, GitUnavailableError, Repositories
from .._model.artifacts import ENTRY, LINE, NODE, Artifact, Claim, Copy, Item, Key, Part
from .._model.findings import (
    ADAPTED,
    ALREADY_THERE,
    CONFLICT,
    EXISTS,
    MOVED,
    PROJECT_REFUSED,
    Finding,
    Reason,
    Subject,
    with_differences,
)
from .._model.history import SHAREABLE, UNWRITTEN, PageEntry, Record
from .comparer import ActualState, Comparer, Comparison
from .ledger import Ledger
from .nodes import EMPTIED, FOLDER
from .write_checks import NO_ANSWER, NOT_WRITABLE, TRACKED

EDITED = Reason(
    "edited", CONFLICT, "{place} was edited since we wrote it, and stays. To get ours back, delete it and {step}."
)
KEPT = Reason("kept_edited", CONFLICT, "{place} was edited since we wrote it, so it was not removed. It is the user's.")
DECLINED = Reason(
    "removed_in_agy",
    CONFLICT,
    "It was removed from {path}, and stays out. To get it back, roll back and migrate again.",
)
OWN_FILE = Reason(
    "plugin_file_kept", ADAPTED, "It has written its own {name} under agy, which stays as it is.", is_harmless=True
)
NAME_CLASH = Reason("name_clash", CONFLICT, "Another item already goes to {place}. Rename one of them.")
TARGET_UNREADABLE = Reason("target_unreadable", CONFLICT, "{path}: {problem}. Fix it, then run again.")
OUT_OF_REACH = Reason(
    "project_out_of_reach",
    CONFLICT,
    "{project} is gone, so nothing was removed there. If it was only moved or unplugged, delete our files in it.",
)


class Wanted(NamedTuple):
    # Tells the earlier claims that this run must leave alone.
    keeps_claim: Callable[[Claim], bool]
    items: Sequence[Item] = ()
    # What goes even if a claim on it is kept.
    revoked: Collection[Key] = ()
    # Given the claims on the runtime, its files. None of them, to leave it as it is.
    runtime: Callable[[Collection[Claim]], Sequence[Artifact]] = lambda _claims: ()
    is_rollback: bool = False


class Decisions(NamedTuple):
    records: dict[Key, Record]
    writes: list[Comparison]
    removals: dict[Key, ActualState]
    # Paths that hold something of ours that the user edited, and that we now let go of.
    abandoned: set[str]
    # Paths that held something of ours, and that git now tracks.
    committed: set[str]
    # Paths that hold something of ours that a later run must remove.
    postponed: set[str]
    findings: list[Finding]
    pages: frozenset[PageEntry] = frozenset()


def place_of(key: Key) -> str:
    return (
        f"{key.name} in {key.path}" if key.kind == ENTRY else key.path if key.kind == NODE else f"entry in {key.path}"
    )


def as_edited(key: Key, *, is_final: bool = False) -> Reason:
    """`is_final` says that deleting what grants access would count as the user's refusal of it."""
    step = "roll back, then migrate again" if is_final and grants_access(key) else "run again"
    return EDITED.saying(place=place_of(key), step=step)


def _is_plugins_own(item: Item, comparison: Comparison) -> bool:
    """A plugin that writes into its own folder does so under both tools. That must not hold up its updates."""
    is_copy = isinstance(comparison.artifact, Copy) and bool(item.folder) and comparison.actual.digest != FOLDER
    return is_copy and (not comparison.written or comparison.artifact.path.endswith(".log"))


def _with_kept(
    keeps: Callable[[Claim], bool], renewed: frozenset[Claim], earlier: frozenset[Claim]
) -> frozenset[Claim]:
    return renewed.union(filter(keeps, earlier - renewed))


class Decider:
    def __init__(
        self, paths: Paths, ledger: Ledger, comparer: Comparer, repositories: Repositories, wanted: Wanted
    ) -> None:
        self._repositories = repositories
        self._paths = paths
        self._wanted = wanted
        self._revoked = {*wanted.revoked, *(key for item in wanted.items for key in item.replaces)}
        self._ledger = ledger
        self._comparer = comparer
        self._starter = Key(NODE, paths.starter)
        self._compared: dict[int, Comparison] = {}
        self._granted: dict[Key, Comparison] = {}
        self._claims: dict[Key, list[Claim]] = defaultdict(list)
        # The files of one item have the same claims, and so share one answer.
        self._with_kept = cache(partial(_with_kept, wanted.keeps_claim))
        self._held_back: dict[Claim, set[str]] = defaultdict(set)
        self._held_names: set[str] = set()
        self._out_of_reach: set[tuple[str, str]] = set()
        self._decisions = Decisions({}, [], {}, set(), set(), set(), [])

    def decide(self) -> Decisions:
        for item in self._wanted.items:
            self._decisions.findings.extend(self._consider(item))
        self._consider_runtime()
        self._compared.clear()
        for key, comparison in self._granted.items():
            self._grant(key, comparison)
        for key, record in self._ledger.records.items():
            if key in self._granted:
                continue
            claims = self._claims_on(key) or self._claims_held_back(key, record)
            if claims:
                is_same = claims == record.claims and len(record.digests) == 1
                self._decisions.records[key] = (
                    record if is_same else record._replace(claims=claims, digests=self._settled(key, record))
                )
            else:
                self._withdraw(key, record)
        return self._decisions

    def _settled(self, key: Key, record: Record) -> frozenset[str]:
        """After a run that was killed, the disk tells which of the possible digests came true."""
        with suppress(UnreadableError):
            if len(record.digests) > 1 and (digest := self._comparer.look(key).digest) in record.digests:
                return frozenset([digest])
        return record.digests

    def _consider(self, item: Item) -> list[Finding]:
        everything = [*item.artifacts, *item.supports]
        obstacle = None if item.keep_existing else self._obstacle(item)
        if not (item.keep_existing or obstacle) and (clash := self._taken_by_another_tool(item)):
            return [finding.stopped_by(clash) for finding in item.findings]
        if item.keep_existing or obstacle:
            self._hold_back(item)
        if item.keep_existing:
            return item.findings
        if obstacle:
            return [finding.stopped_by(obstacle) for finding in item.findings]
        for comparison in map(self._compare, everything):
            if is_ours := comparison.is_ours_to_write:
                self._granted.setdefault(comparison.artifact.key, comparison)
            if is_ours or comparison.written:
                self._claims[comparison.artifact.key].append(item.claim)
                if isinstance(comparison.artifact, Part) and comparison.artifact.secret:
                    self._comparer.document(comparison.artifact.key).holds_secret = True
        if item.needs_runtime:
            self._claims[self._starter].append(item.claim)
        return self._findings(item)

    def _consider_runtime(self) -> None:
        """It is one whole: each of its files has all the claims on it, whichever resource brings it up to date."""
        claims = self._claims_on(self._starter)
        earlier = [key for key in self._ledger.records if is_within(key.path, self._paths.runtime)]
        files = self._wanted.runtime(claims) if claims else ()
        if obstacle := files and self._obstacle(Item(min(claims)._replace(project=""), [], [], files)):
            raise MigrationError(f"Cannot install {self._paths.runtime}. {obstacle.detail} Nothing was changed.")
        # Hooks and rules are dead without it, so whatever differs is damage.
        self._granted.update({file.key: self._compare(file) for file in files})
        for key in [file.key for file in files] or earlier:
            self._claims[key] = list(claims)
        self._revoked.update(earlier)

    def _hold_back(self, item: Item) -> None:
        """It keeps what an earlier run gave it, and gains nothing."""
        records = self._ledger.records
        earlier: set[Claim] = set()
        for key in (artifact.key for artifact in item.artifacts if artifact.key in records):
            claims = records[key].claims & {item.claim} or records[key].claims
            self._claims[key] += claims
            earlier |= claims
        for key in filter(records.__contains__, (self._starter, *(support.key for support in item.supports))):
            self._claims[key] += records[key].claims & earlier
        self._held_names.update(artifact.path.casefold() for artifact in item.artifacts)
        for claim in earlier:
            self._held_back[claim].add(item.folder)

    def _taken_by_another_tool(self, item: Item) -> Reason | None:
        """What came from one source is not replaced by another's while this run cannot speak for the first."""
        for comparison in map(self._compare, item.artifacts if item.claim.tool else ()):
            record = self._ledger.records.get(comparison.artifact.key)
            if record and comparison.wanted not in record.digests:
                is_theirs = all(claim.tool not in ("", item.claim.tool) for claim in record.claims)
                if is_theirs and any(map(self._wanted.keeps_claim, record.claims)):
                    return NAME_CLASH.saying(place=place_of(comparison.artifact.key))
        return None

    def _findings(self, item: Item) -> list[Finding]:
        theirs = [comparison for comparison in map(self._compare, item.artifacts) if not comparison.is_ours_to_write]
        if declined := next((comparison for comparison in theirs if comparison.is_declined), None):
            return [finding.stopped_by(DECLINED.saying(path=declined.artifact.path)) for finding in item.findings]
        own = [it for it in theirs if _is_plugins_own(item, it) and not it.is_as_wanted]
        edited = next((comparison for comparison in theirs if comparison.written and comparison not in own), None)
        if own and not edited:
            first, *others = item.findings
            differences = [first.reason] if first.reason != MOVED else []
            differences.append(OWN_FILE.saying(name=os.path.basename(own[0].artifact.path)))
            return [first._replace(reason=with_differences(differences)), *others]
        if edited:
            # In a folder, the other files are still kept up to date, so only the folder's own finding changes.
            affected = 1 if item.folder else len(item.findings)
            reason = as_edited(edited.artifact.key, is_final=UNWRITTEN not in edited.written)
            return [
                *(finding._replace(reason=reason) for finding in item.findings[:affected]),
                *item.findings[affected:],
            ]
        if theirs and len(theirs) == len(item.artifacts):
            return [found._replace(reason=ALREADY_THERE) if found.reason == MOVED else found for found in item.findings]
        return item.findings

    def _compare(self, artifact: Artifact) -> Comparison:
        # Many items share one artifact object. The comparison refers to it, so its id stays its own.
        if id(artifact) not in self._compared:
            self._compared[id(artifact)] = self._comparer.compare(artifact)
        return self._compared[id(artifact)]

    def _obstacle(self, item: Item) -> Reason | None:
        try:
            return self._unsafe(item) or self._occupied(item)
        except UnreadableError as error:
            if error.path in self._shared_paths(item) and not item.claim.repository:
                raise
            return TARGET_UNREADABLE.saying(path=error.path, problem=error.problem)

    def _shared_paths(self, item: Item) -> set[str]:
        keys = [artifact.key for artifact in (*item.artifacts, *item.supports) if isinstance(artifact, Part)]
        return {*(key.path for key in keys), *map(self._comparer.place_written, keys)}

    def _unsafe(self, item: Item) -> Reason | None:
        """One repository or item that cannot be written is a finding; agy's own folders fail the host."""
        for artifact in (*item.artifacts, *item.supports):
            hazard = self._hazard(artifact.key, item.claim)
            if not hazard or self._compare(artifact).is_as_wanted:
                continue
            base = self._comparer.write_checks.base(os.path.dirname(artifact.path))
            is_local = item.claim.repository or (item.folder and is_within(base, item.folder))
            if hazard.code == NOT_WRITABLE.code and not is_local:
                raise MigrationError(f"{hazard.detail} Then run again.")
            return hazard
        return None

    def _hazard(self, key: Key, claim: Claim) -> Reason | None:
        repository = claim.repository if key.path.startswith(claim.repository + "/") else ""
        path, is_git_file = self._comparer.place_written(key), key.kind == LINE and key.path.endswith(EXCLUDE_FILE)
        if obstacle := self._comparer.write_checks.obstacle(path, repository, is_git_file=is_git_file):
            return obstacle
        try:
            return TRACKED.saying(path=path) if self._is_teams(key, claim) else None
        except GitUnavailableError as error:
            return NO_ANSWER.saying(problem=error)

    def _is_teams(self, key: Key, claim: Claim) -> bool:
        is_inside = claim.repository and key.path.startswith(f"{claim.repository}/") and os.path.isdir(claim.repository)
        is_candidate = is_inside and not key.path.endswith(EXCLUDE_FILE)
        return bool(is_candidate) and self._repositories.tracks(self._comparer.place_written(key))

    def _occupied(self, item: Item) -> Reason | None:
        comparisons = [self._compare(artifact) for artifact in item.artifacts]
        in_their_folder = item.folder and item.folder not in self._ledger.folders and os.path.lexists(item.folder)
        if in_their_folder and not any(comparison.written for comparison in comparisons):
            return None if all(each.is_as_wanted for each in comparisons) else EXISTS.saying(place=item.folder)
        for comparison in comparisons:
            key = comparison.artifact.key
            rival = self._granted.get(key, comparison)
            if (rival.wanted, rival.settings) != (comparison.wanted, comparison.settings):
                return NAME_CLASH.saying(place=place_of(key))
            is_free = comparison.is_ours_to_write or comparison.written or comparison.is_as_wanted
            if not (is_free or _is_plugins_own(item, comparison)):
                return EXISTS.saying(place=place_of(key))
        return None

    def _claims_on(self, key: Key) -> frozenset[Claim]:
        record = None if key in self._revoked else self._ledger.records.get(key)
        return self._with_kept(frozenset(self._claims.get(key, ())), record.claims if record else frozenset())

    def _claims_held_back(self, key: Key, record: Record) -> frozenset[Claim]:
        """An item that cannot be updated stays whole as it is, and stays hidden from git."""
        claims = [claim for claim in record.claims if claim in self._held_back]
        if key.kind == LINE or not claims:
            return frozenset(claims)
        # Where the file system ignores case, a file's old spelling is itself what holds the item back.
        folders = () if key.path.casefold() in self._held_names else ancestry(key.path)
        return frozenset(claim for claim in claims if not self._held_back[claim].isdisjoint(folders))

    def _grant(self, key: Key, comparison: Comparison) -> None:
        stamp = comparison.actual.stamp if comparison.is_as_wanted else None
        value = comparison.artifact.value if isinstance(comparison.artifact, Part) and is_guardrail(key) else None
        if isinstance(comparison.artifact, Part) and comparison.artifact.is_shareable:
            value = SHAREABLE
        record = Record(
            frozenset([comparison.wanted]),
            self._claims_on(key),
            stamp or "",
            comparison.source_stamp,
            comparison.settings,
            value,
        )
        # Most are as they were, and there may be very many.
        self._decisions.records[key] = earlier if (earlier := self._ledger.records.get(key)) == record else record
        if not comparison.is_as_wanted:
            self._decisions.writes.append(comparison)

    def _withdraw(self, key: Key, record: Record) -> None:
        claim = min(record.claims)
        self._report_missing_projects(key, record)
        # If git gives no answer, that stops the removal further down.
        with suppress(GitUnavailableError):
            if self._is_teams(key, claim):
                self._decisions.committed.add(key.path)
                return
        try:
            actual = self._comparer.look(key)
        except UnreadableError as error:
            if self._wanted.is_rollback or (key.kind != NODE and not claim.repository):
                raise
            self._postpone(key, record, TARGET_UNREADABLE.saying(path=error.path, problem=error.problem))
            return
        became_our_folder = actual.digest == FOLDER and key.path in self._ledger.folders
        if actual.digest is None or became_our_folder:
            return
        is_ours = actual.digest in (*record.digests, EMPTIED) or is_within(key.path, self._paths.runtime)
        if not is_ours or (key not in self._revoked and self._comparer.has_users_settings(key)):
            self._decisions.abandoned.add(key.path)
            self._report(key, claim, KEPT.saying(place=place_of(key)))
        elif hazard := self._hazard(key, claim):
            self._postpone(key, record, hazard)
        else:
            self._decisions.removals[key] = actual

    def _report_missing_projects(self, key: Key, record: Record) -> None:
        for claim in sorted(record.claims):
            asked = (claim.resource, claim.repository)
            if not claim.repository or claim.repository in self._ledger.removed or os.path.isdir(claim.repository):
                continue
            # Our files may still be in it, and a worktree's ignore lines are within our reach when it is not.
            self._decisions.abandoned.add(key.path if key.kind != LINE else claim.repository)
            if asked not in self._out_of_reach:
                if self._wanted.is_rollback and is_refused(claim.repository):
                    raise MigrationError(
                        f"Cannot roll back {claim.repository}. {PROJECT_REFUSED.detail} Nothing was changed."
                    )
                self._out_of_reach.add(asked)
                self._report(Key(NODE, claim.repository), claim, OUT_OF_REACH.saying(project=claim.repository))

    def _postpone(self, key: Key, record: Record, reason: Reason) -> None:
        """The record stays, so a later run finishes the removal. A rollback is all or nothing."""
        if self._wanted.is_rollback:
            raise MigrationError(f"Cannot roll back {key.path}. {reason.detail} Nothing was changed.")
        self._decisions.records[key] = record
        self._decisions.postponed.add(key.path)
        self._report(key, min(record.claims), reason)

    def _report(self, key: Key, claim: Claim, reason: Reason) -> None:
        name = key.name if key.kind == ENTRY else os.path.basename(key.path)
        subject = Subject(claim.resource, "leftover", name, claim.origin)
        self._decisions.findings.append(Finding(subject, reason, key.path))
