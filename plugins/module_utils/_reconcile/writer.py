"""Carries out a plan. Nothing else changes the disk.

The ledger is saved with the run's intent before the first step, and again after the last. So a killed run leaves whole
files that the next run, or a rollback, recognises. A run that fails takes its steps back.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial

from .._agy.paths import Paths
from .._base.errors import MigrationError
from .._base.files import describe
from .._model.artifacts import File
from .._model.history import UNWRITTEN, Record
from .ledger import Ledger, encode
from .nodes import current_stamp
from .steps import MakeFolder, Plan, Put, Step
from .transaction import StalePlanError, Transaction, create, discard, hiding, make_hidden_folder, staging_in

__all__ = ["StalePlanError", "apply", "apply_to_checkout"]


def apply(plan: Plan, paths: Paths, listings: Callable[[], bytes | None] = lambda: None) -> None:
    """`listings` only makes later runs faster, so it is no step of the plan and no reason to write."""
    if not plan.changes:
        return
    writer = _Writer(plan, paths)
    try:
        writer.write()
    except MigrationError:
        writer.take_back()
        raise
    except OSError as error:
        outcome = "Nothing was changed" if writer.take_back() else "Some changes were made, and are on record"
        raise _failure(f"Cannot write {writer.current}", error, outcome) from error
    try:
        writer.tidy_up()
    except OSError as error:
        raise _failure(f"Cannot remove {error.filename}", error, "All other changes were made") from error
    if plan.after.records and (content := listings()):
        with suppress(OSError):
            discard(paths.listings)
            create(paths.listings, File(paths.listings, content), durable=False)


def apply_to_checkout(steps: Sequence[Step]) -> None:
    """For a converted checkout, whose manifest is one of the steps."""
    transaction = Transaction(steps)
    try:
        for step in steps:
            transaction.take(step)
    except MigrationError:
        transaction.take_back()
        raise
    except OSError as error:
        outcome = "Nothing was changed" if transaction.take_back() else "Some changes were made"
        raise _failure(f"Cannot write {step.path}", error, outcome) from error
    finally:
        transaction.discard_staging()


def _failure(what: str, error: OSError, outcome: str) -> MigrationError:
    return MigrationError(f"{what}: {describe(error)}. {outcome}. Fix that, then run again.")


class _Writer:
    def __init__(self, plan: Plan, paths: Paths) -> None:
        self._plan = plan
        self._paths = paths
        self._transaction = Transaction(plan.steps)
        self.current = paths.ledger

    def write(self) -> None:
        plan, after, transaction = self._plan, self._plan.after, self._transaction
        for self.current in plan.leftovers:
            discard(self.current)
        if not os.path.lexists(self._paths.gemini):
            after.folders.add(self._paths.gemini)
        after.staging = {transaction.anchor(step.path) for step in plan.steps if not isinstance(step, MakeFolder)}
        if plan.steps:
            self._save(_intent(plan.before, after))
        for step in plan.steps:
            self.current = step.path
            transaction.take(step)
            if isinstance(step, Put) and (record := after.records.get(step.node.key)):
                after.records[step.node.key] = record._replace(stamp=transaction.stamps[step.path] or "")
        if after.records:
            self._save(after)

    def take_back(self) -> bool:
        if self._transaction.take_back():
            return True
        # Staged files hold secrets. The next run would delete them, but there may be none.
        with suppress(OSError):
            self._transaction.discard_staging()
        return False

    def tidy_up(self) -> None:
        self._transaction.discard_staging()
        if not self._plan.after.records:
            self._retire()

    def _save(self, ledger: Ledger) -> None:
        paths = self._paths
        self.current = paths.ledger
        file = File(paths.ledger, encode(ledger, paths.home))
        if not os.path.lexists(paths.state):
            self._found_state(file)
            return
        # The agy-migrate script left it open to other users, with tokens in its backups.
        if os.stat(paths.state).st_mode & 0o077:
            os.chmod(paths.state, 0o700)
        self._transaction.take(Put(file, current_stamp(file.path), durable=True))
        if not os.path.lexists((ignore := hiding(paths.state)).path):
            self._transaction.take(Put(ignore, None))

    def _found_state(self, ledger: File) -> None:
        """The folders around the ledger come and go with it, in one rename, since only it says that we made them."""
        paths = self._paths
        top = paths.state if os.path.lexists(paths.gemini) else paths.gemini
        staging = staging_in(os.path.dirname(top))
        self._transaction.on_failure(partial(discard, staging))
        if top == paths.gemini:
            os.mkdir(staging, 0o700)
        make_hidden_folder(staging + paths.state[len(top) :])
        create(staging + paths.ledger[len(top) :], ledger, durable=True)
        try:
            os.replace(staging, top)
        except OSError as error:
            raise StalePlanError(top) if os.path.lexists(top) else error from None
        self._transaction.on_failure(self._retire)

    def _retire(self) -> None:
        paths = self._paths
        if not os.path.lexists(paths.ledger):
            return
        if os.path.lexists(paths.listings):
            discard(paths.listings)
        ignore = hiding(paths.state).path
        if not _holds_nothing_but(paths.state, paths.ledger, ignore):
            # What the user edited stays, and all but the proposal may hold secrets.
            if _holds_nothing_but(paths.state, paths.ledger, ignore, paths.proposal):
                discard(ignore)
            os.unlink(paths.ledger)
            return
        is_all_ours = paths.gemini in self._plan.after.folders and _holds_nothing_but(paths.gemini, paths.state)
        top = paths.gemini if is_all_ours else paths.state
        staging = staging_in(os.path.dirname(top))
        os.replace(top, staging)
        discard(staging)


def _holds_nothing_but(folder: str, *paths: str) -> bool:
    return not os.path.islink(folder) and all(f"{folder}/{name}" in paths for name in os.listdir(folder))


def _intent(before: Ledger, after: Ledger) -> Ledger:
    """A ledger that is true at every point between the first step and the last."""
    unwritten = frozenset([UNWRITTEN])
    records = {
        key: old._replace(digests=old.digests | unwritten)
        for key, old in before.records.items()
        if key not in after.records
    }
    for key, new in after.records.items():
        old = before.records.get(key)
        if old is None:
            records[key] = Record(new.digests | unwritten, new.claims, "", "", new.settings, new.value)
        elif old == new:
            records[key] = new
        else:
            records[key] = Record(old.digests | new.digests, old.claims | new.claims, "", "", old.settings, old.value)
    originals, folders = {**before.originals, **after.originals}, before.folders | after.folders
    # Until the last step, a source is still followed as it was, and the home may still go by its old path.
    sources = {key: it._replace(is_detached=False) for key, it in after.sources.items()}
    return Ledger(
        records,
        originals,
        folders,
        after.staging,
        {**sources, **before.sources},
        before.home or after.home,
        before.moves,
        pages=before.pages,
    )
