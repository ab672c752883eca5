"""What Claude Code loads from one plugin folder."""

from __future__ import annotations

import os
from collections.abc import Iterator
from typing import Any, TypeVar

from ..._base.files import ancestry, is_within
from ..._formats import frontmatter
from ..._formats.values import as_list, as_map, as_text
from ..._model.findings import HELD, IGNORED_FIELDS, SHADOWED, SWITCHED_OFF, Reason
from ..._model.setup import Command, Handler, Hooks, Plugin, Server, Skill
from ..._runtime.rules.names import sanitised
from ..prompts import PromptReader, for_the_user_only
from ..reasons import OFF_IN_PROJECTS
from .config import Config, merged_map
from .hooks import parse_handlers, projects_without_hooks, switch_that_stops, switches, variables
from .http_hooks import within_limits
from .plugin_layout import MANIFEST, Layout
from .server_fields import parse_server
from .server_limits import admit
from .servers import Endpoints

SAME_SERVER = Reason("same_server", HELD, "It is the same as {name}, so Claude Code starts only that. Nothing to do.")

# What only Claude Code can run: the manifest key, and the default place.
_CLAUDE_ONLY = {
    "lspServers": ".lsp.json",
    "outputStyles": "output-styles",
    "monitors": "monitors",
    "workflows": "workflows",
    "themes": "themes",
    "settings": "settings.json",
    "bin": "bin",
}

Prompt = TypeVar("Prompt", Skill, Command)


class ContentsReader:
    def __init__(self, config: Config, layout: Layout, endpoints: Endpoints) -> None:
        self._config = config
        self._reader = config.reader
        self._layout = layout
        self._install = layout.install
        self._endpoints = endpoints
        self._prompts = PromptReader(config.reader, layout.install.project, layout.install.boundary, layout.name)
        self._command_paths = layout.prompt_paths("commands")
        self._described = {**layout.install.entry, **layout.manifest}

    def read(self) -> Plugin:
        install = self._install
        plugin = Plugin(
            id=install.id,
            name=self._layout.name,
            origin=install.origin,
            project=install.project,
            root=install.root,
            boundary=install.boundary,
            data_folder=f"{self._config.folder}/plugins/data/{sanitised(install.id, '-')}",
            about={key: text for key in ("description", "version") if (text := as_text(self._described.get(key)))},
            options=self._options(),
            skills=list({skill.path: _as_offered(skill) for skill in self._skills()}.values()),
            commands=list({(it.origin, it.name): _as_offered(it) for it in self._commands()}.values()),
            agents=self._prompts.agents(self._layout.prompt_paths("agents")),
            servers=list(self._servers()),
            hooks=self._hooks(),
            off_in=install.off_in,
            differences=list(self._differences()),
        )
        # A file of it that cannot be read today must not cost the plugin what came from that file before.
        if any(is_within(path, install.root) for path in self._reader.unavailable):
            self._reader.unavailable.add(install.origin)
        return plugin

    def _differences(self) -> Iterator[Reason]:
        root, off_in = self._install.root, self._install.off_in
        claude_only = [
            key for key, place in _CLAUDE_ONLY.items() if self._described.get(key) or os.path.exists(f"{root}/{place}")
        ]
        if claude_only:
            yield IGNORED_FIELDS.saying(fields=", ".join(claude_only))
        if off_in:
            yield OFF_IN_PROJECTS.saying(projects=", ".join(off_in))

    def _options(self) -> dict[str, str]:
        declared = {key: as_map(value) for key, value in as_map(self._layout.manifest.get("userConfig")).items()}
        configured = merged_map(self._config.layers(None), "pluginConfigs").get(self._install.id)
        values = {key: it["default"] for key, it in declared.items() if "default" in it and not it.get("sensitive")}
        values.update(as_map(as_map(configured).get("options")))
        return {key: ",".join(map(as_text, as_list(value))) for key, value in values.items()}

    def _skills(self) -> Iterator[Skill]:
        paths = dict.fromkeys([*self._layout.skill_paths(), *filter(_is_skill, self._command_paths)])
        # A folder that holds declared skills, or is declared to, only groups them.
        groups = {folder for path in paths for folder in ancestry(path) if not _is_skill(folder)}
        for path in paths:
            if _is_skill(path):
                found = [self._prompts.skill(path)]
            else:
                found = [
                    self._prompts.skill_at(entry) for entry in self._prompts.entries(path) if entry.path not in groups
                ]
            yield from map(self._named, filter(None, found))

    def _named(self, skill: Skill) -> Skill:
        # In the cache, the plugin's folder is named after its version.
        if skill.path == self._install.root and not skill.document.fields.get("name"):
            return skill._replace(name=self._layout.name)
        return skill._replace(name=skill.name.removeprefix(f"{self._layout.name}:"))

    def _commands(self) -> Iterator[Command]:
        for path in self._command_paths:
            if not _is_skill(path):
                yield from self._prompts.commands(path)
        for declared in self._layout.declared("commands"):
            for name, definition in as_map(declared).items():
                if command := self._defined_command(name, as_map(definition)):
                    yield command

    def _defined_command(self, name: str, definition: dict[str, Any]) -> Command | None:
        """One entry of a map of commands: a file under `source`, or the text itself under `content`."""
        paths = self._layout.existing("commands", definition.get("source"))
        if in_files := [command for path in paths for command in self._prompts.commands(path)]:
            origin, document = in_files[0].origin, in_files[0].document
        elif content := as_text(definition.get("content")):
            origin, document = self._install.root, frontmatter.parse(content)
        else:
            return None
        if "description" in definition:
            document = document._replace(fields={**document.fields, "description": definition["description"]})
        return Command(name, origin, self._install.project, document)

    def _json_sources(self, key: str, kind: str, default: str, declared: list[Any]) -> Iterator[tuple[str, Any]]:
        """The default file, declared files and inline objects, each once and without the wrapper that it may have."""
        root = self._install.root
        for path in dict.fromkeys([f"{root}/{default}", *self._layout.existing(key, declared)]):
            subject = self._layout.subject(kind, os.path.basename(path), path)._replace(guardrail=key == "hooks")
            values = self._reader.json(subject, self._install.boundary) or {}
            yield path, values.get(key, {} if key == "hooks" else values)
        for inline in filter(None, map(as_map, declared)):
            yield f"{root}/{MANIFEST}", inline.get(key, inline)

    def _servers(self) -> Iterator[Server]:
        layout, install = self._layout, self._install
        # The entry's servers count only where there is no manifest.
        declared = as_list((layout.manifest or install.entry).get("mcpServers"))
        sources = self._json_sources("mcpServers", "server", ".mcp.json", declared)
        listed = {name: (path, raw) for path, values in sources for name, raw in as_map(values).items()}
        for name, (path, raw) in listed.items():
            subject = layout.subject("server", name, path)
            server = admit(self._config, subject, parse_server(name, path, install.project, raw))
            if server and (twin := self._endpoints.name_of(server)):
                self._reader.report(subject, SAME_SERVER.saying(name=twin))
            elif server:
                # One that is off in some project cannot stand in for a later one there.
                if not install.off_in:
                    self._endpoints.add(server, subject.name)
                yield server

    def _hooks(self) -> Hooks:
        install = self._install
        # The hooks of a plugin that the administrator switches on count as the administrator's.
        is_managed = merged_map(self._config.managed, "enabledPlugins").get(install.id) is True
        switch = switch_that_stops(self._config, install.project, "managed" if is_managed else "")
        handlers = []
        for path, handler in self._handlers():
            if switch:
                self._reader.report(handler.subject("plugins", path), SWITCHED_OFF.saying(setting=switch))
            elif limited := within_limits(self._config, install.project, handler, handler.subject("plugins", path)):
                handlers.append(limited)
        without = self._config.once(projects_without_hooks) if handlers and not is_managed else []
        off = switches(self._config, [*install.off_in, *without], install.id)
        settings = {**off, **variables(self._config, install.project)}
        return Hooks(self._layout.name, install.root, install.project, handlers, settings if handlers else {})

    def _handlers(self) -> Iterator[tuple[str, Handler]]:
        """For each event that it names, the marketplace entry replaces the plugin's own handlers."""
        name, root = self._layout.name, self._install.root
        of_entry = as_map(self._install.entry.get("hooks"))
        declared = as_list(self._layout.manifest.get("hooks"))
        sources = [source for source in self._json_sources("hooks", "hook", "hooks/hooks.json", declared) if source[1]]
        for number, (path, events) in enumerate(sources):
            prefix = f"{name}:{os.path.basename(path)}:" if number else f"{name}:"
            for handler in parse_handlers(self._reader, "plugins", path, events, prefix):
                if handler.event in of_entry:
                    self._reader.report(
                        handler.subject("plugins", path), SHADOWED.saying(winner="the marketplace's hook")
                    )
                else:
                    yield path, handler
        for handler in parse_handlers(self._reader, "plugins", root, of_entry, f"{name}:marketplace.json:"):
            yield root, handler


def _as_offered(prompt: Prompt) -> Prompt:
    """Claude Code does not tell the model of a plugin's skill or command that does not say what it is for."""
    if any(prompt.document.fields.get(key) for key in ("description", "when_to_use")):
        return prompt
    return prompt._replace(document=for_the_user_only(prompt.document))


def _is_skill(path: str) -> bool:
    return os.path.lexists(f"{path}/SKILL.md")
