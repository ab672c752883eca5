"""CLAUDE.md files, rules, and what they import."""

from __future__ import annotations

import filecmp
import os
import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase

from ..._files import is_within
from ..._findings import SWITCHED_OFF, Subject
from ..._formats import frontmatter, markdown
from ..._formats.globs import expand_braces, split_list
from ..._formats.values import as_strings, as_text
from ..model import Instruction, InstructionFile, Project
from ..projects import repository_of
from ..walk import folders_holding
from .config import Config, last_value
from .servers import folders_above

MAX_IMPORT_HOPS = 4
_IMPORT = re.compile(r"(?<![^\s(*_])@((?:\\ |[^\s])+)")
_NAMES = frozenset({"CLAUDE.md", "CLAUDE.local.md", ".claude"})


class InstructionReader:
    def __init__(self, config: Config) -> None:
        self._config = config
        self._log = config.log
        self._seen: set[tuple[Project | None, str, str]] = set()
        self.instructions: list[Instruction] = []
        self.files: list[InstructionFile] = []
        self._read_users_own()
        self._read_outside_repositories()
        for project in config.projects:
            if project.repository or not project.trusted:
                self._read_project(project)

    def _read_users_own(self) -> None:
        config = self._config
        managed = config.options.claude_managed_dir
        self._add(Instruction("managed", f"{managed}/CLAUDE.md", None, ""), "")
        if text := as_text(last_value(config.managed, "claudeMd")):
            self.instructions.append(Instruction("managed-settings", config.managed[0].path, None, text))
        self._add(Instruction("CLAUDE.md", f"{config.folder}/CLAUDE.md", None, ""), "")
        self._add_rules(Instruction("rules", f"{config.folder}/rules", None, ""), "")

    def _read_outside_repositories(self) -> None:
        """Claude Code reads every folder above a project, and agy none. They become the user's, limited by a glob."""
        home = self._config.home
        trusted = [project for project in self._config.projects_and_home if project.trusted]
        for folder in sorted({folder for project in trusted for folder in folders_above(project.path, home)}):
            if folder == home:
                for name in ("CLAUDE.md", "CLAUDE.local.md"):
                    self._add(Instruction(f"home/{name}", f"{home}/{name}", None, ""), "")
            elif not repository_of(folder, home):
                label = os.path.basename(folder) + "/"
                self._add(Instruction(f"{label}CLAUDE.md", f"{folder}/CLAUDE.md", None, "", folder), folder)
                self._add_companions(folder, Instruction(label, "", None, "", folder), folder)

    def _read_project(self, project: Project) -> None:
        boundary = self._config.boundary(project)
        walked = project.trusted and project.path == project.repository
        for folder in folders_holding(project.path, _NAMES, self._log.unavailable) if walked else [project.path]:
            if (None, folder, "") not in self._seen:
                self._seen.add((None, folder, ""))
                label = f"{folder}/"[len(project.path) + 1 :]
                scope = Instruction(label, "", project, "", folder if label else "")
                self._add_linkable(folder, project, scope, boundary)
                self._add_companions(folder, scope, boundary)

    def _add_companions(self, folder: str, scope: Instruction, boundary: str) -> None:
        for name in (".claude/CLAUDE.md", "CLAUDE.local.md"):
            self._add(
                scope._replace(name=scope.name + name, origin=f"{folder}/{name}", is_personal="local" in name), boundary
            )
        self._add_rules(scope._replace(name=f"{scope.name}rules", origin=f"{folder}/.claude/rules"), boundary)

    def _add_linkable(self, folder: str, project: Project, scope: Instruction, boundary: str) -> None:
        instruction = scope._replace(name=f"{scope.name}CLAUDE.md", origin=f"{folder}/CLAUDE.md")
        text = self._text(instruction, boundary, "claudemd")
        if text is None:
            return
        agents = f"{folder}/AGENTS.md"
        neighbour = _neighbour(agents, instruction.origin, text)
        self.files.append(InstructionFile(instruction.origin, project, neighbour))
        self._seen.add((project, instruction.folder, self._log.real_path(agents)))
        self._keep(instruction, text, boundary, is_carried=neighbour != "different")

    def _add_rules(self, rules: Instruction, boundary: str) -> None:
        for path in self._log.markdown_below(Subject("memory", "instruction", rules.name, rules.origin), boundary):
            self._add(rules._replace(name=rules.name + path[len(rules.origin) :], origin=path), boundary)

    def _add(self, instruction: Instruction, boundary: str, hops: int = 0) -> None:
        text = self._text(instruction, boundary, "memory")
        if text is None:
            return
        document = frontmatter.parse(text) if instruction.origin.endswith(".md") else None
        if document and document.fields:
            text = document.body
            globs = [glob for value in as_strings(document.fields.get("paths")) for glob in split_list(value)]
            if globs and "**" not in globs:
                instruction = instruction._replace(globs=globs)
        self._keep(instruction, text, boundary, hops)

    def _keep(
        self, instruction: Instruction, text: str, boundary: str, hops: int = 0, is_carried: bool = False
    ) -> None:
        if not is_carried:
            self.instructions.append(instruction._replace(text=markdown.without_comments(text)))
        if hops < MAX_IMPORT_HOPS:
            for path in self._imports(text, os.path.dirname(self._log.real_path(instruction.origin))):
                name = f"import/{os.path.basename(path)}"
                self._add(instruction._replace(name=name, origin=path), boundary, hops + 1)

    def _text(self, instruction: Instruction, boundary: str, resource: str) -> str | None:
        """None for a file that is absent, excluded, unreadable, or already taken in."""
        path = instruction.origin
        if not os.path.lexists(path) and os.access(os.path.dirname(path), os.X_OK):
            return None
        identity = (instruction.project, instruction.folder, self._log.real_path(path))
        if identity in self._seen:
            return None
        self._seen.add(identity)
        subject = Subject(resource, "instruction", instruction.name, path)
        if os.path.lexists(path) and self._is_excluded(instruction):
            self._log.report(subject, SWITCHED_OFF.saying(setting="claudeMdExcludes"))
            return None
        return self._log.text(subject, boundary)

    def _is_excluded(self, instruction: Instruction) -> bool:
        if is_within(instruction.origin, self._config.options.claude_managed_dir):
            return False
        layers = self._config.layers(instruction.project)
        patterns = [pattern for layer in layers for pattern in as_strings(layer.values.get("claudeMdExcludes"))]
        return _matches_any(instruction.origin, patterns)

    def _imports(self, text: str, folder: str) -> Iterator[str]:
        if "@" not in text:
            return
        for is_code, piece in markdown.segments(markdown.without_comments(text, inline_too=True)):
            for mention in () if is_code else _IMPORT.findall(piece):
                name = mention.partition("#")[0].replace("\\ ", " ")
                name = self._config.home + name[1:] if name.startswith("~/") else name
                candidates = (os.path.normpath(os.path.join(folder, it)) for it in (name, name.rstrip(".,;:)*_")))
                if path := next(filter(os.path.isfile, candidates), None):
                    yield path


def _matches_any(path: str, patterns: Sequence[str]) -> bool:
    globs = [glob for pattern in patterns for glob in expand_braces(pattern)]
    return any(fnmatchcase(path, glob) or fnmatchcase(path, glob.replace("/**/", "/")) for glob in globs)


def _neighbour(agents: str, claude: str, text: str) -> str:
    if not os.path.lexists(agents) or (os.path.islink(agents) and os.readlink(agents) == "CLAUDE.md"):
        return "nothing"
    is_copy = os.path.isfile(agents) and os.access(agents, os.R_OK) and filecmp.cmp(agents, claude, shallow=False)
    return "same" if is_copy or text.strip() in ("@AGENTS.md", "@./AGENTS.md") else "different"
