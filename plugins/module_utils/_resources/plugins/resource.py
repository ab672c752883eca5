"""Each plugin in use becomes a native one.

Its own files go, unchanged, into a subfolder that agy does not load from and that CLAUDE_PLUGIN_ROOT points at.
What agy loads is generated beside that, by the converters of the other resources.
"""

from __future__ import annotations

import os

from ..._agy.paths import SERVERS_FILE, SERVERS_KEY
from ..._base.errors import UnreadableError
from ..._base.files import encode_json
from ..._convert.endpoint import of_source
from ..._convert.server import convert as convert_server
from ..._convert.server import is_bridged
from ..._convert.skill import command_files, lost_limits, name_skills, not_among, skill_files, with_paths_from
from ..._convert.variables import USER_CONFIG, fill, option_variable
from ..._model.artifacts import NODE, Artifact, File, Item, Keep, Key, Link
from ..._model.findings import RENAMED, UNREADABLE, UNSUPPORTED, Finding, Reason, Subject, by_policy, with_differences
from ..._model.options import BRIDGE_REMOTE_MCP
from ..._model.setup import Handler, Hooks, Plugin, Skill
from ..common.agents import agent_files
from ..common.context import Context, Translation
from ..common.destination import Destination
from ..common.dispatcher import add_hooks
from ..common.server_names import installed_servers
from ..common.skill_names import plugin_folder, plugin_skills
from .files import PluginFiles

DISABLED = Reason("plugins_disabled", UNSUPPORTED, "An administrator has disabled agy's plugins, so it would not load.")

ORIGINAL_FILES = "source"
# An option is filled in wherever the plugin names it.
MAX_OPTION_CHARACTERS = 16_384


def translate(context: Context) -> Translation:
    for plugin in context.setup.plugins:
        subject = Subject("plugins", "plugin", plugin.id, plugin.root)
        destination = Destination(context, plugin.project)
        ban = context.options.policy.against_plugin([plugin.id, plugin.name])
        by_admin = DISABLED if context.plugins_disabled else None
        refusal = by_policy(ban) or by_admin or destination.refusal(destination.has("plugins", plugin.origin))
        try:
            yield (
                _refused(plugin, subject, refusal)
                if refusal
                else _Conversion(context, destination, plugin).item(subject)
            )
        except UnreadableError as error:
            yield Keep(plugin.origin)
            yield _refused(plugin, subject, UNREADABLE.saying(problem=f"{error.path}: {error.problem}"))


def _refused(plugin: Plugin, subject: Subject, reason: Reason) -> Finding:
    guards = any(handler.subject("plugins", plugin.root).guardrail for handler in plugin.hooks.handlers)
    return Finding(subject._replace(guardrail=guards), reason)


class _Conversion:
    def __init__(self, context: Context, destination: Destination, plugin: Plugin) -> None:
        if any(len(value) > MAX_OPTION_CHARACTERS for value in plugin.options.values()):
            raise UnreadableError(plugin.root, f"an option is past the limit of {MAX_OPTION_CHARACTERS:,} characters")
        self._context = context
        self._destination = destination
        self._plugin = plugin
        self._folder = plugin_folder(context, plugin)
        self._name = os.path.basename(self._folder)
        self._root = f"{self._folder}/{ORIGINAL_FILES}"
        self._env = {"CLAUDE_PLUGIN_ROOT": self._root, "CLAUDE_PLUGIN_DATA": plugin.data_folder}
        self._placeholders = {**self._env, **{USER_CONFIG + key: value for key, value in plugin.options.items()}}
        self._files = PluginFiles(plugin, self._root)
        self._artifacts: list[Artifact] = [*self._files.nodes]
        self._findings: list[Finding] = []
        self._needs_runtime = False

    def item(self, subject: Subject) -> Item:
        plugin = self._plugin
        self._add_prompts()
        self._add_servers()
        # Last, so that agy never loads half a plugin.
        manifest = {"name": self._name, "description": f"The {plugin.name} plugin.", **plugin.about}
        self._artifacts.append(File(f"{self._folder}/plugin.json", encode_json(manifest)))
        renamed = [RENAMED.saying(name=self._name)] if self._name != plugin.name else []
        reason = with_differences([*renamed, *plugin.differences, *self._files.differences])
        item = Item(
            self._destination.claim("plugins", plugin.origin, plugin.tool),
            [Finding(subject, reason, self._folder), *self._findings],
            self._artifacts,
            folder=self._folder,
            private=[self._folder],
            needs_runtime=self._needs_runtime,
        )
        add_hooks(self._context, item, self._hooks(), self._folder, self._name)
        return item

    def _report(self, kind: str, name: str, origin: str, reason: Reason, target: str = "", text: str = "") -> None:
        subject = Subject("plugins", kind, f"{self._plugin.name}:{name}", origin)
        self._findings.append(Finding(subject, reason, target, text))

    def _add_prompts(self) -> None:
        plugin = self._plugin
        placeholders = {**self._placeholders, "CLAUDE_PROJECT_DIR": "."}
        for skill, folder in plugin_skills(self._context, plugin):
            self._add_skill(skill, folder, placeholders)
        for command, name in zip(plugin.commands, name_skills(plugin.skills, plugin.commands)[1]):
            files, reason = command_files(
                command, f"{self._folder}/skills/{name}", name, placeholders, f"{self._name}:"
            )
            self._artifacts += files
            self._report("command", command.name, command.origin, reason, files[-1].path, command.document.body)
        prompts = [(it.name, f"{it.path}/SKILL.md", it.document) for it in plugin.skills]
        for name, origin, document in [*prompts, *((it.name, it.origin, it.document) for it in plugin.commands)]:
            self._findings += lost_limits(Subject("plugins", "skill", f"{plugin.name}:{name}", origin), document)
        for agent, file, reason in agent_files(self._context, plugin.agents, f"{self._folder}/agents", placeholders):
            self._artifacts.append(file)
            self._report("agent", agent.name, agent.origin, reason, file.path, agent.prompt)

    def _add_skill(self, skill: Skill, folder: str, placeholders: dict[str, str]) -> None:
        name = os.path.basename(folder)
        below = skill.path[len(self._plugin.root) :]
        placeholders = {**placeholders, "CLAUDE_SKILL_DIR": self._root + below}
        original = f"../../{ORIGINAL_FILES}{below}"
        document = with_paths_from(original, skill.document, lambda it: os.path.exists(f"{skill.path}/{it}"))
        files, differences = skill_files(folder, name, document, placeholders)
        others = not_among(files, self._files.names.get(below, ()))
        self._artifacts += [Link(f"{folder}/{other}", f"{original}/{other}") for other in others]
        self._artifacts += files
        renamed = [RENAMED.saying(name=f"/{self._name}:{name}")] if name != skill.name else []
        self._report(
            "skill",
            skill.name,
            f"{skill.path}/SKILL.md",
            with_differences(renamed + differences),
            files[-1].path,
            document.body,
        )

    def _add_servers(self) -> None:
        context, plugin = self._context, self._plugin
        target = f"{self._folder}/{SERVERS_FILE}"
        placeholders = {**self._placeholders, **({"CLAUDE_PROJECT_DIR": plugin.project.path} if plugin.project else {})}
        entries = {}
        installed = installed_servers(target) if context.history.wrote(Key(NODE, target)) else {}
        for server in plugin.servers:
            names = [server.name, f"{plugin.name}:{server.name}"]
            refusal = by_policy(context.options.policy.against_server(names, of_source(server, placeholders)))
            may_bridge = context.options.allows(BRIDGE_REMOTE_MCP, is_bridged(installed.get(server.name)))
            with_env = server._replace(
                env={**self._env, **server.env}, starts_in_workspace=not (server.cwd or plugin.hooks.is_from_codex)
            )
            entry = refusal or convert_server(with_env, context.paths.runtime, may_bridge, placeholders)
            if isinstance(entry, Reason):
                self._report("server", server.name, server.origin, entry)
                continue
            entries[server.name] = entry.value
            self._needs_runtime |= entry.needs_launcher
            self._report("server", server.name, server.origin, with_differences(entry.differences), target)
        if entries:
            self._artifacts.append(File(target, encode_json({SERVERS_KEY: entries})))

    def _hooks(self) -> Hooks:
        plugin = self._plugin
        env = {**self._env, **{option_variable(key): value for key, value in plugin.options.items()}}
        if plugin.hooks.is_from_codex:
            env.update({name.removeprefix("CLAUDE_"): value for name, value in self._env.items()})
        linked = [node.target for node in self._files.nodes if isinstance(node, Link)]
        return plugin.hooks._replace(
            handlers=list(map(self._filled, plugin.hooks.handlers)),
            settings={**plugin.hooks.settings, "env": env, "needs": linked, "plugin": self._folder},
        )

    def _filled(self, handler: Handler) -> Handler:
        """A shell gets the values from its environment, where they cannot be taken for commands."""
        fields = handler.fields
        if self._plugin.hooks.is_from_codex:
            # Codex fills in its two paths as text, even between single quotes.
            return handler._replace(fields={**fields, "command": fill(fields["command"], self._env)})
        if "args" not in fields:
            return handler
        command, *args = (fill(word, self._placeholders) for word in (fields["command"], *fields["args"]))
        return handler._replace(fields={**fields, "command": command, "args": args})
