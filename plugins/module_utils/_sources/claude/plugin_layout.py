"""Where one plugin keeps its components, by its manifest and its marketplace entry."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import Any, NamedTuple

from ..._base.files import is_within
from ..._formats.values import as_list, as_strings, as_text
from ..._model.findings import MALFORMED, Subject
from ..._model.setup import Project
from ..reader import SourceReader
from .config import Config

MANIFEST = ".claude-plugin/plugin.json"
SKILLS_FOLDER = "@skills-dir"

_COMPONENTS = ("skills", "commands", "agents", "hooks")


class Install(NamedTuple):
    id: str
    origin: str
    project: Project | None
    root: str
    boundary: str
    # Its entry in the marketplace, which can declare components too.
    entry: dict[str, Any]
    # The folder is the whole marketplace, and only the entry tells this plugin from its neighbours.
    shares_root: bool = False
    off_in: Sequence[str] = ()


class Layout(NamedTuple):
    reader: SourceReader
    # With its root and boundary resolved.
    install: Install
    manifest: dict[str, Any]

    @property
    def name(self) -> str:
        return as_text(self.manifest.get("name")) or self.install.id.rpartition("@")[0] or self.install.id

    def subject(self, kind: str, name: str, path: str) -> Subject:
        return Subject("plugins", kind, f"{self.name}:{name}", path)

    def declared(self, key: str) -> list[Any]:
        return [*as_list(self.manifest.get(key)), *as_list(self.install.entry.get(key))]

    def existing(self, key: str, declared: Any) -> list[str]:
        """The paths among the declared values, with a finding for each that leads nowhere."""
        root = self.install.root
        paths = []
        for name in as_strings(declared):
            path = os.path.normpath(os.path.join(root, name))
            if is_within(path, root) and os.path.exists(path):
                paths.append(path)
            else:
                problem = f"a path under {key} is missing or leaves the plugin"
                self.reader.report(self.subject("component", name, root), MALFORMED.saying(problem=problem))
        return paths

    def prompt_paths(self, key: str) -> list[str]:
        """For commands and agents. The manifest replaces the default folder, and the entry adds to either."""
        default = [] if self.manifest.get(key) is not None else [f"{self.install.root}/{key}"]
        return list(dict.fromkeys([*default, *self.existing(key, self.declared(key))]))

    def skill_paths(self) -> list[str]:
        """Each is one skill, or a folder of them."""
        install = self.install
        if install.shares_root and install.entry.get("skills"):
            return self.existing("skills", install.entry["skills"])
        default, declared = f"{install.root}/skills", self.existing("skills", self.declared("skills"))
        if declared or os.path.lexists(default):
            return [default, *declared]
        # In a skills folder, the plugin's own SKILL.md is an ordinary skill.
        is_one_skill = os.path.isfile(f"{install.root}/SKILL.md") and not install.id.endswith(SKILLS_FOLDER)
        return [install.root] if is_one_skill else []


def open_plugin(reader: SourceReader, install: Install) -> Layout | None:
    """None, with a finding, for a plugin that does not load."""
    subject = Subject("plugins", "plugin", install.id, install.origin)
    if not (os.path.isabs(install.root) and os.path.isdir(install.root)):
        reader.unreadable(subject, f"its folder {install.root} is missing")
        return None
    install = install._replace(root=os.path.realpath(install.root), boundary=os.path.realpath(install.boundary))
    if not is_within(install.root, install.boundary):
        reader.report(subject, MALFORMED.saying(problem="its folder lies outside its marketplace or project"))
        return None
    path = f"{install.root}/{MANIFEST}"
    manifest = reader.json(subject._replace(source=path), install.boundary)
    if path in reader.unavailable:
        reader.unavailable.add(install.origin)
        return None
    if manifest and install.entry.get("strict") is False and any(key in install.entry for key in _COMPONENTS):
        problem = "it has a manifest, yet its marketplace entry lists components and is not strict"
        reader.report(subject, MALFORMED.saying(problem=problem))
        return None
    return Layout(reader, install, manifest or {})


def plugin_in_skills_folder(config: Config, path: str, project: Project | None) -> tuple[str, dict[str, Any]] | None:
    """The id and manifest of the plugin that a skill folder is, if it has a manifest that can be read."""
    folder = os.path.basename(path)
    manifest = config.reader.json(Subject("plugins", "plugin", folder, f"{path}/{MANIFEST}"), config.boundary(project))
    return None if manifest is None else ((as_text(manifest.get("name")) or folder) + SKILLS_FOLDER, manifest)
