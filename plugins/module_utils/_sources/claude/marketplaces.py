"""The marketplaces that plugins come from, and the folder that each plugin is loaded from."""

from __future__ import annotations

import os
import re
from typing import Any

from ..._formats.values import as_list, as_map, as_text
from ..._model.findings import Subject
from ..._model.setup import Project
from ..reader import SourceReader
from .plugin_layout import Install

_CATALOGUE = ".claude-plugin/marketplace.json"
_KNOWN = "known_marketplaces.json"


def read_list(reader: SourceReader, path: str) -> dict[str, Any] | None:
    return reader.json(Subject("plugins", "plugin list", os.path.basename(path), path))


class Marketplaces:
    def __init__(self, reader: SourceReader, plugins_folder: str) -> None:
        self._reader = reader
        self._folder = plugins_folder
        self._known = read_list(reader, f"{plugins_folder}/{_KNOWN}") or {}
        self._catalogues: dict[str, dict[str, dict[str, Any]] | None] = {}

    def has_dropped(self, plugin_id: str) -> bool:
        """Claude Code stops loading a plugin that its catalogue drops. A catalogue that is gone says nothing."""
        name, _, marketplace = plugin_id.rpartition("@")
        catalogue = self._catalogue(marketplace)
        return catalogue is not None and name not in catalogue

    def source_of(self, plugin_id: str) -> dict[str, Any]:
        return as_map(as_map(self._known.get(plugin_id.rpartition("@")[2])).get("source"))

    def folder_in_place(self, plugin_id: str) -> str | None:
        """A marketplace that is a folder serves its plugins from there, installed or not. The cache may be stale."""
        marketplace, source = plugin_id.rpartition("@")[2], self._entry(plugin_id).get("source")
        if self.source_of(plugin_id).get("source") == "directory" and isinstance(source, str):
            return os.path.join(self._location(marketplace), source)
        return None

    def install(self, plugin_id: str, record: dict[str, Any], project: Project | None) -> Install:
        entry, location = self._entry(plugin_id), self._location(plugin_id.rpartition("@")[2])
        # Its entry may have declared components, which a list that cannot be read must not take away.
        if self._reader.unavailable & {f"{self._folder}/{_KNOWN}", f"{location}/{_CATALOGUE}"}:
            self._reader.unavailable.add(f"{self._folder}/{plugin_id}")
        if root := self.folder_in_place(plugin_id):
            boundary = location
        else:
            root = boundary = self._cached_folder(plugin_id, record)
            # What the entry said when this version was installed.
            entry = as_map(record.get("entryDeclarations")) or entry
        source = entry.get("source", entry.get("relativeSource"))
        shares_root = isinstance(source, str) and os.path.normpath(source) == "."
        return Install(plugin_id, f"{self._folder}/{plugin_id}", project, root, boundary, entry, shares_root)

    def _cached_folder(self, plugin_id: str, record: dict[str, Any]) -> str:
        """The first registry format has no scopes, and Claude Code goes by its version instead of its path."""
        name, _, marketplace = plugin_id.rpartition("@")
        version = re.sub(r"[^\w.-]", "-", as_text(record.get("version")))
        by_version = f"{self._folder}/cache/{marketplace}/{name}/{version}"
        is_first_format = "scope" not in record and version and os.path.isdir(by_version)
        return by_version if is_first_format else as_text(record.get("installPath"))

    def _location(self, marketplace: str) -> str:
        return as_text(as_map(self._known.get(marketplace)).get("installLocation"))

    def _entry(self, plugin_id: str) -> dict[str, Any]:
        name, _, marketplace = plugin_id.rpartition("@")
        return (self._catalogue(marketplace) or {}).get(name, {})

    def _catalogue(self, marketplace: str) -> dict[str, dict[str, Any]] | None:
        if marketplace not in self._catalogues:
            location = self._location(marketplace)
            path = f"{location}/{_CATALOGUE}"
            listed = as_map(read_list(self._reader, path)).get("plugins") if os.path.isdir(location) else None
            entries = {as_text(entry.get("name")): entry for entry in map(as_map, as_list(listed))}
            self._catalogues[marketplace] = entries if isinstance(listed, list) else None
        return self._catalogues[marketplace]
