"""What has changed since the migration, by the ledger."""

from __future__ import annotations

import os
from collections import defaultdict
from contextlib import suppress

from .._agy.paths import WORKSPACE_FOLDER, Paths
from .._base.files import is_within
from .._base.git import GitUnavailableError
from .._model.artifacts import ENTRY, LINE, NODE, Key
from .._model.findings import CONFLICT, INVALID, OTHER, Reason, Subject
from .._model.history import SHAREABLE, UNWRITTEN, Record
from .._reconcile.comparer import Comparer
from .._reconcile.decide import DECLINED
from .._reconcile.ledger import Ledger
from .._reconcile.nodes import EMPTIED, FOLDER, STAGING
from .exposure import check_private, check_untracked
from .inspection import BAD_FILE, Inspection, file_subject

EDITED_SINCE = Reason("edited_since", CONFLICT, "It was edited since the migration. Later runs leave it as it is.")
REMOVED_SINCE = Reason(
    "removed_since",
    CONFLICT,
    "It was removed since the migration. The next run brings it back, unless a git stash holds it.",
)
RUNTIME_DAMAGED = Reason(
    "runtime_damaged",
    INVALID,
    "Migrated hooks, the guard and some servers run this file, and it was changed or removed. Run the migration again.",
)
NOT_IGNORED = Reason(
    "no_longer_ignored", INVALID, "It is private, and {file} no longer keeps it out of git. Run the migration again."
)
UNFINISHED = Reason("run_unfinished", INVALID, "A migration was stopped halfway. Run it again.")


def check_drift(inspection: Inspection, ledger: Ledger) -> None:
    paths = inspection.paths
    if _was_stopped(ledger):
        inspection.report(file_subject(OTHER, paths.ledger), UNFINISHED)
    # Backups and hook settings hold whatever the user's own files held.
    check_private(inspection, Subject(OTHER, "folder", os.path.basename(paths.state), paths.state))
    comparer = Comparer(ledger, ())
    # A file that cannot be read has its finding already, from the check of its kind.
    unreadable = {it.subject.source for it in inspection.findings if it.reason.code == BAD_FILE.code}
    for key, record in ledger.records.items():
        if is_within(key.path, paths.withdrawn) or key.path == paths.note:
            continue
        repositories = {claim.repository for claim in record.claims}
        if key.kind == LINE or key.path in unreadable or not any(not it or os.path.isdir(it) for it in repositories):
            continue
        with suppress(GitUnavailableError):
            # A pull has put the team's file in the place of ours.
            if any(it and is_within(key.path, it) for it in repositories) and inspection.repositories.tracks(key.path):
                continue
        with inspection.reading(file_subject(min(record.claims).resource, key.path)):
            _compare(inspection, key, record, comparer)
    _check_ignored(inspection, ledger, comparer)


def _was_stopped(ledger: Ledger) -> bool:
    """A run that ends leaves one digest for each artifact, and no staging folder."""
    is_undecided = any(len(record.digests - {UNWRITTEN}) > 1 for record in ledger.records.values())
    return is_undecided or any(os.path.lexists(f"{folder}/{STAGING}") for folder in ledger.staging)


def _compare(inspection: Inspection, key: Key, record: Record, comparer: Comparer) -> None:
    subject, digest = _subject(key, record), comparer.look(key, trusts_stamp=True).digest
    if digest in record.digests:
        if key.kind == NODE:
            inspection.exists(subject)
    elif is_within(key.path, inspection.paths.runtime):
        if FOLDER not in record.digests:
            inspection.report(subject, RUNTIME_DAMAGED)
    elif digest in (None, EMPTIED):
        inspection.report(subject, DECLINED.saying(path=key.path) if comparer.is_declined(key) else REMOVED_SINCE)
    elif not _is_meant_to_be_edited(inspection.paths, key.path):
        inspection.report(subject, EDITED_SINCE)


def _subject(key: Key, record: Record) -> Subject:
    """A list member is known only by a hash, so it goes by the name of its list."""
    resource = min(record.claims).resource
    if key.kind == NODE:
        return file_subject(resource, key.path)
    return Subject(resource, "entry", key.name if key.kind == ENTRY else ".".join(key.pointer), key.path)


def _is_meant_to_be_edited(paths: Paths, path: str) -> bool:
    """A reviewer edits the proposal, agy its project files, and the user what was copied from the source."""
    return path == paths.proposal or is_within(path, paths.projects) or is_within(path, paths.detached)


def _check_ignored(inspection: Inspection, ledger: Ledger, comparer: Comparer) -> None:
    """What the migration gave a line in .git/info/exclude is private, unless the line says otherwise."""
    keys: dict[str, list[Key]] = defaultdict(list)
    for key in ledger.records:
        keys[key.path].append(key)
    for path in sorted(keys.keys() | ledger.folders):
        repository = inspection.repositories.around(os.path.dirname(path)) if WORKSPACE_FOLDER in path else None
        if not (repository and os.path.lexists(path)):
            continue
        with suppress(GitUnavailableError), inspection.reading(file_subject(OTHER, repository.exclude_file)):
            line = Key(LINE, repository.exclude_file, (), repository.exclude_line(path))
            if (
                line in ledger.records
                and ledger.records[line].value != SHAREABLE
                and _holds_ours(keys[path], ledger, comparer)
            ):
                subject = file_subject(min(ledger.records[line].claims).resource, path)
                # A JSON file that we only add to is excluded for naming this home. Its own check looks for secrets.
                is_our_file = Key(NODE, path) in ledger.records and not os.path.islink(path)
                check = check_private if is_our_file else check_untracked
                check(inspection, subject)
                if comparer.look(line).digest is None:
                    inspection.report(subject, NOT_IGNORED.saying(file=line.path))


def _holds_ours(keys: list[Key], ledger: Ledger, comparer: Comparer) -> bool:
    entries = [key for key in keys if key.kind != NODE]
    return not entries or any(comparer.look(key).digest in ledger.records[key].digests for key in entries)
