"""Skills, commands and agents: the Markdown files that settings folders and plugins have in common."""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import Any

from .._base.files import is_folder, is_within_any
from .._formats import frontmatter
from .._formats.globs import split_list
from .._formats.values import as_list, as_map, as_strings, as_text
from .._model.findings import MALFORMED, SHADOWED, Subject
from .._model.setup import Agent, Command, Project, Skill
from .reader import SourceReader

_AGENT_FIELDS_WITH_EFFECT = (
    *("model", "permissionMode", "maxTurns", "mcpServers", "hooks", "memory", "background", "effort"),
    *("isolation", "initialPrompt", "omitClaudeMd"),
)
_AS_BY_DEFAULT = (None, "", "inherit", "default")


class PromptReader:
    """Reads one scope: the user's folder, a project's, or a plugin."""

    def __init__(self, reader: SourceReader, project: Project | None, boundary: str, plugin: str = "") -> None:
        self._reader = reader
        self._project = project
        self._boundary = boundary
        self._plugin = plugin

    def subject(self, resource: str, kind: str, name: str, path: str) -> Subject:
        if self._plugin:
            return Subject("plugins", kind, f"{self._plugin}:{name}", path)
        return Subject(resource, kind, name, path)

    def _document(self, subject: Subject) -> frontmatter.Document | None:
        text = self._reader.text(subject, self._boundary)
        return None if text is None else frontmatter.parse(text)

    def entries(self, folder: str) -> list[os.DirEntry[str]]:
        return self._reader.folder(self.subject("skills", "skill", os.path.basename(folder), folder), self._boundary)

    def skill(self, path: str) -> Skill | None:
        subject = self.subject("skills", "skill", os.path.basename(path), f"{path}/SKILL.md")
        document = self._document(subject)
        if document is None:
            return None
        return Skill(as_text(document.fields.get("name")).strip() or os.path.basename(path), path, document)

    def skill_at(self, entry: os.DirEntry[str]) -> Skill | None:
        """The skill that an entry of a skills folder is, with a finding if it only looks like one."""
        subject = self.subject("skills", "skill", entry.name, entry.path)
        if is_folder(entry):
            if os.path.lexists(f"{entry.path}/SKILL.md") or not os.access(entry.path, os.X_OK):
                return self.skill(entry.path)
            if not entry.name.startswith((".", "_")):
                self._reader.report(subject, MALFORMED.saying(problem="the folder has no SKILL.md"))
        elif not os.path.exists(entry.path):
            self._reader.unreadable(subject, "it is a link to nothing")
        elif entry.name.endswith(".md") and entry.name != "README.md" and not entry.name.startswith("."):
            self._reader.report(subject, MALFORMED.saying(problem="a skill is a folder with a SKILL.md in it"))
        return None

    def _files(self, resource: str, kind: str, path: str) -> dict[str, str]:
        """Each Markdown file at or below a path, with the name that it has there: `git/sync.md` is `git:sync`."""
        if os.path.exists(path) and not os.path.isdir(path):
            return {path: os.path.basename(path).removesuffix(".md")}
        below = self._reader.markdown_below(self.subject(resource, kind, os.path.basename(path), path), self._boundary)
        return {file: file[len(path) + 1 :].removesuffix(".md").replace("/", ":") for file in below}

    def commands(self, path: str) -> list[Command]:
        commands = []
        for file, name in self._without_supporting_files(self._files("commands", "command", path)).items():
            if (document := self._document(self.subject("commands", "command", name, file))) is not None:
                commands.append(Command(name, file, self._project, document))
        return commands

    def _without_supporting_files(self, names: dict[str, str]) -> dict[str, str]:
        """Among commands, a folder with a SKILL.md is one command, and in a plugin its subfolders belong to it."""
        skills = {file: name.rpartition(":")[0] for file, name in names.items() if name.lower().endswith(":skill")}
        folders = {os.path.dirname(file) for file in skills}

        def supports_a_skill(file: str) -> bool:
            return is_within_any(file, folders) if self._plugin else os.path.dirname(file) in folders

        return {**{file: name for file, name in names.items() if not supports_a_skill(file)}, **skills}

    def agents(self, paths: Iterable[str]) -> list[Agent]:
        """Of two with one name, the later file wins."""
        files = {file: name for path in paths for file, name in self._files("subagents", "agent", path).items()}
        agents: dict[str, Agent] = {}
        for file, name in reversed(files.items()):
            subject = self.subject("subagents", "agent", name, file)
            agent = self._agent(subject, name)
            if agent and agents.setdefault(agent.name, agent) is not agent:
                self._reader.report(subject, SHADOWED.saying(winner=agents[agent.name].origin))
        return list(reversed(agents.values()))

    def _agent(self, subject: Subject, file_name: str) -> Agent | None:
        document = self._document(subject)
        if document is None:
            return None
        fields = document.fields
        name, description = as_text(fields.get("name")).strip(), as_text(fields.get("description")).strip()
        if self._plugin:
            subfolders, separator, stem = file_name.rpartition(":")
            name = subfolders + separator + (name or stem)
            description = description or f"An agent of the {self._plugin} plugin."
        elif problem := _agent_problem(document, name, description):
            self._reader.report(subject, MALFORMED.saying(problem=problem))
            return None
        tools = _tool_list(fields["tools"]) if fields.get("tools") is not None else ["*"]
        disallowed = _tool_list(fields.get("disallowedTools"))
        if fields.get("permissionMode") == "plan" and not self._plugin:
            disallowed += ["Edit", "Write", "Bash"]
        groups = as_list(as_map(fields.get("hooks")).get("PreToolUse"))
        return Agent(
            name=name,
            origin=subject.source,
            project=self._project,
            description=description.replace("\\n", "\n"),
            prompt=document.body,
            tools=None if "*" in tools else tools,
            disallowed_tools=disallowed,
            ignored_fields=[key for key in _AGENT_FIELDS_WITH_EFFECT if fields.get(key) not in _AS_BY_DEFAULT],
            skills=_tool_list(fields.get("skills")),
            # Claude Code ignores the hooks of a plugin's agent.
            checked_by_hooks=[] if self._plugin else [as_text(as_map(group).get("matcher")) for group in groups],
        )


def for_the_user_only(document: frontmatter.Document) -> frontmatter.Document:
    """The file no longer says what we mean by it, so it cannot be used as it is."""
    return document._replace(fields={**document.fields, "disable-model-invocation": True}, state="loose")


def _agent_problem(document: frontmatter.Document, name: str, description: str) -> str | None:
    if document.state == "broken":
        return "its frontmatter does not parse"
    if not (name and description):
        return "it needs a name and a description"
    return "its name has a colon or starts with a hyphen" if ":" in name or name.startswith("-") else None


def _tool_list(value: Any) -> list[str]:
    return [tool for text in as_strings(value) for tool in split_list(text, ", \t\n", "()")]
