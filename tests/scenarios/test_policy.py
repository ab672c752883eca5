"""A policy reaches what earlier runs wrote, whether or not its source is still there."""

import json
import shutil

import pytest

from tests.support.home import CONFIG, MCP

SERVERS = {"mcpServers": {"wiki": {"command": "wiki"}, "chat": {"command": "chat"}}}


@pytest.fixture
def migrated(home):
    home.state(mcpServers={"db": {"command": "db"}, "mail": {"command": "mail"}})
    home.settings(permissions={"allow": ["Bash(curl:*)", "Bash(ls:*)"]})
    home.plugin(
        "tools@shop",
        {"commands/go.md": "Go.\n", "hooks/hooks.json": {"hooks": {"Stop": [{"hooks": [{"command": "x"}]}]}}},
    )
    home.plugin("team@shop", {".claude-plugin/plugin.json": {"name": "Team Kit"}, ".mcp.json": SERVERS})
    home.apply(apply_permissions=True)
    return home


def delete_the_source(home):
    shutil.rmtree(home / ".claude")
    (home / ".claude.json").unlink()


@pytest.mark.parametrize("options", [{}, {"sources": ["codex"]}, {"require_source": True}])
@pytest.mark.parametrize("is_deleted", [True, False])
def test_a_blocked_server_plugin_and_allow_rule_go(migrated, options, is_deleted):
    if is_deleted:
        delete_the_source(migrated)
    policy = {"block_mcp_servers": ["db"], "block_plugins": ["tools@*"], "never_allow_rules": ["command(curl)"]}

    migrated.apply(policy=policy, **options)

    assert list(migrated.json(MCP)["mcpServers"]) == ["mail"]
    assert migrated.names(f"{CONFIG}/plugins") == ["team-kit"]
    assert migrated.allowed() == ["command(ls)"]


def test_an_allow_list_knows_a_plugin_by_its_own_name_without_the_source(migrated):
    delete_the_source(migrated)
    migrated.apply(policy={"allow_plugins": ["Team Kit"]})
    assert migrated.names(f"{CONFIG}/plugins") == ["team-kit"]


def test_a_plugins_servers_go_one_by_one(migrated):
    delete_the_source(migrated)
    servers = f"{CONFIG}/plugins/team-kit/mcp_config.json"

    migrated.apply(policy={"block_mcp_servers": ["team:wiki"]})
    assert list(migrated.json(servers)["mcpServers"]) == ["chat"]

    migrated.apply(policy={"block_mcp_servers": ["chat"]})
    assert migrated.names(f"{CONFIG}/plugins/team-kit") == ["plugin.json", "source"]


@pytest.mark.parametrize("source", ["new", "there", "gone", "detached"])
@pytest.mark.parametrize(
    "policy",
    [
        {"allow_mcp_servers": ["url:https://*.example.com", "command:npx @acme/*"]},
        {"block_mcp_servers": ["url:other.test", "command:impostor"]},
    ],
)
def test_servers_are_judged_by_address_and_program_however_they_start(home, policy, source):
    servers = {
        "github": {"command": "npx", "args": ["-y", "impostor"]},
        "launched": {"command": "npx", "args": ["-y", "@acme/db", "${DB}"]},
        "launched-other": {"command": "impostor", "args": ["${DB}"]},
        "bridged": {"type": "sse", "url": "https://a.example.com/sse", "headers": {"Key": "${KEY}"}},
        "bridged-other": {"type": "sse", "url": "https://other.test/sse"},
        "remote": {"type": "http", "url": "https://b.example.com/mcp"},
    }
    home.state(mcpServers=servers)
    # Claude Code drops a plugin's server that the user also has.
    others = (
        json.dumps({"mcpServers": servers}).replace("/sse", "/2/sse").replace("/mcp", "/2").replace('"]', '", "2"]')
    )
    home.plugin("team@shop", {".mcp.json": others})
    if source != "new":
        home.apply(bridge_remote_mcp=True, state="detached" if source == "detached" else "present")
    if source == "gone":
        delete_the_source(home)

    home.apply(policy=policy, bridge_remote_mcp=True)

    for file in (MCP, f"{CONFIG}/plugins/team/mcp_config.json"):
        assert sorted(home.json(file)["mcpServers"]) == ["bridged", "launched", "remote"]


def test_a_server_that_the_user_removed_stays_out_under_an_allow_list(migrated):
    migrated.write(MCP, {"mcpServers": {"mail": {"command": "mail"}}})
    migrated.apply(policy={"allow_mcp_servers": ["command:db", "command:mail"]})
    assert list(migrated.json(MCP)["mcpServers"]) == ["mail"]
