"""Which folders are projects, and which of them are trusted. Claude Code and Codex agree on the rules."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterable

from .._base.files import ancestry, is_refused, is_within
from .._base.git import Repositories, find_root
from .._model.findings import OTHER, PROJECT_REFUSED, Subject
from .._model.options import Options
from .._model.setup import Project
from .reader import SourceReader
from .walk import repositories_below


def repository_of(path: str, home: str) -> str:
    root = find_root(path)
    return root if root and not is_within(home, root) else ""


def is_trusted(path: str, repository: str, trusted: Collection[str], repositories: Repositories) -> bool:
    """Trust covers subfolders and linked worktrees, and stops at another repository."""
    if repository and repositories.at(repository).main_checkout in trusted:
        return True
    return any(folder in trusted for folder in ancestry(path) if is_within(folder, repository or "/"))


def projects_in_scope(
    recorded: Iterable[str],
    trusted: Collection[str],
    options: Options,
    repositories: Repositories,
    reader: SourceReader,
) -> list[Project]:
    """The recorded folders that exist, and the repositories found under `roots` or, with no record, the home."""
    paths = set(recorded)
    for root in options.roots or ([] if paths else [options.home]):
        paths.update(repositories_below(root, options.home))
    projects = []
    for path in sorted(paths - {options.home}):
        if options.covers(path) and is_refused(path):
            reader.unavailable.add(path)
            reader.report(Subject(OTHER, "project", os.path.basename(path), path, guardrail=True), PROJECT_REFUSED)
        elif options.covers(path) and os.path.isdir(path):
            repository = repository_of(path, options.home)
            projects.append(Project(path, is_trusted(path, repository, trusted, repositories), repository))
    return projects
