"""Where content goes: the user's agy configuration, or one project's .agents folder."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Protocol, TypeVar

from ..._agy.paths import WORKSPACE_FOLDER
from ..._base.files import is_within
from ..._base.git import GitUnavailableError
from ..._model.artifacts import SHARED_MODE, Artifact, Claim, File, Item, Key, Part, member
from ..._model.findings import HELD, UNSUPPORTED, UNTRUSTED, Finding, Reason
from ..._model.options import INCLUDE_REPOS
from ..._model.setup import Project
from .context import Context

NEEDS_INCLUDE_REPOS = Reason(
    "needs_include_repos", HELD, "It belongs in a repository, and those are written only on request.", INCLUDE_REPOS
)
NOT_A_REPOSITORY = Reason(
    "not_a_repository",
    UNSUPPORTED,
    "{project} is not in a git repository. Move the item to the user's scope, or into a repository.",
)


class InProject(Protocol):
    @property
    def project(self) -> Project | None: ...


T = TypeVar("T", bound=InProject)


class Destination:
    def __init__(self, context: Context, project: Project | None) -> None:
        self._context = context
        self.project = project
        self.folder = f"{project.path}/{WORKSPACE_FOLDER}" if project else context.paths.config

    def refusal(self, is_there: bool) -> Reason | None:
        """Why an item may not be written here. `is_there` says that an earlier run wrote it."""
        project = self.project
        if project is None:
            return None
        if not project.trusted:
            return UNTRUSTED.saying(project=project.path)
        if not project.repository:
            return NOT_A_REPOSITORY.saying(project=project.path)
        return None if self._context.options.allows(INCLUDE_REPOS, is_there) else NEEDS_INCLUDE_REPOS

    def has(self, resource: str, origin: str) -> bool:
        """Whether an earlier run wrote something in this project from that source."""
        return self.project is not None and self._context.history.put_in_repository(resource, origin, self.project.path)

    def claim(self, resource: str, origin: str, tool: str, opt_ins: tuple[str, ...] = ()) -> Claim:
        if self.project:
            return Claim(resource, origin, self.project.path, (INCLUDE_REPOS, *opt_ins), tool)
        return Claim(resource, origin, "", opt_ins, tool)

    def converted(
        self, finding: Finding, tool: str, artifacts: Sequence[Artifact], folder: str = "", *, is_personal: bool = False
    ) -> Item:
        """The item for something made from one source file. It is as private as that file."""
        claim = self.claim(finding.subject.resource, finding.subject.source, tool)
        item = Item(claim, [finding], artifacts, folder=folder)
        if self.project and not is_personal and self.is_tracked(finding.subject.source):
            item.artifacts = [replace(it, mode=SHARED_MODE) if isinstance(it, File) else it for it in artifacts]
        elif self.project:
            item.private = [artifact.path for artifact in artifacts]
        return item

    def is_tracked(self, path: str) -> bool:
        """Whether the project's repository tracks the file that this path leads to."""
        real, root = self._context.setup.real_path(path), self.project.repository if self.project else ""
        try:
            return bool(root) and is_within(real, root) and self._context.repositories.tracks(real)
        except GitUnavailableError:
            return False

    def reference(self, path: str, start: str) -> str:
        """A repository moves between machines, so paths in it are relative."""
        return os.path.relpath(path, start) if self.project else path


def left_to_the_team(context: Context, key: Key) -> Part:
    """Holds the claim of an item that gave way, so that it comes back when the team's file goes."""
    return member(context.paths.team_files, ("tracked",), {"path": key.path + f"#{key.name}" * bool(key.name)})


def by_project(items: Iterable[T]) -> dict[Project | None, list[T]]:
    groups: dict[Project | None, list[T]] = defaultdict(list)
    for item in items:
        groups[item.project].append(item)
    return groups
