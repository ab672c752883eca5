"""Plugins: which are on, and what Codex loads from each."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from typing import Any

from ..._base.errors import UnreadableError
from ..._base.files import is_folder, is_within
from ..._formats.values import as_list, as_map, as_strings, as_text
from ..._model.findings import IGNORED_FIELDS, MALFORMED, SHADOWED, SWITCHED_OFF, UNTRUSTED, Reason, Subject
from ..._model.setup import Handler, Hooks, Plugin, Project, Server, Skill
from ..prompts import PromptReader
from ..reasons import OFF_IN_PROJECTS
from .config import Config, overlaid, value_in
from .hook_trust import plugin_hash
from .hooks import Declaration, HookReader
from .servers import admit, parse_server
from .skills import SkillReader

_ID = re.compile(r"(\w[\w.-]*)@(\w[\w.-]*)")
_MANIFESTS = (".codex-plugin/plugin.json", ".claude-plugin/plugin.json")
# Where Codex puts the skills that it makes of a plugin's commands.
_FROM_COMMANDS = ".codex-plugin/migrated-command-skills"
_SERVER_SWITCHES = ("enabled", "enabled_tools", "disabled_tools", "default_tools_approval_mode", "tools")


def read_plugins(config: Config, configured_servers: Sequence[Server]) -> list[Plugin]:
    taken = {(server.project, server.name): server.origin for server in configured_servers}
    plugins = []
    for plugin_id, project, origin in _in_use(config):
        subject = Subject("plugins", "plugin", plugin_id, origin)
        try:
            plugin = _Contents(config, subject, project, taken).read()
        except UnreadableError as error:
            config.reader.unreadable(subject, f"{error.path}: {error.problem}")
        else:
            plugins += [plugin] if plugin else []
    return plugins


def _is_on(config: Config, project: Project | None, plugin_id: str) -> bool:
    table = config.value(project, "plugins", plugin_id)
    return isinstance(table, dict) and table.get("enabled", True) is True and config.has_feature(project, "plugins")


def _in_use(config: Config) -> Iterator[tuple[str, Project | None, str]]:
    """Once for the user if it is on everywhere, else once for each project that switches it on."""

    def refuse(plugin_id: str, path: str, reason: Reason) -> None:
        config.reader.report(Subject("plugins", "plugin", plugin_id, path), reason)

    listed: dict[str, str] = dict.fromkeys(sorted(as_map(config.value(None, "plugins"))), config.user.path)
    for plugin_id in listed:
        if _is_on(config, None, plugin_id):
            yield plugin_id, None, f"{config.folder}/plugins/{plugin_id}"
        else:
            setting = "enabled = false" if config.has_feature(None, "plugins") else "features.plugins"
            refuse(plugin_id, config.user.path, SWITCHED_OFF.saying(setting=setting))
    for project in config.projects:
        layer = config.own_layer(project)
        for plugin_id in as_map(layer.values.get("plugins")):
            listed[plugin_id] = layer.path
            if not project.trusted:
                refuse(plugin_id, layer.path, UNTRUSTED.saying(project=project.path))
            elif _is_on(config, project, plugin_id) and not _is_on(config, None, plugin_id):
                yield plugin_id, project, f"{layer.path}/{plugin_id}"
    for marketplace in _subfolders(config, f"{config.folder}/plugins/cache"):
        for plugin in _subfolders(config, marketplace.path):
            if (plugin_id := f"{plugin.name}@{marketplace.name}") not in listed:
                refuse(plugin_id, plugin.path, SWITCHED_OFF.saying(setting="config.toml does not list it"))


def _subfolders(config: Config, path: str) -> list[os.DirEntry[str]]:
    entries = config.reader.folder(Subject("plugins", "plugin list", os.path.basename(path), path))
    return [entry for entry in entries if is_folder(entry) and not entry.name.startswith(".")]


def _precedence(version: str) -> tuple[bool, list[int], bool, str]:
    release = re.fullmatch(r"(\d{1,18})\.(\d{1,18})\.(\d{1,18})(-[^+]*)?(?:\+.*)?", version)
    numbers = [int(number) for number in release.groups()[:3]] if release else []
    return version == "local", numbers, bool(release and not release[4]), version


def _with_claude_names(text: str) -> str:
    """A plugin's variables have two names each in Codex. The resources fill in the longer ones."""
    return re.sub(r"\$\{(PLUGIN_(?:ROOT|DATA))\}", r"${CLAUDE_\1}", text)


class _Contents:
    def __init__(
        self, config: Config, subject: Subject, project: Project | None, taken: dict[tuple[Project | None, str], str]
    ) -> None:
        self._config = config
        self._reader = config.reader
        self._plugin = subject
        self._id = subject.name
        self._project = project
        # The servers that are known so far. Codex has one name space for all, and the first of a name stays.
        self._taken = taken
        self._name = self._root = self._manifest_path = ""
        self._manifest: dict[str, Any] = {}

    def read(self) -> Plugin | None:
        config = self._config
        if not self._open():
            return None
        others = [] if self._project else config.unscoped.projects
        off_in = [it.path for it in others if not _is_on(config.unscoped, it, self._id)]
        has_apps = self._manifest.get("apps") or os.path.exists(f"{self._root}/.app.json")
        plugin = Plugin(
            id=self._id,
            name=self._name,
            origin=self._plugin.source,
            project=self._project,
            root=self._root,
            boundary=self._root,
            data_folder=f"{config.folder}/plugins/data/{self._id.replace('@', '-')}",
            about={key: text for key in ("description", "version") if (text := as_text(self._manifest.get(key)))},
            options={},
            skills=list(self._skills()),
            commands=(),
            agents=(),
            servers=list(self._servers()),
            hooks=self._hooks(off_in),
            off_in=off_in,
            differences=[
                *([IGNORED_FIELDS.saying(fields="apps")] if has_apps else []),
                *([OFF_IN_PROJECTS.saying(projects=", ".join(off_in))] if off_in else []),
            ],
        )
        if any(is_within(path, self._root) for path in self._reader.unavailable):
            self._reader.unavailable.add(plugin.origin)
        return plugin

    def _open(self) -> bool:
        parts = _ID.fullmatch(self._id)
        if not parts:
            self._reader.report(self._plugin, MALFORMED.saying(problem="its id is not name@marketplace"))
            return False
        folder = f"{self._config.folder}/plugins/cache/{parts[2]}/{parts[1]}"
        versions = [entry.name for entry in _subfolders(self._config, folder)]
        if not versions:
            raise UnreadableError(folder, "it is missing")
        self._root = os.path.realpath(f"{folder}/{max(versions, key=_precedence)}")
        self._manifest_path = next(filter(os.path.isfile, (f"{self._root}/{name}" for name in _MANIFESTS)), "")
        if not self._manifest_path:
            raise UnreadableError(self._root, "it has no manifest")
        manifest = self._reader.json(self._plugin._replace(source=self._manifest_path), self._root)
        if manifest is None:
            self._reader.unavailable.add(self._plugin.source)
            return False
        self._manifest = manifest
        self._name = as_text(manifest.get("name")).strip() or parts[1]
        return True

    def _subject(self, kind: str, name: str, path: str) -> Subject:
        return Subject("plugins", kind, f"{self._name}:{name}", path, guardrail=kind == "hook")

    def _paths(self, key: str, default: str) -> list[str]:
        """What the manifest declares replaces the default place."""
        paths = []
        for name in as_strings(self._manifest.get(key)):
            path = os.path.normpath(os.path.join(self._root, name))
            if name.startswith("./") and is_within(path, self._root) and os.path.exists(path):
                paths.append(path)
            else:
                problem = f"a path under {key} is missing, leaves the plugin or does not start with ./"
                self._reader.report(self._subject("component", name, self._root), MALFORMED.saying(problem=problem))
        return list(dict.fromkeys(paths)) or ([] if self._inline(key) else [f"{self._root}/{default}"])

    def _inline(self, key: str) -> list[dict[str, Any]]:
        return [declared for declared in as_list(self._manifest.get(key)) if isinstance(declared, dict)]

    def _skills(self) -> Iterator[Skill]:
        skills, prompts = SkillReader(self._config), PromptReader(self._reader, self._project, self._root, self._name)
        for path in dict.fromkeys([*self._paths("skills", "skills"), f"{self._root}/{_FROM_COMMANDS}"]):
            for skill in skills.found(prompts, path, self._project):
                subject = self._subject("skill", skill.name, f"{skill.path}/SKILL.md")
                if limited := skills.limited(skill, subject, self._root):
                    yield limited
                else:
                    self._reader.report(subject, SWITCHED_OFF.saying(setting="skills.config"))

    def _servers(self) -> Iterator[Server]:
        config = self._config
        files = [(self._manifest_path, declared) for declared in self._inline("mcpServers")]
        for path in self._paths("mcpServers", ".mcp.json"):
            files.append(
                (path, self._reader.json(self._subject("server", os.path.basename(path), path), self._root) or {})
            )
        allow_list = value_in([config.requirements], "plugins", self._id, "mcp_servers")
        for path, values in files:
            for name, raw in as_map(values.get("mcpServers", values.get("mcp_servers", values))).items():
                subject = self._subject("server", name, path)
                switches = as_map(config.value(self._project, "plugins", self._id, "mcp_servers", name))
                switched = overlaid(raw, {key: switches[key] for key in _SERVER_SWITCHES if key in switches})
                server = admit(config, subject, parse_server(name, path, self._project, switched), allow_list)
                if server and (winner := self._taken.get((None, name)) or self._taken.get((self._project, name))):
                    self._reader.report(subject, SHADOWED.saying(winner=f"the server of that name in {winner}"))
                elif server:
                    self._taken[self._project, name] = path
                    yield self._in_its_plugin(server)

    def _in_its_plugin(self, server: Server) -> Server:
        if cwd := _with_claude_names(server.cwd):
            cwd = os.path.normpath(cwd if cwd.startswith(("/", "${")) else f"${{CLAUDE_PLUGIN_ROOT}}/{cwd}")
        return server._replace(
            command=_with_claude_names(server.command),
            args=[_with_claude_names(arg) for arg in server.args],
            env={name: _with_claude_names(value) for name, value in server.env.items()},
            cwd=cwd,
        )

    def _hooks(self, off_in: Sequence[str]) -> Hooks:
        hooks = HookReader(self._config)
        inline = enumerate(self._inline("hooks"))
        files = [(self._manifest_path, f"plugin.json#hooks[{index}]", it.get("hooks")) for index, it in inline]
        for path in self._paths("hooks", "hooks/hooks.json"):
            events = hooks.events_in(self._subject("hook", os.path.basename(path), path), self._root)
            files.append((path, path[len(self._root) + 1 :], events))
        files = [file for file in files if file[2]]
        content_hash = plugin_hash(self._root) if files else None
        handlers: list[Handler] = []
        for number, (path, name, events) in enumerate(files):
            prefix = f"{self._name}:{name}:" if number else f"{self._name}:"
            declared = Declaration(path, self._project, events, [f"{self._id}:{name}"], "plugins", prefix, content_hash)
            for handler in hooks.handlers(declared):
                command = _with_claude_names(handler.fields["command"])
                handlers.append(handler._replace(fields={**handler.fields, "command": command}))
        return Hooks(self._name, self._root, self._project, handlers, hooks.settings(self._project, off_in))
