"""Where an agy session is working, from the payload of a hook."""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def below(path: str, folder: str) -> str | None:
    """The part of the path under the folder: empty for the folder itself, None for a path outside it."""
    prefix = folder.rstrip("/") + "/"
    return path[len(prefix) :] if f"{path}/".startswith(prefix) else None


def located(path: str, folder: str) -> str:
    """A tool's path as an absolute one. Any `..` stays, since its meaning depends on the links before it."""
    return os.path.join(folder, os.path.expanduser(path.removeprefix("file://")))


class Session:
    def __init__(self, payload: dict[str, Any], usual_folder: str | None = None) -> None:
        """agy may name no folder at all, and it runs hooks in its own. `usual_folder` stands in then."""
        named = [*(payload.get("workspacePaths") or ()), payload.get("cwd")]
        known = [os.path.normpath(located(folder, "/")) for folder in named if folder]
        self.folders = list(dict.fromkeys(known)) or [usual_folder or "/"]
        self.start = self.folders[0]
        self.cwd = known[-1] if payload.get("cwd") else self.start
        self._checkouts: dict[str, tuple[str, tuple[str, str] | None]] = {}

    def root_of(self, project: str, folder: str) -> str | None:
        """The top of the copy of the project that holds the folder: the project itself, or a linked worktree."""
        if folder not in self._checkouts:
            real = os.path.realpath(folder)
            self._checkouts[folder] = (real, _linked_worktree(real))
        real, linked = self._checkouts[folder]
        real_project = os.path.realpath(project)
        if linked:
            worktree, main = linked
            inner = below(real_project, main)
            if inner is not None and below(real, os.path.join(worktree, inner)) is not None:
                return os.path.normpath(os.path.join(worktree, inner))
        return project if below(real, real_project) is not None else None

    def roots_of(self, project: str) -> dict[str, str]:
        """That top for each of the session's folders that is in the project."""
        return {folder: root for folder in self.folders if (root := self.root_of(project, folder))}


def _linked_worktree(folder: str) -> tuple[str, str] | None:
    """The linked git worktree that holds the folder, and its main checkout."""
    while not os.path.lexists(f"{folder}/.git"):
        if folder == "/":
            return None
        folder = os.path.dirname(folder)
    git_folder = os.path.join(folder, _first_line(f"{folder}/.git").removeprefix("gitdir: "))
    common = _first_line(f"{git_folder}/commondir")
    if not common:
        return None
    repository = os.path.realpath(os.path.join(git_folder, common))
    return folder, repository.removesuffix("/.git")


def _first_line(path: str) -> str:
    try:
        with open(path, "rb") as file:
            return os.fsdecode(file.readline(8192).rstrip(b"\r\n"))
    except (OSError, ValueError):
        return ""
