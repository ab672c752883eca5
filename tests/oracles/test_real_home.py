"""A home that the Claude Code CLI wrote goes through the playbook and back, with the oldest Python on the host."""

import asyncio
import json
import shutil
import subprocess
import sys

import pytest
from mcp import ClientSession, StdioServerParameters, stdio_client

from ansible_collections.devfleet.antigravity.plugins.module_utils._agy import stored_servers
from tests.support.agy import call_tool
from tests.support.ansible import run_playbook
from tests.support.claude_cli import TOOLS, claude, publish, write_marketplace
from tests.support.home import CONFIG, MCP, SETTINGS, Home, git, markdown
from tests.support.sample import SECRET
from tests.support.schemas import validate_home

pytestmark = pytest.mark.third_party

HOST_PYTHON = TOOLS / "python3.9"


def plugin(name, version):
    return {
        ".claude-plugin/plugin.json": {"name": name, "version": version},
        "skills/work/SKILL.md": markdown(f"Version {version}.\n", name="work", description="Works"),
        ".mcp.json": {"helper": {"command": "${CLAUDE_PLUGIN_ROOT}/serve"}},
    }


def set_up_with_the_cli(home):
    """Returns the trusted repository."""
    shop, cloned = home / "src/My Shop", home / "src/cloned"
    for repository in (shop, cloned):
        git(home.write(repository / "CLAUDE.md", "Run the tests.\n").parent, "init", "-q")
    claude(home, "mcp", "add", "-s", "user", "-t", "http", "web", "https://mcp.invalid/", "-H", f"X-Key: {SECRET}")
    claude(home, "mcp", "add", "db", "-e", f"PASSWORD={SECRET}", "--", "db-mcp", "--read-only", cwd=shop)
    claude(home, "mcp", "add", "untrusted", "--", "other-mcp", cwd=cloned)
    for name in ("approved", "pending"):
        claude(home, "mcp", "add", "-s", "project", name, "--", f"{name}-mcp", cwd=shop)

    names = ("enabled", "disabled", "updated")
    plugins = {name: ({}, publish(home, f"origins/{name}", plugin(name, "1.9.0"))) for name in names}
    claude(home, "plugin", "marketplace", "add", str(write_marketplace(home, "tools", plugins)))
    for name in names:
        claude(home, "plugin", "install", f"{name}@tools")
    claude(home, "plugin", "disable", "disabled@tools")
    publish(home, "origins/updated", plugin("updated", "1.10.0"))
    claude(home, "plugin", "update", "updated@tools")
    assert home.names(".claude/plugins/cache/tools/updated") == ["1.10.0", "1.9.0"]

    # The CLI asks for these two in dialogs only.
    home.state(projects={str(shop): {"hasTrustDialogAccepted": True}})
    home.write(shop / ".claude/settings.local.json", {"enabledMcpjsonServers": ["approved"]})
    return shop


def assert_arrived(home, shop):
    web = {"serverUrl": "https://mcp.invalid/", "headers": {"X-Key": SECRET}}
    assert home.json(MCP) == {"mcpServers": {"mine": {"command": "mine"}, "web": web}}
    assert SECRET not in home.text(shop / ".agents/mcp_config.json")
    servers = home.json(shop / ".agents/mcp_config.json")["mcpServers"]
    assert {name: stored_servers.whole(entry) for name, entry in servers.items()} == {
        "db": {"command": "db-mcp", "args": ["--read-only"], "env": {"PASSWORD": SECRET}},
        "approved": {"command": "approved-mcp"},
    }
    assert home.mode(MCP) == home.mode(shop / ".agents/mcp_config.json") == 0o600
    assert ".agents" not in git(shop, "status", "--porcelain")
    assert home.names("src/cloned") == [".git", "CLAUDE.md"]
    assert home.text(shop / "AGENTS.md") == "Run the tests.\n"
    assert home.json(SETTINGS)["trustedWorkspaces"] == [str(shop)]
    assert home.names(f"{CONFIG}/plugins") == ["enabled", "updated"]
    updated = home / f"{CONFIG}/plugins/updated"
    assert "Version 1.10.0." in home.text(updated / "skills/work/SKILL.md")
    assert home.json(updated / "mcp_config.json")["mcpServers"]["helper"]["args"][2] == f"{updated}/source/serve"
    assert validate_home(home, shop) == 11


def test_the_hosts_python_is_3_9_without_our_libraries():
    script = (
        "import sys, importlib.util as u; print(*sys.version_info[:2], u.find_spec('yaml'), u.find_spec('ansible'))"
    )
    assert subprocess.check_output([HOST_PYTHON, "-I", "-c", script], text=True) == "3 9 None None\n"


def test_dry_run_apply_second_run_and_rollback(tmp_path):
    home = Home(tmp_path / "home")
    shop = set_up_with_the_cli(home)
    home.write(MCP, '{ "mcpServers": {"mine": {"command": "mine"}} }', 0o644)
    before = home.snapshot()

    def run(*arguments, **options):
        interpreter = json.dumps({"ansible_python_interpreter": str(HOST_PYTHON)})
        done = run_playbook(home, "-e", interpreter, "--diff", *arguments, include_repos=True, **options)
        assert SECRET not in done.output
        return done

    planned = run("--check", "-vvv")
    assert str(HOST_PYTHON) in planned.output
    assert home.snapshot() == before

    assert planned.changed > 0
    assert run().changed > 0
    assert_arrived(home, shop)
    migrated = home.snapshot()
    assert run().changed == 0
    assert home.snapshot() == migrated

    assert run(state="absent").changed > 0
    assert home.snapshot() == before


SERVER = """
from mcp.server import MCPServer
from pathlib import Path

server = MCPServer((Path.home() / ".claude" / "servers" / "name").read_text())
server.run()
"""


def test_once_detached_it_survives_the_deletion_of_its_source_and_a_new_start_of_claude_code(tmp_path):
    home = Home(tmp_path / "home")
    set_up_with_the_cli(home)
    home.write(".claude/servers/name", "still-here")
    claude(
        home, "mcp", "add", "-s", "user", "own", "--", sys.executable, str(home.write(".claude/servers/own.py", SERVER))
    )
    home.write(".claude/hooks/check.sh", ". ~/.claude/lib/rules.sh\n")
    home.write(".claude/lib/rules.sh", "if grep -q 'rm -rf'; then exit 2; fi\n")
    home.settings(hooks={"PreToolUse": [{"hooks": [{"type": "command", "command": "sh ~/.claude/hooks/check.sh"}]}]})
    host = {"ansible_python_interpreter": str(HOST_PYTHON)}

    run_playbook(home, "-e", json.dumps(host), state="detached")
    shutil.rmtree(home / ".claude")
    (home / ".claude.json").unlink()
    claude(home, "mcp", "list")
    assert run_playbook(home).changed == 0

    for command, decisions in (("rm -rf x", ["deny"]), ("ls", [])):
        answers = call_tool(home, f"{CONFIG}/hooks.json", "run_command", {"CommandLine": command})
        assert [answer["decision"] for answer in answers] == decisions
    entry = home.json(MCP)["mcpServers"]["own"]

    async def handshake():
        async with (
            stdio_client(StdioServerParameters(**entry, env={"HOME": str(home.path)})) as streams,
            ClientSession(*streams) as session,
        ):
            return (await session.initialize()).server_info.name

    assert asyncio.run(handshake()) == "still-here"


def test_a_new_start_of_claude_code_after_a_deletion_withdraws_nothing(tmp_path):
    home = Home(tmp_path / "home")
    claude(home, "mcp", "add", "-s", "user", "db", "--", "db-mcp")
    home.apply()
    shutil.rmtree(home / ".claude")
    (home / ".claude.json").unlink()
    claude(home, "mcp", "list")
    assert home.apply()["removal_stopped"] == {"claude": "replaced"}
    assert list(home.json(MCP)["mcpServers"]) == ["db"]
