"""Throwaway homes with Codex in them."""

import json
import textwrap

from ansible_collections.devfleet.antigravity.plugins.module_utils._agy import runtime
from ansible_collections.devfleet.antigravity.plugins.module_utils._sources.codex import hook_trust
from tests.support.home import MCP, Home, git, markdown


class CodexHome(Home):
    """A home with Codex and, until a test adds it, no Claude Code."""

    @property
    def arguments(self):
        return {**super().arguments, "sources": ["claude", "codex"]}

    def servers(self, relative=MCP):
        """A local server as our launcher starts it."""
        servers = super().servers(relative)
        for server in (it for it in servers.values() if "command" in it):
            server.update(runtime.unlaunched(server))
            server["env"].pop(runtime.INHERITS, None)
        return {name: {key: it for key, it in server.items() if it not in ([], {})} for name, server in servers.items()}

    def config(self, text, folder="."):
        path = self / folder / ".codex/config.toml"
        return self.write(path, (path.read_text() if path.exists() else "") + textwrap.dedent(text) + "\n")

    def repository(self, relative, trust="trusted"):
        (self / relative).mkdir(parents=True, exist_ok=True)
        git(self / relative, "init", "-q")
        self.config(f'[projects."{self / relative}"]\ntrust_level = "{trust}"')
        return self / relative

    def skill(self, folder, body="Do it.\n", name=None):
        return self.write(f"{folder}/SKILL.md", markdown(body, name=name or (self / folder).name, description="Helps."))

    def agent(self, name, more="", prompt="Review."):
        text = f'name = "{name}"\ndescription = "Reviews."\ndeveloper_instructions = "{prompt}"\n{more}'
        return self.write(f".codex/agents/{name}.toml", text)

    def hook(self, path, command, event="PreToolUse", matcher="Bash", state_name=None, state=""):
        """Write a file of one hook, and trust it. tests/oracles holds the hash to the real Codex's."""
        handler = {"type": "command", "command": command}
        self.write(path, {"hooks": {event: [{"matcher": matcher, "hooks": [handler]}]}})
        if state is not None:
            key = f"{state_name or self / path}:{hook_trust.snake_case(event)}:0:0"
            digest = hook_trust.handler_hash(event, *hook_trust.normalised(event, matcher, handler))
            self.config(f'[hooks.state.{json.dumps(key)}]\ntrusted_hash = "{digest}"\n{state}')

    def codex_plugin(self, name, files, version="1.0.0", table="enabled = true", **manifest):
        root = self / f".codex/plugins/cache/shop/{name}/{version}"
        for relative, content in {
            ".codex-plugin/plugin.json": {"name": name, "version": version, **manifest},
            **files,
        }.items():
            self.write(root / relative, content)
        if table is not None:
            self.config(f'[plugins."{name}@shop"]\n{table}')
        return root
