"""CLAUDE.md files, rules, and what they import."""

from __future__ import annotations

import filecmp
import os
from collections.abc import Sequence

from ..._base.files import is_absent, is_within
from ..._formats import frontmatter, markdown
from ..._formats.globs import expand_braces, split_list
from ..._formats.values import as_map, as_strings, as_text
from ..._model.findings import SWITCHED_OFF, Subject
from ..._model.setup import Instruction, InstructionFile, Project
from ..._runtime.rules.paths import Pattern
from ..projects import repository_of
from .config import Config, last_value, merged_map
from .imports import MAX_HOPS, imported_files

_CLAUDE_FILES = ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md")
_AGENTS_FILES = ("AGENTS.md", ".claude/AGENTS.md")
_ONLY_AN_IMPORT = ("@AGENTS.md", "@./AGENTS.md")


class InstructionReader:
    """An `Instruction` with no text stands for the place that files are read into: a name prefix and a scope."""

    def __init__(self, config: Config) -> None:
        self._config = config
        self._reader = config.reader
        self._seen_files: set[tuple[Project | None, str, str]] = set()
        self._seen_folders: set[str] = set()
        self.instructions: list[Instruction] = []
        self.files: list[InstructionFile] = []
        self._read_users_own()
        self._read_outside_repositories()
        for project in config.projects:
            if project.repository or not project.trusted:
                self._read_project(project)

    def _read_users_own(self) -> None:
        config = self._config
        self._add(Instruction("managed", f"{config.managed_folder}/CLAUDE.md", None, ""), "")
        if text := as_text(last_value(config.managed, "claudeMd")):
            self.instructions.append(Instruction("managed-settings", config.managed[0].path, None, text))
        self._add_rules(Instruction("managed-rules", f"{config.managed_folder}/.claude/rules", None, ""), "")
        self._add(Instruction("CLAUDE.md", f"{config.folder}/CLAUDE.md", None, ""), "")
        self._add_rules(Instruction("rules", f"{config.folder}/rules", None, ""), "")

    def _read_outside_repositories(self) -> None:
        """Claude Code reads every folder above a project, and agy none. They become the user's, limited by a glob."""
        config = self._config
        trusted = [project for project in config.unscoped.projects_and_home if project.trusted]
        in_scope = {folder for it in trusted if config.options.covers(it.path) for folder in config.folders_above(it)}
        with_agents_files = {
            folder
            for project in filter(self._reads_agents_files, trusted)
            for folder in config.folders_above(project)
            if folder != project.path
        }
        for folder in sorted({config.home, *in_scope}):
            names = [*_CLAUDE_FILES, *(_AGENTS_FILES if folder in with_agents_files else ())]
            if folder == config.home:
                # Its .claude folder is the user's own, or not in use.
                names.remove(".claude/CLAUDE.md")
                self._add_files(Instruction("home/", folder, None, ""), names, "")
            elif not repository_of(folder, config.home):
                place = Instruction(f"{os.path.basename(folder)}/", folder, None, "", folder)
                self._add_files(place, names, folder)
                self._add_folders_rules(place, folder)

    def _read_project(self, project: Project) -> None:
        boundary = self._config.boundary(project)
        for folder in self._config.folders_set_up(project):
            if folder not in self._seen_folders:
                self._seen_folders.add(folder)
                prefix = f"{folder}/"[len(project.path) + 1 :]
                place = Instruction(prefix, folder, project, "", folder if prefix else "")
                self._add_linkable(place, project, boundary)
                if not prefix and self._reads_agents_files(project):
                    self._add_files(place, _AGENTS_FILES, boundary)
                self._add_files(place, _CLAUDE_FILES[1:], boundary)
                self._add_folders_rules(place, boundary)

    def _reads_agents_files(self, project: Project) -> bool:
        """By default Claude Code reads AGENTS.md only where it finds no file of its own."""
        config = self._config if self._config.options.covers(project.path) else self._config.unscoped
        plugin = as_map(merged_map(config.layers(project), "pluginConfigs").get("agents-md@builtin"))
        mode = as_map(plugin.get("options")).get("instructionFiles", "claude-md-or-agents-md")
        if mode != "claude-md-or-agents-md":
            return bool(mode == "claude-md-and-agents-md")
        its_own = {f"{folder}/{name}" for folder in config.folders_above(project) for name in _CLAUDE_FILES}
        return not any(map(os.path.exists, its_own - {f"{config.home}/.claude/CLAUDE.md"}))

    def _add_linkable(self, place: Instruction, project: Project, boundary: str) -> None:
        instruction = _at(place, "CLAUDE.md")
        text = self._text(instruction, boundary, "claudemd")
        if text is None:
            return
        neighbour = _neighbour(f"{place.origin}/AGENTS.md", instruction.origin, text)
        as_rule = instruction._replace(text=markdown.without_comments(text))
        # Through a link, the file is read with its own line ends.
        size = os.path.getsize(instruction.origin)
        self.files.append(InstructionFile(instruction.origin, project, neighbour, size, as_rule))
        if neighbour == "different":
            self.instructions.append(as_rule)
        elif neighbour == "same" and text.strip() not in _ONLY_AN_IMPORT:
            self.instructions.append(_at(place, "AGENTS.md")._replace(text=text, is_agents_file=True))
        self._follow_imports(instruction, text, boundary, 0)

    def _add_files(self, place: Instruction, names: Sequence[str], boundary: str) -> None:
        for name in names:
            self._add(_at(place, name)._replace(is_personal=name == "CLAUDE.local.md"), boundary)

    def _add_folders_rules(self, place: Instruction, boundary: str) -> None:
        self._add_rules(_at(place, ".claude/rules")._replace(name=f"{place.name}rules"), boundary)

    def _add_rules(self, rules: Instruction, boundary: str) -> None:
        for path in self._reader.markdown_below(Subject("memory", "instruction", rules.name, rules.origin), boundary):
            self._add(rules._replace(name=rules.name + path[len(rules.origin) :], origin=path), boundary, is_rule=True)

    def _add(self, instruction: Instruction, boundary: str, hops: int = 0, *, is_rule: bool = False) -> None:
        whole = self._text(instruction, boundary, "memory")
        if whole is None:
            return
        document = frontmatter.parse(whole if instruction.origin.endswith(".md") else "")
        text = document.body if document.fields else whole
        if _is_agents_file(instruction):
            self.instructions.append(instruction._replace(text=whole, is_agents_file=True))
        else:
            # `paths` limits only the file that has it, and only among rules and their imports.
            self._keep(instruction._replace(globs=_globs(document) if is_rule else ()), text)
        self._follow_imports(instruction, text, boundary, hops, is_rule=is_rule)

    def _keep(self, instruction: Instruction, text: str) -> None:
        self.instructions.append(instruction._replace(text=markdown.without_comments(text)))

    def _follow_imports(
        self, importer: Instruction, text: str, boundary: str, hops: int, *, is_rule: bool = False
    ) -> None:
        folder = os.path.dirname(self._reader.real_path(importer.origin))
        for path in imported_files(text, folder, self._config.home) if hops < MAX_HOPS else ():
            imported = importer._replace(name=f"import/{os.path.basename(path)}", origin=path)
            self._add(imported, boundary, hops + 1, is_rule=is_rule)

    def _text(self, instruction: Instruction, boundary: str, resource: str) -> str | None:
        """None for a file that is absent, excluded, unreadable, or already taken in."""
        path = instruction.origin
        if is_absent(path):
            return None
        identity = (instruction.project, instruction.folder, self._reader.real_path(path))
        if identity in self._seen_files:
            return None
        self._seen_files.add(identity)
        subject = Subject(resource, "instruction", instruction.name, path)
        if self._is_excluded(instruction) and os.path.lexists(path):
            self._reader.report(subject, SWITCHED_OFF.saying(setting="claudeMdExcludes"))
            return None
        text = self._reader.text(subject, boundary)
        if path in self._reader.unavailable:
            self._reader.half_read.add(instruction.project.path if instruction.project else instruction.folder)
        return text

    def _is_excluded(self, instruction: Instruction) -> bool:
        if is_within(instruction.origin, self._config.managed_folder):
            return False
        layers = self._config.layers(instruction.project)
        patterns = [pattern for layer in layers for pattern in as_strings(layer.values.get("claudeMdExcludes"))]
        return any(_matches(glob, instruction.origin) for pattern in patterns for glob in expand_braces(pattern))


def _at(place: Instruction, name: str) -> Instruction:
    return place._replace(name=place.name + name, origin=f"{place.origin}/{name}")


def _is_agents_file(instruction: Instruction) -> bool:
    project = instruction.project
    return project is not None and instruction.origin == f"{instruction.folder or project.path}/AGENTS.md"


def _globs(document: frontmatter.Document) -> Sequence[str]:
    """With none, a rule is always on."""
    globs = [glob for value in as_strings(document.fields.get("paths")) for glob in split_list(value)]
    return () if all(glob.removesuffix("/**") == "**" for glob in globs) else globs


def _matches(glob: str, path: str) -> bool:
    """The glob has to match the whole of the absolute path."""
    parts = path.lower().split("/")[1:]
    depths = Pattern(f"/{glob}").depths(parts, is_folder=False)
    return bool(depths) if glob.endswith("/**") else len(parts) in depths


def _neighbour(agents: str, claude: str, text: str) -> str:
    if not os.path.lexists(agents) or (os.path.islink(agents) and os.readlink(agents) == "CLAUDE.md"):
        return "nothing"
    is_copy = os.path.isfile(agents) and os.access(agents, os.R_OK) and filecmp.cmp(agents, claude, shallow=False)
    return "same" if is_copy or text.strip() in _ONLY_AN_IMPORT else "different"
