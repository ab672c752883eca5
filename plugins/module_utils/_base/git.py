"""What we need to know about a git repository. Nothing here writes to one."""

from __future__ import annotations

import glob
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from fnmatch import fnmatchcase
from functools import cache, cached_property
from typing import NamedTuple

from . import git_index
from .errors import UnreadableError
from .files import MAX_TEXT_BYTES, RealPaths, ancestry, is_within, read_bytes

EXCLUDE_FILE = "/info/exclude"
# Modes in the index.
LINK, SUBMODULE = "120000", "160000"

_TIMEOUT_SECONDS = 60
# By hand, with yadm, and with vcsh.
_DOTFILES = (
    ".*",
    "*dot*",
    "*.git",
    ".config/*dot*",
    ".local/share/*dot*",
    ".yadm/repo.git",
    ".config/yadm/repo.git",
    ".local/share/yadm/repo.git",
    ".config/vcsh/repo.d/*",
)
_IGNORE_SYNTAX = re.compile(r"([\\*?\[ ])")


class GitUnavailableError(Exception):
    """git is missing, or would not answer for this repository."""


class Tracked(NamedTuple):
    mode: str
    is_unmerged: bool
    # A sparse checkout may leave it out.
    is_skipped: bool


def find_git() -> str:
    """On a Mac without the developer tools, /usr/bin/git only opens a dialog that offers to install them."""
    for folder in (*os.get_exec_path(), "/opt/homebrew/bin", "/usr/local/bin"):
        if os.path.isabs(folder) and (program := shutil.which("git", path=folder)) and not _is_stub(program):
            return program
    raise GitUnavailableError("git is not installed" + " (run xcode-select --install)" * (sys.platform == "darwin"))


@cache
def _is_stub(program: str) -> bool:
    selector = f"{os.path.dirname(program)}/xcode-select"
    if sys.platform != "darwin" or not os.path.exists(selector):
        return False
    folder = subprocess.run([selector, "--print-path"], capture_output=True, check=False).stdout.rstrip(b"\n")
    return not (folder and os.path.exists(folder + b"/usr/bin/git"))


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


def listed_worktrees(git_dir: str) -> list[str]:
    """Where a repository takes its linked worktrees to be, whether they are there or not."""
    listed = filter(None, map(_pointer, glob.glob(f"{glob.escape(git_dir)}/worktrees/*/gitdir")))
    return sorted(set(map(os.path.dirname, listed)))


def linked_worktrees(main: str) -> list[str]:
    """The worktrees that a checkout or bare repository lists, if they exist and name it in turn."""
    listed = listed_worktrees(f"{main}/.git" if os.path.lexists(f"{main}/.git") else main)
    return [it for it in listed if it != main and Repository(it).main_checkout == main]


class Repository:
    def __init__(self, root: str, bare: str = "") -> None:
        """`bare` is the git folder of a work tree that has no .git, as dotfile managers set one up."""
        self.root = root
        self._bare = bare
        # By a step of their path, and whether that is the first.
        self._tracked: dict[tuple[str, bool], set[str] | GitUnavailableError] = {}

    @cached_property
    def _git_dir(self) -> str:
        return self._bare or _pointer(f"{self.root}/.git", "gitdir:") or f"{self.root}/.git"

    @cached_property
    def _common_dir(self) -> str:
        return _pointer(f"{self._git_dir}/commondir") or self._git_dir

    @property
    def main_checkout(self) -> str:
        """For a linked worktree, the checkout or bare repository that it belongs to."""
        return self.root if self._common_dir == self._git_dir else self._common_dir.removesuffix("/.git")

    @cached_property
    def exclude_file(self) -> str:
        real = os.path.realpath(self._common_dir)
        if real != f"{self.root}/.git" and not os.path.isfile(f"{real}/HEAD"):
            raise GitUnavailableError("its .git file does not lead to a repository")
        if not is_within(os.path.realpath(real + EXCLUDE_FILE), real):
            raise GitUnavailableError("a link leads .git/info/exclude out of the repository")
        return self._common_dir + EXCLUDE_FILE

    def relative(self, path: str) -> str:
        return path[len(self.root.rstrip("/")) + 1 :]

    def exclude_line(self, path: str) -> str:
        return literal_pattern(self.relative(path))

    def tracks(self, path: str) -> bool:
        """Whether git tracks this file, or anything in this folder."""
        relative = self.relative(path)
        top, is_nested, _ = relative.partition("/")
        # For `src/api/AGENTS.md`, the name narrows it down and the folder may hold a whole monorepo.
        name = relative.rpartition("/")[2] if is_nested and not top.startswith(".") else top
        key = name, top.startswith(".")
        if key not in self._tracked:
            try:
                self._tracked[key] = self._tracked_at(*key)
            except GitUnavailableError as error:
                self._tracked[key] = error
        known = self._tracked[key]
        if isinstance(known, GitUnavailableError):
            raise known
        # On macOS a tracked `.Agents` is the same folder as our `.agents`.
        return relative.lower() in known

    def _tracked_at(self, name: str, is_first: bool) -> set[str]:
        paths: Iterable[str]
        try:
            paths = git_index.paths_with(self._git_dir, name, is_first=is_first)
        except git_index.UnusualIndexError:
            nested = () if is_first else _nested(name, "icase")
            paths = self._run("ls-files", "-z", "--", f":(literal,icase){name}", *nested).split("\0")
        names = set(map(str.lower, paths))
        level = names
        while level := {name.rpartition("/")[0] for name in level} - names:
            names |= level
        return names

    def tracked_in_subfolders(self, names: Collection[str]) -> list[str]:
        """The tracked files that have one of these names as a step of their path, but not as the first."""
        with suppress(git_index.UnusualIndexError):
            return sorted(git_index.paths_through(self._git_dir, names))
        return self._run("ls-files", "-z", "--", *(it for name in names for it in _nested(name))).split("\0")[:-1]

    def ignored_among(self, folders: list[str]) -> set[str]:
        answers = self._last_lines(folders, "--no-index")
        return {path for path, file, line in answers if file and not line.startswith("!")}

    def reincluded(self, paths: list[str]) -> set[str]:
        """The paths that a `!` line in a .gitignore brings back, whatever .git/info/exclude says.

        A folder's path ends in a slash.
        """
        parents = {os.path.dirname(path.rstrip("/")) for path in paths}
        folders = {folder for parent in parents for folder in ancestry(parent) if len(folder) >= len(self.root)}
        endings = {ending for folder in folders for ending in _negated_endings(folder)}
        # git cannot be asked about a folder that is not there yet, so a line for folders only is taken at its word.
        certain = {path for path in paths if path.endswith("/") and _ends_like(path[:-1], "/", endings)}
        suspects = [path for path in paths if _ends_like(path.rstrip("/"), "", endings)]
        if not suspects:
            return certain
        answers = self._last_lines(suspects, "--no-index")
        return certain | {path for path, file, line in answers if file.endswith(".gitignore") and line.startswith("!")}

    def ignoring(self, paths: list[str]) -> list[tuple[str, str]]:
        """Each of these that `git add` would skip, with the line that says so."""
        answers = self._last_lines(paths) if paths else ()
        return [(path, f"{line} in {file}") for path, file, line in answers if file and not line.startswith("!")]

    def _last_lines(self, paths: list[str], *options: str) -> Iterator[tuple[str, str, str]]:
        """For each path, the ignore file and the line in it that decide, or nothing twice."""
        names = "".join(f"./{self.relative(path).rstrip('/')}\0" for path in paths)
        fields = self._run("check-ignore", "-z", "-v", "-n", *options, "--stdin", stdin=names).split("\0")
        return zip(paths, fields[0::4], fields[2::4])

    @property
    def may_have_stashes(self) -> bool:
        return any(os.path.exists(f"{self._common_dir}/{it}") for it in ("logs/refs/stash", "reftable"))

    def untracked_in_stashes(self) -> Iterator[set[str]]:
        """For each stash, the files of its third parent."""
        for parents in map(str.split, self._run("stash", "list", "--format=%P", "--no-show-signature").splitlines()):
            names = self._run("ls-tree", "-r", "-z", "--name-only", parents[2]).split("\0") if parents[2:] else ()
            yield {f"{self.root}/{name}" for name in names}

    def index(self) -> dict[str, Tracked]:
        """All that git tracks, by relative path."""
        entries = (entry.partition("\t") for entry in self._run("ls-files", "-z", "-t", "--stage").split("\0")[:-1])
        return {path: Tracked(about[2:8], about[-1] != "0", about[0] == "S") for about, _, path in entries}

    def _run(self, *arguments: str, stdin: str = "") -> str:
        # fsmonitor names a program, and reading an index would start it.
        where = ["-C", self.root, *([f"--git-dir={self._bare}", f"--work-tree={self.root}"] if self._bare else [])]
        command = [find_git(), *where, "--no-optional-locks", "-c", "core.fsmonitor=false", *arguments]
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
            raise GitUnavailableError("git did not answer") from error
        if done.returncode not in (0, 1) or (done.returncode and arguments[0] != "check-ignore"):
            raise GitUnavailableError(f"git {arguments[0]} failed there")
        return os.fsdecode(done.stdout)


def _nested(name: str, *magic: str) -> list[str]:
    """git's patterns for a file or folder of this name in any subfolder."""
    literal = _IGNORE_SYNTAX.sub(r"\\\1", name)
    return [f":({','.join(['glob', *magic])})*/**/{literal}{ending}" for ending in ("", "/**")]


def _negated_endings(folder: str) -> list[tuple[str, str]]:
    """For each `!` line, a glob that matches at least the names that the line does, and its closing slash if any."""
    try:
        text = os.fsdecode(read_bytes(f"{folder}/.gitignore", MAX_TEXT_BYTES) or b"")
    except UnreadableError:
        return [("*", "")]
    lines = [line.strip() for line in re.findall(r"^\ufeff?!(.*)", text.lower(), re.MULTILINE)]
    return [(re.sub(r"[\[\\].*", "*", line.rstrip("/").rpartition("/")[2]), "/" * line.endswith("/")) for line in lines]


def _ends_like(path: str, slash: str, endings: set[tuple[str, str]]) -> bool:
    name = os.path.basename(path).lower()
    return any(closing == slash and fnmatchcase(name, pattern) for pattern, closing in endings)


class Repositories:
    """One Repository per root, so that git is asked once."""

    def __init__(self, home: str) -> None:
        self._home = home
        self._known: dict[str, Repository] = {}
        self.real_path = RealPaths().__getitem__
        self._find_root = cache(find_root)

    def at(self, root: str) -> Repository:
        if root not in self._known:
            self._known[root] = Repository(root)
        return self._known[root]

    def around(self, path: str) -> Repository | None:
        root = self._find_root(path)
        return self.at(root) if root else None

    def tracks(self, path: str) -> bool:
        """Whether the repository around it tracks this file, this link itself, or anything in this folder."""
        folder, _, name = path.rpartition("/")
        repository = self.around(real := self.real_path(folder or "/"))
        return repository is not None and repository.tracks(f"{real}/{name}")

    def holding(self, path: str) -> list[Repository]:
        """The repository around a folder or, for one in the home, those of dotfiles that have no .git there."""
        around = self.around(path)
        if around and not is_within(self._home, around.root):
            return [around]
        return [*filter(None, [around]), *(self._dotfiles if is_within(path, self._home) else ())]

    @cached_property
    def _dotfiles(self) -> list[Repository]:
        """A bare repository that serves as a remote has no index."""
        indexes = {it for place in _DOTFILES for it in glob.glob(f"{glob.escape(self._home)}/{place}/index")}
        folders = sorted(set(map(os.path.dirname, indexes)) - {f"{self._home}/.git"})
        return [Repository(self._home, it) for it in folders if os.path.isfile(f"{it}/HEAD")]
