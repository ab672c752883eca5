"""Everything that a developer has set up, across source tools. Each kind is read when it is first asked for."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cached_property
from importlib import import_module
from typing import Any, Protocol

from .._base.files import is_within_any
from .._base.git import Repositories
from .._model.findings import Finding, Subject
from .._model.options import Options
from .._model.setup import (
    Agent,
    Command,
    Hooks,
    Instruction,
    InstructionFile,
    Memory,
    Plugin,
    Preference,
    Rules,
    Server,
    SkillFolder,
    TrustedFolder,
)
from .listings import Listings
from .reader import SourceReader
from .reasons import IN_BOTH
from .table import TOOLS
from .walk import FolderFinder


class Source(Protocol):
    """One tool's files. A reader never writes, and never runs the tool."""

    name: str

    def is_present(self) -> bool: ...
    def identity(self) -> str: ...
    def knows_projects(self) -> bool: ...
    def read_only_paths(self) -> list[str]: ...
    def trusted_folders(self) -> list[TrustedFolder]: ...
    def skill_folders(self) -> list[SkillFolder]: ...
    def commands(self) -> list[Command]: ...
    def agents(self) -> list[Agent]: ...
    def servers(self) -> list[Server]: ...
    def instructions(self) -> list[Instruction]: ...
    def instruction_files(self) -> list[InstructionFile]: ...
    def memories(self) -> list[Memory]: ...
    def preferences(self) -> list[Preference]: ...
    def output_styles(self) -> list[Instruction]: ...
    def hooks(self) -> list[Hooks]: ...
    def rules(self) -> list[Rules]: ...
    def plugins(self) -> list[Plugin]: ...
    def report_unmigrated(self) -> None: ...


class Setup:
    def __init__(self, options: Options, repositories: Repositories, finder: FolderFinder | None = None) -> None:
        self.finder = finder or FolderFinder(repositories, Listings())
        self._reader = SourceReader(self.finder)
        self._options = options
        self._repositories = repositories
        self._read: dict[str, list[list[Any]]] = {}
        # Each item that is left to an earlier source, with the one that stands for it.
        self._duplicates: dict[Subject, Subject] = {}
        self.real_path = self._reader.real_path

    @cached_property
    def sources(self) -> list[Source]:
        """Those that are selected and on the host."""
        modules = (import_module(f".{name}.source", __package__) for name in TOOLS if name in self._options.sources)
        selected = [module.Source(self._options, self._reader, self._repositories) for module in modules]
        return [source for source in selected if source.is_present()]

    def _of_each_source(self, kind: str) -> list[list[Any]]:
        if kind not in self._read:
            self._read[kind] = [[it._replace(tool=each.name) for it in getattr(each, kind)()] for each in self.sources]
        return self._read[kind]

    def _merged(self, kind: str) -> list[Any]:
        if len(self.sources) < 2:
            return [item for items in self._of_each_source(kind) for item in items]
        from .merge import Merge  # Few hosts need it.

        return Merge(self._reader, self._duplicates).of(kind, self._of_each_source)

    @cached_property
    def trusted_folders(self) -> list[TrustedFolder]:
        return self._merged("trusted_folders")

    @cached_property
    def skill_folders(self) -> list[SkillFolder]:
        return self._merged("skill_folders")

    @cached_property
    def commands(self) -> list[Command]:
        return self._merged("commands")

    @cached_property
    def agents(self) -> list[Agent]:
        return self._merged("agents")

    @cached_property
    def servers(self) -> list[Server]:
        return self._merged("servers")

    @cached_property
    def instructions(self) -> list[Instruction]:
        return self._merged("instructions")

    @cached_property
    def instruction_files(self) -> list[InstructionFile]:
        return self._merged("instruction_files")

    @cached_property
    def memories(self) -> list[Memory]:
        return self._merged("memories")

    @cached_property
    def preferences(self) -> list[Preference]:
        return self._merged("preferences")

    @cached_property
    def output_styles(self) -> list[Instruction]:
        return self._merged("output_styles")

    @cached_property
    def hooks(self) -> list[Hooks]:
        return self._merged("hooks")

    @cached_property
    def rules(self) -> list[Rules]:
        return self._merged("rules")

    @cached_property
    def plugins(self) -> list[Plugin]:
        return self._merged("plugins")

    @cached_property
    def read_only_paths(self) -> list[str]:
        return [path for source in self.sources for path in source.read_only_paths()]

    def speaks_for(self, tool: str, *, in_a_project: bool) -> bool:
        """Whether this run has read that tool, or with "" any. Without its list of projects, no project of a tool's
        can be told from a forgotten one."""
        return any(tool in ("", it.name) and (not in_a_project or it.knows_projects()) for it in self.sources)

    def is_unavailable(self, path: str) -> bool:
        """Whether it, or a folder above it, was found missing or unreadable."""
        return is_within_any(path, self._reader.unavailable)

    def is_half_read(self, project: str) -> bool:
        """Whether a file that may name others could not be read, in this project or with "" outside any."""
        return project in self._reader.half_read or project in self._reader.unavailable

    @property
    def findings(self) -> list[Finding]:
        """For all that yielded no item, in what has been read so far. Readers may meet one file twice."""
        return list(dict.fromkeys(self._reader.findings))

    @cached_property
    def findings_of_unmigrated(self) -> list[Finding]:
        """For what no resource moves. They are kept apart from the others."""
        findings, known = self._reader.findings, set(self._reader.findings)
        count = len(findings)
        for source in self.sources:
            source.report_unmigrated()
        unmigrated, findings[count:] = findings[count:], []
        return [finding for finding in dict.fromkeys(unmigrated) if finding not in known]

    def findings_of_duplicates(self, findings: Iterable[Finding]) -> Iterator[Finding]:
        """Given those of all other items: a duplicate has arrived only if the item that stands for it has."""
        by_item = {(it.subject.source, it.subject.name): it for it in findings} if self._duplicates else {}
        for duplicate, other in self._duplicates.items():
            same = IN_BOTH.saying(other=other.source)
            fate = by_item.get((other.source, other.name), Finding(other, same))
            yield Finding(duplicate, same if fate.arrived else fate.reason, fate.target)
