"""Claude Code's state file and its layers of settings."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

from ..._base.files import ancestry, is_within, list_folder, read_object
from ..._base.git import Repositories, linked_worktrees
from ..._formats.values import as_map, as_text
from ..._model.findings import OTHER, Subject
from ..._model.options import INCLUDE_REPOS, Options
from ..._model.setup import Project
from ..projects import projects_in_scope, repository_of
from ..reader import SourceReader
from .locations import folder_of, state_file_of
from .sessions import started_below

# The state file also holds keys and account data. Nothing outside this list is kept.
_PROJECT_KEYS = (
    "hasTrustDialogAccepted",
    "mcpServers",
    "disabledMcpServers",
    "enabledMcpjsonServers",
    "disabledMcpjsonServers",
)
_SETUP_NAMES = frozenset({"CLAUDE.md", "CLAUDE.local.md", ".claude", ".mcp.json"})
# Where Claude Code makes worktrees for single sessions.
THROWAWAY_WORKTREES = ".claude/worktrees"

T = TypeVar("T")


class Settings(NamedTuple):
    # managed, user, project or local.
    layer: str
    path: str
    project: Project | None
    values: dict[str, Any]
    # It is the main checkout's file, and the project is a linked worktree.
    is_inherited: bool = False


class State(NamedTuple):
    servers: Any
    # By real path.
    projects: dict[str, dict[str, Any]]
    # As they were recorded, which is what memory folders are named after.
    recorded_paths: list[str]
    first_start: str
    editor_mode: str
    # How long a session is idle before Notification hooks are told.
    idle_seconds: float | None


def last_value(layers: Iterable[Settings], key: str) -> Any:
    values = [layer.values[key] for layer in layers if key in layer.values]
    return values[-1] if values else None


def merged_map(layers: Iterable[Settings], key: str) -> dict[str, Any]:
    return {name: value for layer in layers for name, value in as_map(layer.values.get(key)).items()}


class Config:
    def __init__(self, options: Options, reader: SourceReader, repositories: Repositories) -> None:
        self.options = options
        self.reader = reader
        self.repositories = repositories
        self.home = options.home
        self.folder = folder_of(options)
        self.managed_folder = options.locations["claude"].managed_folder
        legacy = f"{self.folder}/.config.json"
        self.state_file = legacy if os.path.exists(legacy) else state_file_of(options)
        self.managed_servers_file = f"{self.managed_folder}/managed-mcp.json"
        self.has_managed_servers = os.path.lexists(self.managed_servers_file)
        self._own_layers: dict[str, list[Settings]] = {}
        self._walked: dict[str, list[str]] = {}
        self._answers: dict[object, Any] = {}

    def once(self, work: Callable[[Config], T]) -> T:
        """For what each plugin would otherwise work out again from every project."""
        if work not in self._answers:
            self._answers[work] = work(self)
        answer: T = self._answers[work]
        return answer

    def required(self, path: str) -> dict[str, Any]:
        """A file that everything else depends on: if it cannot be read the host fails, and if it is gone, or empty
        as after a crash, nothing that came from it is withdrawn."""
        values = read_object(path)
        if values is None or not os.path.getsize(path):
            self.reader.unavailable.add(path)
        return values or {}

    @cached_property
    def state(self) -> State:
        values = self.required(self.state_file)
        recorded = {path: entry for path, entry in as_map(values.get("projects")).items() if _is_local_path(path)}
        projects: dict[str, dict[str, Any]] = {}
        for path, entry in recorded.items():
            kept = {key: as_map(entry)[key] for key in _PROJECT_KEYS if as_map(entry).get(key)}
            projects.setdefault(self.reader.real_path(os.path.normpath(path)), {}).update(kept)
        first_start, editor_mode = as_text(values.get("firstStartTime")), as_text(values.get("editorMode"))
        idle = (
            it / 1000 if isinstance(it := values.get("messageIdleNotifThresholdMs"), int) and 0 < it < 10**9 else None
        )
        return State(values.get("mcpServers"), projects, list(recorded), first_start, editor_mode, idle)

    @cached_property
    def trusted_paths(self) -> set[str]:
        return {path for path, entry in self.state.projects.items() if entry.get("hasTrustDialogAccepted") is True}

    def worktrees_of(self, main: str) -> list[str]:
        lasting = (it for it in linked_worktrees(main) if f"/{THROWAWAY_WORKTREES}/" not in it)
        return [it for it in lasting if not is_within(self.home, it)]

    @cached_property
    def main_checkouts(self) -> dict[str, str]:
        """By the path of each linked worktree of a trusted repository. Claude Code records only the main checkout."""
        return {it: main for main in sorted(self.trusted_paths - {self.home}) for it in self.worktrees_of(main)}

    def recorded_for(self, project: Project) -> dict[str, Any]:
        entries = self.state.projects
        return {**entries.get(project.path, {}), **entries.get(self.main_checkouts.get(project.path, ""), {})}

    @cached_property
    def unscoped(self) -> Config:
        """The same files whatever `roots` says, and with no findings: any project can switch a global item off."""
        if not (self.options.roots and self.state.projects):
            return self
        config = Config(replace(self.options, roots=()), SourceReader(self.reader.finder), self.repositories)
        config.state = self.state
        return config

    @cached_property
    def projects(self) -> list[Project]:
        """The projects that have a .claude folder of their own, which the home has not."""
        known = [*self.state.projects, *self.main_checkouts]
        found = projects_in_scope(known, self.trusted_paths, self.options, self.repositories, self.reader)
        return [project for project in found if self.reader.real_path(f"{project.path}/.claude") != self.folder]

    @cached_property
    def projects_and_home(self) -> list[Project]:
        """What is set up for sessions in the home is the user's own doing, so it needs no trust."""
        home = [Project(self.home, trusted=True, repository="")] if self.options.covers(self.home) else []
        return [*home, *self.projects]

    def boundary(self, project: Project | None) -> str:
        """The folder that a project's links may not leave."""
        return (project.repository or project.path) if project and project.path != self.home else ""

    def folders_above(self, project: Project) -> list[str]:
        """A project's folder and those above it, as far as the home if it is in one."""
        is_in_home = is_within(project.path, self.home)
        return [folder for folder in ancestry(project.path) if is_within(folder, self.home) or not is_in_home]

    def folders_set_up(self, project: Project) -> list[str]:
        """A project's folder and, in a trusted repository, those below it that hold something of Claude Code's."""
        if project.path not in self._walked:
            is_walked = project.trusted and project.path == project.repository
            # Untracked instructions there can only be held.
            find = self.reader.finder.walked if self.options.allows(INCLUDE_REPOS) else self.reader.finder.tracked
            below = find(project.path, _SETUP_NAMES, self.reader.unavailable) if is_walked else []
            # A subfolder's settings count only for sessions started there, and those are on record.
            started = started_below(project.path, self._session_folders) if is_walked else ()
            with_settings = (it for it in started if os.path.isdir(f"{it}/.claude"))
            self._walked[project.path] = sorted({project.path, *below, *with_settings})
        return self._walked[project.path]

    @cached_property
    def _session_folders(self) -> list[str]:
        with suppress(OSError):
            return sorted(os.listdir(f"{self.folder}/projects"))
        return []

    @cached_property
    def subfolders(self) -> list[Project]:
        """The folders below a repository's top that are set up for sessions started there, and are no projects."""
        known = {project.path for project in self.projects}
        return [it._replace(path=path) for it in self.projects for path in self.folders_set_up(it) if path not in known]

    def scopes(self, name: str) -> list[tuple[str, Project | None]]:
        """The administrator's folder of this name, the user's, then each project's."""
        everywhere = [(f"{folder}/{name}", None) for folder in (f"{self.managed_folder}/.claude", self.folder)]
        return [*everywhere, *((f"{it.path}/.claude/{name}", it) for it in self.projects)]

    @cached_property
    def user(self) -> Settings:
        path = f"{self.folder}/settings.json"
        return Settings("user", path, None, self.required(path))

    @cached_property
    def managed(self) -> list[Settings]:
        """One that cannot be read fails the host: it may forbid what we would otherwise install."""
        folder = self.managed_folder
        drop_ins = [it for it in list_folder(f"{folder}/managed-settings.d") if not it.name.startswith(".")]
        paths = [f"{folder}/managed-settings.json", *(it.path for it in drop_ins if it.name.endswith(".json"))]
        return [Settings("managed", path, None, read_object(path) or {}) for path in paths]

    def own_layers(self, project: Project) -> list[Settings]:
        if project.path not in self._own_layers:
            # The home's shared file is the user's own.
            shared = [] if project.path == self.home else [self._read_layer("project", "settings.json", project)]
            local = self._read_layer("local", "settings.local.json", project)
            self._own_layers[project.path] = [*shared, *self._inherited_layers(project), local]
        return self._own_layers[project.path]

    def _inherited_layers(self, project: Project) -> list[Settings]:
        main = self.main_checkouts.get(project.path)
        if main is None:
            return []
        local = self._read_layer("local", "settings.local.json", Project(main, True, repository_of(main, self.home)))
        if local.path in self.reader.unavailable:
            self.reader.unavailable.add(project.path)
        return [local._replace(project=project, is_inherited=True)]

    def _read_layer(self, layer: str, name: str, project: Project) -> Settings:
        path = f"{project.path}/.claude/{name}"
        values = self.reader.json(Subject(OTHER, "settings file", name, path, guardrail=True), self.boundary(project))
        # Approvals and switches for the project's other files may have been in it.
        if path in self.reader.unavailable and project.path != self.home:
            self.reader.unavailable.add(project.path)
        return Settings(layer, path, project, values or {})

    def layers(self, project: Project | None) -> list[Settings]:
        """What is in force there, weakest first. An untrusted project has no say."""
        return [self.user, *(self.own_layers(project) if project and project.trusted else ()), *self.managed]

    @cached_property
    def every_file(self) -> list[Settings]:
        in_projects = [layer for project in self.projects_and_home for layer in self.own_layers(project)]
        return [settings for settings in (*self.managed, self.user, *in_projects) if settings.values]


def _is_local_path(path: str) -> bool:
    """A state file can hold Windows paths, or text that no file system takes."""
    return path.startswith("/") and "\0" not in path and not any("\ud800" <= it <= "\udfff" for it in path)
