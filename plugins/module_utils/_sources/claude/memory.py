"""Auto-memory, and the project that each folder of it belongs to."""

from __future__ import annotations

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress

from ..._base.files import is_refused
from ..._base.git import GitUnavailableError
from ..._formats import frontmatter, jsonc, markdown
from ..._formats.values import as_flag, as_text
from ..._model.findings import CONFLICT, PROJECT_REFUSED, SWITCHED_OFF, Reason, Subject
from ..._model.setup import Memory, Note, Project
from ..projects import is_trusted, repository_of
from .config import Config, last_value, merged_map
from .sessions import folder_name

SHARED_FOLDER = Reason(
    "shared_memory", CONFLICT, "Claude Code keeps one memory for {projects}. Move its notes by hand: we do not guess."
)

_TRANSCRIPTS_TRIED = 3
_TRANSCRIPT_HEAD_BYTES = 64 * 1024
_WORKING_FOLDER = re.compile(rb'"cwd"\s*:\s*("/(?:[^"\\]|\\.)*")')


class MemoryReader:
    def __init__(self, config: Config) -> None:
        self._config = config
        self._reader = config.reader
        self._owners: dict[str, set[str]] = defaultdict(set)
        for path in (config.home, *config.state.recorded_paths, *(project.path for project in config.projects)):
            self._learn(path)

    def read(self) -> list[Memory]:
        config = self._config
        top = f"{config.folder}/projects"
        if not os.path.isdir(top):
            self._reader.unavailable.add(top)
        folders = self._reader.folder(Subject("memory", "memory folder", "projects", top))
        found = [self._filed_under(entry.path) for entry in folders if os.path.lexists(f"{entry.path}/memory")]
        everywhere = self._chosen_folder(None)
        for project in (None, *config.projects):
            folder = self._chosen_folder(project)
            if folder and (project is None or folder != everywhere):
                found.append(self._memory(folder, project))
        return [memory for memory in found if memory and memory.notes]

    def _learn(self, path: str) -> None:
        """A path can own memory itself, or through the repository that it is in."""
        real = self._reader.real_path(os.path.normpath(path))
        self._note_owner(path, real)
        self._note_owner(real, real)
        if repository := repository_of(real, self._config.home):
            main = self._config.repositories.at(repository).main_checkout
            self._note_owner(main, main)

    def _note_owner(self, path: str, owner: str) -> None:
        for spelling in {path, unicodedata.normalize("NFC", path)}:
            self._owners[folder_name(spelling)].add(owner)

    def _filed_under(self, folder: str) -> Memory | None:
        config = self._config
        name, path = os.path.basename(folder), f"{folder}/memory"
        if name not in self._owners:
            for working_folder in _working_folders(folder):
                self._learn(working_folder)
        owners = sorted(self._owners.get(name, ()))
        if owners and config.home not in owners and not any(map(config.options.covers, owners)):
            return None
        if len(owners) > 1:
            self._reader.unavailable.add(path)
            return self._refuse(path, SHARED_FOLDER.saying(projects=" and ".join(owners)))
        if owners and is_refused(owners[0]):
            self._reader.unavailable.add(path)
            return self._refuse(path, PROJECT_REFUSED)
        if not (owners and os.path.isdir(owners[0])):
            return self._memory(path, None, is_orphan=True)
        project = None if owners[0] == config.home else self._project(owners[0])
        if self._chosen_folder(project) not in (None, path):
            return self._refuse(path, SWITCHED_OFF.saying(setting="autoMemoryDirectory"))
        return None if self._chosen_folder(project) else self._memory(path, project)

    def _project(self, path: str) -> Project:
        config = self._config
        repository = repository_of(path, config.home)
        return Project(path, is_trusted(path, repository, config.trusted_paths, config.repositories), repository)

    def _chosen_folder(self, project: Project | None) -> str | None:
        """A file that came with the repository may not send us to read a folder elsewhere."""
        # A main checkout's memory already covers its worktrees.
        for layer in reversed([it for it in self._config.layers(project) if not it.is_inherited]):
            folder = as_text(layer.values.get("autoMemoryDirectory"))
            if folder.startswith(("/", "~/")) and folder.isprintable() and not self._came_with(project, layer.path):
                return os.path.normpath(self._config.home + folder[1:] if folder[0] == "~" else folder)
        return None

    def _came_with(self, project: Project | None, path: str) -> bool:
        if not (project and project.path != self._config.home and path.startswith(project.path + "/")):
            return False
        if path.endswith("/settings.json") or not project.repository:
            return path.endswith("/settings.json")
        # A link or a submodule can bring the personal file along under a name that the project does not track.
        real, repository = self._reader.real_path(path), self._config.repositories.at(project.repository)
        try:
            return real != path or repository_of(path, self._config.home) != repository.root or repository.tracks(path)
        except GitUnavailableError:
            self._reader.half_read.add(project.path)
            return True

    def _memory(self, path: str, project: Project | None, *, is_orphan: bool = False) -> Memory | None:
        layers = self._config.layers(project)
        if last_value(layers, "autoMemoryEnabled") is False:
            return self._refuse(path, SWITCHED_OFF.saying(setting="autoMemoryEnabled"))
        if as_flag(merged_map(layers, "env").get("CLAUDE_CODE_DISABLE_AUTO_MEMORY")):
            return self._refuse(path, SWITCHED_OFF.saying(setting="CLAUDE_CODE_DISABLE_AUTO_MEMORY"))
        if not os.path.isdir(path):
            self._reader.unavailable.add(path)
        notes = []
        for subject in self._note_subjects(path):
            if (text := self._reader.text(subject)) is not None:
                document = frontmatter.parse(text)
                body = document.body if document.fields else text
                description = as_text(document.fields.get("description")) or markdown.first_line(body)
                notes.append(Note(subject.name, subject.source, description, body))
        worktrees = self._config.worktrees_of(project.path) if project else ()
        is_of_home = not (project or is_orphan or path == self._chosen_folder(None))
        notes.sort(key=lambda note: note.name != "MEMORY")
        return Memory(path, project, notes, is_orphan, is_of_home, worktrees)

    def _refuse(self, path: str, reason: Reason) -> Memory | None:
        for subject in self._note_subjects(path):
            self._reader.report(subject, reason)
        return None

    def _note_subjects(self, folder: str) -> Iterator[Subject]:
        for path in self._reader.markdown_below(Subject("memory", "memory folder", "memory", folder)):
            yield Subject("memory", "note", path[len(folder) + 1 : -len(".md")], path)


def _working_folders(folder: str) -> Iterator[str]:
    """Where the sessions filed here ran. Only the head of a transcript is read, and only this is taken from it."""
    with suppress(OSError, ValueError):
        transcripts = [f"{folder}/{name}" for name in sorted(os.listdir(folder)) if name.endswith(".jsonl")]
        for path in filter(os.path.isfile, transcripts[:_TRANSCRIPTS_TRIED]):
            with open(path, "rb") as stream:
                found = _WORKING_FOLDER.search(stream.read(_TRANSCRIPT_HEAD_BYTES))
            if found and (working_folder := jsonc.loads(found[1].decode())).isprintable():
                yield working_folder
