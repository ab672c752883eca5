"""skillsaw's rules for Antigravity were measured on agy itself. They find nothing in the JSON that we write."""

import json
import shutil
import subprocess

import pytest

from tests.support.claude_cli import OFFLINE, TOOLS
from tests.support.home import CONFIG, MCP
from tests.support.sample import furnish

pytestmark = pytest.mark.third_party

# Each rule, with the files that it has to look at and something in them that it must refuse.
RULES = {
    "antigravity-config-json-valid": ("skills.json", {"entries": [{"path": 1}]}),
    "antigravity-hooks-valid": ("hooks.json", {"a": {"Stop": [{"command": "true", "timeout": 0.5}]}}),
    "antigravity-mcp-valid": ("mcp_config.json", {"mcpServers": {"a": {"command": "a", "args": [1]}}}),
    "antigravity-plugin-json-valid": ("plugin.json", {"name": 1}),
}


def violations(folder):
    rules = [f"--rule={rule}" for rule in RULES]
    options = ["--format=json", "--verbose", "--no-custom-rules", "--no-plugins"]
    done = subprocess.run(
        [*OFFLINE, TOOLS / "oracles/bin/skillsaw", "lint", *options, *rules, folder],
        env={"HOME": str(folder), "PATH": "/usr/bin:/bin"},
        cwd=folder,
        capture_output=True,
        text=True,
        timeout=120,
    )
    return json.loads(done.stdout)["violations"]


def test_it_finds_nothing_in_our_files_and_a_fault_in_each_broken_one(home, tmp_path):
    shop = furnish(home)
    # The sample's own file has a comment, which agy has taken since the version that skillsaw measured.
    (home / MCP).unlink()
    events = ("PreToolUse", "PostToolUse", "UserPromptSubmit", "SessionStart", "Stop")
    hooks = {event: [{"matcher": "Edit", "hooks": [{"command": "true", "timeout": 0.5}]}] for event in events}
    servers = {
        "local": {"command": "${CLAUDE_PLUGIN_ROOT}/serve", "args": ["${PORT:-80}"], "timeout": 1500},
        "remote": {"type": "http", "url": "https://mcp.example.com/", "oauth": {"clientId": "a", "callbackPort": 1}},
    }
    manifest = {"name": "Full Kit", "version": "1.0.0", "author": {"name": "Tools"}, "mcpServers": servers}
    hooks_file = {"description": "Not a hook", "hooks": hooks}
    home.plugin("kit@tools", {".claude-plugin/plugin.json": manifest, "hooks/hooks.json": hooks_file})
    home.write(shop / ".claude/settings.json", {"hooks": hooks})
    home.run(include_repos=True, bridge_remote_mcp=True)

    # skillsaw reads repositories, and the user's folder has the layout of one's .agents.
    linted = tmp_path / "linted"
    shutil.copytree(home / CONFIG, linted / ".agents", ignore=shutil.ignore_patterns("source", "skills"))
    shutil.copytree(shop / ".agents", linted / "shop/.agents")
    assert violations(linted) == []

    broken = {(rule, path) for rule, (name, _) in RULES.items() for path in linted.rglob(name)}
    assert len(broken) == 9
    for rule, path in broken:
        home.write(path, RULES[rule][1])
    assert {(it["rule_id"], linted / it["file_path"]) for it in violations(linted)} == broken
