"""Follows a project that was renamed or moved with our files in it, and notices a worktree that was removed."""

from __future__ import annotations

import glob
import os
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace

from .._base.errors import MigrationError, UnreadableError
from .._base.files import ancestry, is_refused, is_within
from .._base.git import EXCLUDE_FILE, GitUnavailableError, Repositories, listed_worktrees
from .._model.artifacts import LINE, NODE, Claim, Key
from .._model.findings import ADAPTED, HELD, OTHER, PROJECT_GONE, UNSUPPORTED, UNTRUSTED, Finding, Reason, Subject
from .._model.history import Record
from .._model.options import FOLLOWED
from .._reconcile.comparer import Comparer
from .._reconcile.ledger import Ledger
from .._reconcile.nodes import FOLDER
from .._sources.setup import Setup
from .withdrawals import REMOVED, Thing, name_of

PROJECT_MOVED = Reason("project_moved", ADAPTED, "It was at {old}. What was migrated there has followed it.")
FOLLOWED_PROJECT = Reason(
    "followed_project", ADAPTED, "It moved with its project, and stays as it is until the source tool trusts {project}."
)

# Access is granted to a path, and does not follow a folder to another one.
_BY_PATH = ("trust", "permissions")


def follow_moves(ledger: Ledger, setup: Setup | None, repositories: Repositories) -> tuple[Ledger, list[Finding]]:
    """The ledger with each project where it is now. The source's folders, if it is read, are more places to look."""
    findings, removed = [], set()
    for project in sorted({claim.repository for claim in ledger.claims()} - {""}):
        # One that shares a repository with an earlier one has moved with that.
        if os.path.isdir(project) or is_refused(project) or not (search := _Search(ledger, project)).keys:
            continue
        if move := search.move(setup, repositories):
            ledger = _relocated(ledger, *move)
            subject = Subject(OTHER, "project", os.path.basename(move[1]), move[1])
            findings.append(Finding(subject, PROJECT_MOVED.saying(old=move[0])))
        elif search.was_removed():
            removed.add(project)
    return replace(ledger, removed=frozenset(removed)), findings


def with_followed(
    findings: list[Finding], records: Mapping[Key, Record], ledger: Ledger, comparer: Comparer
) -> list[Finding]:
    """The source has such an item in a project that is gone or not trusted, but agy has it all the same."""
    present = defaultdict(list)
    for key, record in records.items() if ledger.moves else ():
        for claim in (it for it in record.claims if FOLLOWED in it.opt_ins and key.kind != LINE):
            with suppress(UnreadableError):
                if comparer.look(key).digest:
                    present[_identity(claim, key, comparer)].append(claim.project)

    def amended(finding: Finding) -> Finding:
        resource, _kind, name, source, _guardrail = finding.subject
        identities = [(source, ""), (source, name), ("", name)]
        if resource == "skills" and finding.reason.code == UNTRUSTED.code:
            # agy is pointed at the folder of skills.
            identities.append((os.path.dirname(os.path.dirname(source)), ""))
        for project in (project for it in identities for project in present.get((resource, *it), ())):
            # One file has the servers of all projects.
            reasons = [it.saying(project=place) for it in (PROJECT_GONE, UNTRUSTED) for place in places(project)]
            if resource != "mcp" or is_within(source, project) or finding.reason in reasons:
                return finding._replace(reason=FOLLOWED_PROJECT.saying(project=project))
        return finding

    def is_missing(reason: Reason) -> bool:
        return reason.outcome in (HELD, UNSUPPORTED) and reason.code != REMOVED.code

    def places(project: str) -> list[str]:
        moves = ((old, new) for new, earlier in ledger.moves.items() if is_within(project, new) for old in earlier)
        return [project, *(old + project.removeprefix(new) for old, new in moves)]

    return [amended(it) if present and is_missing(it.reason) else it for it in findings]


def _identity(claim: Claim, key: Key, comparer: Comparer) -> tuple[str, str, str]:
    """An item's resource, and the source, the name or both by which a finding knows it."""
    if claim.resource == "plugins":
        return claim.resource, "", os.path.basename(claim.origin)
    is_one_of_many = claim.resource in ("mcp", "hooks")
    return claim.resource, claim.origin, name_of(Thing(claim, [key]), comparer) if is_one_of_many else ""


class _Search:
    def __init__(self, ledger: Ledger, project: str) -> None:
        self._ledger = ledger
        self._project = project
        self.keys = [key for key, it in ledger.records.items() if any(c.repository == project for c in it.claims)]
        self._lines = [key for key in self.keys if key.kind == LINE and key.path.endswith(EXCLUDE_FILE)]

    def was_removed(self) -> bool:
        """Its repository is still there, and lists no worktree that could be only unplugged."""
        git_folders = _git_folders(self._lines)
        return bool(git_folders) and all(
            os.path.isdir(folder) and not any(is_within(self._project, it) for it in listed_worktrees(folder))
            for folder in git_folders
        )

    def move(self, setup: Setup | None, repositories: Repositories) -> tuple[str, str] | None:
        """The folder that moved, and where to: the project or, if that went along, its repository."""
        taken = {claim.repository for claim in self._ledger.claims()}
        for candidate in dict.fromkeys(self._candidates(setup)):
            repository = repositories.around(candidate) if candidate not in taken else None
            if repository and os.path.isdir(candidate) and self._holds_ours(candidate, repositories):
                below = candidate.removeprefix(repository.root)
                old_root = self._project.removesuffix(below)
                is_whole = self._project.endswith(below) and not os.path.lexists(old_root)
                return (old_root, repository.root) if is_whole else (self._project, candidate)
        return None

    def _candidates(self, setup: Setup | None) -> Iterator[str]:
        missing = [folder for folder in ancestry(self._project) if not os.path.lexists(folder)] or [self._project]
        beside = sorted(glob.glob(f"{glob.escape(os.path.dirname(missing[-1]))}/*"))
        lines = (key for key in self._ledger.records if key.kind == LINE and key.path.endswith(EXCLUDE_FILE))
        worktrees = [it for folder in _git_folders(list(lines)) for it in listed_worktrees(folder)]
        for place in (*worktrees, *beside):
            # The project itself may have moved there, or any of the folders that went missing with it.
            yield from (os.path.realpath(place) + self._project.removeprefix(folder) for folder in missing)
        with suppress(MigrationError):
            yield from (folder.path for folder in (setup.trusted_folders if setup else ()))

    def _holds_ours(self, candidate: str, repositories: Repositories) -> bool:
        """Another clone can hold the same text. It is ours if it is the very file, or if our line hides it there."""
        inside = defaultdict(list)
        for key in (key for key in self.keys if key.kind != LINE and key.path.startswith(f"{self._project}/")):
            inside[candidate + key.path.removeprefix(self._project)].append(key)
        records = {key._replace(path=path): self._ledger.records[key] for path in inside for key in inside[path]}
        comparer, patterns = Comparer(Ledger(records), ()), {line.name for line in self._lines}
        for key, record in records.items():
            with suppress(UnreadableError, GitUnavailableError):
                digest, stamp = comparer.look(key)
                repository = repositories.around(os.path.dirname(key.path))
                if not repository or digest == FOLDER or digest not in record.digests or repository.tracks(key.path):
                    continue
                # Inode, size and modification time outlast a rename.
                if key.kind == NODE and (stamp or "").split(":")[:3] == record.stamp.split(":")[:3]:
                    return True
                line = Key(LINE, repository.exclude_file, (), repository.exclude_line(key.path))
                if line.name in patterns and comparer.look(line).digest:
                    return True
        return False


def _git_folders(lines: Collection[Key]) -> list[str]:
    return sorted({line.path.removesuffix(EXCLUDE_FILE) for line in lines})


def _relocated(ledger: Ledger, old: str, new: str) -> Ledger:
    def place(path: str) -> str:
        return new + path.removeprefix(old) if is_within(path, old) else path

    def followed(claim: Claim) -> Claim:
        if not is_within(claim.project, old) or claim.resource in _BY_PATH:
            return claim
        opt_ins = tuple(dict.fromkeys((*claim.opt_ins, FOLLOWED)))
        return claim._replace(origin=place(claim.origin), project=place(claim.project), opt_ins=opt_ins)

    records = {
        key._replace(path=place(key.path)): record._replace(claims=frozenset(map(followed, record.claims)))
        for key, record in ledger.records.items()
    }
    moves = {place(folder): earlier for folder, earlier in ledger.moves.items()}
    return replace(
        ledger,
        records=records,
        originals={place(path): mode for path, mode in ledger.originals.items()},
        folders=set(map(place, ledger.folders)),
        staging=set(map(place, ledger.staging)),
        moves={**moves, new: [*ledger.moves.get(old, ()), old]},
    )
