"""Where agy keeps things, and where we do."""

from __future__ import annotations

WORKSPACE_FOLDER = ".agents"
# In the global folder, a project's and a plugin's.
HOOKS_FILE = "hooks.json"
SERVERS_FILE = "mcp_config.json"
SERVERS_KEY = "mcpServers"


class Paths:
    def __init__(self, home: str) -> None:
        self.home = home
        self.gemini = f"{home}/.gemini"
        self.config = f"{self.gemini}/config"
        self.projects = f"{self.config}/projects"
        self.hooks = f"{self.config}/{HOOKS_FILE}"
        self.servers = f"{self.config}/{SERVERS_FILE}"
        self.settings = f"{self.gemini}/antigravity-cli/settings.json"
        # Outside our state, which a rollback removes.
        self.pause = f"{home}/.agy-migrate.paused"
        self.rules = f"{self.config}/rules"
        self.glossary = f"{self.rules}/claude-code-glossary.md"
        self.note = f"{self.gemini}/MIGRATION.md"
        self.state = f"{self.gemini}/.agy-migrate"
        self.ledger = f"{self.state}/ledger.json"
        self.listings = f"{self.state}/folders.json"
        self.backups = f"{self.state}/backups"
        self.proposal = f"{self.state}/proposed-permissions.json"
        # What the agy-migrate script keeps in the same folder.
        self.old_manifest = f"{self.state}/manifest.json"
        self.runtime = f"{self.state}/runtime"
        self.starter = f"{self.runtime}/start"
        self.withdrawn = f"{self.state}/withdrawn"
        self.overruled = f"{self.state}/overruled-settings.json"
        self.stored = f"{self.state}/servers"
        self.stored_rules = f"{self.state}/rules"
        self.team_files = f"{self.state}/team-files.json"
        self.detached = f"{self.state}/detached"
        self.dispatch_config = f"{self.state}/dispatch.json"
        # Where release 1.0.0 kept what is now in that file.
        self.guard_config = f"{self.state}/guard.json"


PLAIN_RULES = ("AGENTS.md", "GEMINI.md")
PLUGIN_MANIFESTS = (".antigravity-plugin/plugin.json", ".gemini-plugin/plugin.json", "plugin.json")
