"""Walks a developer's own folders, and never a dependency's."""

from __future__ import annotations

import os
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import partial

from .._base.files import ancestry, is_absent
from .._base.git import GitUnavailableError, Repositories
from .._base.ignore_lines import IgnoredNames
from .listings import Listings

MAX_DISCOVERY_DEPTH = 5

_NOT_THEIRS = frozenset(
    {
        *("node_modules", "bower_components", "jspm_packages", "vendor", "third_party", "Pods", "Carthage", "deps"),
        *("venv", "site-packages", "dist-packages", "__pycache__", "__pypackages__"),
        *("build", "_build", "dist", "target", "DerivedData"),
    }
)
_NOT_PROJECTS = frozenset({"Library", "Applications", "AppData", "snap", "pkg"})
# What marks a folder as another repository, a virtual environment or a cache, whatever its name.
_MARKERS = frozenset({".git", "pyvenv.cfg", "conda-meta", "CACHEDIR.TAG"})
_IGNORE_FILE = ".gitignore"


def _scan(folder: str, wanted: frozenset[str]) -> tuple[list[str], list[str]]:
    """The wanted names in a folder, and the subfolders worth entering."""
    found, subfolders = [], []
    with os.scandir(folder) as entries:
        for entry in entries:
            name = entry.name
            if name in wanted:
                found.append(name)
            elif entry.is_dir(follow_symlinks=False) and _is_theirs(name):
                subfolders.append(name)
    return found, subfolders


class FolderFinder:
    """Finds the folders of a repository that hold any of some names."""

    def __init__(
        self,
        repositories: Repositories,
        listings: Listings,
        origins: Iterable[str] = (),
        planned: Mapping[str, Iterable[str]] | None = None,
    ) -> None:
        """`origins` are the files that earlier runs migrated. They are always found, so that they stay up to date.

        `planned` is what `found` gave in the plan that this run is a step of.
        """
        self.repositories = repositories
        self._listings = listings
        self._origins = sorted(origins)
        self._planned = planned or {}
        self._found: dict[str, set[str]] = defaultdict(set)
        self._half_walked: set[str] = set()

    def found(self) -> dict[str, list[str]]:
        """For each repository that could be walked whole, the subfolders that were found, as relative paths."""
        return {
            root: sorted(folder[len(root) + 1 :] for folder in folders - {root})
            for root, folders in self._found.items()
            if root not in self._half_walked
        }

    def tracked(self, root: str, names: frozenset[str], unreadable: set[str]) -> list[str]:
        """By git's index, which is many times faster than a walk."""
        try:
            return self._holders(root, names, self.repositories.at(root).tracked_in_subfolders(names))
        except GitUnavailableError:
            return self.walked(root, names, unreadable)

    def _holders(self, root: str, names: frozenset[str], paths: list[str]) -> list[str]:
        first, last = (bisect_left(self._origins, root + end) for end in "/0")
        earlier = [path[len(root) + 1 :] for path in self._origins[first:last]]
        holders = (_holder(path.split("/"), names) for path in (*paths, *earlier))
        folders = {f"{root}/{'/'.join(steps)}" for steps in holders if steps and all(map(_is_theirs, steps))}
        return sorted(folder for folder in folders if _is_plainly_in(folder, root))

    def walked(self, root: str, names: frozenset[str], unreadable: set[str]) -> list[str]:
        """Untracked files too, but not the folders that git ignores."""
        wanted = names | _MARKERS | {_IGNORE_FILE}
        purpose = " ".join(sorted(wanted))
        if root in self._planned and not self._listings.would_learn(root, purpose):
            folders = (root, *(f"{root}/{it}" for it in self._planned[root] if all(map(_is_theirs, it.split("/")))))
            return [folder for folder in folders if not all(is_absent(f"{folder}/{name}") for name in names)]
        with self._listings.remembering(root, purpose, partial(_listing, wanted)) as listing_of:
            holding = self._walk(root, names, unreadable, listing_of)
        self._found[root].update(holding)
        return holding

    def _walk(
        self, root: str, names: frozenset[str], unreadable: set[str], listing_of: Callable[[str], str]
    ) -> list[str]:
        ignored = IgnoredNames()
        may_be_ignored = ignored.may_hold
        with suppress(GitUnavailableError):
            ignored.learn(self.repositories.at(root).exclude_file)
        holding, pending, skipped = [], [root], False
        suspects: list[str] = []
        while pending:
            folder = pending.pop()
            try:
                found, _, subfolders = listing_of(folder).partition("//")
            except OSError:
                unreadable.add(folder)
                self._half_walked.add(root)
                found = subfolders = ""
            if found:
                present = found.split("/")
                if folder != root and not _MARKERS.isdisjoint(present):
                    present, subfolders = [], ""
                if not names.isdisjoint(present):
                    holding.append(folder)
                if _IGNORE_FILE in present:
                    ignored.learn(f"{folder}/{_IGNORE_FILE}")
            if subfolders:
                for name in subfolders.split("/"):
                    (suspects if may_be_ignored(name) else pending).append(f"{folder}/{name}")
            if suspects and not pending:
                pending = self._not_ignored(root, suspects)
                skipped, suspects = skipped or len(pending) < len(suspects), []
        tracked: list[str] = []
        with suppress(GitUnavailableError):
            # An ignored folder may still hold tracked files.
            tracked = self.repositories.at(root).tracked_in_subfolders(names) if skipped else []
        return sorted({*holding, *(self._holders(root, names, tracked) if skipped else ())})

    def _not_ignored(self, root: str, folders: list[str]) -> list[str]:
        with suppress(GitUnavailableError):
            return sorted(set(folders) - self.repositories.at(root).ignored_among(folders))
        return folders


def _is_plainly_in(folder: str, root: str) -> bool:
    """Not behind a link, and not in another repository."""
    between = ancestry(folder)[: folder.count("/") - root.count("/")]
    return os.path.isdir(folder) and not any(os.path.islink(it) or os.path.lexists(f"{it}/.git") for it in between)


def _listing(wanted: frozenset[str], folder: str) -> str:
    found, subfolders = _scan(folder, wanted)
    return f"{'/'.join(found)}//{'/'.join(subfolders)}" if found or subfolders else ""


def _holder(steps: list[str], names: frozenset[str]) -> list[str]:
    return steps[: next((position for position, step in enumerate(steps) if step in names), 0)]


def _is_theirs(name: str) -> bool:
    return name not in _NOT_THEIRS and (name[:1] != "." or name == ".github")


def repositories_below(folder: str, home: str, depth: int = MAX_DISCOVERY_DEPTH) -> Iterator[str]:
    try:
        markers, subfolders = _scan(folder, _MARKERS)
    except OSError:
        return
    if markers and folder != home:
        if ".git" in markers:
            yield folder
    elif depth:
        for name in sorted(set(subfolders) - _NOT_PROJECTS):
            yield from repositories_below(os.path.join(folder, name), home, depth - 1)
