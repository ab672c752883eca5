"""A team's repository: a remote, a colleague's clone, and clones on laptops."""

import json
import os
import subprocess

from ansible_collections.devfleet.antigravity.plugins.module_utils._entry import repository
from tests.support.home import Home, Result, git, markdown, snapshot

SETUP = {
    "CLAUDE.md": "# Shop\n\nRun `make test` before a commit. See @docs/style.md\n",
    "docs/style.md": "Name things plainly.\n",
    "api/CLAUDE.md": "Handlers return typed errors.\n",
    ".claude/rules/sql.md": markdown("No SELECT *.\n", paths='"**/*.sql"'),
    ".claude/commands/release.md": "Cut a release named $ARGUMENTS.\n",
    ".claude/agents/reviewer.md": markdown(name="reviewer", description="Reviews", tools="Read, Grep"),
    ".claude/skills/pricing/SKILL.md": markdown(name="pricing", description="How prices work"),
    ".claude/skills/flaky/SKILL.md": markdown("See notes.txt.\n", description="Use when: a test fails at random"),
    ".claude/skills/flaky/notes.txt": "Run it twice.\n",
    ".claude/settings.json": {"enableAllProjectMcpServers": True, "permissions": {"deny": ["Edit(/migrations/**)"]}},
    ".mcp.json": {"mcpServers": {"docs": {"command": "npx", "args": ["docs-mcp"]}}},
    "package.json": {"name": "shop", "version": "1.0.0"},
}


def convert(checkout, **options):
    """Convert, and hold the run to its promises: the dry run is the plan, and a second run changes nothing."""
    params = {"path": str(checkout), "state": "present", "agy_version": None, "bridge_remote_mcp": False, **options}
    before = snapshot(checkout)
    planned = repository.convert(params, dry_run=True, diff=True)
    assert snapshot(checkout) == before, "the dry run wrote something"
    assert repository.convert(params, dry_run=False, diff=True) == planned
    assert planned["changed"] == (snapshot(checkout) != before)
    assert repository.convert(params, dry_run=False, diff=False)["changes"] == [], "the second run changed something"
    return Result(planned)


def work_tree(checkout):
    return snapshot(checkout, ignore=(".git",))


def status(checkout):
    return git(checkout, "--no-optional-locks", "status", "--porcelain", "--untracked-files=all")


def ignored(checkout):
    return git(checkout, "ls-files", "-oi", "--exclude-standard").splitlines()


def commit(checkout, *add):
    git(checkout, "add", *(add or ["-A"]))
    git(checkout, "commit", "-qm", "Change")


def packed(checkout, scratch):
    """The files that `npm pack` puts in the package, with their text."""
    environment = {"PATH": os.environ["PATH"], "HOME": str(scratch), "npm_config_update_notifier": "false"}
    command = ["npm", "pack", "--offline", "--ignore-scripts", "--json", "--pack-destination", str(scratch)]
    done = subprocess.run(command, cwd=checkout, env=environment, check=True, capture_output=True)
    return {it["path"]: (checkout / it["path"]).read_text() for it in json.loads(done.stdout)[0]["files"]}


class Team:
    def __init__(self, folder, files=SETUP):
        self._files = Home(folder)
        self.remote, self.colleague = self._files / "shop.git", self._files / "colleague"
        git(self._files.path, "init", "-q", "--bare", "-b", "main", self.remote)
        git(self._files.path, "clone", "-q", self.remote, self.colleague)
        self.push(files)

    def write(self, files):
        """In the colleague's clone. None deletes a file."""
        for name, content in files.items():
            path = self.colleague / name
            path.unlink() if content is None else self._files.write(path, content)

    def push(self, files=None):
        self.write(files or {})
        commit(self.colleague)
        git(self.colleague, "push", "-q", "origin", "HEAD")

    def clone(self, path):
        git(self._files.path, "clone", "-q", self.remote, path)
        return path

    def clone_to(self, home, relative="src/shop", **recorded):
        return home.project(self.clone(home / relative), is_repository=False, **recorded)
