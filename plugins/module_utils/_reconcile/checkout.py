"""Reconciles a checkout with its conversion. The manifest in it stands for the ledger, and git for the backups."""

from __future__ import annotations

import os
from collections.abc import Callable, Collection, Iterable
from typing import NamedTuple

from .._base.errors import MigrationError, UnreadableError
from .._base.files import MAX_JSON_BYTES, ancestry, read_bytes
from .._base.git import Repository
from .._model.artifacts import (
    MARKER,
    NODE,
    SHARED_MODE,
    Artifact,
    File,
    Item,
    Key,
    Link,
    Part,
    digest_bytes,
    digest_value,
)
from .._model.findings import ALREADY_THERE, EXISTS, MOVED, Finding, Reason, Subject
from . import manifest
from .decide import KEPT, NAME_CLASH, TARGET_UNREADABLE, as_edited, place_of
from .documents import MISSING, JsonDocument
from .manifest import Manifest, Output
from .nodes import FOLDER, current_stamp
from .steps import Change, MakeFolder, Put, Remove, RemoveFolder, Step
from .write_checks import WriteChecks


class CheckoutPlan(NamedTuple):
    root: str
    steps: list[Step]
    changes: list[Change]
    findings: list[Finding]


def _digest_of(artifact: Artifact) -> str:
    if isinstance(artifact, Part):
        return digest_value(artifact.value)
    if isinstance(artifact, Link):
        return _digest(os.fsencode(artifact.target))
    return _digest(artifact.content if isinstance(artifact, File) else b"")


def _digest(content: bytes) -> str:
    """git may check text out with other line ends, and a link as a file that holds its target."""
    return digest_bytes(content.replace(b"\r\n", b"\n"))


class CheckoutPlanner:
    def __init__(self, repository: Repository, earlier: Manifest, read_only: Collection[str]) -> None:
        self._repository = repository
        self._root = repository.root
        self._before = earlier
        self._earlier = earlier.outputs
        self._after = Manifest(created=set(earlier.created))
        self._checks = WriteChecks(read_only, self._is_our_link)
        self._documents: dict[str, JsonDocument] = {}
        self._writes: dict[Key, Artifact] = {}
        self._plan = CheckoutPlan(self._root, [], [], [])
        self._made: set[str] = set()

    def plan(self, items: Iterable[Item], is_kept: Callable[[str], bool]) -> CheckoutPlan:
        held = set()
        for item in items:
            if not self._consider(item):
                held.add((item.claim.resource, item.claim.origin, item.folder or None))
        for key, output in self._earlier.items():
            is_held = any((*output[:2], folder) in held for folder in (None, *ancestry(key.path)))
            if is_kept(output.source) or (is_held and key.kind == NODE):
                self._after.outputs.setdefault(key, output)
            elif key not in self._after.outputs:
                self._withdraw(key, output)
        self._write()
        self._refuse_what_git_would_miss()
        self._remove_empty_folders()
        return self._plan

    def _document(self, key: Key) -> JsonDocument:
        if key.path not in self._documents:
            self._documents[key.path] = JsonDocument(key.path)
        return self._documents[key.path]

    def _actual(self, key: Key) -> str | None:
        if key.kind != NODE:
            return None if (value := self._document(key).get(key)) is MISSING else digest_value(value)
        folder = os.path.dirname(key.path)
        if self._checks.base(folder) != folder or not os.path.lexists(key.path):
            return None
        if os.path.islink(key.path):
            return _digest(os.fsencode(os.readlink(key.path)))
        return _digest(read_bytes(key.path, MAX_JSON_BYTES) or b"") if os.path.isfile(key.path) else FOLDER

    def _is_our_link(self, path: str) -> bool:
        output = self._earlier.get(Key(NODE, path))
        return output is not None and os.path.islink(path) and _digest(os.fsencode(os.readlink(path))) == output.digest

    def _hazard(self, key: Key) -> Reason | None:
        return self._checks.obstacle(
            key.path if key.kind == NODE else os.path.realpath(key.path), self._root, is_git_file=False
        )

    def _consider(self, item: Item) -> bool:
        """False if it is held back, and so keeps what it has."""
        try:
            obstacle = None if item.keep_existing else self._obstacle(item)
        except UnreadableError as error:
            obstacle = TARGET_UNREADABLE.saying(path=error.path, problem=error.problem)
        if obstacle:
            item.hold_back(obstacle)
        if item.keep_existing:
            self._after.outputs.update(
                {it.key: self._earlier[it.key] for it in item.artifacts if it.key in self._earlier}
            )
        reason = None if item.keep_existing else self._grant(item)
        self._plan.findings.extend(
            it.stopped_by(reason) if reason and (reason != ALREADY_THERE or it.reason == MOVED) else it
            for it in item.findings
        )
        return not item.keep_existing

    def _obstacle(self, item: Item) -> Reason | None:
        is_new = not any(artifact.key in self._earlier for artifact in item.artifacts)
        for artifact in item.artifacts:
            key, wanted = artifact.key, _digest_of(artifact)
            if hazard := self._hazard(key):
                return hazard
            if key in self._writes and _digest_of(self._writes[key]) != wanted:
                return NAME_CLASH.saying(place=place_of(key))
            if key not in self._earlier and self._actual(key) not in (None, wanted):
                return EXISTS.saying(place=place_of(key))
            if is_new and self._actual(key) is None and os.path.isdir(item.folder) and os.listdir(item.folder):
                return EXISTS.saying(place=item.folder)
        return None

    def _grant(self, item: Item) -> Reason | None:
        """Returns what its findings must say instead, if anything."""
        theirs, edited = 0, None
        for artifact in item.artifacts:
            key, wanted = artifact.key, _digest_of(artifact)
            actual, earlier = self._actual(key), self._earlier.get(key)
            if earlier and actual not in (None, wanted, earlier.digest):
                self._after.outputs[key], edited = earlier, as_edited(key)
            elif actual and not earlier and self._is_the_teams(artifact):
                theirs += 1
            else:
                self._after.outputs[key] = Output(item.claim.resource, item.claim.origin, wanted)
                self._writes.update({key: artifact} if actual != wanted else {})
        return edited or (ALREADY_THERE if theirs and theirs == len(item.artifacts) else None)

    def _is_the_teams(self, artifact: Artifact) -> bool:
        """For one that is as we want it. With our marker it was committed from a laptop, and is taken over."""
        is_marked = isinstance(artifact, File) and MARKER.encode() in artifact.content
        return not is_marked and self._repository.tracks(artifact.path)

    def _withdraw(self, key: Key, output: Output) -> None:
        reason = self._hazard(key)
        actual = None if reason else self._actual(key)
        if reason:
            self._after.outputs[key] = output
        elif actual not in (None, output.digest):
            reason = KEPT.saying(place=place_of(key))
        elif actual and key.kind == NODE:
            self._remove(key.path, "link" if os.path.islink(key.path) else "file")
        elif actual:
            self._document(key).drops.append(key)
        if reason:
            subject = Subject(output.resource, "leftover", key.name or os.path.basename(key.path), output.source)
            self._plan.findings.append(Finding(subject, reason, key.path))

    def _write(self) -> None:
        for key, artifact in self._writes.items():
            if isinstance(artifact, Part):
                self._document(key).puts[key] = artifact.value
            elif isinstance(artifact, (File, Link)):
                self._put(artifact)
        for document in (it for it in self._documents.values() if it.puts or it.drops):
            self._after.created.update([document.path] if document.content is None else [])
            is_ours = document.path in self._after.created
            content = document.edited(None if is_ours else document.content)
            if is_ours and document.is_as_good_as(content, b""):
                self._remove(document.real_path, "file")
            else:
                self._put(File(document.real_path, content, document.mode or SHARED_MODE), document)
        # Last, so that a run that is killed leaves only files that the next one recognises.
        self._write_manifest()

    def _write_manifest(self) -> None:
        self._after.created &= {key.path for key in self._after.outputs}
        file = File(f"{self._root}/{manifest.NAME}", manifest.encode(self._after, self._root), SHARED_MODE)
        # By value, so that a team's formatter does not make it stale.
        if self._after != self._before:
            if hazard := self._hazard(file.key):
                raise MigrationError(f"Cannot write {file.path}. {hazard.detail} Nothing was changed.")
            self._put(file) if self._after.outputs else self._remove(file.path, "file")

    def _put(self, node: File | Link, document: JsonDocument | None = None) -> None:
        missing = self._checks.missing_folders(os.path.dirname(node.path))
        self._plan.steps.extend(MakeFolder(folder, 0o777) for folder in missing if folder not in self._made)
        self._made.update(missing)
        stamp = document.stamp if document else None if missing else current_stamp(node.path)
        self._plan.steps.append(Put(node, stamp))
        kind = "link" if isinstance(node, Link) else "file"
        self._plan.changes.append(Change("update" if stamp else "create", node.path, kind, document or node))

    def _remove(self, path: str, kind: str) -> None:
        self._plan.steps.append(Remove(path, current_stamp(path)))
        self._plan.changes.append(Change("remove", path, kind))

    def _refuse_what_git_would_miss(self) -> None:
        """`git add` would skip such a file in silence. It may also be a laptop's own, with a token in it."""
        paths = {key.path for key in self._after.outputs}
        paths.update([f"{self._root}/{manifest.NAME}"] if paths else [])
        bases = {path: self._checks.base(os.path.dirname(path)) for path in paths}
        real = sorted(os.path.realpath(base) + path.removeprefix(base) for path, base in bases.items())
        for path, line in self._repository.ignoring(real):
            raise MigrationError(
                f"git ignores {path} ({line}), so a commit would miss it. Nothing was changed. Remove that line or, "
                "if a migration with include_repos wrote it, convert a fresh clone."
            )

    def _remove_empty_folders(self) -> None:
        """git would not check one out either."""
        gone = {step.path for step in self._plan.steps if isinstance(step, Remove)}
        in_use = {folder for step in self._plan.steps if isinstance(step, Put) for folder in ancestry(step.path)}
        folders = {
            folder for path in gone for folder in ancestry(os.path.dirname(path)) if len(folder) > len(self._root)
        }
        for folder in sorted(folders - in_use, reverse=True):
            if not os.path.islink(folder) and gone.issuperset(f"{folder}/{name}" for name in os.listdir(folder)):
                gone.add(folder)
                self._plan.steps.append(RemoveFolder(folder))
