"""What we need to know about a git repository. Nothing here writes to one."""

from __future__ import annotations

import os
import re
import subprocess
from functools import cached_property

from ._errors import UnreadableError
from ._files import MAX_TEXT_BYTES, ancestry, read_bytes

_TIMEOUT_SECONDS = 60
_IGNORE_SYNTAX = re.compile(r"([\\*?\[ ])")


class GitUnavailableError(Exception):
    """git is missing, or would not answer for this repository."""


def find_root(path: str) -> str | None:
    return next((folder for folder in ancestry(path) if os.path.lexists(f"{folder}/.git")), None)


def literal_pattern(relative_path: str) -> str:
    """The ignore pattern that matches this path and nothing else."""
    return "/" + _IGNORE_SYNTAX.sub(r"\\\1", relative_path).replace("\n", "?").replace("\r", "?")


def _pointer(path: str, prefix: str = "") -> str | None:
    """Follow one of git's one-line files that name a folder."""
    try:
        data = read_bytes(path, MAX_TEXT_BYTES)
    except UnreadableError:
        return None
    if not data or b"\0" in data:
        return None
    return os.path.realpath(os.path.join(os.path.dirname(path), os.fsdecode(data).removeprefix(prefix).strip()))


class Repository:
    def __init__(self, root: str) -> None:
        self.root = root

    @cached_property
    def _git_dir(self) -> str:
        return _pointer(f"{self.root}/.git", "gitdir:") or f"{self.root}/.git"

    @cached_property
    def _common_dir(self) -> str:
        return _pointer(f"{self._git_dir}/commondir") or self._git_dir

    @property
    def main_checkout(self) -> str:
        """For a linked worktree, the checkout or bare repository that it belongs to."""
        return self.root if self._common_dir == self._git_dir else self._common_dir.removesuffix("/.git")

    @cached_property
    def exclude_file(self) -> str:
        if self._common_dir != f"{self.root}/.git" and not os.path.isfile(f"{self._common_dir}/HEAD"):
            raise GitUnavailableError("its .git file does not lead to a repository")
        return f"{self._common_dir}/info/exclude"

    def relative(self, path: str) -> str:
        return path[len(self.root.rstrip("/")) + 1 :]

    def exclude_line(self, path: str) -> str:
        return literal_pattern(self.relative(path))

    def tracks(self, path: str) -> bool:
        """Whether git tracks this file, or anything in this folder."""
        if isinstance(self._tracked, GitUnavailableError):
            raise self._tracked
        return self.relative(path).lower() in self._tracked

    @cached_property
    def _tracked(self) -> set[str] | GitUnavailableError:
        if not os.path.exists(f"{self._git_dir}/index"):
            return set()
        try:
            listing = self._run("ls-files", "-z")
        except GitUnavailableError as error:
            return error
        # Lower case, because on macOS a tracked `.Agents` is the same folder as our `.agents`.
        names = set(listing.lower().split("\0"))
        level = names
        while level := {name.rpartition("/")[0] for name in level} - names:
            names |= level
        return names

    def reincluded(self, paths: list[str]) -> set[str]:
        """The paths that a `!` line in a .gitignore brings back, whatever .git/info/exclude says."""
        folders = {folder for parent in {os.path.dirname(path) for path in paths} for folder in ancestry(parent)}
        if not any(_has_negation(folder) for folder in folders if len(folder) >= len(self.root)):
            return set()
        names = "".join(f"./{self.relative(path)}\0" for path in paths)
        fields = self._run("check-ignore", "-z", "-v", "-n", "--no-index", "--stdin", stdin=names).split("\0")
        answers = zip(paths, fields[0::4], fields[2::4])
        return {path for path, source, pattern in answers if source.endswith(".gitignore") and pattern.startswith("!")}

    def _run(self, *arguments: str, stdin: str = "") -> str:
        # fsmonitor names a program, and reading an index would start it.
        command = ["git", "-C", self.root, "--no-optional-locks", "-c", "core.fsmonitor=false", *arguments]
        environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
        try:
            done = subprocess.run(
                command,
                input=os.fsencode(stdin),
                capture_output=True,
                env=environment,
                timeout=_TIMEOUT_SECONDS,
                check=False,
            )
        except (OSError, subprocess.TimeoutExpired) as error:
            raise GitUnavailableError("git is not installed, or did not answer") from error
        if done.returncode not in (0, 1) or (done.returncode and arguments[0] != "check-ignore"):
            raise GitUnavailableError(f"git {arguments[0]} failed there")
        return os.fsdecode(done.stdout)


def _has_negation(folder: str) -> bool:
    try:
        return b"!" in (read_bytes(f"{folder}/.gitignore", MAX_TEXT_BYTES) or b"")
    except UnreadableError:
        return True


class Repositories:
    """One Repository per root, so that git is asked once."""

    def __init__(self) -> None:
        self._known: dict[str, Repository] = {}

    def at(self, root: str) -> Repository:
        return self._known.setdefault(root, Repository(root))

    def around(self, path: str) -> Repository | None:
        root = find_root(path)
        return self.at(root) if root else None
