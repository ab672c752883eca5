"""Where an agy session is working."""

from __future__ import annotations

import os


def below(path: str, folder: str) -> str | None:
    """The part of the path under the folder: empty for the folder itself, None for a path outside it."""
    prefix = folder.rstrip("/") + "/"
    return path[len(prefix) :] if f"{path}/".startswith(prefix) else None


def folded(path: str) -> str:
    """One spelling for all that a Mac's disk takes for the same name."""
    if path.isascii():
        return path.lower()
    import unicodedata

    return unicodedata.normalize("NFC", path).lower()


def located(path: str, folder: str) -> str:
    """A tool's path as an absolute one. Any `..` stays, since its meaning depends on the links before it."""
    return os.path.join(folder, os.path.expanduser(path.removeprefix("file://")))


class Checkout:
    """The git checkout that holds a folder. A home under git is none: its folders are no one project."""

    def __init__(self, folder: str, home: str) -> None:
        self.folder = top = os.path.realpath(folder)
        while top not in ("/", home) and not os.path.lexists(f"{top}/.git"):
            top = os.path.dirname(top)
        self.top = "" if top in ("/", home) else top
        # The main checkout, if this is a linked worktree.
        self.main = ""
        if self.top:
            git_folder = os.path.join(top, _first_line(f"{top}/.git").removeprefix("gitdir: "))
            if common := _first_line(f"{git_folder}/commondir"):
                self.main = os.path.realpath(os.path.join(git_folder, common)).removesuffix("/.git")


class Session:
    def __init__(self, workspace: list[str], cwd: str) -> None:
        self.home = os.path.realpath(os.path.expanduser("~"))
        # The folders that the session was opened on. `cwd` may have wandered out of them.
        self.workspace = [os.path.normpath(located(folder, "/")) for folder in workspace]
        current = [os.path.normpath(located(cwd, "/"))] if cwd else []
        self.folders = list(dict.fromkeys([*self.workspace, *current])) or [self.home]
        self.start = self.folders[0]
        self.cwd = current[0] if current else self.start
        self.checkouts = {folder: Checkout(folder, self.home) for folder in self.folders}
        self._roots: dict[str, dict[str, str]] = {}

    def roots_of(self, project: str) -> dict[str, str]:
        """For each of the session's folders that is in the project, the project's top there: its own, or its place
        in a linked worktree. A project ends at another repository, and one that is in none is just its folder."""
        if project not in self._roots:
            roots = {folder: _root(project, checkout) for folder, checkout in self.checkouts.items()}
            self._roots[project] = {folder: root for folder, root in roots.items() if root}
        return self._roots[project]

    def starts_in(self, project: str) -> bool:
        return self.start in self.roots_of(project)

    def starts_at(self, project: str) -> bool:
        """Whether the session was started at the project's top."""
        root = self.roots_of(project).get(self.start)
        return root is not None and folded(os.path.realpath(root)) == folded(self.checkouts[self.start].folder)


def _root(project: str, checkout: Checkout) -> str | None:
    real = os.path.realpath(project)
    inner = below(real, checkout.main) if checkout.main else None
    if inner is not None and below(checkout.folder, os.path.join(checkout.top, inner)) is not None:
        return os.path.normpath(os.path.join(checkout.top, inner))
    # The project as the session spells it, which on a case-blind disk may be another way.
    depth = real.count("/") + 1
    same = "/".join(checkout.folder.split("/")[:depth])
    if same != real and not (folded(same) == folded(real) and os.path.isdir(real) and os.path.samefile(same, real)):
        return None
    return project if same == checkout.folder or (checkout.top and below(same, checkout.top) is not None) else None


def _first_line(path: str) -> str:
    try:
        with open(path, "rb") as file:
            return os.fsdecode(file.readline(8192).rstrip(b"\r\n"))
    except (OSError, ValueError):
        return ""
