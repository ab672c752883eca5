"""Everything that a developer has set up, across source tools. Each kind is read when it is first asked for."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING, Protocol

from .._findings import Finding
from .._git import Repositories
from .._options import Options
from .claude.source import ClaudeSource
from .log import ReadLog
from .model import (
    Agent,
    Command,
    Hooks,
    Instruction,
    InstructionFile,
    Memory,
    Plugin,
    Rules,
    Server,
    SkillFolder,
)

if TYPE_CHECKING:
    from .merge import Remainder


class Source(Protocol):
    """One tool's files. A reader never writes, and never runs the tool."""

    name: str

    def is_present(self) -> bool: ...
    def knows_projects(self) -> bool: ...
    def read_only_paths(self) -> list[str]: ...
    def trusted_folders(self) -> list[tuple[str, str]]: ...
    def skill_folders(self) -> list[SkillFolder]: ...
    def commands(self) -> list[Command]: ...
    def agents(self) -> list[Agent]: ...
    def servers(self) -> list[Server]: ...
    def instructions(self) -> list[Instruction]: ...
    def instruction_files(self) -> list[InstructionFile]: ...
    def memories(self) -> list[Memory]: ...
    def hooks(self) -> list[Hooks]: ...
    def rules(self) -> list[Rules]: ...
    def plugins(self) -> list[Plugin]: ...
    def report_the_rest(self) -> None: ...


class Setup:
    def __init__(self, options: Options, repositories: Repositories) -> None:
        self.log = ReadLog()
        self._options = options
        self._repositories = repositories
        self._remainder: Remainder | None = None

    @cached_property
    def sources(self) -> list[Source]:
        """Those that are selected and on the host. What both have counts as Claude Code's."""
        arguments = (self._options, self.log, self._repositories)
        selected: list[Source] = [ClaudeSource(*arguments)] if "claude" in self._options.sources else []
        if "codex" not in self._options.sources:
            return [source for source in selected if source.is_present()]
        # Every task compiles what it imports.
        from .codex.source import CodexSource
        from .merge import Remainder

        selected.append(CodexSource(*arguments))
        present = [source for source in selected if source.is_present()]
        if len(present) > 1:
            present[1] = self._remainder = Remainder(present[0], present[1], self.log)
        return present

    def tool_behind(self, origin: str) -> str:
        """The source of an item that has been read."""
        remainder = self._remainder
        return remainder.name if remainder and origin in remainder.origins else self.sources[0].name

    def speaks_for(self, tool: str, *, in_a_project: bool) -> bool:
        """Whether this run has read that tool, or with "" any. Without its list of projects, no project of a tool's
        can be told from a forgotten one."""
        return any(tool in ("", it.name) and (not in_a_project or it.knows_projects()) for it in self.sources)

    def findings_of_twins(self, findings: Iterable[Finding]) -> list[Finding]:
        """For the items that the second source has in common with the first, given those of all others."""
        return list(self._remainder.findings_of_twins(findings)) if self._remainder else []

    @cached_property
    def read_only_paths(self) -> list[str]:
        return [path for source in self.sources for path in source.read_only_paths()]

    @cached_property
    def trusted_folders(self) -> list[tuple[str, str]]:
        """Each folder, with the file that says so."""
        return [folder for source in self.sources for folder in source.trusted_folders()]

    @cached_property
    def skill_folders(self) -> list[SkillFolder]:
        return [folder for source in self.sources for folder in source.skill_folders()]

    @cached_property
    def commands(self) -> list[Command]:
        return [command for source in self.sources for command in source.commands()]

    @cached_property
    def agents(self) -> list[Agent]:
        return [agent for source in self.sources for agent in source.agents()]

    @cached_property
    def servers(self) -> list[Server]:
        return [server for source in self.sources for server in source.servers()]

    @cached_property
    def instructions(self) -> list[Instruction]:
        return [instruction for source in self.sources for instruction in source.instructions()]

    @cached_property
    def instruction_files(self) -> list[InstructionFile]:
        return [file for source in self.sources for file in source.instruction_files()]

    @cached_property
    def memories(self) -> list[Memory]:
        return [memory for source in self.sources for memory in source.memories()]

    @cached_property
    def hooks(self) -> list[Hooks]:
        return [hooks for source in self.sources for hooks in source.hooks()]

    @cached_property
    def rules(self) -> list[Rules]:
        return [rules for source in self.sources for rules in source.rules()]

    @cached_property
    def plugins(self) -> list[Plugin]:
        return [plugin for source in self.sources for plugin in source.plugins()]

    def report_the_rest(self) -> None:
        """Findings for what no resource moves."""
        for source in self.sources:
            source.report_the_rest()
