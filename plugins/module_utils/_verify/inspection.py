"""One look over a home: the careful reading that every check shares, and what the checks found."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple

from .._agy import admin
from .._agy.paths import Paths
from .._agy.shape import Flaw, Shape
from .._agy.versions import Version, features
from .._base.errors import UnreadableError
from .._base.files import MAX_JSON_BYTES, decode, is_within, list_folder, parse_object, read_bytes, read_text
from .._base.git import Repositories
from .._formats.jsonc import beyond_plain_json
from .._model.findings import ADAPTED, INVALID, Finding, Reason, Subject
from .._model.options import Options
from .programs import Programs, loaded_by, scripts_in
from .source_folders import SourceFolders

BAD_FILE = Reason("agy_cannot_read", INVALID, "agy cannot use {path}: {problem}. Fix it or move it aside.")
BAD_SHAPE = Reason("agy_rejects", INVALID, "This does not work under agy: {flaws}. Fix it.")
ODD_SHAPE = Reason("agy_tolerates", ADAPTED, "agy loads it, but {flaws}.")
DANGLING = Reason("dangling_link", INVALID, "It is a link to nothing. Bring its target back, or remove it.")
DEPENDS = Reason("depends_on_source", ADAPTED, "It uses files in {folder}, so keep that folder.")

_BOM = "\ufeff"
_FLAWS_SHOWN = 5
_MOST_SCRIPTS = 200


class Scope(NamedTuple):
    """A folder that agy loads from: the global one, a project's, or a plugin in either."""

    folder: str
    project: str = ""
    is_plugin: bool = False


class Loadable(NamedTuple):
    """A file that passed the checks, so agy should know these names."""

    scope: Scope
    subject: Subject
    names: dict[str, Any]


class Inspection:
    def __init__(self, options: Options, version: Version | None, extra_path: Iterable[str]) -> None:
        self.paths = Paths(options.home)
        self.features = features(version)
        self.programs = Programs(options.home, extra_path)
        self.sources = SourceFolders(options)
        self.repositories = Repositories(options.home)
        self._findings: dict[tuple[str, str, Reason], Finding] = {}
        self.loadable: list[Loadable] = []
        self.plugins_disabled = False
        with self.reading(file_subject("plugins", f"{options.agy_admin_dir}/{admin.SETTINGS_FILE}")):
            self.plugins_disabled = admin.plugins_disabled(options.agy_admin_dir)

    def report(self, subject: Subject, reason: Reason) -> None:
        """Two checks may come upon the same fault."""
        self._findings.setdefault((subject.source, subject.name, reason), Finding(subject, reason, subject.source))

    @property
    def findings(self) -> list[Finding]:
        return list(self._findings.values())

    @contextmanager
    def reading(self, subject: Subject) -> Iterator[None]:
        """One unreadable file is a finding, and the other checks go on."""
        try:
            yield
        except UnreadableError as error:
            self.report(subject, BAD_FILE.saying(path=error.path, problem=error.problem))

    def exists(self, subject: Subject) -> bool:
        """Every path that agy would open passes here, so this is where links are judged."""
        path = subject.source
        if os.path.islink(path):
            if not os.path.exists(path):
                self.report(subject, DANGLING)
            self.depends(subject, self.sources.holding(path))
        return os.path.exists(path)

    def children(self, subject: Subject) -> list[Subject]:
        entries = []
        with self.reading(subject):
            entries = list_folder(subject.source) if self.exists(subject) else []
        return [subject._replace(name=it.name, source=it.path) for it in entries if not it.name.startswith(".")]

    def depends(self, subject: Subject, folders: Iterable[str]) -> None:
        for folder in folders:
            self.report(subject, DEPENDS.saying(folder=folder))
            self.sources.needed_by[folder].add(subject.source)

    def runs(self, subject: Subject, texts: Sequence[str], variables: Mapping[str, str]) -> None:
        """A command needs the source folders that it names, and those that its scripts and what they load name."""
        self.depends(subject, self.sources.named_in(texts))
        variables = {"HOME": self.paths.home, **variables}
        scripts = list(scripts_in(texts, variables))
        for script in scripts:
            if folders := self.sources.holding(script):
                self.depends(subject, folders)
                continue
            with suppress(UnreadableError):
                text = read_text(script) or ""
                self.depends(subject._replace(source=script), self.sources.named_in([text]))
                if len(scripts) < _MOST_SCRIPTS and not is_within(script, self.paths.runtime):
                    scripts += [it for it in loaded_by(script, text, variables) if it not in scripts]
            if not is_within(script, self.paths.gemini):
                self.sources.users_scripts.add(script)

    def document(self, subject: Subject, shape: Shape, *, strict: bool = False, bom: bool = True) -> dict[str, Any]:
        """A JSON file's content; empty if there is none, or agy would not load it."""
        path = subject.source
        with self.reading(subject):
            data = read_bytes(path, MAX_JSON_BYTES) if self.exists(subject) else None
            text = decode(path, data or b"", "utf-8")
            if text.startswith(_BOM) and (not bom or (strict and not self.features.accepts_byte_order_mark)):
                raise UnreadableError(path, "it starts with a byte order mark")
            text = text.removeprefix(_BOM)
            content = parse_object(path, text)
            if strict and (problem := beyond_plain_json(text)):
                raise UnreadableError(path, problem)
            # agy itself creates blank files.
            if content and self.accepts(subject, shape(content, "")):
                return content
        return {}

    def accepts(self, subject: Subject, flaws: Iterable[Flaw]) -> bool:
        found = list(flaws)
        fatal = [flaw for flaw in found if not flaw.tolerated]
        if shown := fatal or found:
            more = f"; and {len(shown) - _FLAWS_SHOWN} more" if len(shown) > _FLAWS_SHOWN else ""
            reason = BAD_SHAPE if fatal else ODD_SHAPE
            self.report(subject, reason.saying(flaws="; ".join(map(str, shown[:_FLAWS_SHOWN])) + more))
        return not fatal


def file_subject(resource: str, path: str) -> Subject:
    return Subject(resource, "file", os.path.basename(path), path)
