"""What Claude Code loads from one plugin folder."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from ..._files import is_within
from ..._findings import ADAPTED, IGNORED_FIELDS, MALFORMED, SHADOWED, SWITCHED_OFF, Reason, Subject
from ..._formats import frontmatter
from ..._formats.values import as_list, as_map, as_strings, as_text
from ..._runtime.names import sanitised
from ..model import Command, Handler, Hooks, Plugin, Project, Server, Skill
from .config import Config, merged_map
from .hooks import parse_handlers, projects_without_hooks, switch_that_stops
from .prompts import PromptReader
from .servers import ServerReader, parse_server

OFF_IN_PROJECTS = Reason(
    "off_in_projects", ADAPTED, "It is off in {projects}. Its hooks and servers stay off there; its skills show up."
)

_COMPONENTS = ("skills", "commands", "agents", "hooks", "mcpServers")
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


class Install(NamedTuple):
    id: str
    origin: str
    project: Project | None
    root: str
    boundary: str
    # Its entry in the marketplace, which can declare components too.
    entry: dict[str, Any]
    # The folder is the whole marketplace, and only the entry tells this plugin from its neighbours.
    shares_root: bool
    off_in: Sequence[str] = ()


class ContentsReader:
    def __init__(self, config: Config, install: Install, configured_servers: Sequence[Server]) -> None:
        self._config = config
        self._log = config.log
        self._install = install
        self._configured_servers = configured_servers
        self._name = install.id.rpartition("@")[0] or install.id
        self._root = self._boundary = ""
        self._manifest: dict[str, Any] = {}

    def read(self) -> Plugin | None:
        install = self._install
        if not self._open():
            return None
        prompts = PromptReader(self._log, install.project, self._boundary, self._name)
        skills = {skill.path: skill for skill in self._skills(prompts)}
        described = {**install.entry, **self._manifest}
        claude_only = [
            key for key, place in _CLAUDE_ONLY.items() if described.get(key) or os.path.exists(f"{self._root}/{place}")
        ]
        plugin = Plugin(
            id=install.id,
            name=self._name,
            origin=install.origin,
            project=install.project,
            root=self._root,
            boundary=self._boundary,
            data_folder=f"{self._config.folder}/plugins/data/{sanitised(install.id, '-')}",
            about={key: as_text(described[key]) for key in ("description", "version") if as_text(described.get(key))},
            options=self._options(),
            skills=list(skills.values()),
            commands=list({(it.origin, it.name): it for it in self._commands(prompts)}.values()),
            agents=prompts.agents(self._paths("agents") if self._declared("agents") else [f"{self._root}/agents"]),
            servers=self._servers(),
            hooks=self._hooks(),
            off_in=install.off_in,
            differences=[
                *([IGNORED_FIELDS.saying(fields=", ".join(claude_only))] if claude_only else []),
                *([OFF_IN_PROJECTS.saying(projects=", ".join(install.off_in))] if install.off_in else []),
            ],
        )
        # A file of it that cannot be read today must not cost the plugin what came from that file before.
        if any(is_within(path, self._root) for path in self._log.unavailable):
            self._log.unavailable.add(install.origin)
        return plugin

    def _open(self) -> bool:
        install = self._install
        subject = Subject("plugins", "plugin", install.id, install.origin)
        if not (os.path.isabs(install.root) and os.path.isdir(install.root)):
            self._log.unreadable(subject, f"its folder {install.root} is missing")
            return False
        self._root, self._boundary = os.path.realpath(install.root), os.path.realpath(install.boundary)
        if not is_within(self._root, self._boundary):
            self._log.report(subject, MALFORMED.saying(problem="its folder lies outside its marketplace or project"))
            return False
        path = f"{self._root}/.claude-plugin/plugin.json"
        self._manifest = self._log.json(subject._replace(source=path), self._boundary) or {}
        if path in self._log.unavailable:
            self._log.unavailable.add(install.origin)
            return False
        declarers = [any(key in place for key in _COMPONENTS) for place in (self._manifest, install.entry)]
        if install.entry.get("strict") is False and all(declarers):
            problem = "both its manifest and its marketplace entry, which is not strict, list components"
            self._log.report(subject, MALFORMED.saying(problem=problem))
            return False
        self._name = as_text(self._manifest.get("name")) or self._name
        return True

    def _subject(self, kind: str, name: str, path: str) -> Subject:
        return Subject("plugins", kind, f"{self._name}:{name}", path)

    def _declared(self, key: str) -> list[Any]:
        return [*as_list(self._manifest.get(key)), *as_list(self._install.entry.get(key))]

    def _paths(self, key: str, declared: Any = None) -> list[str]:
        paths = []
        for name in as_strings(self._declared(key) if declared is None else declared):
            path = os.path.normpath(os.path.join(self._root, name))
            if is_within(path, self._root) and os.path.exists(path):
                paths.append(path)
            else:
                problem = f"a path under {key} is missing or leaves the plugin"
                self._log.report(self._subject("component", name, self._root), MALFORMED.saying(problem=problem))
        return paths

    def _skills(self, prompts: PromptReader) -> Iterator[Skill]:
        default = f"{self._root}/skills"
        if self._install.shares_root and self._install.entry.get("skills"):
            paths = self._paths("skills", self._install.entry["skills"])
        else:
            paths = [default, *self._paths("skills")]
            if len(paths) == 1 and not os.path.lexists(default) and os.path.isfile(f"{self._root}/SKILL.md"):
                paths = [self._root]
        paths += [path for path in self._command_paths if os.path.isfile(f"{path}/SKILL.md")]
        for path in dict.fromkeys(paths):
            if os.path.lexists(f"{path}/SKILL.md"):
                skill = prompts.skill(path)
                is_unnamed = skill and path == self._root and not skill.document.fields.get("name")
                yield from filter(None, [skill._replace(name=self._name) if skill and is_unnamed else skill])
            else:
                yield from filter(None, map(prompts.skill_at, prompts.entries(path)))

    @cached_property
    def _command_paths(self) -> list[str]:
        return self._paths("commands") if self._declared("commands") else [f"{self._root}/commands"]

    def _commands(self, prompts: PromptReader) -> Iterator[Command]:
        for path in self._command_paths:
            if not os.path.isfile(f"{path}/SKILL.md"):
                yield from prompts.commands(path)
        for name, value in (item for declared in self._declared("commands") for item in as_map(declared).items()):
            inline = Command(
                name, self._root, self._install.project, frontmatter.parse(as_text(as_map(value).get("content")))
            )
            files = [
                it
                for path in self._paths("commands", as_list(as_map(value).get("source")))
                for it in prompts.commands(path)
            ]
            for command in files[:1] or [inline][: bool(inline.document.body)]:
                fields = {
                    **command.document.fields,
                    **{key: it for key, it in as_map(value).items() if key == "description"},
                }
                yield command._replace(name=name, document=command.document._replace(fields=fields))

    def _json_sources(self, key: str, default: str, kind: str) -> Iterator[tuple[str, Any]]:
        """The default file, declared files and inline objects, each once and without the wrapper that it may have."""
        for path in dict.fromkeys([f"{self._root}/{default}", *self._paths(key)]):
            subject = self._subject(kind, os.path.basename(path), path)._replace(guardrail=key == "hooks")
            values = self._log.json(subject, self._boundary) or {}
            yield path, values.get(key, {} if key == "hooks" else values)
        for declared in self._declared(key):
            if isinstance(declared, dict):
                yield f"{self._root}/.claude-plugin/plugin.json", declared.get(key, declared)

    def _servers(self) -> list[Server]:
        sources = self._json_sources("mcpServers", ".mcp.json", "server")
        listed = {name: (path, raw) for path, values in sources for name, raw in as_map(values).items()}
        servers = []
        for name, (path, raw) in listed.items():
            subject = self._subject("server", name, path)
            server = ServerReader(self._config).admit(subject, parse_server(name, path, self._install.project, raw))
            if server and (twin := self._configured_twin(server)):
                self._log.report(subject, SHADOWED.saying(winner=f"the server {twin.name}"))
            elif server:
                servers.append(server)
        return servers

    def _configured_twin(self, server: Server) -> Server | None:
        twins = (it for it in self._configured_servers if it.project is None)
        return next(
            (it for it in twins if (it.command, it.args, it.url) == (server.command, server.args, server.url)), None
        )

    def _hooks(self) -> Hooks:
        install = self._install
        switch = switch_that_stops(self._config, install.project)
        handlers: list[Handler] = []
        for number, (path, events) in enumerate(
            it for it in self._json_sources("hooks", "hooks/hooks.json", "hook") if it[1]
        ):
            prefix = f"{self._name}:{os.path.basename(path)}:" if number else f"{self._name}:"
            for handler in parse_handlers(self._log, "plugins", path, events, prefix):
                if switch:
                    self._log.report(handler.subject("plugins", path), SWITCHED_OFF.saying(setting=switch))
                else:
                    handlers.append(handler)
        off_in = sorted({*install.off_in, *projects_without_hooks(self._config)}) if handlers else []
        return Hooks(self._name, self._root, install.project, handlers, {"not_in": off_in})

    def _options(self) -> dict[str, str]:
        declared = {key: as_map(value) for key, value in as_map(self._manifest.get("userConfig")).items()}
        configured = merged_map(self._config.layers(None), "pluginConfigs").get(self._install.id)
        values = {key: it["default"] for key, it in declared.items() if "default" in it and not it.get("sensitive")}
        values.update(as_map(as_map(configured).get("options")))
        return {key: ",".join(map(as_text, as_list(value))) for key, value in values.items()}
