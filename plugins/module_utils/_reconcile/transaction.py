"""Takes steps on the disk, each of them atomic, and can take them all back.

New content is prepared in a staging folder, and what it displaces waits there until the run is over. So taking a step
back is a rename or a delete, which works on a full disk too.
"""

from __future__ import annotations

import os
import shutil
import stat
from collections.abc import Callable, Collection
from functools import partial
from itertools import count
from pathlib import Path

from .._base.errors import MigrationError
from .._base.files import parent_of
from .._model.artifacts import PRIVATE_MODE, Copy, File, Link, Node
from .nodes import STAGING, current_stamp
from .steps import MakeFolder, Put, Remove, RemoveFolder, Step

GITIGNORE = ".gitignore"


class StalePlanError(MigrationError):
    """Something else changed a file between our reading it and our writing it."""

    def __init__(self, path: str) -> None:
        super().__init__(f"{path} keeps changing while we write. Close the program that changes it, then run again.")


class Transaction:
    def __init__(self, steps: Collection[Step]) -> None:
        self._passing = {step.path for step in steps if isinstance(step, (MakeFolder, RemoveFolder))}
        self._undo: list[Callable[[], object]] = []
        self._staging: set[str] = set()
        self._numbers = count()
        # How we left each path that we wrote or removed.
        self.stamps: dict[str, str | None] = {}

    def anchor(self, path: str) -> str:
        """Where a path's staging folder goes: the nearest folder that outlasts the run, and so is on the same mount."""
        folder = parent_of(path)
        return self.anchor(folder) if folder in self._passing else folder

    def take(self, step: Step) -> None:
        if isinstance(step, Put):
            self._put(step)
        elif isinstance(step, Remove):
            slot = self._slot(step.path)
            self._verify(step.path, step.stamp, step.content)
            self._set_aside(step.path, slot)
        elif isinstance(step, RemoveFolder):
            self._remove_folder(step)
        else:
            try:
                os.mkdir(step.path, step.mode)
            except FileExistsError as error:
                raise StalePlanError(step.path) from error
            self.on_failure(partial(os.rmdir, step.path))

    def on_failure(self, undo: Callable[[], object]) -> None:
        self._undo.append(undo)

    def take_back(self) -> bool:
        """Stops at the first step that will not go back, which leaves what a killed run would have left."""
        try:
            while self._undo:
                self._undo.pop()()
        except (OSError, MigrationError):
            return False
        return True

    def discard_staging(self) -> None:
        """After this there is no way back."""
        for folder in sorted(self._staging):
            discard(folder)

    def _slot(self, path: str) -> str:
        """An unused name from which a rename reaches the path."""
        folder = staging_in(self.anchor(path))
        if folder not in self._staging:
            self._staging.add(folder)
            self.on_failure(partial(discard, folder))
            discard(folder)
            make_hidden_folder(folder)
        return f"{folder}/{next(self._numbers)}"

    def _put(self, step: Put) -> None:
        path, node = step.path, step.node
        new, old = self._slot(path), None
        self._verify(path, step.stamp, step.content)
        if os.path.lexists(path):
            old = self._slot(path)
            create(old, _snapshot(path), durable=False)
        try:
            create(new, node, durable=step.durable)
        finally:
            # Whether the source vanished or changed, a new plan has the answer.
            if isinstance(node, Copy):
                self._verify(node.source, step.source_stamp, None)
        self._verify(path, step.stamp, step.content)
        os.replace(new, path)
        self._note(path, old, node.content if step.durable and isinstance(node, File) else None)

    def _remove_folder(self, step: RemoveFolder) -> None:
        slot = self._slot(step.path)
        if step.with_contents or not os.listdir(step.path):
            self._set_aside(step.path, slot)
            # Unlike rmdir, a rename would take along a file that arrived just now.
            if step.with_contents or not os.listdir(slot):
                return
        raise StalePlanError(step.path)

    def _set_aside(self, path: str, slot: str) -> None:
        os.replace(path, slot)
        self._note(path, slot, None)

    def _note(self, path: str, old: str | None, content: bytes | None) -> None:
        self.on_failure(partial(self._restore, path, old, content))
        self.stamps[path] = current_stamp(path)

    def _restore(self, path: str, old: str | None, content: bytes | None) -> None:
        self._verify(path, None, content)
        if old:
            os.replace(old, path)
        else:
            os.unlink(path)
        self.stamps[path] = current_stamp(path)

    def _verify(self, path: str, stamp: str | None, content: bytes | None) -> None:
        is_as_seen = current_stamp(path) == self.stamps.get(path, stamp)
        if not is_as_seen or (content is not None and Path(path).read_bytes() != content):
            raise StalePlanError(path)


def staging_in(folder: str) -> str:
    """The lock allows one run at a time, so one name will do, and the next run knows what to look for."""
    return f"{folder}/{STAGING}"


def hiding(folder: str) -> File:
    """Keeps a folder out of any repository that it lies in: the nearest .gitignore has the last word."""
    return File(f"{folder}/{GITIGNORE}", b"*\n")


def make_hidden_folder(folder: str) -> None:
    os.mkdir(folder, 0o700)
    create(f"{folder}/{GITIGNORE}", hiding(folder), durable=False)


def create(path: str, node: Node, *, durable: bool) -> None:
    if isinstance(node, Link):
        os.symlink(node.target, path)
        return
    with open(path, "xb", opener=partial(os.open, mode=PRIVATE_MODE)) as stream:
        mode = PRIVATE_MODE
        if isinstance(node, Copy):
            with open(node.source, "rb") as source:
                shutil.copyfileobj(source, stream)
                mode |= os.fstat(source.fileno()).st_mode & stat.S_IXUSR
        elif isinstance(node, File):
            stream.write(node.content)
            mode = node.mode
        if mode != PRIVATE_MODE:
            os.fchmod(stream.fileno(), mode)
        if durable:
            stream.flush()
            os.fsync(stream.fileno())


def discard(path: str) -> None:
    """Delete a tree, and its .gitignore only once there is nothing left to hide."""
    if os.path.isdir(path) and not os.path.islink(path):
        for name in sorted(os.listdir(path), key=lambda name: (name == GITIGNORE, name)):
            discard(f"{path}/{name}")
        os.rmdir(path)
    elif os.path.lexists(path):
        os.unlink(path)


def _snapshot(path: str) -> Node:
    if os.path.islink(path):
        return Link(path, os.readlink(path))
    return File(path, Path(path).read_bytes(), stat.S_IMODE(os.stat(path).st_mode))
