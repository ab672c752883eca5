"""Keeps our files out of git and out of packages: all of them in a project, and the private ones among dotfiles."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from .._agy import stored_rules, stored_servers
from .._agy.entries import is_server
from .._agy.paths import WORKSPACE_FOLDER
from .._base.errors import UnreadableError
from .._base.files import is_within_any, read_text
from .._base.git import GitUnavailableError, Repository, literal_pattern
from .._model.artifacts import LINE, NODE, PRIVATE_MODE, Artifact, Claim, File, Item, Key, Part, exclude_line
from .._model.findings import CONFLICT, Reason
from .._model.history import SHAREABLE
from .._reconcile.ignores import NPMIGNORE
from .._reconcile.ledger import Ledger
from .._reconcile.write_checks import NO_ANSWER, TRACKED
from .._resources.common.context import Context

REINCLUDED = Reason(
    "not_ignorable", CONFLICT, "A ! line in .gitignore would let git add {path}, which is this user's. Ignore it there."
)

_IN_A_PLUGIN = re.compile(rf"(.*?/{re.escape(WORKSPACE_FOLDER)}/plugins/[^/]+)/.*", re.DOTALL)


class _Target(NamedTuple):
    """A file or folder that an item needs hidden."""

    item: Item
    path: str
    # With no link above it and, unless it is a link of ours, none at its end.
    real: str
    is_folder: bool
    is_private: bool


def may_be_stored_apart(key: Key) -> bool:
    """Docker and Python's packagers read no ignore file of ours, so a private text or token is best not there."""
    return (f"/{WORKSPACE_FOLDER}/" if is_server(key) else f"/{WORKSPACE_FOLDER}/rules/") in key.path


def stored_apart(context: Context, artifact: Artifact, claim: Claim) -> Sequence[Artifact]:
    """The artifact, or one that holds nothing private and the file in our state that completes it."""
    if not (claim.repository and may_be_stored_apart(artifact.key)):
        return [artifact]
    if isinstance(artifact, File) and artifact.mode == PRIVATE_MODE and _is_rule(artifact.path, claim.repository):
        return stored_rules.split(artifact, context.paths, claim.repository)
    if isinstance(artifact, Part) and claim.resource == "mcp" and stored_servers.has_settings(artifact.value):
        with suppress(GitUnavailableError):
            if not ("oauth" in artifact.value or context.repositories.tracks(context.setup.real_path(claim.origin))):
                value, file = stored_servers.split(artifact.value, context.paths, claim.repository, artifact.key.name)
                return [artifact._replace(value=value), file]
    return [artifact]


def _is_rule(path: str, project: str) -> bool:
    return os.path.dirname(path) == f"{project}/{WORKSPACE_FOLDER}/rules"


def keep_out_of_git(context: Context, ledger: Ledger, items: Sequence[Item]) -> None:
    """Give each path its ignore lines, or hold the item back."""
    for item in (it for it in items if it.private and it.claim.repository and it.claim.resource != "mcp"):
        item.artifacts = [part for it in item.artifacts for part in stored_apart(context, it, item.claim)]
    hider = _Hider(context, ledger)
    hider.hide(target for item in items if not item.keep_existing for target in hider.targets(item))


def still_hidden(context: Context, ledger: Ledger, items: Iterable[Item], stays: Callable[[Claim], bool]) -> list[Item]:
    """The ignore lines for what stays in a repository although none of these items renews it."""
    renewed = {artifact.key for item in items if not item.keep_existing for artifact in item.artifacts}
    keys: dict[Claim, list[Key]] = defaultdict(list)
    for key, record in ledger.records.items():
        for claim in record.claims if key.kind != LINE and key not in renewed else ():
            if claim.repository and key.path.startswith(f"{claim.repository}/"):
                keys[claim].append(key)
    hider = _Hider(context, ledger)
    targets = [it for claim in sorted(keys) if stays(claim) for it in hider.earlier_targets(claim, keys[claim])]
    hider.hide(targets)
    return [target.item for target in targets if not target.item.keep_existing]


class _Hider:
    def __init__(self, context: Context, ledger: Ledger) -> None:
        self._context = context
        self._ledger = ledger
        self._lines: dict[Key, Part] = {}

    def _target(self, item: Item, path: str, *, is_link: bool = False, is_private: bool = False) -> _Target:
        real_path, (folder, name) = self._context.setup.real_path, os.path.split(path)
        real = f"{real_path(folder)}/{name}" if is_link else real_path(path)
        return _Target(item, path, real, path == item.folder, is_private)

    def targets(self, item: Item) -> Iterator[_Target]:
        # git takes in a link of ours as a link, wherever it leads.
        nodes = {artifact.path for artifact in item.artifacts if artifact.key.kind == NODE}
        for path in item.private:
            yield self._target(item, path, is_link=path in nodes, is_private=True)
        project, private = item.claim.repository, set(item.private)
        for key in (artifact.key for artifact in (*item.artifacts, *item.supports)) if project else ():
            if key.path.startswith(f"{project}/") and not is_within_any(key.path, private):
                target = self._target(item, key.path, is_link=key.kind == NODE)
                if self._is_our_node(key) if key.kind == NODE else self._is_our_document(target):
                    yield target

    def earlier_targets(self, claim: Claim, keys: Iterable[Key]) -> Iterator[_Target]:
        """Release 1.0.0 gave a line to private files only."""
        places = {(found[1] if (found := _IN_A_PLUGIN.fullmatch(key.path)) else key.path): key for key in keys}
        for path, key in places.items():
            if os.path.lexists(path):
                item = Item(claim, [], [], folder=path if path != key.path else "")
                target = self._target(item, path, is_link=key.kind == NODE)
                if key.kind == NODE or self._is_our_document(target):
                    values = [self._ledger.records[line].value for line in self._earlier_lines(target)]
                    yield target._replace(is_private=any(value != SHAREABLE for value in values))

    def _is_our_node(self, key: Key) -> bool:
        return key in self._ledger.records or key.path in self._ledger.folders or not os.path.lexists(key.path)

    def _is_our_document(self, target: _Target) -> bool:
        """git overwrites an ignored file without asking, so one that the user made stays in its sight."""
        is_made_by_us = self._ledger.originals.get(target.path, 0) is None or not os.path.lexists(target.path)
        return is_made_by_us or bool(self._earlier_lines(target))

    def _earlier_lines(self, target: _Target) -> list[Key]:
        with suppress(GitUnavailableError):
            keys = [_exclusion(repository, target).key for repository in self._holding(target)]
            return [key for key in keys if key in self._ledger.records]
        return []

    def _holding(self, target: _Target) -> list[Repository]:
        return self._context.once(_repositories_holding, os.path.dirname(target.real))

    def hide(self, targets: Iterable[_Target]) -> None:
        """git is asked about a repository all at once."""
        in_repositories: dict[Repository, list[_Target]] = defaultdict(list)
        # A line that any item needs for something private is a private line.
        for target in sorted(targets, key=lambda it: not it.is_private):
            for repository in self._holding(target):
                in_repositories[repository].append(target)
        for repository, held in in_repositories.items():
            try:
                self._keep_out_of_git(repository, held)
                self._keep_out_of_packages(repository, [it for it in held if it.item.claim.repository])
            except GitUnavailableError as error:
                for target in held:
                    target.item.hold_back(NO_ANSWER.saying(problem=error))

    def _keep_out_of_git(self, repository: Repository, targets: list[_Target]) -> None:
        reincluded = _reincluded(repository, (it for it in targets if it.item.claim.repository))
        for target in targets:
            if repository.tracks(target.real):
                target.item.hold_back(TRACKED.saying(path=target.real))
            elif target.real in reincluded:
                target.item.hold_back(REINCLUDED.saying(path=target.real))
            elif target.item.claim.repository:
                self._add(target.item, _exclusion(repository, target))
            else:
                self._add(target.item, _ignore_beside(target.real if os.path.islink(target.path) else target.path))

    def _keep_out_of_packages(self, repository: Repository, targets: list[_Target]) -> None:
        """npm never reads .git/info/exclude. It packs no link, so an AGENTS.md needs no line."""
        in_folders: dict[str, list[_Target]] = defaultdict(list)
        for target in (it for it in targets if not it.item.keep_existing):
            if target.path.startswith(folder := f"{target.item.claim.repository}/{WORKSPACE_FOLDER}/"):
                in_folders[folder].append(target)
        for folder, held in in_folders.items():
            file = self._target(held[0].item, folder + NPMIGNORE, is_link=True)
            is_teams, is_ours = repository.tracks(file.real), self._is_our_document(file)
            obstacle = TRACKED if is_teams else REINCLUDED if is_ours and _reincluded(repository, [file]) else None
            # Where there is an .npmignore, npm no longer reads the .gitignore beside it.
            taken_over = _patterns_in(f"{folder}.gitignore") if is_ours else []
            first = [exclude_line(file.path, line)._replace(is_shareable=True) for line in taken_over]
            listed = _patterns_in(file.path) if obstacle else []
            for target in held:
                pattern = literal_pattern(target.path.removeprefix(folder))
                if not obstacle:
                    self._add(target.item, *([_exclusion(repository, file), *first] if is_ours else []))
                    self._add(target.item, exclude_line(file.path, pattern))
                elif target.is_private and pattern not in listed:
                    target.item.hold_back(obstacle.saying(path=file.real))

    def _add(self, item: Item, *lines: Part) -> None:
        item.supports = [*item.supports, *(self._lines.setdefault(line.key, line) for line in lines)]


def _repositories_holding(context: Context, folder: str) -> list[Repository]:
    return context.repositories.holding(folder)


def _exclusion(repository: Repository, target: _Target) -> Part:
    line = exclude_line(repository.exclude_file, repository.exclude_line(target.real))
    return line._replace(is_shareable=not target.is_private)


def _ignore_beside(path: str) -> Part:
    """Dotfiles are no project of ours to write .git/info/exclude in, and the nearest .gitignore has the last word."""
    return exclude_line(f"{os.path.dirname(path)}/.gitignore", literal_pattern(os.path.basename(path)))


def _reincluded(repository: Repository, targets: Iterable[_Target]) -> set[str]:
    asked = {target.real + "/" * target.is_folder for target in targets}
    return {path.rstrip("/") for path in repository.reincluded(sorted(asked))}


def _patterns_in(path: str) -> list[str]:
    with suppress(UnreadableError):
        return [line for line in (read_text(path) or "").split("\n") if line.strip() and not line.startswith("#")]
    return []
