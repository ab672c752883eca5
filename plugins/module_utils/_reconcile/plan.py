"""Turns decisions into steps, in an order that is safe to interrupt anywhere."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Collection, Iterable

from .._agy.paths import Paths
from .._files import MAX_JSON_BYTES, ancestry, is_within, is_within_any, list_folder, read_bytes
from .artifacts import LINE, NODE, PRIVATE_MODE, SHARED_MODE, Claim, File, Item, Key, Part, Scratch, digest_bytes
from .decide import Decider, Decisions
from .documents import Document, LineDocument
from .ledger import Ledger
from .nodes import FOLDER, current_stamp, type_of
from .steps import Change, MakeFolder, Plan, Put, Remove, RemoveFolder, Step
from .survey import Survey
from .writer import temporary_in

# Python leaves this beside a plugin's scripts when they run. It is nobody's work.
_BYTECODE = "__pycache__"


def make_plan(
    paths: Paths,
    ledger: Ledger,
    items: Iterable[Item],
    stands: Callable[[Claim], bool],
    read_only: Collection[str],
    *,
    rolling_back: bool = False,
) -> Plan:
    survey = Survey(ledger, read_only)
    decisions = Decider(ledger, survey, rolling_back=rolling_back).decide(items, stands)
    return _Planner(paths, ledger, survey, decisions).plan()


def backup_path(paths: Paths, path: str) -> str:
    place = path.removeprefix(paths.home)
    return f"{paths.backups}/{digest_bytes(os.fsencode(place))[:12]}-{os.path.basename(path)}"


class _Planner:
    def __init__(self, paths: Paths, ledger: Ledger, survey: Survey, decisions: Decisions) -> None:
        self._paths = paths
        self._survey = survey
        self._decisions = decisions
        self._before = ledger
        self._after = Ledger(decisions.records, dict(ledger.originals), set(ledger.folders))
        self._plan = Plan(ledger, self._after, findings=decisions.findings)
        # The writer makes these two, to put the ledger in.
        self._made = {paths.gemini, paths.state}
        self._removed: set[str] = set()
        self._survivors = set(decisions.abandoned)

    def plan(self) -> Plan:
        folders = {self._paths.home, self._paths.gemini, self._paths.state, *self._before.unfinished}
        self._plan.leftovers = sorted(filter(os.path.lexists, map(temporary_in, folders)))
        self._removed.update(self._plan.leftovers)
        self._plan.changes += [Change("remove", path, "file") for path in self._plan.leftovers]

        parts = self._queue_parts()
        # A private file is hidden from git before it appears, and stays hidden until it is gone.
        hiding = [path for path in parts if self._gains_lines(path)]
        for path in hiding:
            self._plan_document(path, parts.pop(path))
        self._plan_nodes()
        for path in sorted(parts, key=lambda path: isinstance(self._survey.documents[path], LineDocument)):
            self._plan_document(path, parts[path])
        self._drop_unused_backups()
        self._remove_empty_folders(self._after.folders - self._made)
        self._account()
        return self._plan

    def _gains_lines(self, path: str) -> bool:
        document = self._survey.documents[path]
        return isinstance(document, LineDocument) and bool(document.puts)

    def _queue_parts(self) -> dict[str, list[Key]]:
        """Hand each shared file its edits. Returns the files that change, with the keys we had in them."""
        for write in self._decisions.writes:
            if isinstance(write.artifact, Part):
                self._survey.document(write.artifact.key).puts[write.artifact.key] = write.artifact.value
        for key in self._decisions.removals:
            if key.kind != NODE:
                self._survey.document(key).drops.append(key)
        documents = self._survey.documents.items()
        parts: dict[str, list[Key]] = {path: [] for path, it in documents if it.puts or it.drops or it.needs_tightening}
        for key in self._before.records:
            if key.path in parts:
                parts[key.path].append(key)
        return parts

    def _plan_nodes(self) -> None:
        for key, actual in self._decisions.removals.items():
            if key.kind == NODE:
                is_scratch = actual.digest == FOLDER
                self._remove(RemoveFolder(key.path, True) if is_scratch else Remove(key.path, actual.stamp))
                self._plan.changes.append(Change("remove", key.path, type_of(actual.digest or "")))
        writes = [(write, write.artifact) for write in self._decisions.writes if not isinstance(write.artifact, Part)]
        in_the_way = {node.path for _, node in writes} & self._after.folders
        if in_the_way:
            self._remove_empty_folders([path for path in self._after.folders if is_within_any(path, in_the_way)])
        for write, node in writes:
            self._make_folders_for(node.path)
            self._plan.steps.append(
                MakeFolder(node.path, 0o700) if isinstance(node, Scratch) else Put(node, write.actual.stamp)
            )
            action = "create" if write.actual.digest is None else "update"
            self._plan.changes.append(Change(action, node.path, type_of(write.wanted), node))

    def _plan_document(self, path: str, earlier_keys: list[Key]) -> None:
        document = self._survey.documents[path]
        document.drops = [key for key in document.drops if not self._hides_a_survivor(key)]
        if not (document.puts or document.drops or document.needs_tightening):
            return
        backup = backup_path(self._paths, path)
        if any(self._survey.look(key).digest for key in earlier_keys):
            original = read_bytes(backup, MAX_JSON_BYTES)
        else:
            original = self._back_up(document, backup)
        content, mode = self._outcome(document, original, earlier_keys)
        if content is None:
            self._remove(Remove(document.real_path, document.stamp, document.content))
        else:
            self._make_folders_for(document.real_path)
            self._plan.steps.append(
                Put(File(document.real_path, content, mode), document.stamp, document.content, True)
            )
        action = "remove" if content is None else "create" if document.content is None else "update"
        self._plan.changes.append(Change(action, path, "file", document))

    def _back_up(self, document: Document, backup: str) -> bytes | None:
        """Nothing of ours is in the file, so this is how rollback must leave it."""
        self._after.originals[document.path] = document.mode
        if document.content is not None:
            self._make_folders_for(backup, listed=False)
            self._plan.steps.append(Put(File(backup, document.content), current_stamp(backup), durable=True))
        elif os.path.lexists(backup):
            self._remove(Remove(backup, current_stamp(backup)))
        return document.content

    def _outcome(self, document: Document, original: bytes | None, earlier_keys: list[Key]) -> tuple[bytes | None, int]:
        """The file's new content, or None to remove it, and its mode."""
        content = document.edited(original)
        original_mode = self._after.originals.get(document.path, document.mode)
        mode = document.mode
        if not document.puts and not any(key in self._after.records for key in earlier_keys):
            if original_mode is None and document.is_as_good_as(content, b""):
                return None, 0
            if original_mode is None:
                self._survivors.add(document.path)
            elif original is not None and document.is_as_good_as(content, original):
                return original, original_mode if mode in (None, PRIVATE_MODE) else mode or 0
        if document.holds_secret or (mode is None and is_within(document.path, self._paths.gemini)):
            return content, PRIVATE_MODE
        return content, SHARED_MODE if mode is None else mode

    def _hides_a_survivor(self, key: Key) -> bool:
        """A private file that the user edited stays, so it must stay out of git too."""
        if key.kind != LINE or not self._survivors:
            return False
        hidden = re.sub(r"\\(.)", r"\1", key.name)
        bases = {os.path.dirname(key.path), *(claim.project for claim in self._before.records[key].claims)}
        return any(f"{hidden}/" in f"{path}/" and is_within_any(path, bases) for path in self._survivors)

    def _drop_unused_backups(self) -> None:
        in_use = {key.path for key in self._after.records}
        for path in sorted(self._after.originals.keys() - in_use):
            del self._after.originals[path]
            backup = backup_path(self._paths, path)
            if os.path.lexists(backup):
                self._remove(Remove(backup, current_stamp(backup)))

    def _remove(self, step: Step) -> None:
        self._plan.steps.append(step)
        self._removed.add(step.path)

    def _make_folders_for(self, path: str, *, listed: bool = True) -> None:
        parent = os.path.dirname(path)
        for folder in self._survey.ground.missing_folders(parent):
            if folder not in self._made:
                self._made.add(folder)
                self._after.folders.add(folder)
                self._plan.steps.append(MakeFolder(folder, 0o700 if is_within(folder, self._paths.gemini) else 0o777))
                if listed:
                    self._plan.changes.append(Change("create", folder, FOLDER))

    def _remove_empty_folders(self, candidates: Iterable[str]) -> None:
        kept = [key.path for key in self._after.records]
        kept += [backup_path(self._paths, path) for path, mode in self._after.originals.items() if mode is not None]
        occupied = {folder for parent in set(map(os.path.dirname, kept)) for folder in ancestry(parent)}
        for folder in sorted(set(candidates) - occupied, reverse=True):
            if os.path.islink(folder) or not os.path.isdir(folder):
                self._after.folders.discard(folder)
            elif self._will_be_empty(folder):
                self._after.folders.discard(folder)
                if os.path.isdir(cache := f"{folder}/{_BYTECODE}") and cache not in self._removed:
                    self._remove(RemoveFolder(cache, with_contents=True))
                self._remove(RemoveFolder(folder))
                if folder != self._paths.backups:
                    self._plan.changes.append(Change("remove", folder, FOLDER))

    def _will_be_empty(self, folder: str) -> bool:
        can_go = os.access(folder, os.R_OK) and os.access(os.path.dirname(folder), os.W_OK)
        return can_go and all(
            entry.path in self._removed or (entry.name == _BYTECODE and entry.is_dir(follow_symlinks=False))
            for entry in list_folder(folder)
        )

    def _account(self) -> None:
        """Work out which resources have something to do, if only in the ledger."""
        before, after = self._before.records, self._after.records
        if not after:
            self._after.folders &= {self._paths.gemini}
        written = {write.artifact.key for write in self._decisions.writes}
        loose = {path for path, document in self._survey.documents.items() if document.needs_tightening}
        for key in before.keys() | after.keys():
            old, new = before.get(key), after.get(key)
            if old and new and old.digests == new.digests and key not in written and key.path not in loose:
                claims = old.claims ^ new.claims
            else:
                claims = frozenset().union(*(record.claims for record in (old, new) if record))
            self._plan.busy.update(claim.resource for claim in claims)
        if not self._plan.changes and not self._before.says_the_same(self._after):
            self._plan.changes.append(Change("update" if after else "remove", self._paths.ledger, "file"))
