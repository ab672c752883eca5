"""Codex's layers of settings, and the projects that it trusts."""

from __future__ import annotations

import os
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property, partial
from typing import Any, NamedTuple

from ..._base.files import ancestry, is_within
from ..._base.git import Repositories
from ..._formats.values import as_map, as_strings
from ..._model.findings import OTHER, Subject
from ..._model.options import Options
from ..._model.setup import Project
from ..projects import projects_in_scope, repository_of
from ..reader import SourceReader
from .toml import read_table

INSTRUCTION_NAMES = ("AGENTS.override.md", "AGENTS.md")


class Layer(NamedTuple):
    # system, user, managed, requirements or project.
    name: str
    path: str
    project: Project | None
    values: dict[str, Any]

    @property
    def folder(self) -> str:
        return os.path.dirname(self.path)


def overlaid(lower: Any, upper: Any) -> Any:
    """Tables merge field by field. Anything else, a list too, is replaced."""
    if not (isinstance(lower, dict) and isinstance(upper, dict)):
        return upper
    return {**lower, **{key: overlaid(lower.get(key), value) for key, value in upper.items()}}


def value_in(layers: Iterable[Layer], *keys: str) -> Any:
    """What these layers, weakest first, come to under a path of keys."""
    merged = None
    for layer in layers:
        value: Any = layer.values
        for key in keys:
            value = as_map(value).get(key)
        if value is not None:
            merged = overlaid(merged, value)
    return merged


def is_real_path(path: str) -> bool:
    """Codex compares a project's recorded path, as text, with the real one."""
    return "\0" not in path and os.path.realpath(path) == path


class Config:
    def __init__(self, options: Options, reader: SourceReader, repositories: Repositories) -> None:
        self.options = options
        self.reader = reader
        self.repositories = repositories
        self.home = options.home
        # With its links, because Codex records which hooks are trusted under the path as it was given.
        self.folder = options.locations["codex"].folder
        self.managed_folder = options.locations["codex"].managed_folder
        self._read_table = partial(read_table, packed_library=options.toml_library)
        self._project_layers: dict[Project, Layer] = {}

    def table(self, subject: Subject, boundary: str = "") -> dict[str, Any] | None:
        return self.reader.read(self._read_table, subject, boundary)

    def _required(self, name: str, path: str) -> Layer:
        """What is on and what is trusted depend on these files, so one that cannot be read fails the host."""
        return Layer(name, path, None, self._read_table(path) or {})

    @cached_property
    def user(self) -> Layer:
        layer = self._required("user", f"{self.folder}/config.toml")
        if not (os.path.exists(layer.path) and os.path.getsize(layer.path)):
            self.reader.unavailable.update((layer.path, f"{self.folder}/plugins", f"{self.folder}/hooks.json"))
        return layer

    @cached_property
    def requirements(self) -> Layer:
        return self._required("requirements", f"{self.managed_folder}/requirements.toml")

    @cached_property
    def global_layers(self) -> list[Layer]:
        folder = self.managed_folder
        system = self._required("system", f"{folder}/config.toml")
        return [system, self.user, self._required("managed", f"{folder}/managed_config.toml")]

    def own_layer(self, project: Project) -> Layer:
        if project not in self._project_layers:
            path = f"{project.path}/.codex/config.toml"
            values = self.table(Subject(OTHER, "settings file", "config.toml", path, True), self.boundary(project))
            self._project_layers[project] = Layer("project", path, project, values or {})
        return self._project_layers[project]

    def layers(self, project: Project | None) -> list[Layer]:
        """What is in force there, weakest first: a project has the layers of its repository's folders above it."""
        if project is None:
            return self.global_layers
        folders = [it for it in ancestry(project.path) if is_within(it, self.boundary(project))]
        above = [self._project(folder, project.repository) for folder in reversed(folders)]
        *weaker, managed = self.global_layers
        return [*weaker, *(self.own_layer(it) for it in above if it.trusted), managed]

    @cached_property
    def project_layers(self) -> list[Layer]:
        """Those of untrusted projects too, whose items are reported."""
        return [self.own_layer(project) for project in self.projects]

    def value(self, project: Project | None, *keys: str) -> Any:
        return value_in(self.layers(project), *keys)

    def has_feature(self, project: Project | None, *names: str) -> bool:
        """For features that are on by default. `names` are the feature's name, then its older ones."""
        switches = (value_in([*self.layers(project), self.requirements], "features", name) for name in names)
        return next((switch for switch in switches if switch is not None), True) is not False

    @cached_property
    def trust_levels(self) -> dict[str, Any]:
        return {path: as_map(entry).get("trust_level") for path, entry in as_map(self.value(None, "projects")).items()}

    def _project(self, path: str, repository: str) -> Project:
        """Its own entry decides, else its repository's. Outside a repository, trust covers no subfolder."""
        places = [path, repository, self.repositories.at(repository).main_checkout] if repository else [path]
        level = next(filter(None, map(self.trust_levels.get, places)), None)
        return Project(path, level == "trusted", repository)

    @cached_property
    def instruction_names(self) -> list[str]:
        """The first of these in a folder is its instructions."""
        fallbacks = as_strings(self.value(None, "project_doc_fallback_filenames"))
        return list(dict.fromkeys([*INSTRUCTION_NAMES, *(name for name in fallbacks if name and "/" not in name)]))

    @cached_property
    def unscoped(self) -> Config:
        """The same files whatever `roots` says, and with no findings: any project can switch a global item off."""
        if not (self.options.roots and self.trust_levels):
            return self
        return Config(replace(self.options, roots=()), SourceReader(self.reader.finder), self.repositories)

    @cached_property
    def folders_in_use(self) -> list[Project]:
        """The projects in scope, and each folder in a trusted repository that holds something for Codex."""
        recorded = filter(is_real_path, self.trust_levels)
        paths = {
            project.path for project in projects_in_scope(recorded, (), self.options, self.repositories, self.reader)
        }
        found = {self._project(path, repository_of(path, self.home)) for path in paths}
        names = frozenset({".codex", ".agents", *self.instruction_names})
        for root in [project.path for project in found if project.trusted and project.path == project.repository]:
            found.update(
                self._project(folder, root)
                for folder in self.reader.finder.walked(root, names, self.reader.unavailable)
            )
        return sorted(found)

    @cached_property
    def projects(self) -> list[Project]:
        """The folders that have a .codex folder of their own, which the home has not."""
        own = self.reader.real_path(self.folder)
        folders = ((project, f"{project.path}/.codex") for project in self.folders_in_use)
        return [project for project, it in folders if os.path.lexists(it) and self.reader.real_path(it) != own]

    def boundary(self, project: Project | None) -> str:
        """The folder that a project's links may not leave."""
        return project.repository or project.path if project else ""

    def scopes(self, name: str) -> list[tuple[str, Project | None]]:
        """The user's folder of this name, then each project's."""
        return [(f"{self.folder}/{name}", None), *((f"{it.path}/.codex/{name}", it) for it in self.projects)]

    def located(self, path: str, folder: str) -> str:
        """A path as a settings file in that folder gives it."""
        return os.path.normpath(os.path.join(folder, self.home + path[1:] if is_within(path, "~") else path))
