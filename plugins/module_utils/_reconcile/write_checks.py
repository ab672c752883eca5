"""Whether a path may be written, and which folders that would take."""

from __future__ import annotations

import os
from collections.abc import Callable, Collection

from .._base.files import RealPaths, is_within, is_within_any, parent_of
from .._model.findings import CONFLICT, Reason
from .nodes import status_of

LEAVES_REPOSITORY = Reason(
    "target_outside_project", CONFLICT, "A link leads {path} out of the project. Replace the link to move this."
)
INSIDE_SOURCE = Reason(
    "target_inside_source", CONFLICT, "A link leads {path} into the source, which we never change. Remove the link."
)
NOT_WRITABLE = Reason("not_writable", CONFLICT, "{path} is not a folder that this user can write to. Make it one.")
TRACKED = Reason(
    "tracked_by_git", CONFLICT, "git tracks {path}, so we do not write there. Untrack it, or add this to it by hand."
)
NO_ANSWER = Reason("git_unavailable", CONFLICT, "We cannot tell whether git tracks or ignores this file: {problem}.")


class WriteChecks:
    def __init__(self, read_only: Collection[str], is_our_node: Callable[[str], bool]) -> None:
        self._read_only = frozenset(read_only)
        self._is_our_node = is_our_node
        self._real_paths = RealPaths()
        self._bases: dict[str, str] = {}
        self._verdicts: dict[tuple[str, str, bool], Reason | None] = {}

    def base(self, folder: str) -> str:
        """The nearest thing that exists at or above a folder. A file or link of ours makes way for a folder."""
        if folder not in self._bases:
            exists = status_of(folder) and not self._is_our_node(folder)
            self._bases[folder] = folder if exists else self.base(parent_of(folder))
        return self._bases[folder]

    def missing_folders(self, folder: str) -> list[str]:
        """Outermost first."""
        return [] if self.base(folder) == folder else [*self.missing_folders(parent_of(folder)), folder]

    def obstacle(self, path: str, repository: str, *, is_git_file: bool) -> Reason | None:
        if path in self._read_only:
            return INSIDE_SOURCE.saying(path=path)
        asked = (self.base(parent_of(path)), repository, is_git_file)
        if asked not in self._verdicts:
            self._verdicts[asked] = self._judge(*asked)
        return self._verdicts[asked]

    def _judge(self, base: str, repository: str, is_git_file: bool) -> Reason | None:
        real = self._real_paths[base]
        # .git counts as outside: what a link led there could run as a git hook.
        is_inside = is_within(real, repository) and not is_within(real, f"{repository}/.git")
        if repository and not (is_inside or is_git_file):
            return LEAVES_REPOSITORY.saying(path=base)
        if is_within_any(real, self._read_only):
            return INSIDE_SOURCE.saying(path=base)
        return None if os.path.isdir(base) and os.access(base, os.W_OK | os.X_OK) else NOT_WRITABLE.saying(path=base)
