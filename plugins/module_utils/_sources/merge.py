"""Several tools on one host: what more than one has moves once, from the first."""

from __future__ import annotations

import os
from collections.abc import Callable, Hashable, Iterable
from itertools import compress
from typing import Any, NamedTuple

from .._agy.names import slug
from .._formats import markdown
from .._model.findings import CONFLICT, Reason, Subject
from .._model.setup import (
    Agent,
    Command,
    Handler,
    Hooks,
    Instruction,
    InstructionFile,
    Plugin,
    Project,
    Server,
    Skill,
    SkillFolder,
)
from .reader import SourceReader

DIFFERS = Reason(
    "differs_between_tools", CONFLICT, "{other} has a different one of this name, which moves. Rename one to move both."
)


class _Entry(NamedTuple):
    """agy has room for one item of each key. Two with the same content are the same item."""

    key: Hashable
    content: object
    subject: Subject
    server: Server | None = None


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
    settings = (server.cwd, server.oauth_client, server.is_disabled, server.enabled_tools, list(server.disabled_tools))
    start = (server.transport, server.command, list(server.args), dict(server.env), server.url, dict(server.headers))
    subject = Subject("mcp", "server", server.name, server.origin)
    return _Entry((server.project, server.name), (start, has_variables, settings), subject, server)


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


def _file(file: InstructionFile) -> _Entry:
    return _Entry(file.path, None, Subject("claudemd", "instruction", "", file.path))


_ENTRIES: dict[str, Callable[[Any], Iterable[_Entry]]] = {
    "skill_folders": lambda folder: (_skill(skill, folder.project) for skill in folder.skills),
    "commands": lambda command: [_command(command)],
    "agents": lambda agent: [_agent(agent)],
    "servers": lambda server: [_server(server)],
    "instructions": lambda instruction: [_instruction(instruction)],
    "instruction_files": lambda file: [_file(file)],
    "hooks": lambda hooks: (_handler(handler, hooks) for handler in hooks.handlers),
    "plugins": lambda plugin: [_plugin(plugin)],
}
# Commands become skills, so the two share their names.
_PROMPTS = ("commands", "skill_folders")


class Merge:
    """Only what a tool has on is in the model, so only that counts."""

    def __init__(self, reader: SourceReader, duplicates: dict[Subject, Subject]) -> None:
        self._reader = reader
        self._duplicates = duplicates
        self._taken: dict[Hashable, _Entry] = {}

    def of(self, kind: str, of_each_source: Callable[[str], list[list[Any]]]) -> list[Any]:
        if kind not in _ENTRIES:
            # The same folder or rule from two tools is one member of a list in agy.
            return [item for items in of_each_source(kind) for item in items]
        merged: list[Any] = []
        for position, items in enumerate(of_each_source(kind)):
            merged += filter(None, (self._remainder(kind, item) for item in items))
            rivals = _PROMPTS if kind in _PROMPTS else [kind]
            entries = (entry for it in rivals for item in of_each_source(it)[position] for entry in _ENTRIES[it](item))
            self._taken = {**{entry.key: entry for entry in entries}, **self._taken}
        return merged

    def _remainder(self, kind: str, item: Any) -> Any:
        """The item, less what an earlier source has too. None if nothing is left."""
        entries = list(_ENTRIES[kind](item))
        other = self._taken.get(entries[0].key) if entries else None
        if other and isinstance(item, InstructionFile):
            return None
        if other and other.server and other.content == entries[0].content:
            # One entry with two claims on it, so it stays while either tool has it.
            return other.server._replace(origin=item.origin, tool=item.tool)
        remains = list(map(self._remains, entries))
        if not any(remains):
            return None
        if isinstance(item, SkillFolder):
            left_out = sorted(os.path.basename(it.path) for it, kept in zip(item.skills, remains) if not kept)
            return item._replace(
                skills=list(compress(item.skills, remains)), passed_over=[*item.passed_over, *left_out]
            )
        return item._replace(handlers=list(compress(item.handlers, remains))) if isinstance(item, Hooks) else item

    def _remains(self, entry: _Entry) -> bool:
        other = self._taken.get(entry.key)
        if other and other.content == entry.content:
            self._duplicates[entry.subject] = other.subject
        elif other:
            self._reader.report(entry.subject, DIFFERS.saying(other=other.subject.source))
        return other is None
