"""Keeps private files out of git: in a project, and in a home whose dotfiles are a repository."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Sequence

from .._base.git import GitUnavailableError, Repository, literal_pattern
from .._model.artifacts import Item, Link, Part, exclude_line
from .._model.findings import CONFLICT, Reason
from .._resources.common.context import Context

TRACKED = Reason(
    "tracked_by_git", CONFLICT, "git tracks {path}, and this may hold secrets. Untrack that file to move it."
)
REINCLUDED = Reason(
    "not_ignorable", CONFLICT, "A ! line in .gitignore would let git add {path}, which is private. Ignore it there."
)
NO_ANSWER = Reason(
    "git_unavailable", CONFLICT, "We cannot tell whether git would take in this private file: {problem}."
)


def keep_out_of_git(context: Context, items: Sequence[Item]) -> None:
    """Give each private path its ignore line, or hold the item back. git is asked about a repository all at once."""
    in_repositories: dict[Repository, list[tuple[Item, str, str]]] = defaultdict(list)
    real_path = context.setup.real_path
    for item in (item for item in items if not item.keep_existing):
        # git takes in a link of ours as a link, wherever it leads.
        links = {artifact.path for artifact in item.artifacts if isinstance(artifact, Link)}
        for path in item.private:
            folder, name = os.path.split(path)
            real = f"{real_path(folder)}/{name}" if path in links else real_path(path)
            for repository in context.once(_repositories_holding, os.path.dirname(real)):
                in_repositories[repository].append((item, path, real))
    for repository, private in in_repositories.items():
        try:
            _screen(repository, private)
        except GitUnavailableError as error:
            for item, _, _ in private:
                item.hold_back(NO_ANSWER.saying(problem=error))


def _repositories_holding(context: Context, folder: str) -> list[Repository]:
    return context.repositories.holding(folder)


def _ignore_beside(path: str) -> Part:
    """Dotfiles are no project of ours to write .git/info/exclude in, and the nearest .gitignore has the last word."""
    return exclude_line(f"{os.path.dirname(path)}/.gitignore", literal_pattern(os.path.basename(path)))


def _screen(repository: Repository, private: list[tuple[Item, str, str]]) -> None:
    asked = {real + "/" * (path == item.folder) for item, path, real in private if item.claim.repository}
    reincluded = {path.rstrip("/") for path in repository.reincluded(sorted(asked))}
    lines: dict[str, Part] = {}
    for item, path, real in private:
        if repository.tracks(real):
            item.hold_back(TRACKED.saying(path=real))
        elif real in reincluded:
            item.hold_back(REINCLUDED.saying(path=real))
        elif item.claim.repository:
            line = exclude_line(repository.exclude_file, repository.exclude_line(real))
            item.supports = [*item.supports, lines.setdefault(real, line)]
        else:
            line = _ignore_beside(real if os.path.islink(path) else path)
            item.supports = [*item.supports, lines.setdefault(real, line)]
