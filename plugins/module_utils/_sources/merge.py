"""Two tools on one host: what both have moves once, from the first."""

from __future__ import annotations

import os
from collections.abc import Hashable, Iterable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from .._agy.names import slug
from .._findings import CONFLICT, MIGRATED, Finding, Reason, Subject
from .._formats import markdown
from .log import ReadLog
from .model import (
    Agent,
    Command,
    Handler,
    Hooks,
    Instruction,
    InstructionFile,
    Memory,
    Plugin,
    Project,
    Rules,
    Server,
    Skill,
    SkillFolder,
)

if TYPE_CHECKING:
    from .setup import Source

IN_BOTH = Reason("in_both_tools", MIGRATED, "It is the same as {other}, and moves once, from there.")
DIFFERS = Reason(
    "differs_between_tools", CONFLICT, "{other} has a different one of this name, which moves. Rename one to move both."
)


class _Entry(NamedTuple):
    """agy has room for one item of each key. Two with the same content are the same item."""

    key: Hashable
    content: object
    subject: Subject


def _skill(skill: Skill, project: Project | None) -> _Entry:
    subject = Subject("skills", "skill", skill.name, f"{skill.path}/SKILL.md")
    return _Entry((project, slug(skill.name)), skill.document.body.strip(), subject)


def _command(command: Command) -> _Entry:
    subject = Subject("commands", "command", command.name, command.origin)
    return _Entry((command.project, slug(command.name)), command.document.body.strip(), subject)


def _agent(agent: Agent) -> _Entry:
    subject = Subject("subagents", "agent", agent.name, agent.origin)
    return _Entry((agent.project, slug(agent.name)), agent.prompt.strip(), subject)


def _server(server: Server) -> _Entry:
    texts = (server.command, *server.args, *server.env.values(), server.url, *server.headers.values())
    has_variables = server.expands_variables and any("${" in text for text in texts)
    settings = {key: value for key, value in server.settings.items() if key != "timeoutSeconds"}
    start = (server.transport, server.command, list(server.args), dict(server.env), server.url, dict(server.headers))
    subject = Subject("mcp", "server", server.name, server.origin)
    return _Entry((server.project, server.name), (start, has_variables, settings), subject)


def _instruction(instruction: Instruction) -> _Entry:
    text = markdown.without_comments(instruction.text).strip()
    subject = Subject("memory", "instruction", instruction.name, instruction.origin)
    return _Entry((instruction.project, instruction.folder, tuple(instruction.globs), text), None, subject)


def _handler(handler: Handler, hooks: Hooks) -> _Entry:
    fields = {
        key: value for key, value in handler.fields.items() if key != "timeout" and (key, value) != ("matcher", "*")
    }
    return _Entry(
        (hooks.project, handler.event, repr(sorted(fields.items()))), None, handler.subject("hooks", hooks.origin)
    )


def _plugin(plugin: Plugin) -> _Entry:
    guards = any(handler.subject("plugins", plugin.root).guardrail for handler in plugin.hooks.handlers)
    subject = Subject("plugins", "plugin", plugin.id, plugin.root, guards)
    # Each tool has its own manifest, and its own name for a marketplace. Without a version, only the id can tell.
    return _Entry((plugin.project, slug(plugin.name)), plugin.about.get("version") or plugin.id, subject)


def _by_key(entries: Iterable[_Entry]) -> dict[Hashable, _Entry]:
    return {entry.key: entry for entry in entries}


class Remainder:
    """The second source, less what the first has too. Only what a tool has on is in the model, so only that counts."""

    def __init__(self, first: Source, second: Source, log: ReadLog) -> None:
        self.name = second.name
        self._first = first
        self._second = second
        self._log = log
        # Each item that was left to the first source, with the one that stands for it.
        self._twins: dict[Subject, Subject] = {}
        # Where the items that remain came from.
        self.origins: set[str] = set()

    def is_present(self) -> bool:
        return self._second.is_present()

    def knows_projects(self) -> bool:
        return self._second.knows_projects()

    def read_only_paths(self) -> list[str]:
        return self._second.read_only_paths()

    def report_the_rest(self) -> None:
        self._second.report_the_rest()

    def findings_of_twins(self, findings: Iterable[Finding]) -> Iterator[Finding]:
        """A twin has arrived only if the item that stands for it has."""
        by_item = {(it.subject.source, it.subject.name): it for it in findings}
        for twin, other in self._twins.items():
            same = IN_BOTH.saying(other=other.source)
            fate = by_item.get((other.source, other.name), Finding(other, same))
            yield Finding(twin, same if fate.arrived else fate.reason, fate.target)

    def _remains(self, entry: _Entry, firsts: dict[Hashable, _Entry]) -> bool:
        other = firsts.get(entry.key)
        if other is None:
            self.origins.add(entry.subject.source)
        elif other.content == entry.content:
            self._twins[entry.subject] = other.subject
        else:
            self._log.report(entry.subject, DIFFERS.saying(other=other.subject.source))
        return other is None

    @cached_property
    def _first_prompts(self) -> dict[Hashable, _Entry]:
        """Commands become skills, so the two share their names."""
        skills = [_skill(skill, folder.project) for folder in self._first.skill_folders() for skill in folder.skills]
        return _by_key([*map(_command, self._first.commands()), *skills])

    def skill_folders(self) -> list[SkillFolder]:
        folders = []
        for folder in self._second.skill_folders():
            skills = [it for it in folder.skills if self._remains(_skill(it, folder.project), self._first_prompts)]
            left_out = {skill.path for skill in folder.skills} - {skill.path for skill in skills}
            if skills:
                passed_over = [*folder.passed_over, *sorted(map(os.path.basename, left_out))]
                folders.append(folder._replace(skills=skills, passed_over=passed_over))
                self.origins.add(folder.path)
        return folders

    def commands(self) -> list[Command]:
        return [command for command in self._second.commands() if self._remains(_command(command), self._first_prompts)]

    def agents(self) -> list[Agent]:
        firsts = _by_key(map(_agent, self._first.agents()))
        return [agent for agent in self._second.agents() if self._remains(_agent(agent), firsts)]

    def servers(self) -> list[Server]:
        """A server that both have is one entry with two claims on it, so it stays while either tool has it."""
        firsts = {_server(server).key: server for server in self._first.servers()}
        entries = _by_key(map(_server, firsts.values()))
        servers = []
        for server in self._second.servers():
            entry = _server(server)
            if entry.key in entries and entries[entry.key].content == entry.content:
                servers.append(firsts[entry.key]._replace(origin=server.origin))
                self.origins.add(server.origin)
            elif self._remains(entry, entries):
                servers.append(server)
        return servers

    def instructions(self) -> list[Instruction]:
        firsts = _by_key(map(_instruction, self._first.instructions()))
        return [it for it in self._second.instructions() if self._remains(_instruction(it), firsts)]

    def instruction_files(self) -> list[InstructionFile]:
        """One file that both tools read is one item."""
        firsts = {file.path for file in self._first.instruction_files()}
        files = [file for file in self._second.instruction_files() if file.path not in firsts]
        self.origins.update(file.path for file in files)
        return files

    def hooks(self) -> list[Hooks]:
        firsts = _by_key(_handler(handler, hooks) for hooks in self._first.hooks() for handler in hooks.handlers)
        files = [
            hooks._replace(handlers=[it for it in hooks.handlers if self._remains(_handler(it, hooks), firsts)])
            for hooks in self._second.hooks()
        ]
        return [hooks for hooks in files if hooks.handlers]

    def plugins(self) -> list[Plugin]:
        firsts = _by_key(map(_plugin, self._first.plugins()))
        plugins = [plugin for plugin in self._second.plugins() if self._remains(_plugin(plugin), firsts)]
        self.origins.update(plugin.origin for plugin in plugins)
        return plugins

    # The same folder or rule from both tools is one member of a list in agy, so these need no merging.

    def trusted_folders(self) -> list[tuple[str, str]]:
        folders = self._second.trusted_folders()
        self.origins.update(origin for _, origin in folders)
        return folders

    def rules(self) -> list[Rules]:
        files = self._second.rules()
        self.origins.update(file.origin for file in files)
        return files

    def memories(self) -> list[Memory]:
        memories = self._second.memories()
        self.origins.update(note.origin for memory in memories for note in memory.notes)
        return memories
