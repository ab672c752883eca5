"""Turns decisions into steps, in an order that is safe to interrupt anywhere."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Collection, Iterable
from copy import copy
from dataclasses import replace

from .._agy.entries import grants_access
from .._agy.paths import HOOKS_FILE, Paths
from .._base.errors import MigrationError
from .._base.files import MAX_JSON_BYTES, ancestry, is_within, is_within_any, list_folder, parent_of, read_bytes
from .._base.git import Repositories
from .._model.artifacts import NODE, PRIVATE_MODE, SHARED_MODE, Claim, File, Key, Part, Scratch, digest_bytes
from .._model.history import UNWRITTEN, Record, SourceRecord
from .comparer import Comparer
from .decide import Decider, Decisions, Wanted
from .documents import Document, LineDocument
from .ignores import NPMIGNORE, lines_that_hide, lines_to_leave
from .ledger import Ledger, portable
from .nodes import BYTECODE, FOLDER, current_stamp, type_of
from .steps import Change, MakeFolder, Plan, Put, Remove, RemoveFolder, Step, is_shared_text
from .transaction import staging_in


class Reconciler:
    """One look at the disk. Deciding can be repeated, with other wants, before one set of decisions is planned."""

    def __init__(
        self, paths: Paths, ledger: Ledger, repositories: Repositories, read_only: Collection[str] = ()
    ) -> None:
        self._repositories = repositories
        self.paths = paths
        self.ledger = ledger
        self.comparer = Comparer(ledger, read_only)

    def decide(self, wanted: Wanted) -> Decisions:
        return Decider(self.paths, self.ledger, self.comparer, self._repositories, wanted).decide()

    def limited_to(self, records: dict[Key, Record]) -> Reconciler:
        """For deciding on these alone, with the same look at the disk."""
        limited = copy(self)
        limited.ledger = replace(self.ledger, records=records)
        return limited

    def plan(
        self, decisions: Decisions, sources: dict[tuple[str, str], SourceRecord], *, is_rollback: bool = False
    ) -> Plan:
        ledger = self.ledger
        # A rollback rewrites no path.
        home = ledger.home if is_rollback else self.paths.home
        after = Ledger(decisions.records, dict(ledger.originals), set(ledger.folders), sources=sources, home=home)
        after.pages = decisions.pages
        projects = {claim.project for claim in after.claims()} if ledger.moves else ()
        after.moves = {it: old for it, old in ledger.moves.items() if any(is_within(each, it) for each in projects)}
        return _Planner(self, decisions, after, is_rollback).plan()


class _Planner:
    def __init__(self, reconciler: Reconciler, decisions: Decisions, after: Ledger, rolling_back: bool) -> None:
        self._rolling_back = rolling_back
        self._paths = paths = reconciler.paths
        self._comparer = reconciler.comparer
        self._decisions = decisions
        self._before = ledger = reconciler.ledger
        self._after = after
        self._plan = Plan(ledger, self._after, findings=decisions.findings)
        # The writer makes these two, to put the ledger in.
        self._made = {paths.gemini, paths.state}
        self._removed: set[str] = set()
        self._survivors = set(decisions.abandoned)

        self._earlier_keys: dict[str, list[Key]] = defaultdict(list)
        self._originals: dict[str, bytes | None] = {}

    def plan(self) -> Plan:
        folders = {self._paths.home, self._paths.gemini, self._paths.state, *self._before.staging}
        self._plan.leftovers = sorted(filter(os.path.lexists, map(staging_in, folders)))
        self._removed.update(self._plan.leftovers)
        self._plan.changes += [Change("remove", path, FOLDER) for path in self._plan.leftovers]
        self._queue_parts()
        lists = [it for it in self._comparer.documents.values() if isinstance(it, LineDocument)]
        # An .npmignore is itself hidden from git.
        lists.sort(key=lambda it: it.path.endswith(NPMIGNORE))
        settings = [it for it in self._comparer.documents.values() if not isinstance(it, LineDocument)]

        # A private file is hidden from git before it appears, and stays hidden until it is gone.
        for document in (it for it in lists if it.puts):
            self._original(document)
            self._write(document, document.with_new_lines(), document.content)
        # Likewise our scripts and their settings are there for as long as one of agy's files names them.
        self._write_nodes(of_what_is_withdrawn=True)
        self._remove_nodes(late=False)
        self._write_nodes(of_what_is_withdrawn=False)
        # A hook that moves from one file to another is in the new one before it leaves the old.
        settings.sort(key=lambda it: it.path != self._paths.hooks)
        for shared in sorted(settings, key=lambda it: (-1 if it.puts else 1) * is_within(it.path, self._paths.state)):
            self._plan_document(shared, shared.content)
        self._remove_nodes(late=True)
        self._keep_hidden(lists)
        for document in reversed(lists):
            self._plan_document(document, document.with_new_lines() if document.puts else document.content)

        self._drop_unused_backups()
        self._remove_empty_folders(self._after.folders - self._made)
        self._account()
        if self._plan.changes:
            self._check_our_state()
        return self._plan

    def _backup_path(self, path: str) -> str:
        place = portable(self._before.first_place(path), self._paths.home)
        return f"{self._paths.backups}/{digest_bytes(os.fsencode(place))[:12]}-{os.path.basename(path)}"

    def _queue_parts(self) -> None:
        """Hand each shared file its edits."""
        for write in self._decisions.writes:
            if isinstance(write.artifact, Part):
                self._comparer.document(write.artifact.key).puts[write.artifact.key] = write.artifact.value
        for key in self._decisions.removals:
            if key.kind != NODE:
                self._comparer.document(key).drops.append(key)
        for key in self._before.records:
            if key.kind != NODE:
                self._earlier_keys[key.path].append(key)

    def _remove_nodes(self, *, late: bool) -> None:
        # Shallow ones first, so that agy stops loading a plugin before its files go.
        removals = sorted(self._decisions.removals.items(), key=lambda it: it[0].path.count("/"))
        for key, actual in sorted(removals, key=lambda it: is_within(it[0].path, self._paths.state)):
            if key.kind == NODE and self._goes_late(key.path) == late:
                is_scratch = actual.digest == FOLDER
                self._remove(RemoveFolder(key.path, True) if is_scratch else Remove(key.path, actual.stamp))
                self._plan.changes.append(Change("remove", key.path, type_of(actual.digest or "")))

    def _goes_late(self, path: str) -> bool:
        """The hooks.json of a plugin that stays is one from release 1.0.0, which blocks until the dispatcher does."""
        folder, name = os.path.split(path)
        is_replaced = name == HOOKS_FILE and Key(NODE, f"{folder}/plugin.json") in self._after.records
        return is_replaced or is_within(path, self._paths.state)

    def _write_nodes(self, *, of_what_is_withdrawn: bool) -> None:
        writes = [(write, write.artifact) for write in self._decisions.writes if not isinstance(write.artifact, Part)]
        writes = [it for it in writes if is_within(it[1].path, self._paths.withdrawn) == of_what_is_withdrawn]
        # Our scripts and their settings come before any plugin that names them.
        writes.sort(key=lambda it: not is_within(it[1].path, self._paths.state))
        in_the_way = {node.path for _, node in writes} & self._after.folders
        if in_the_way:
            self._remove_empty_folders([path for path in self._after.folders if is_within_any(path, in_the_way)])
        for write, node in writes:
            self._make_folders_for(node.path)
            put = Put(
                node,
                write.actual.stamp,
                durable=is_within(node.path, self._paths.state),
                source_stamp=write.source_stamp,
            )
            self._plan.steps.append(MakeFolder(node.path, 0o700) if isinstance(node, Scratch) else put)
            action = "create" if write.actual.digest is None else "update"
            is_shown = action == "update" and is_shared_text(node.path, os.lstat(node.path).st_mode)
            earlier = read_bytes(node.path, MAX_JSON_BYTES) if is_shown else None
            self._plan.changes.append(Change(action, node.path, type_of(write.wanted), node, earlier or b""))

    def _plan_document(self, document: Document, current: bytes | None) -> None:
        if not (document.puts or document.drops or document.needs_tightening):
            return
        if document.is_blank:
            self._expect_missing(document)
        original = self._original(document)
        content, mode = self._outcome(document, original)
        if content is None:
            self._remove(Remove(document.real_path, document.stamp, current))
        elif content != current or document.needs_tightening:
            self._write(document, content, current, mode)
        action = "remove" if content is None else "create" if document.content is None else "update"
        self._plan.changes.append(Change(action, document.path, "file", document))

    def _expect_missing(self, document: Document) -> None:
        """Once the file is there again, the other resources' entries would look as if the user had removed them."""
        records = self._after.records
        for key in self._earlier_keys[document.path]:
            if key in records and key not in document.puts and grants_access(key):
                records[key] = records[key]._replace(digests=records[key].digests | {UNWRITTEN})

    def _write(self, document: Document, content: bytes, current: bytes | None, mode: int | None = None) -> None:
        if document.needs_tightening:
            mode = PRIVATE_MODE
        elif mode is None and (mode := document.mode) is None:
            mode = (
                PRIVATE_MODE if document.holds_secret or is_within(document.path, self._paths.gemini) else SHARED_MODE
            )
        self._make_folders_for(document.real_path)
        self._plan.steps.append(Put(File(document.real_path, content, mode), document.stamp, current, durable=True))

    def _holds_ours(self, document: Document, ledger: Ledger) -> bool:
        """A record alone is not enough: the user may have deleted the part, or a killed run never wrote it."""
        return any(
            key in ledger.records and self._comparer.look(key).digest for key in self._earlier_keys[document.path]
        )

    def _original(self, document: Document) -> bytes | None:
        """The file as it was when nothing of ours was in it."""
        path, originals = document.path, self._after.originals
        if path not in self._originals:
            backup = self._backup_path(path)
            is_first = not self._holds_ours(document, self._before)
            self._originals[path] = self._back_up(document, backup) if is_first else type(document)(backup).content
            if document.needs_tightening and originals.get(path) is not None:
                originals[path] = document.mode
        return self._originals[path]

    def _back_up(self, document: Document, backup: str) -> bytes | None:
        originals = self._after.originals
        if document.content is None:
            originals[document.path] = None
            if os.path.lexists(backup):
                self._remove(Remove(backup, current_stamp(backup)))
        else:
            originals[document.path] = originals.get(document.path) or PRIVATE_MODE
            self._make_folders_for(backup, listed=False)
            self._plan.steps.append(Put(File(backup, document.content), current_stamp(backup), durable=True))
        return document.content

    def _outcome(self, document: Document, original: bytes | None) -> tuple[bytes | None, int | None]:
        """The file's new content, or None to remove it, and the mode that it gets back, if any."""
        content = document.edited(original)
        if document.puts or self._holds_ours(document, self._after):
            return content, None
        original_mode = self._after.originals.get(document.path, document.mode)
        if original_mode is None and document.is_as_good_as(content, b""):
            return None, None
        if original_mode is None:
            self._survivors.add(document.path)
        elif original is not None and document.is_as_good_as(content, original):
            return original, original_mode if document.mode == PRIVATE_MODE else None
        return content, None

    def _keep_hidden(self, lists: list[LineDocument]) -> None:
        """A private file that stays must stay out of git. If it is now the user's, so is its ignore line."""
        before, after = self._before.records, self._after.records
        waiting = lines_that_hide(self._decisions.postponed, before)
        given_up = lines_to_leave(self._survivors, before) - {key for it in lists for key in it.puts}
        for key in waiting:
            after.setdefault(key, before[key])
        for key in given_up:
            after.pop(key, None)
        kept = waiting | given_up
        for document in lists:
            document.drops = [key for key in document.drops if key not in kept]

    def _drop_unused_backups(self) -> None:
        in_use = {key.path for key in self._after.records}
        for path in sorted(self._after.originals.keys() - in_use):
            del self._after.originals[path]
            backup = self._backup_path(path)
            if os.path.lexists(backup) and backup not in self._removed:
                self._remove(Remove(backup, current_stamp(backup)))

    def _remove(self, step: Step) -> None:
        self._plan.steps.append(step)
        self._removed.add(step.path)

    def _make_folders_for(self, path: str, *, listed: bool = True) -> None:
        parent = parent_of(path)
        for folder in () if parent in self._made else self._comparer.write_checks.missing_folders(parent):
            if folder not in self._made:
                self._made.add(folder)
                self._after.folders.add(folder)
                self._plan.steps.append(MakeFolder(folder, 0o700 if is_within(folder, self._paths.gemini) else 0o777))
                if listed:
                    self._plan.changes.append(Change("create", folder, FOLDER))

    def _remove_empty_folders(self, candidates: Iterable[str]) -> None:
        kept = [key.path for key in self._after.records]
        kept += [self._backup_path(path) for path, mode in self._after.originals.items() if mode is not None]
        occupied = {folder for parent in set(map(parent_of, kept)) for folder in ancestry(parent)}
        for folder in sorted(set(candidates) - occupied, reverse=True):
            if os.path.islink(folder) or not os.path.isdir(folder) or self._comparer.is_diverted(folder):
                self._after.folders.discard(folder)
            elif self._will_be_empty(folder):
                self._after.folders.discard(folder)
                if os.path.isdir(cache := f"{folder}/{BYTECODE}") and cache not in self._removed:
                    self._remove(RemoveFolder(cache, with_contents=True))
                self._remove(RemoveFolder(folder))
                if folder != self._paths.backups:
                    self._plan.changes.append(Change("remove", folder, FOLDER))

    def _will_be_empty(self, folder: str) -> bool:
        is_empty = os.access(folder, os.R_OK) and all(
            entry.path in self._removed or (entry.name == BYTECODE and entry.is_dir(follow_symlinks=False))
            for entry in list_folder(folder)
        )
        locked = [path for path in (folder, parent_of(folder)) if is_empty and not os.access(path, os.W_OK)]
        if locked and self._rolling_back:
            raise MigrationError(
                f"Cannot roll back {folder}: {locked[0]} is read-only. Nothing was changed. Fix that, then run again."
            )
        return is_empty and not locked

    def _check_our_state(self) -> None:
        """The ledger is no step of the plan, and a dry run must fail where the writer would."""
        paths = self._paths
        for path in (paths.ledger,) if self._after.records else (paths.ledger, paths.state):
            if obstacle := self._comparer.write_checks.obstacle(path, "", is_git_file=False):
                raise MigrationError(f"Cannot keep our state in {paths.state}. {obstacle.detail} Nothing was changed.")

    def _account(self) -> None:
        """Work out which resources have something to do, if only in the ledger."""
        before, after = self._before.records, self._after.records
        if not after:
            self._after.folders &= {self._paths.gemini}
            self._after.sources = {}
        changed = self._before.sources.items() ^ self._after.sources.items()
        self._plan.busy.update(resource for (_tool, resource), _ in changed)
        self._plan.busy.update(entry.resource for entry in self._before.pages ^ self._after.pages)
        written = {write.artifact.key for write in self._decisions.writes}
        loose = {path for path, document in self._comparer.documents.items() if document.needs_tightening}
        claims: set[Claim] = set().union(*(before[key].claims for key in before.keys() - after.keys()))
        for key, new in after.items():
            old = before.get(key)
            if old is None:
                claims |= new.claims
            elif old.content != new.content or key in written or key.path in loose:
                claims |= old.claims | new.claims
            elif old.claims != new.claims:
                claims |= old.claims ^ new.claims
        self._plan.busy.update(claim.resource for claim in claims)
        if not self._plan.changes and not self._before.says_the_same(self._after):
            self._plan.changes.append(Change("update" if after else "remove", self._paths.ledger, "file"))
