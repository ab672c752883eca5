"""Which plugins are in use, and in which projects."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from typing import Any

from ..._formats.values import as_list, as_map, as_text
from ..._model.findings import MALFORMED, NO_COUNTERPART, SHADOWED, SWITCHED_OFF, UNTRUSTED, Reason, Subject
from ..._model.setup import Plugin, Project, Server
from ..projects import repository_of
from .config import Config, merged_map
from .managed import KINDS, PLUGINS_ONLY, is_left_to_plugins, setting_against
from .marketplaces import Marketplaces, read_list
from .plugin_contents import ContentsReader
from .plugin_layout import MANIFEST, SKILLS_FOLDER, Install, Layout, open_plugin, plugin_in_skills_folder
from .servers import Endpoints

Record = dict[str, Any]

_OFF = SWITCHED_OFF.saying(setting="enabledPlugins")


class PluginReader:
    def __init__(self, config: Config, configured_servers: Sequence[Server]) -> None:
        self._config = config
        self._reader = config.reader
        self._folder = f"{config.folder}/plugins"
        self._registry = f"{self._folder}/installed_plugins.json"
        self._endpoints = Endpoints(configured_servers)
        self._marketplaces = Marketplaces(config.reader, self._folder)
        self._projects = {project.path: project for project in config.projects}
        self._switches = {
            project: merged_map(config.layers(project), "enabledPlugins") for project in (None, *config.projects)
        }
        self._switches_everywhere = {
            it.path: merged_map(config.unscoped.layers(it), "enabledPlugins") for it in config.unscoped.projects
        }

    def read(self) -> list[Plugin]:
        installs = [*self._from_marketplaces(), *self._from_skills_folders()]
        # The user's first: their servers are there in every project.
        installs.sort(key=lambda install: install.project is not None)
        layouts = [layout for install in installs if (layout := open_plugin(self._reader, install))]
        return [ContentsReader(self._config, layout, self._endpoints).read() for layout in self._unshadowed(layouts)]

    def _unshadowed(self, layouts: list[Layout]) -> Iterator[Layout]:
        """A plugin in a skills folder gives way to an installed one of its name."""
        installed = {
            (layout.install.project, layout.name): layout.install.id
            for layout in layouts
            if not layout.install.id.endswith(SKILLS_FOLDER)
        }
        for layout in layouts:
            winner = installed.get((None, layout.name)) or installed.get((layout.install.project, layout.name))
            if winner and layout.install.id.endswith(SKILLS_FOLDER):
                self._refuse(layout.install.id, SHADOWED.saying(winner=winner), layout.install.origin)
            else:
                yield layout

    def _refuse(self, plugin_id: str, reason: Reason, source: str = "") -> None:
        self._reader.report(Subject("plugins", "plugin", plugin_id, source or self._registry), reason)

    def _is_on(self, plugin_id: str, project: Project | None) -> bool:
        """A list is a set of version constraints, and means on."""
        switch = self._switches[project].get(plugin_id)
        return switch is True or isinstance(switch, list)

    def _off_in(self, plugin_id: str) -> list[str]:
        return [path for path, switches in self._switches_everywhere.items() if switches.get(plugin_id) is False]

    def _from_marketplaces(self) -> Iterator[Install]:
        """In the order of enabledPlugins, which decides whose copy of a shared server starts."""
        registry = read_list(self._reader, self._registry)
        if registry is None or self._config.user.path in self._reader.unavailable:
            self._reader.unavailable.add(self._folder)
        installed = as_map(as_map(registry).get("plugins"))
        enabled = [name for project, names in self._switches.items() for name in names if self._is_on(name, project)]
        for plugin_id in dict.fromkeys([*enabled, *installed]):
            records = [as_map(record) for record in as_list(installed.get(plugin_id))]
            if setting := setting_against(self._config, self._marketplaces.source_of(plugin_id)):
                self._refuse(plugin_id, SWITCHED_OFF.saying(setting=setting))
            elif self._marketplaces.has_dropped(plugin_id):
                self._refuse(plugin_id, MALFORMED.saying(problem="its marketplace does not list it"))
            elif records or self._marketplaces.folder_in_place(plugin_id):
                yield from self._installs(plugin_id, records)
            elif not plugin_id.endswith(SKILLS_FOLDER):
                self._reader.unavailable.add(f"{self._folder}/{plugin_id}")
                is_theirs = plugin_id.endswith(("@builtin", "@synced"))
                self._refuse(
                    plugin_id, NO_COUNTERPART if is_theirs else MALFORMED.saying(problem="it is not installed")
                )

    def _installs(self, plugin_id: str, records: list[Record]) -> list[Install]:
        """One for the user if it is on everywhere, else one for each project that has it on."""
        users_own = next((record for record in records if record.get("scope", "user") in ("user", "managed")), None)
        by_project = {self._project_of(record): record for record in records if record is not users_own}
        # What serves a scope that has no record of its own.
        shared = {} if users_own is None and self._marketplaces.folder_in_place(plugin_id) else users_own
        if shared is not None and self._is_on(plugin_id, None):
            if any(by_project):
                self._refuse(plugin_id, SHADOWED.saying(winner="the user's install"))
            return [self._marketplaces.install(plugin_id, shared, None)._replace(off_in=self._off_in(plugin_id))]
        installs = list(self._in_projects(plugin_id, by_project, shared))
        users_is_unused = users_own is not None and all(install.project in by_project for install in installs)
        if users_is_unused or (None in by_project and not self._config.options.roots):
            self._refuse(plugin_id, _OFF)
        return installs

    def _in_projects(
        self, plugin_id: str, by_project: dict[Project | None, Record], shared: Record | None
    ) -> Iterator[Install]:
        for project in self._config.projects:
            main = self._projects.get(self._config.main_checkouts.get(project.path, ""), project)
            record = by_project.get(project, by_project.get(main, shared))
            if record is not None and project.trusted and self._is_on(plugin_id, project):
                yield self._marketplaces.install(plugin_id, record, project)
            elif project in by_project:
                self._refuse(plugin_id, _OFF if project.trusted else UNTRUSTED.saying(project=project.path))

    def _project_of(self, record: Record) -> Project | None:
        path = as_text(record.get("projectPath"))
        if not os.path.isdir(path):
            return None
        path = os.path.realpath(path)
        return self._projects.get(path) or self._projects.get(repository_of(path, self._config.home))

    def _from_skills_folders(self) -> Iterator[Install]:
        """A skill folder with a manifest is a plugin, and is on unless it is switched off."""
        for folder, project in self._config.scopes("skills"):
            for entry in self._reader.folder(
                Subject("skills", "skill", "skills", folder), self._config.boundary(project)
            ):
                if os.path.isfile(f"{entry.path}/{MANIFEST}") and (install := self._in_folder(entry.path, project)):
                    yield install

    def _in_folder(self, path: str, project: Project | None) -> Install | None:
        found = plugin_in_skills_folder(self._config, path, project)
        if found is None:
            self._reader.unavailable.add(path)
            return None
        plugin_id, manifest = found
        setting = setting_against(self._config, {"source": "skills-dir"})
        if setting or any(is_left_to_plugins(self._config, kind) for kind in KINDS):
            self._refuse(plugin_id, SWITCHED_OFF.saying(setting=setting or PLUGINS_ONLY), path)
            return None
        if self._switches[project].get(plugin_id, manifest.get("defaultEnabled")) is False:
            self._refuse(plugin_id, _OFF, path)
            return None
        off_in = [] if project else self._off_in(plugin_id)
        return Install(plugin_id, path, project, path, self._config.boundary(project) or path, {}, off_in=off_in)
