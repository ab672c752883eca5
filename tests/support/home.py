"""Throwaway homes, and a way to migrate one without Ansible in between."""

import json
import os
import re
import stat
import subprocess
from pathlib import Path

from ansible_collections.devfleet.antigravity.plugins.module_utils._agy import stored_servers
from ansible_collections.devfleet.antigravity.plugins.module_utils._entry.arguments import options_from
from ansible_collections.devfleet.antigravity.plugins.module_utils._entry.result import as_result
from ansible_collections.devfleet.antigravity.plugins.module_utils._migrate.run import migrate
from ansible_collections.devfleet.antigravity.plugins.module_utils._model.options import select_resources
from ansible_collections.devfleet.antigravity.plugins.module_utils._resources.all_resources import ALL_RESOURCES
from ansible_collections.devfleet.antigravity.plugins.module_utils._sources.claude.sessions import folder_name

CONFIG = ".gemini/config"
SETTINGS = ".gemini/antigravity-cli/settings.json"
MCP = f"{CONFIG}/mcp_config.json"
STATE = ".gemini/.agy-migrate"
DISPATCH = f"{STATE}/dispatch.json"
RULES = f"{CONFIG}/plugins/claude-code-memory/rules"


def snapshot(root, ignore=(".ansible",)):
    """Every byte, mode and link below a folder."""
    found = {}
    for folder, subfolders, files in os.walk(root):
        subfolders[:] = [name for name in subfolders if name not in ignore]
        for path in (Path(folder, name) for name in subfolders + files):
            mode = path.lstat().st_mode
            content = os.readlink(path) if stat.S_ISLNK(mode) else path.read_bytes() if stat.S_ISREG(mode) else None
            found[str(path.relative_to(root))] = (oct(mode), content)
    return found


def git(repository, *arguments):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid", "-c", "gc.auto=0"]
    environment = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1", "GIT_CONFIG_GLOBAL": os.devnull}
    command = ["git", "-C", str(repository), *identity, *arguments]
    return subprocess.run(command, check=True, capture_output=True, text=True, env=environment).stdout


def markdown(body="Do it.\n", **fields):
    """A file with frontmatter. In a field's name, `_` stands for `-`."""
    return "---\n" + "".join(f"{key.replace('_', '-')}: {value}\n" for key, value in fields.items()) + f"---\n{body}"


def _merge(into, values):
    for key, value in values.items():
        into[key] = _merge(into.get(key, {}), value) if isinstance(value, dict) else value
    return into


class Result(dict):
    def finding(self, name, **fields):
        """The one finding of that name."""
        (found,) = (it for it in self["findings"] if it["name"] == name and fields.items() <= it.items())
        return found

    @property
    def changes_beyond_the_note(self):
        return [it for it in self["changes"] if not it["path"].endswith("/MIGRATION.md")]

    def reason(self, name, **fields):
        return self.finding(name, **fields)["reason"]


class Home:
    """Paths are relative to the home, or absolute."""

    def __init__(self, path):
        self.path = Path(path).resolve()
        self.path.mkdir(parents=True, exist_ok=True)
        # Never the machine's own managed settings.
        self.managed = self.path.parent / "managed"

    def __truediv__(self, relative):
        return self.path / relative

    def write(self, relative, content, mode=None):
        path = self / relative
        path.parent.mkdir(parents=True, exist_ok=True)
        text = content if isinstance(content, (str, bytes)) else json.dumps(content, indent=2) + "\n"
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        if mode is not None:
            path.chmod(mode)
        return path

    def link(self, relative, target):
        (self / relative).parent.mkdir(parents=True, exist_ok=True)
        (self / relative).symlink_to(target)

    def text(self, relative):
        return (self / relative).read_text()

    def rule(self, relative):
        """A rule's text, with the one that it includes from our state."""
        return re.sub(r"@\[text\]\(~/(.*)\)\n", lambda it: self.text(it[1]).split("---\n", 2)[2], self.text(relative))

    def json(self, relative):
        return json.loads(self.text(relative))

    def servers(self, relative=MCP):
        """The servers of an mcp_config.json, each with what is stored apart from it."""
        return {name: stored_servers.whole(server) for name, server in self.json(relative)["mcpServers"].items()}

    def mode(self, relative):
        return stat.S_IMODE((self / relative).stat().st_mode)

    def names(self, relative):
        return sorted(os.listdir(self / relative)) if (self / relative).exists() else []

    def merge(self, relative, **values):
        return self.write(relative, _merge(self.json(relative) if (self / relative).exists() else {}, values))

    def state(self, **values):
        return self.merge(".claude.json", **values)

    def settings(self, **values):
        return self.merge(".claude/settings.json", **values)

    def project(self, relative, trusted=True, is_repository=True, **recorded):
        path = self / relative
        path.mkdir(parents=True, exist_ok=True)
        if is_repository:
            git(path, "init", "-q")
        self.state(projects={str(path): {"hasTrustDialogAccepted": trusted, **recorded}})
        return path

    def note(self, project, name, text):
        return self.write(f".claude/projects/{folder_name(str(project))}/memory/{name}.md", text)

    def plugin(self, plugin_id, files, version="1.0.0", enabled=True, **record):
        name, marketplace = plugin_id.split("@")
        root = self / f".claude/plugins/cache/{marketplace}/{name}/{version}"
        root.mkdir(parents=True, exist_ok=True)
        for relative, content in files.items():
            self.write(root / relative, content)
        records = [{"scope": "user", "version": version, "installPath": str(root), **record}]
        self.merge(".claude/plugins/installed_plugins.json", version=2, plugins={plugin_id: records})
        self.settings(enabledPlugins={} if enabled is None else {plugin_id: enabled})
        return root

    def dispatched(self, part):
        """The `hooks` or `rules` of the dispatcher's config."""
        return list(self.json(DISPATCH).get(part, {}).values()) if (self / DISPATCH).exists() else []

    def allowed(self):
        """The allow rules in force, agy's own and the dispatcher's, by their names in a proposal."""
        native = self.json(SETTINGS).get("permissions", {}).get("allow", []) if (self / SETTINGS).exists() else []
        ours = [it["rule"] for it in self.dispatched("rules") if it["kind"] == "allow"]
        return [*native, *(re.sub(r"^Bash\(([^*]+) \*\)$", r"command(\1)", it) for it in ours)]

    def snapshot(self):
        return snapshot(self.path)

    def holds_only_withdrawn_copies(self):
        """Apart from the mode, which every user of Claude Code gets."""
        settings = self.json(SETTINGS) if (self / SETTINGS).exists() else {}
        is_empty = settings.keys() <= {"agentMode"} and not (self / CONFIG).exists()
        return is_empty and self.names(STATE) == [".gitignore", "ledger.json", "withdrawn"]

    @property
    def arguments(self):
        """What keeps a module, or the role under its prefix, inside this home."""
        managed = {"claude_managed_dir": str(self.managed), "codex_managed_dir": str(self.managed / "codex")}
        return {"home": str(self.path), **managed, "agy_path": "no-agy-here", "agy_admin_dir": str(self.managed)}

    def run(self, check=False, only=(), skip=(), **options):
        names = select_resources([only] if isinstance(only, str) else only, [skip] if isinstance(skip, str) else skip)
        resources = {name: ALL_RESOURCES[name] for name in names}
        run = migrate(options_from({**self.arguments, **options}), resources, dry_run=check)
        return Result(as_result(run, diff=True, brief=False, with_proposal=True))

    def roll_back(self, **options):
        return self.apply(state="absent", **options)

    def apply(self, **options):
        """Migrate, and hold the run to its promises: the dry run is the plan, and a second run changes nothing."""
        before = self.snapshot()
        planned = self.run(check=True, **options)
        assert self.snapshot() == before, "the dry run wrote something"
        applied = self.run(**options)
        assert applied == planned, "the dry run was not the plan"
        after = self.snapshot()
        assert applied["changed"] == (after != before)
        assert self.run(**options)["changes"] == [], "the second run changed something"
        assert self.snapshot() == after
        return applied
