"""Claude Code, and Claude Desktop's servers, as a source."""

from __future__ import annotations

import os
from functools import cached_property

from ..._base.files import is_within
from ..._base.git import Repositories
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
from . import hooks, preferences, rules, scopes, unmigrated
from .config import Config
from .instructions import InstructionReader
from .memory import MemoryReader
from .plugins import PluginReader
from .servers import DESKTOP_FOLDERS, ServerReader


class Source:
    name = "claude"

    def __init__(self, options: Options, reader: SourceReader, repositories: Repositories) -> None:
        self._config = Config(options, reader, repositories)

    def is_present(self) -> bool:
        config = self._config
        desktop = [f"{config.home}/{folder}/claude_desktop_config.json" for folder in DESKTOP_FOLDERS]
        if not os.path.isdir(config.folder):
            config.reader.unavailable.add(config.folder)
        return any(map(os.path.lexists, (config.folder, config.state_file, *desktop)))

    def identity(self) -> str:
        return self._config.state.first_start

    def knows_projects(self) -> bool:
        config = self._config
        return bool(config.state.projects) or config.state_file not in config.reader.unavailable

    def read_only_paths(self) -> list[str]:
        config = self._config
        desktop = [f"{config.home}/{folder}" for folder in DESKTOP_FOLDERS]
        folders = [config.folder, *(f"{project.path}/.claude" for project in config.projects)]
        # What a link in one of these folders leads to is the source as well.
        loaded = [f"{folder}/{name}" for folder in folders for name in ("skills", "commands", "agents", "rules")]
        files = [config.state_file, config.user.path, *(f"{project.path}/.mcp.json" for project in config.projects)]
        paths = map(config.reader.real_path, (*folders, *loaded, *files, *desktop))
        return [path for path in paths if not is_within(config.home, path)]

    def trusted_folders(self) -> list[TrustedFolder]:
        config = self._config
        inheriting = [it.path for it in config.projects if it.trusted and it.path in config.state.projects]
        trusted = {*config.trusted_paths, *inheriting, *config.main_checkouts}
        return [TrustedFolder(path, config.state_file) for path in sorted(trusted)]

    @cached_property
    def _skill_folders(self) -> list[SkillFolder]:
        return scopes.read_skill_folders(self._config)

    @cached_property
    def _servers(self) -> list[Server]:
        return ServerReader(self._config).read()

    @cached_property
    def _plugins(self) -> list[Plugin]:
        return PluginReader(self._config, self._servers).read()

    @cached_property
    def _instructions(self) -> InstructionReader:
        return InstructionReader(self._config)

    def skill_folders(self) -> list[SkillFolder]:
        return self._skill_folders

    def commands(self) -> list[Command]:
        return scopes.read_commands(self._config, self._skill_folders)

    def agents(self) -> list[Agent]:
        return scopes.read_agents(self._config)

    def servers(self) -> list[Server]:
        return self._servers

    def instructions(self) -> list[Instruction]:
        return self._instructions.instructions

    def instruction_files(self) -> list[InstructionFile]:
        return self._instructions.files

    def memories(self) -> list[Memory]:
        return MemoryReader(self._config).read()

    def preferences(self) -> list[Preference]:
        return preferences.read_preferences(self._config)

    def output_styles(self) -> list[Instruction]:
        return preferences.read_output_styles(self._config, self.plugins)

    def hooks(self) -> list[Hooks]:
        return hooks.read_hooks(self._config)

    def rules(self) -> list[Rules]:
        return rules.read_rules(self._config, self._servers, self._plugins)

    def plugins(self) -> list[Plugin]:
        return self._plugins

    def report_unmigrated(self) -> None:
        unmigrated.report_unmigrated(self._config)
