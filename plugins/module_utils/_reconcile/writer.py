"""The only code that changes the disk.

The ledger is saved with the run's intent before the first step, and again after the last. Each step is atomic. So a
killed run leaves whole files that the next run, or a rollback, recognises. A run that fails takes its steps back.
"""

from __future__ import annotations

import errno
import os
import shutil
import stat
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

from .._agy.paths import Paths
from .._errors import MigrationError
from .._files import describe
from . import ledger as ledger_format
from .artifacts import PRIVATE_MODE, Copy, File, Link, Node
from .ledger import Ledger
from .nodes import current_stamp
from .steps import MakeFolder, Plan, Put, Remove, RemoveFolder, Step

Undo = Callable[[], None]


class StalePlanError(MigrationError):
    """Something else changed a file between our reading it and our writing it."""

    def __init__(self, path: str) -> None:
        super().__init__(f"{path} keeps changing while we write. Close the program that changes it, then run again.")


def temporary_in(folder: str) -> str:
    """The lock allows one write at a time, so one name will do, and the next run knows what to look for."""
    return f"{folder}/.agy-migrate.tmp"


def apply(plan: Plan, paths: Paths) -> None:
    if not plan.changes:
        return
    undo: list[Undo] = []
    current = paths.ledger
    try:
        for leftover in plan.leftovers:
            _discard(leftover)
        if plan.after.records and not os.path.lexists(paths.gemini):
            plan.after.folders.add(paths.gemini)
        if plan.steps:
            made_root = plan.after.folders & {paths.gemini}
            undo.append(partial(_save, plan.before if plan.before.records else Ledger(folders=made_root), paths))
            _save(_intent(plan), paths)
        for step in plan.steps:
            current = step.path
            undo.append(_take(step, keep_old=bool(plan.after.records)))
            if isinstance(step, Put) and (record := plan.after.records.get(step.node.key)):
                plan.after.records[step.node.key] = record._replace(stamp=current_stamp(step.path) or "")
        current = paths.ledger
        _save(plan.after, paths)
    except (OSError, MigrationError) as error:
        # A rollback that fails keeps what it achieved: the ledger still lists the rest.
        outcome = "Nothing was changed" if plan.after.records and _take_back(undo) else "The next run will finish"
        if isinstance(error, OSError):
            raise MigrationError(
                f"Cannot write {current}: {describe(error)}. {outcome}. Mend that, then run again."
            ) from error
        raise


def _take_back(undo: list[Undo]) -> bool:
    """The first entry restores the old ledger, so it is reached only if every step was taken back."""
    try:
        for action in reversed(undo):
            action()
    except (OSError, MigrationError):
        return False
    return True


def _intent(plan: Plan) -> Ledger:
    """A ledger that is true at every point between the first step and the last."""
    before, after = plan.before, plan.after
    records = dict(before.records)
    for key, new in after.records.items():
        old = before.records.get(key, new)
        records[key] = ledger_format.Record(old.digests | new.digests, old.claims | new.claims)
    staging = {os.path.dirname(step.path) for step in plan.steps if isinstance(step, (Put, Remove))}
    return Ledger(records, {**before.originals, **after.originals}, before.folders | after.folders, staging)


def _take(step: Step, *, keep_old: bool) -> Undo:
    """Take one step, and return the way back."""
    if isinstance(step, MakeFolder):
        _folder_step(step.path, partial(os.mkdir, step.path, step.mode))
        return partial(os.rmdir, step.path)
    if isinstance(step, RemoveFolder):
        mode = stat.S_IMODE(os.stat(step.path).st_mode)
        _folder_step(step.path, partial(shutil.rmtree if step.with_contents else os.rmdir, step.path))
        return partial(os.mkdir, step.path, mode)
    verify = partial(_verify, step.path, step.stamp, step.content)
    verify()
    old = _snapshot(step.path) if step.stamp and keep_old else None
    if isinstance(step, Put):
        _put(step.node, verify, durable=step.durable)
    else:
        os.unlink(step.path)
    return partial(_restore, step, old, current_stamp(step.path))


def _folder_step(path: str, action: Callable[[], object]) -> None:
    try:
        action()
    except OSError as error:
        if error.errno in (errno.EEXIST, errno.ENOTEMPTY):
            raise StalePlanError(path) from error
        raise


def _verify(path: str, stamp: str | None, content: bytes | None) -> None:
    if current_stamp(path) != stamp or (content is not None and Path(path).read_bytes() != content):
        raise StalePlanError(path)


def _snapshot(path: str) -> Node:
    if os.path.islink(path):
        return Link(path, os.readlink(path))
    return File(path, Path(path).read_bytes(), stat.S_IMODE(os.stat(path).st_mode))


def _restore(step: Put | Remove, old: Node | None, stamp: str | None) -> None:
    verify = partial(_verify, step.path, stamp, None)
    if old:
        _put(old, verify, durable=step.content is not None)
    else:
        verify()
        os.unlink(step.path)


def _put(node: Node, verify: Callable[[], object] = tuple, *, durable: bool) -> None:
    temporary = temporary_in(os.path.dirname(node.path))
    try:
        if isinstance(node, Link):
            os.symlink(node.target, temporary)
        else:
            _fill(temporary, node, durable=durable)
        verify()
        os.replace(temporary, node.path)
    except (OSError, MigrationError):
        with suppress(FileNotFoundError):
            os.unlink(temporary)
        raise


def _fill(temporary: str, node: Node, *, durable: bool) -> None:
    with open(temporary, "xb", opener=partial(os.open, mode=PRIVATE_MODE)) as stream:
        if isinstance(node, Copy):
            with open(node.source, "rb") as source:
                shutil.copyfileobj(source, stream)
                os.fchmod(stream.fileno(), PRIVATE_MODE | os.fstat(source.fileno()).st_mode & stat.S_IXUSR)
        elif isinstance(node, File):
            stream.write(node.content)
            os.fchmod(stream.fileno(), node.mode)
        if durable:
            stream.flush()
            os.fsync(stream.fileno())


def _save(ledger: Ledger, paths: Paths) -> None:
    """The folders around the ledger come and go with it, in one rename, since only it records that we made them."""
    chain = [paths.gemini, paths.state, paths.ledger]
    if not ledger.records:
        _retire(chain if paths.gemini in ledger.folders else chain[1:])
        return
    content = ledger_format.encode(ledger, paths.home)
    top = next((path for path in chain if not os.path.lexists(path)), paths.ledger)
    if top == paths.ledger:
        _put(File(top, content), durable=True)
        return
    staging = temporary_in(os.path.dirname(top))
    try:
        for folder in chain[chain.index(top) : -1]:
            os.mkdir(staging + folder[len(top) :], 0o700)
        _put(File(staging + paths.ledger[len(top) :], content), durable=True)
        _folder_step(top, partial(os.rename, staging, top))
    finally:
        _discard(staging)


def _retire(chain: list[str]) -> None:
    top = chain.pop()
    if not os.path.lexists(top):
        return
    while chain and not os.path.islink(chain[-1]) and os.listdir(chain[-1]) == [os.path.basename(top)]:
        top = chain.pop()
    staging = temporary_in(os.path.dirname(top))
    os.rename(top, staging)
    _discard(staging)


def _discard(path: str) -> None:
    if os.path.isdir(path) and not os.path.islink(path):
        shutil.rmtree(path)
    elif os.path.lexists(path):
        os.unlink(path)
