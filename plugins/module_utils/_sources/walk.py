"""Walks a developer's own folders, and never a dependency's."""

from __future__ import annotations

import os
from collections.abc import Iterator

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


def _scan(folder: str, wanted: frozenset[str]) -> tuple[list[str], list[str]]:
    """The wanted names in a folder, and the subfolders worth entering."""
    found, subfolders = [], []
    with os.scandir(folder) as entries:
        for entry in entries:
            name = entry.name
            if name in wanted:
                found.append(name)
            elif (
                entry.is_dir(follow_symlinks=False)
                and name not in _NOT_THEIRS
                and (name[0] != "." or name == ".github")
            ):
                subfolders.append(entry.path)
    return found, subfolders


def folders_holding(root: str, names: frozenset[str], unreadable: set[str]) -> list[str]:
    """The folders of one repository that hold any of these names."""
    wanted = names | _MARKERS
    holding, pending = [], [root]
    while pending:
        folder = pending.pop()
        try:
            found, subfolders = _scan(folder, wanted)
        except OSError:
            unreadable.add(folder)
            continue
        if found and folder != root and not _MARKERS.isdisjoint(found):
            continue
        if found and not names.isdisjoint(found):
            holding.append(folder)
        pending += subfolders
    return sorted(holding)


def repositories_below(folder: str, home: str, depth: int = MAX_DISCOVERY_DEPTH) -> Iterator[str]:
    try:
        markers, subfolders = _scan(folder, _MARKERS)
    except OSError:
        return
    if markers and folder != home:
        if ".git" in markers:
            yield folder
    elif depth:
        for subfolder in sorted(subfolders):
            if os.path.basename(subfolder) not in _NOT_PROJECTS:
                yield from repositories_below(subfolder, home, depth - 1)
