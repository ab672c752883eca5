"""Codex as a source."""

from __future__ import annotations

import os
from functools import cached_property

from ..._base.files import is_within
from ..._base.git import Repositories
from ..._model.findings import MALFORMED, OTHER, Subject
from ..._model.options import Options
from ..._model.setup import (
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
from ..reader import SourceReader
from .config import Config, is_real_path
from .hooks import HookReader
from .instructions import InstructionReader
from .plugins import read_plugins
from .prompts import read_agents, read_commands
from .rules import read_rules
from .servers import read_servers
from .skills import SkillReader
from .unmigrated import report_unmigrated


class Source:
    name = "codex"

    def __init__(self, options: Options, reader: SourceReader, repositories: Repositories) -> None:
        self._config = Config(options, reader, repositories)

    def is_present(self) -> bool:
        return os.path.isdir(self._config.folder)

    def identity(self) -> str:
        subject = Subject(OTHER, "file", "installation_id", f"{self._config.folder}/installation_id")
        return (self._config.reader.text(subject) or "").strip()

    def knows_projects(self) -> bool:
        return self._config.user.path not in self._config.reader.unavailable

    def read_only_paths(self) -> list[str]:
        config = self._config
        names = ("", "config.toml", "hooks.json", "AGENTS.md", "skills", "prompts", "agents", "rules")
        places = [f"{config.home}/.agents/skills", *(path for name in names for path, _ in config.scopes(name))]
        return [path for path in map(config.reader.real_path, places) if not is_within(config.home, path)]

    def trusted_folders(self) -> list[TrustedFolder]:
        config = self._config
        folders = []
        for path, level in sorted(config.trust_levels.items()):
            if level == "trusted" and is_real_path(path):
                folders.append(TrustedFolder(path, config.user.path))
            elif level == "trusted" and config.options.covers(path):
                problem = "it is not the real path of a folder, so it matches none"
                config.reader.report(
                    Subject("trust", "folder", path, config.user.path), MALFORMED.saying(problem=problem)
                )
        # A folder that gets content must be trusted by itself, since agy's trust covers no subfolder.
        inheriting = [it.path for it in config.projects if it.trusted and config.trust_levels.get(it.path) is None]
        return [*folders, *(TrustedFolder(path, config.user.path) for path in inheriting)]

    @cached_property
    def _servers(self) -> list[Server]:
        return read_servers(self._config)

    @cached_property
    def _plugins(self) -> list[Plugin]:
        return read_plugins(self._config, self._servers)

    @cached_property
    def _instructions(self) -> InstructionReader:
        return InstructionReader(self._config)

    def skill_folders(self) -> list[SkillFolder]:
        return SkillReader(self._config).folders()

    def commands(self) -> list[Command]:
        return read_commands(self._config)

    def agents(self) -> list[Agent]:
        return read_agents(self._config)

    def servers(self) -> list[Server]:
        return self._servers

    def instructions(self) -> list[Instruction]:
        return self._instructions.instructions

    def instruction_files(self) -> list[InstructionFile]:
        return self._instructions.files

    def memories(self) -> list[Memory]:
        """Codex's memories are one generated store for all projects. They are reported with the rest."""
        return []

    def preferences(self) -> list[Preference]:
        return []

    def output_styles(self) -> list[Instruction]:
        return []

    def hooks(self) -> list[Hooks]:
        return HookReader(self._config).read()

    def rules(self) -> list[Rules]:
        return read_rules(self._config, self._plugins)

    def plugins(self) -> list[Plugin]:
        return self._plugins

    def report_unmigrated(self) -> None:
        report_unmigrated(self._config)
