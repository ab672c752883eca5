"""Copies a checkout's tracked setup into an empty folder. Readers that work there can see nothing else."""

from __future__ import annotations

import os
import re
from bisect import bisect_left
from collections.abc import Container, Iterator
from itertools import islice, takewhile

from .._agy.paths import WORKSPACE_FOLDER
from .._base.errors import MigrationError, UnreadableError
from .._base.files import MAX_FOLDER_ENTRIES, MAX_TEXT_BYTES, describe, is_within
from .._base.git import LINK, SUBMODULE, Repository
from .._model.findings import HELD, OTHER, UNSUPPORTED, Finding, Reason, Subject
from .._sources.claude.imports import imported_files

PERSONAL = Reason("personal_file", HELD, "It is meant for one user, so it is not converted for the team.")
NOT_TRACKED = Reason("import_not_tracked", HELD, "{importer} imports it, and git does not track it. Add it to move it.")
IN_SUBMODULE = Reason("in_submodule", UNSUPPORTED, "It is another repository, and is not read. Convert that one.")

_SETUP = re.compile(
    rf"(?:^|/)(?:(?:\.claude|{re.escape(WORKSPACE_FOLDER)})(?:/|$)|(?:CLAUDE(?:\.local)?\.md|AGENTS\.md|\.mcp\.json)$)"
)
_PERSONAL = ("CLAUDE.local.md", "settings.local.json")


class TrackedCopy:
    """Paths are relative to the checkout. Files are taken as they are on disk, with any uncommitted edits."""

    def __init__(self, repository: Repository, folder: str, leave_out: Container[str]) -> None:
        self._root = repository.root
        self._folder = folder
        self._leave_out = leave_out
        self._index = repository.index()
        self._names = sorted(self._index)
        self._asked: set[str] = set()
        self.findings: list[Finding] = []
        os.makedirs(f"{folder}/.git")
        pending = list(filter(_SETUP.search, self._names))
        while pending:
            if (path := pending.pop()) not in self._asked:
                self._asked.add(path)
                pending += self._take(path)
            if len(self._asked) > MAX_FOLDER_ENTRIES:
                raise MigrationError(f"The setup of {self._root} is past the limit of {MAX_FOLDER_ENTRIES:,} files.")

    def _take(self, path: str) -> Iterator[str]:
        """Copies what git has at this path, and yields the other paths that it needs."""
        if path not in self._index:
            yield from self._reached_by(path)
        elif os.path.basename(path) in _PERSONAL:
            self._report(path, PERSONAL)
        elif self._index[path].mode == SUBMODULE:
            self._report(path, IN_SUBMODULE)
        elif f"{self._root}/{path}" not in self._leave_out and (content := self._read(path)) is not None:
            yield from self._copy(path, content)

    def _reached_by(self, path: str) -> Iterator[str]:
        """The files in a folder or, for a path that leads through a link, that link."""
        below = islice(self._names, bisect_left(self._names, f"{path}/"), None)
        yield from takewhile(lambda name: name.startswith(f"{path}/"), below)
        while path := os.path.dirname(path):
            if path in self._index:
                yield path

    def _read(self, path: str) -> bytes | None:
        """A link's content is its target, which is how git checks one out where there are no links."""
        file, tracked = f"{self._root}/{path}", self._index[path]
        if tracked.is_unmerged:
            raise MigrationError(f"{file} has a merge conflict. Nothing was changed. Resolve it, then run again.")
        if tracked.is_skipped and not os.path.lexists(file):
            raise MigrationError(f"This sparse checkout leaves out {path}. Nothing was changed. Use a whole checkout.")
        # Then it was deleted, or replaced by something that git does not track.
        if not os.path.lexists(file) or os.path.realpath(os.path.dirname(file)) != os.path.dirname(file):
            return None
        try:
            if os.path.islink(file):
                self._index[path] = tracked._replace(mode=LINK)
                return os.fsencode(os.readlink(file))
            if not os.path.isfile(file):
                return None
            with open(file, "rb") as stream:
                # One byte more than a reader takes, so that it still refuses a file that is too large.
                content = stream.read(MAX_TEXT_BYTES + 1)
        except OSError as error:
            raise UnreadableError(file, describe(error)) from error
        if not re.fullmatch(rb"[^\0\n]{1,1000}", content):
            self._index[path] = tracked._replace(mode="")
        return content

    def _copy(self, path: str, content: bytes) -> Iterator[str]:
        copy = f"{self._folder}/{path}"
        os.makedirs(os.path.dirname(copy), exist_ok=True)
        if self._index[path].mode == LINK:
            os.symlink(content, copy)
            target = os.path.normpath(os.path.join(os.path.dirname(path), os.fsdecode(content)))
            yield from [target] if not (os.path.isabs(target) or is_within(target, "..")) else []
            return
        with open(copy, "xb") as stream:
            stream.write(content)
        if path.endswith(".md") and not re.search(r"(?:^|/)(?:skills|commands|agents)/", path):
            yield from self._imports(path, content.decode(errors="replace"))

    def _imports(self, path: str, text: str) -> Iterator[str]:
        for file in imported_files(text, os.path.dirname(f"{self._root}/{path}"), os.devnull):
            if is_within(real := os.path.realpath(file), self._root) and is_within(file, self._root):
                names = [os.path.relpath(it, self._root) for it in (file, real)]
                if names[1] in self._index:
                    yield from names
                else:
                    self._report(names[0], NOT_TRACKED.saying(importer=path))

    def _report(self, path: str, reason: Reason) -> None:
        self.findings.append(Finding(Subject(OTHER, "file", path, f"{self._root}/{path}"), reason))
