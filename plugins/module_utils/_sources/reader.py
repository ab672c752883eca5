"""What a reader has to say beside the items that it returns."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

from .._base.errors import UnreadableError
from .._base.files import (
    MAX_FOLDER_DEPTH,
    MIB,
    is_absent,
    is_folder,
    is_within,
    list_folder,
    parse_object,
    read_object,
    read_text,
    too_many,
)
from .._base.secrets import is_credential_file
from .._model.findings import UNREADABLE, UNSUPPORTED, Finding, Reason, Subject
from .walk import FolderFinder

MAX_SCOPE_CHARACTERS = 64 * MIB

OUTSIDE = Reason(
    "source_outside_project",
    UNSUPPORTED,
    "It leads out of {boundary}, so we do not read it. Put the file itself there.",
)
CREDENTIAL = Reason("credential_file", UNSUPPORTED, "It looks like a file of credentials, and those are never copied.")

T = TypeVar("T")


class SourceReader:
    """Reads source files, and keeps account of those that yield no item.

    Every read names its subject by the path in `subject.source`. With a `boundary`, links may not lead out of it.
    """

    def __init__(self, finder: FolderFinder) -> None:
        self.finder = finder
        self.findings: list[Finding] = []
        # Sources that are missing or unreadable. What came from them, or from below them, is not withdrawn.
        self.unavailable: set[str] = set()
        # Projects ("" for the user) with an unreadable file that may name others: imports, or a folder of notes.
        self.half_read: set[str] = set()
        self.real_path = finder.repositories.real_path
        self._characters_read: Counter[str] = Counter()

    def report(self, subject: Subject, reason: Reason) -> None:
        self.findings.append(Finding(subject, reason))

    def unreadable(self, subject: Subject, problem: str) -> None:
        self.unavailable.add(subject.source)
        self.report(subject, UNREADABLE.saying(problem=problem[:1].upper() + problem[1:]))

    def text(self, subject: Subject, boundary: str = "") -> str | None:
        if is_credential_file(self.real_path(subject.source)):
            self.report(subject, CREDENTIAL)
            return None
        return self.read(lambda path: self._counted_text(path, boundary), subject, boundary)

    def json(self, subject: Subject, boundary: str = "") -> dict[str, Any] | None:
        def counted_object(path: str) -> dict[str, Any] | None:
            text = self._counted_text(path, boundary)
            return None if text is None else parse_object(path, text)

        return self.read(counted_object if boundary else read_object, subject, boundary)

    def _counted_text(self, path: str, boundary: str) -> str | None:
        if self._characters_read[boundary] > MAX_SCOPE_CHARACTERS:
            limit = f"{MAX_SCOPE_CHARACTERS // MIB} MiB of text"
            raise UnreadableError(path, f"{boundary or 'the home'} is past the limit of {limit}")
        text = read_text(path)
        self._characters_read[boundary] += len(text or "")
        return text

    def folder(self, subject: Subject, boundary: str = "") -> list[os.DirEntry[str]]:
        return self.read(list_folder, subject, boundary) or []

    def markdown_below(self, subject: Subject, boundary: str = "") -> list[str]:
        """Every Markdown file in a folder and its subfolders, through links but not around a loop."""
        paths, links = [], 0
        for count, entry in enumerate(self._entries_below(subject, boundary, ()), 1):
            if is_folder(entry):
                links += entry.is_symlink()
            # macOS leaves `._name` files beside real ones on shared drives.
            elif entry.name.endswith(".md") and not entry.name.startswith("._"):
                paths.append(entry.path)
            if excess := too_many(count, links):
                self.unreadable(subject, excess)
                return []
        return paths

    def _entries_below(self, subject: Subject, boundary: str, above: tuple[str, ...]) -> Iterator[os.DirEntry[str]]:
        entries = self.folder(subject, boundary)
        real = self.real_path(subject.source) if entries else ""
        if real in above:
            return
        if len(above) >= MAX_FOLDER_DEPTH:
            self.unreadable(subject, f"it is nested deeper than the limit of {MAX_FOLDER_DEPTH} folders")
            return
        for entry in entries:
            yield entry
            if is_folder(entry) and entry.name not in (".git", "node_modules"):
                yield from self._entries_below(subject._replace(source=entry.path), boundary, (*above, real))

    def read(self, load: Callable[[str], T], subject: Subject, boundary: str) -> T | None:
        path = subject.source
        if is_absent(path):
            return None
        real = self.real_path(path)
        if boundary and (not is_within(real, boundary) or is_within(real, f"{boundary}/.git")):
            if os.path.lexists(path):
                self.report(subject, OUTSIDE.saying(boundary=boundary))
            return None
        try:
            return load(path)
        except UnreadableError as error:
            self.unreadable(subject, error.problem)
            return None
