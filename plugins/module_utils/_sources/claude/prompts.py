"""Skills, commands and agents: the Markdown files that settings folders and plugins have in common."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from typing import Any

from ..._findings import MALFORMED, NO_COUNTERPART, SHADOWED, SWITCHED_OFF, Subject
from ..._formats import frontmatter
from ..._formats.globs import split_list
from ..._formats.values import as_strings, as_text
from ..log import ReadLog, is_folder
from ..model import Agent, Command, Project, Skill, SkillFolder
from .config import Config, merged_map

_AGENT_FIELDS_WITH_EFFECT = (
    *("model", "permissionMode", "maxTurns", "skills", "mcpServers", "hooks", "memory", "background", "effort"),
    *("isolation", "initialPrompt", "omitClaudeMd"),
)


class PromptReader:
    """Reads one scope: the user's folder, a project's, or a plugin."""

    def __init__(self, log: ReadLog, project: Project | None, boundary: str, plugin: str = "") -> None:
        self._log = log
        self._project = project
        self._boundary = boundary
        self._plugin = plugin

    def subject(self, resource: str, kind: str, name: str, path: str) -> Subject:
        if self._plugin:
            return Subject("plugins", kind, f"{self._plugin}:{name}", path)
        return Subject(resource, kind, name, path)

    def _document(self, subject: Subject) -> frontmatter.Document | None:
        text = self._log.text(subject, self._boundary)
        return None if text is None else frontmatter.parse(text)

    def entries(self, folder: str) -> list[os.DirEntry[str]]:
        return self._log.folder(self.subject("skills", "skill", os.path.basename(folder), folder), self._boundary)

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
                self._log.report(subject, MALFORMED.saying(problem="the folder has no SKILL.md"))
        elif not os.path.exists(entry.path):
            self._log.unreadable(subject, "it is a link to nothing")
        elif entry.name.endswith(".md") and entry.name != "README.md" and not entry.name.startswith("."):
            self._log.report(subject, MALFORMED.saying(problem="a skill is a folder with a SKILL.md in it"))
        return None

    def _files(self, resource: str, kind: str, path: str) -> Iterator[tuple[Subject, str, frontmatter.Document]]:
        """Each Markdown file at or below a path, named as Claude Code names it: `git/sync.md` is `git:sync`."""
        is_file = os.path.isfile(path)
        top = os.path.dirname(path) if is_file else path
        below = self._log.markdown_below(self.subject(resource, kind, os.path.basename(path), path), self._boundary)
        for file in [path] if is_file else below:
            name = file[len(top) + 1 :].removesuffix(".md").replace("/", ":")
            subject = self.subject(resource, kind, name, file)
            if (document := self._document(subject)) is not None:
                yield subject, name, document

    def commands(self, path: str) -> list[Command]:
        found = self._files("commands", "command", path)
        return [Command(name, subject.source, self._project, document) for subject, name, document in found]

    def agents(self, paths: Iterable[str]) -> list[Agent]:
        agents: dict[str, Agent] = {}
        for subject, name, document in (found for path in paths for found in self._files("subagents", "agent", path)):
            agent = self._agent(subject, name, document)
            if agent and agents.setdefault(agent.name, agent).origin != agent.origin:
                self._log.report(subject, SHADOWED.saying(winner=agents[agent.name].origin))
        return list(agents.values())

    def _agent(self, subject: Subject, file_name: str, document: frontmatter.Document) -> Agent | None:
        fields = document.fields
        name, description = as_text(fields.get("name")).strip(), as_text(fields.get("description")).strip()
        if self._plugin:
            subfolders, separator, stem = file_name.rpartition(":")
            name = subfolders + separator + (name or stem)
            description = description or f"An agent of the {self._plugin} plugin."
        elif not (name and description):
            problem = (
                "its frontmatter does not parse" if document.state == "broken" else "it needs a name and a description"
            )
            self._log.report(subject, MALFORMED.saying(problem=problem))
            return None
        tools = _tool_list(fields["tools"]) if fields.get("tools") is not None else ["*"]
        disallowed = _tool_list(fields.get("disallowedTools"))
        if fields.get("permissionMode") == "plan" and not self._plugin:
            disallowed += ["Edit", "Write", "Bash"]
        return Agent(
            name,
            subject.source,
            self._project,
            description.replace("\\n", "\n"),
            document.body,
            None if "*" in tools else tools,
            disallowed,
            [field for field in _AGENT_FIELDS_WITH_EFFECT if fields.get(field) not in (None, "", "inherit", "default")],
        )


def _tool_list(value: Any) -> list[str]:
    return [tool for text in as_strings(value) for tool in split_list(text, ", \t\n", "()")]


def is_plugin_folder(path: str) -> bool:
    return os.path.isfile(f"{path}/.claude-plugin/plugin.json")


def read_skill_folders(config: Config) -> list[SkillFolder]:
    folders = []
    users_own: dict[str, str] = {}
    for path, project in config.scopes("skills"):
        reader = PromptReader(config.log, project, config.boundary(project))
        entries = reader.entries(path)
        overrides = merged_map(config.layers(project), "skillOverrides") if entries else {}
        skills = []
        for entry in entries:
            subject = Subject("skills", "skill", entry.name, entry.path)
            if entry.name == "synced" and project is None and not os.path.exists(f"{entry.path}/SKILL.md"):
                config.log.report(subject._replace(kind="synced skills"), NO_COUNTERPART)
            elif not is_plugin_folder(entry.path) and (skill := reader.skill_at(entry)):
                override = overrides.get(skill.name, overrides.get(entry.name))
                if override == "off":
                    config.log.report(subject, SWITCHED_OFF.saying(setting="skillOverrides"))
                elif project and entry.name in users_own:
                    config.log.report(subject, SHADOWED.saying(winner=users_own[entry.name]))
                else:
                    skills.append(skill._replace(document=_overridden(skill.document, override)))
        if project is None:
            users_own = {os.path.basename(skill.path): skill.path for skill in skills}
        loaded = {skill.path for skill in skills}
        passed_over = [it.name for it in entries if it.path not in loaded and (is_folder(it) or it.is_symlink())]
        if skills:
            folders.append(SkillFolder(path, project, skills, passed_over))
    return folders


def _overridden(document: frontmatter.Document, override: Any) -> frontmatter.Document:
    if override != "user-invocable-only":
        return document
    return document._replace(fields={**document.fields, "disable-model-invocation": True}, state="loose")


def read_commands(config: Config, skill_folders: Iterable[SkillFolder]) -> list[Command]:
    """A skill beats a command of its name, and the user's beats a project's."""
    taken = {
        (folder.project, name): skill.path
        for folder in skill_folders
        for skill in folder.skills
        for name in (skill.name, os.path.basename(skill.path))
    }
    commands = []
    for path, project in config.scopes("commands"):
        found = PromptReader(config.log, project, config.boundary(project)).commands(path)
        overrides = merged_map(config.layers(project), "skillOverrides") if found else {}
        for command in found:
            subject = Subject("commands", "command", command.name, command.origin)
            winner = taken.get((None, command.name)) or taken.get((project, command.name))
            if overrides.get(command.name) == "off":
                config.log.report(subject, SWITCHED_OFF.saying(setting="skillOverrides"))
            elif winner:
                config.log.report(subject, SHADOWED.saying(winner=winner))
            else:
                taken[project, command.name] = command.origin
                commands.append(command._replace(document=_overridden(command.document, overrides.get(command.name))))
    return commands


def read_agents(config: Config) -> list[Agent]:
    return [
        agent
        for path, project in config.scopes("agents")
        for agent in PromptReader(config.log, project, config.boundary(project)).agents([path])
    ]
