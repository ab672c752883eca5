"""Walks the folders that agy loads from, as agy does, and hands each file to its check."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from typing import Any

from .._agy import shapes
from .._agy.limits import BYTES_PER_TOKEN
from .._agy.paths import PLAIN_RULES, PLUGIN_MANIFESTS, WORKSPACE_FOLDER
from .._agy.shape import OBJECT, Flaw
from .._base.files import is_within
from .._base.git import find_root
from .._formats.values import as_map, as_text
from .._model.findings import INVALID, OTHER, Reason, Subject
from .._resources.common.budget import over_budget
from .hooks import check_hooks
from .inspection import Inspection, Loadable, Scope, file_subject
from .programs import commands_in
from .prompts import check_agent, check_rule, check_skill
from .servers import check_servers

ENTRY_GONE = Reason(
    "entry_missing",
    INVALID,
    "It lists {path}, where agy finds nothing. Restore that folder, or correct the path: agy does not expand ~.",
)
ENTRY_OUTSIDE = Reason(
    "entry_outside_project", INVALID, "It lists {path}, and agy skips what is outside the repository."
)
NOT_LOADED = Reason(
    "plugin_not_loaded",
    INVALID,
    "An administrator has disabled agy's plugins. Run the migration again to move instructions out of ours.",
)
NO_MANIFEST = Reason("plugin_without_manifest", INVALID, "It has no plugin.json, so agy loads nothing in it.")

# By folder: the resource and kind of its findings, and the files that mark a folder as one item.
_KINDS = {
    "skills": ("skills", "skill", ("SKILL.md",)),
    "agents": ("subagents", "agent", ("agent.md",)),
    "rules": ("memory", "rule", ()),
    "plugins": ("plugins", "plugin", PLUGIN_MANIFESTS),
}


class Layout:
    def __init__(self, inspection: Inspection) -> None:
        self._inspection = inspection
        self._plugin_states: dict[str, Any] = {}
        # By project, and then by real path: agy loads a linked rule once.
        self._always_on: dict[str, dict[str, int]] = {}

    def check(self, projects: Sequence[str]) -> None:
        inspection, paths = self._inspection, self._inspection.paths
        self._check_settings()
        cli = os.path.dirname(paths.settings)
        self._check_plain_rules(Scope(paths.gemini), paths.gemini, paths.config)
        self._check_scope(Scope(paths.config))
        for folder in (paths.gemini, cli):
            self._check_items(Scope(folder), "skills")
        self._check_items(Scope(cli), "rules")
        for project in projects:
            scope = Scope(f"{project}/{WORKSPACE_FOLDER}", project)
            self._check_plain_rules(scope, project, scope.folder)
            self._check_scope(scope)
        for finding in over_budget({it: self._always_on_bytes(it) for it in ("", *projects)}, paths):
            inspection.report(finding.subject, finding.reason)

    def always_on_tokens(self) -> int:
        return self._always_on_bytes("") // BYTES_PER_TOKEN

    def _always_on_bytes(self, project: str) -> int:
        sizes = {**self._always_on.get("", {}), **self._always_on.get(project, {})}
        return sum(sizes.values())

    def _check_settings(self) -> None:
        inspection, paths = self._inspection, self._inspection.paths
        subject = file_subject("permissions", paths.settings)
        settings = inspection.document(subject, shapes.SETTINGS, strict=True)
        # A migrated status line has the user's whole command line as one of its words.
        for words in commands_in(as_text(as_map(settings.get("statusLine")).get("command"))):
            inspection.runs(Subject("preferences", "setting", "statusLine", paths.settings), words, {})
        if settings.get("hooks"):
            inspection.accepts(subject._replace(resource="hooks"), [Flaw("hooks", "is only read from hooks.json")])
        config = inspection.document(file_subject(OTHER, f"{paths.config}/config.json"), OBJECT)
        self._plugin_states = as_map(config.get("plugins"))
        for project in inspection.children(file_subject(OTHER, paths.projects)):
            if project.name.endswith(".json"):
                inspection.document(project, shapes.PROJECT)

    def _check_scope(self, scope: Scope) -> None:
        if self._inspection.exists(file_subject(OTHER, scope.folder)):
            check_servers(self._inspection, scope)
            check_hooks(self._inspection, scope)
            for kind in _KINDS:
                if not (scope.is_plugin and kind == "plugins"):
                    self._check_items(scope, kind)

    def _check_items(self, scope: Scope, kind: str) -> None:
        resource, noun, _marks = _KINDS[kind]
        manifest = file_subject(resource, f"{scope.folder}/{kind}.json")
        direct = self._inspection.children(Subject(resource, noun, kind, f"{scope.folder}/{kind}"))
        listed, hidden = self._listed(scope, kind, manifest, set())
        for item in dict.fromkeys(it for it in (*direct, *listed) if it.name not in hidden):
            if kind == "skills":
                check_skill(self._inspection, item)
            elif kind == "agents":
                check_agent(self._inspection, scope, item)
            elif kind == "rules":
                self._check_rule(scope, item, is_plain=scope.is_plugin and item.name == "AGENTS.md")
            else:
                self._check_plugin(scope, item)

    def _listed(self, scope: Scope, kind: str, manifest: Subject, seen: set[str]) -> tuple[list[Subject], set[str]]:
        """The items that a manifest such as skills.json adds, and the names that it hides."""
        if os.path.realpath(manifest.source) in seen:
            return [], set()
        seen.add(os.path.realpath(manifest.source))
        content = self._inspection.document(manifest, shapes.MANIFEST, bom=False)
        items = []
        for key in ("entries", "inherits"):
            for entry in content.get(key) or ():
                path = self._followed(scope, kind, manifest, entry["path"])
                if not path:
                    continue
                only, excluded = set(entry.get("include_only") or ()), set(entry.get("exclude") or ())
                if key == "inherits":
                    found = self._listed(scope, kind, file_subject(manifest.resource, path), seen)[0]
                    items += [it for it in found if it.name not in excluded and (not only or it.name in only)]
                else:
                    items += [it for it in self._at(kind, path, only) if it.name not in excluded]
        return items, set(content.get("exclude") or ())

    def _followed(self, scope: Scope, kind: str, manifest: Subject, listed: str) -> str | None:
        root = find_root(scope.project) or scope.project if scope.project else ""
        starts = [scope.project, root] if scope.project and not scope.is_plugin else [scope.folder]
        path = next(filter(os.path.exists, (os.path.normpath(os.path.join(it, listed)) for it in starts)), None)
        if path is None:
            self._inspection.report(manifest, ENTRY_GONE.saying(path=listed))
        elif root and kind in ("skills", "plugins") and not is_within(os.path.realpath(path), root):
            self._inspection.report(manifest, ENTRY_OUTSIDE.saying(path=listed))
            return None
        else:
            self._inspection.depends(manifest, self._inspection.sources.holding(path))
        return path

    def _at(self, kind: str, path: str, only: set[str]) -> Iterator[Subject]:
        """An entry names one item, or a folder of them."""
        resource, noun, marks = _KINDS[kind]
        subject = Subject(resource, noun, os.path.basename(path), path)
        if os.path.isfile(path) or any(os.path.exists(f"{path}/{mark}") for mark in marks):
            yield subject
        elif only:
            yield from (subject._replace(name=name, source=f"{path}/{name}") for name in sorted(only))
        else:
            yield from self._inspection.children(subject)

    def _check_plain_rules(self, scope: Scope, *folders: str) -> None:
        for path in (f"{folder}/{name}" for folder in folders for name in PLAIN_RULES):
            self._check_rule(scope, Subject("memory", "rule", os.path.basename(path), path), is_plain=True)

    def _check_rule(self, scope: Scope, subject: Subject, *, is_plain: bool) -> None:
        if size := check_rule(self._inspection, subject, is_plain=is_plain):
            self._always_on.setdefault(scope.project, {})[os.path.realpath(subject.source)] = size

    def _check_plugin(self, around: Scope, plugin: Subject) -> None:
        inspection, folder = self._inspection, plugin.source
        enabled = as_map(self._plugin_states.get(plugin.name)).get("enabled")
        if enabled is False or not (inspection.exists(plugin) and os.path.isdir(folder)):
            return
        path = next(filter(os.path.lexists, (f"{folder}/{name}" for name in PLUGIN_MANIFESTS)), None)
        if inspection.plugins_disabled:
            inspection.report(plugin, NOT_LOADED)
        elif path is None:
            inspection.report(plugin, NO_MANIFEST)
        elif not inspection.document(plugin._replace(source=path), shapes.PLUGIN).get("disabled") or enabled:
            scope = Scope(folder, around.project, is_plugin=True)
            inspection.loadable.append(Loadable(scope, plugin, {}))
            self._check_scope(scope)
