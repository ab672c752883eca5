"""AGENTS.md files, what overrides them, and `developer_instructions`."""

from __future__ import annotations

import os

from ..._formats.values import as_text
from ..._model.findings import SHADOWED, Subject
from ..._model.setup import Instruction, InstructionFile, Project
from .config import INSTRUCTION_NAMES, Config
from .skills import LOADED_ANYWAY, READ_IN_PLACE

_LINKED = "CLAUDE.md"


class InstructionReader:
    def __init__(self, config: Config) -> None:
        self._config = config
        self._reader = config.reader
        self.instructions: list[Instruction] = []
        self.files: list[InstructionFile] = []
        self._read_users_own()
        self._read_settings()
        for project in config.folders_in_use:
            self._read_folder(project)

    def _read_users_own(self) -> None:
        winner = ""
        for name in INSTRUCTION_NAMES:
            subject = Subject("memory", "instruction", f"codex/{name}", f"{self._config.folder}/{name}")
            if winner and os.path.lexists(subject.source):
                self._reader.report(subject, SHADOWED.saying(winner=winner))
            elif (text := self._reader.text(subject)) is not None:
                self.instructions.append(Instruction(subject.name, subject.source, None, text))
                winner = subject.source if text.strip() else ""
            elif subject.source in self._reader.unavailable:
                winner = subject.source

    def _read_settings(self) -> None:
        key = "developer_instructions"
        strongest = [layer for layer in self._config.global_layers if key in layer.values][-1:]
        for layer in (*strongest, *self._config.project_layers):
            if text := as_text(layer.values.get(key)):
                self.instructions.append(Instruction(f"codex/{key}", layer.path, layer.project, text))

    def _read_folder(self, project: Project) -> None:
        """Codex loads one file in each folder. agy loads AGENTS.md, so any other becomes a rule or gets a link."""
        paths = [f"{project.path}/{name}" for name in self._config.instruction_names]
        present = [path for path in paths if os.path.lexists(path) and not _is_link_to_claude_md(path)]
        top = project.repository or project.path
        for path in present:
            name, is_winner = os.path.basename(path), path == present[0]
            subject = Subject("claudemd", "instruction", path[len(os.path.dirname(top)) + 1 :], path)
            if name == "AGENTS.md":
                overridden = LOADED_ANYWAY.saying(limit="reads AGENTS.override.md in its place")
                self._reader.report(subject, READ_IN_PLACE if is_winner else overridden)
                if is_winner and project.path == top and (text := self._reader.text(subject, top)):
                    self.instructions.append(Instruction(name, path, project, text, is_agents_file=True))
            elif is_winner and name == _LINKED:
                self._add_linkable(subject, project, top)
            elif is_winner:
                self._add_rule(subject._replace(resource="memory", name=f"codex/{path[len(top) + 1 :]}"), project, top)

    def _add_linkable(self, subject: Subject, project: Project, top: str) -> None:
        """At the top it becomes rules if it is too long for a link."""
        file = InstructionFile(subject.source, project._replace(path=top), "nothing")
        if project.path == top and (text := self._reader.text(subject, top)):
            as_rule = Instruction(_LINKED, file.path, file.project, text)
            file = file._replace(size=os.path.getsize(file.path), as_rule=as_rule)
        self.files.append(file)

    def _add_rule(self, subject: Subject, project: Project, top: str) -> None:
        if (text := self._reader.text(subject, top)) is None:
            return
        is_whole = project.path == top
        # Its rule joins the repository's, unless only this folder of the repository is trusted.
        is_covered = self._config.trust_levels.get(project.path) is None
        owner = project._replace(path=top) if is_covered else project
        folder = "" if is_whole or not is_covered else project.path
        self.instructions.append(Instruction(subject.name, subject.source, owner, text, folder))


def _is_link_to_claude_md(path: str) -> bool:
    """That is the link that the claudemd resource makes."""
    return path.endswith("/AGENTS.md") and os.path.islink(path) and os.readlink(path) == _LINKED
