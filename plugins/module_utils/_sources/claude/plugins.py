"""Which plugins are in use, and where each is loaded from."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from typing import Any

from ..._findings import MALFORMED, NO_COUNTERPART, SHADOWED, SWITCHED_OFF, UNTRUSTED, Reason, Subject
from ..._formats.values import as_list, as_map, as_text
from ..model import Plugin, Project, Server
from ..projects import repository_of
from .config import Config, merged_map
from .plugin_contents import ContentsReader, Install
from .prompts import is_plugin_folder


def _is_on(value: Any) -> bool:
    """A list is a set of version constraints, and means on."""
    return value is True or isinstance(value, list)


class PluginReader:
    def __init__(self, config: Config, configured_servers: Sequence[Server]) -> None:
        self._config = config
        self._log = config.log
        self._folder = f"{config.folder}/plugins"
        self._configured_servers = configured_servers
        self._catalogues: dict[str, dict[str, Any]] = {}
        self._switches = {
            project: merged_map(config.layers(project), "enabledPlugins") for project in (None, *config.projects)
        }
        self._projects = {project.path: project for project in config.projects}
        self._marketplaces = self._registry_file("known_marketplaces.json") or {}

    def read(self) -> list[Plugin]:
        registry = self._registry_file("installed_plugins.json")
        if registry is None or self._config.user.path in self._log.unavailable:
            self._log.unavailable.add(self._folder)
        installed = as_map(as_map(registry).get("plugins"))
        installs = [*self._from_skills_folders()]
        for plugin_id, records in installed.items():
            installs += self._from_registry(plugin_id, [as_map(record) for record in as_list(records)])
        for plugin_id, value in self._switches[None].items():
            if _is_on(value) and plugin_id not in installed and not plugin_id.endswith("@skills-dir"):
                is_theirs = plugin_id.endswith(("@builtin", "@synced"))
                self._log.unavailable.add(f"{self._folder}/{plugin_id}")
                self._refuse(
                    plugin_id, NO_COUNTERPART if is_theirs else MALFORMED.saying(problem="it is not installed")
                )
        plugins = (ContentsReader(self._config, install, self._configured_servers).read() for install in installs)
        return [plugin for plugin in plugins if plugin]

    def _registry_file(self, name: str) -> dict[str, Any] | None:
        return self._log.json(Subject("plugins", "plugin list", name, f"{self._folder}/{name}"))

    def _refuse(self, plugin_id: str, reason: Reason) -> None:
        self._log.report(Subject("plugins", "plugin", plugin_id, f"{self._folder}/installed_plugins.json"), reason)

    def _off_in(self, plugin_id: str) -> list[str]:
        return [it.path for it, switches in self._switches.items() if it and switches.get(plugin_id) is False]

    def _from_registry(self, plugin_id: str, records: list[dict[str, Any]]) -> Iterator[Install]:
        """One install for the user if it is on everywhere, else one for each project that has it on."""
        users_own = next((record for record in records if record.get("scope", "user") in ("user", "managed")), None)
        by_project = {self._project_of(record): record for record in records if record is not users_own}
        if users_own is not None and _is_on(self._switches[None].get(plugin_id)):
            yield self._install(plugin_id, users_own, None)._replace(off_in=self._off_in(plugin_id))
            for _ in filter(None, by_project):
                self._refuse(plugin_id, SHADOWED.saying(winner="the user's install"))
            return
        users_is_used = False
        for project in self._config.projects:
            record = by_project.get(project, users_own)
            if record is not None and project.trusted and _is_on(self._switches[project].get(plugin_id)):
                users_is_used |= record is users_own
                yield self._install(plugin_id, record, project)
            elif project in by_project:
                off = SWITCHED_OFF.saying(setting="enabledPlugins")
                self._refuse(plugin_id, off if project.trusted else UNTRUSTED.saying(project=project.path))
        if (users_own is not None and not users_is_used) or (None in by_project and not self._config.options.roots):
            self._refuse(plugin_id, SWITCHED_OFF.saying(setting="enabledPlugins"))

    def _project_of(self, record: dict[str, Any]) -> Project | None:
        path = as_text(record.get("projectPath"))
        if not os.path.isdir(path):
            return None
        path = os.path.realpath(path)
        return self._projects.get(path) or self._projects.get(repository_of(path, self._config.home))

    def _install(self, plugin_id: str, record: dict[str, Any], project: Project | None) -> Install:
        name, _, marketplace = plugin_id.rpartition("@")
        known = as_map(self._marketplaces.get(marketplace))
        location = as_text(known.get("installLocation"))
        is_local = as_map(known.get("source")).get("source") == "directory"
        declared = as_map(record.get("entryDeclarations"))
        entry = declared if declared and not is_local else self._catalogue(location).get(name, declared)
        source = entry.get("source", entry.get("relativeSource"))
        root = boundary = as_text(record.get("installPath"))
        if is_local and isinstance(source, str):
            # A marketplace that is a folder is used in place; the copy in the cache may be stale.
            root, boundary = os.path.join(location, source), location
        elif "scope" not in record:
            version = re.sub(r"[^\w.-]", "-", as_text(record.get("version")))
            cached = f"{self._folder}/cache/{marketplace}/{name}/{version}"
            root = boundary = cached if os.path.isdir(cached) else root
        shares_root = isinstance(source, str) and os.path.normpath(source) == "."
        return Install(plugin_id, f"{self._folder}/{plugin_id}", project, root, boundary, entry, shares_root)

    def _catalogue(self, location: str) -> dict[str, Any]:
        if location not in self._catalogues:
            path = f"{location}/.claude-plugin/marketplace.json"
            subject = Subject("plugins", "plugin list", "marketplace.json", path)
            listed = as_list(as_map(self._log.json(subject) if os.path.isfile(path) else None).get("plugins"))
            self._catalogues[location] = {as_text(entry.get("name")): entry for entry in map(as_map, listed)}
        return self._catalogues[location]

    def _from_skills_folders(self) -> Iterator[Install]:
        """A skill folder with a manifest is a plugin, and is on unless it is switched off."""
        for folder, project in self._config.scopes("skills"):
            boundary = self._config.boundary(project)
            for entry in self._log.folder(Subject("skills", "skill", "skills", folder), boundary):
                if not is_plugin_folder(entry.path):
                    continue
                path = f"{entry.path}/.claude-plugin/plugin.json"
                manifest = self._log.json(Subject("plugins", "plugin", entry.name, path), boundary)
                plugin_id = f"{as_text(as_map(manifest).get('name')) or entry.name}@skills-dir"
                if manifest is None:
                    self._log.unavailable.add(entry.path)
                elif self._switches[project].get(plugin_id, manifest.get("defaultEnabled")) is False:
                    self._refuse(plugin_id, SWITCHED_OFF.saying(setting="enabledPlugins"))
                else:
                    off_in = [] if project else self._off_in(plugin_id)
                    yield Install(plugin_id, entry.path, project, entry.path, boundary or entry.path, {}, False, off_in)
