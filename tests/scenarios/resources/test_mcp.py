import json
import subprocess

import pytest

from tests.support.home import MCP, git

TOKEN = "tok-1234-planted"


def servers(home, path=MCP):
    return home.json(path)["mcpServers"]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (
            {"type": "stdio", "command": "a", "args": ["-p", 80], "env": {"N": 1}},
            {"command": "a", "args": ["-p", "80"], "env": {"N": "1"}},
        ),
        (
            {"type": "http", "url": "https://a.test", "headers": {"K": "v"}},
            {"serverUrl": "https://a.test", "headers": {"K": "v"}},
        ),
        ({"httpUrl": "https://a.test"}, {"serverUrl": "https://a.test"}),
        (
            {"type": "streamable-http", "url": "https://a.test", "timeout": 1500},
            {"serverUrl": "https://a.test", "timeoutSeconds": 2},
        ),
        ({"command": "a", "env": {"KEY": "${KEY}"}}, {"command": "a"}),
        ({"command": "a", "args": ["$HOME", "${env:X}"]}, {"command": "a", "args": ["$HOME", "${env:X}"]}),
        ({"command": "a", "disabled": True}, {"command": "a", "disabled": True}),
    ],
)
def test_a_server_arrives_in_agys_shape(home, source, expected):
    home.state(mcpServers={"one": source})
    home.apply()
    assert servers(home) == {"one": expected}
    assert home.mode(MCP) == 0o600


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        (None, "malformed"),
        ({"type": "http", "url": ""}, "malformed"),
        ({"command": "https://a.test/mcp"}, "malformed"),
        ({"command": "a", "args": "-p 80"}, "malformed"),
        ({"type": "sse", "url": "https://a.test"}, "needs_bridge"),
        ({"type": "http", "url": "https://a.test", "headers": {"K": "${K}"}}, "needs_bridge"),
        ({"type": "ws", "url": "wss://a.test"}, "websocket"),
        ({"type": "http", "url": "https://a.test", "headersHelper": "get"}, "headers_helper"),
        ({"command": "npx", "args": ["-y", "agy-mcp-server@latest"]}, "wraps_agy"),
        ({"command": "uv", "args": ["--directory", "/srv/x", "run", "antigravity-mcp"]}, "wraps_agy"),
        ({"command": "/opt/bin/agy-mcp-server"}, "wraps_agy"),
        ({"command": "agy", "args": ["mcp"]}, "wraps_agy"),
    ],
)
def test_a_server_that_cannot_move_does_not_stop_the_rest(home, source, reason):
    home.state(mcpServers={"odd": source, "fine": {"command": "a"}})
    assert home.apply().reason("odd") == reason
    assert list(servers(home)) == ["fine"]


@pytest.mark.parametrize(
    "line",
    [
        "files /srv/agy-mcp-server",
        "npx -y @modelcontextprotocol/server-filesystem /srv/agy-mcp-server",
        "uvx mcp-server-git --repository /srv/agy-mcp-server",
        "uv --directory /srv/agy-mcp-server run docs",
    ],
)
def test_a_server_that_is_only_given_a_wrappers_folder_moves(home, line):
    command, *args = line.split()
    home.state(mcpServers={"files": {"command": command, "args": args}})
    assert home.apply().reason("files") == "migrated"
    assert servers(home) == {"files": {"command": command, "args": args}}


def test_variables_are_expanded_at_launch_and_never_onto_disk(home, monkeypatch):
    monkeypatch.setenv("API_KEY", TOKEN)
    server = {"command": "sh", "args": ["-c", 'echo "$0 $KEY"', "${PORT:-80}"], "env": {"KEY": "k=${API_KEY}"}}
    home.state(mcpServers={"one": server})
    home.apply()
    assert not any(TOKEN.encode() in content for _, content in home.snapshot().values() if isinstance(content, bytes))
    entry = servers(home)["one"]
    environment = {"PATH": "/usr/bin:/bin", "API_KEY": TOKEN, **entry["env"]}
    assert subprocess.check_output([entry["command"], *entry["args"]], env=environment, text=True) == f"80 k={TOKEN}\n"


def test_the_bridge_gets_header_values_through_its_environment(home):
    headers = {"Authorization": "Bearer ${KEY}", "X-Leak": "${ANTHROPIC_API_KEY}"}
    home.state(mcpServers={"one": {"type": "sse", "url": "https://${HOST}/sse", "headers": headers}})
    home.write("bin/npx", '#!/bin/sh\necho "$* | $AGY_BRIDGE_HEADER_1 | $AGY_BRIDGE_HEADER_2"\n', 0o755)
    assert home.apply(bridge_remote_mcp=True).reason("one") == "bridged"
    entry = servers(home)["one"]
    environment = {"PATH": str(home / "bin"), "HOST": "a.test", "KEY": TOKEN, "ANTHROPIC_API_KEY": "x", **entry["env"]}
    assert subprocess.check_output([entry["command"], *entry["args"]], env=environment, text=True) == (
        "-y mcp-remote@0.18.3 https://a.test/sse --transport sse-only --header Authorization:${AGY_BRIDGE_HEADER_1} "
        f"--header X-Leak:${{AGY_BRIDGE_HEADER_2}} | Bearer {TOKEN} | \n"
    )
    assert not home.apply()["changed"]


def test_a_rotated_token_shows_in_the_diff_without_either_value(home):
    def with_token(token):
        remote = {"type": "http", "url": f"https://u:{token}@a.test/{token}?k={token}", "headers": {"path": token}}
        home.state(mcpServers={"a": remote, "b": {"command": f"K={token} b", "args": [token], "env": {"cwd": token}}})
        return home.apply()

    results = json.dumps([with_token(TOKEN), with_token("second-planted"), home.roll_back()])
    assert "planted" not in results
    assert "(changed)" in results


def test_the_users_server_is_the_global_one_and_a_projects_stays_in_the_project(home):
    home.state(mcpServers={"github": {"command": "gh", "env": {"TOKEN": "mine"}}})
    app = home.project("app", mcpServers={"github": {"command": "gh", "env": {"TOKEN": TOKEN}}})
    assert home.apply().finding("github", outcome="held")["option"] == "include_repos"
    assert not (app / ".agents").exists()

    home.apply(include_repos=True)
    assert servers(home)["github"]["env"] == {"TOKEN": "mine"}
    assert home.servers(app / ".agents/mcp_config.json")["github"]["env"] == {"TOKEN": TOKEN}
    assert home.mode(app / ".agents/mcp_config.json") == 0o600
    assert git(app, "status", "--porcelain") == ""


@pytest.mark.parametrize("options", [{"include_repos": True}, {"promote_project_mcp": True}])
def test_only_approved_servers_of_trusted_repositories_are_written(home, options):
    listed = {"mcpServers": {name: {"command": name} for name in ("approved", "pending", "rejected")}}
    approvals = {"enabledMcpjsonServers": ["approved", "rejected"], "disabledMcpjsonServers": ["rejected"]}
    for name, trusted in (("mine", True), ("cloned", False)):
        project = home.project(name, trusted)
        home.write(project / ".mcp.json", listed)
        home.write(project / ".claude/settings.local.json", approvals)
    result = home.apply(**options)
    assert [list(servers(home, path)) for path in home.path.rglob("mcp_config.json")] == [["approved"]]
    assert not (home / "cloned/.agents").exists()
    assert sorted(it["reason"] for it in result["findings"] if it["kind"] == "server" and it["outcome"] == "held") == [
        *["not_approved"] * 2,
        *["untrusted_project"] * 3,
    ]


def test_promotion_keeps_different_servers_apart_and_equal_ones_together(home):
    home.state(mcpServers={"db": {"command": "users"}})
    for name in ("a", "b"):
        home.project(
            name, mcpServers={"db": {"command": name}, "docs": {"command": "docs"}, "own": {"command": "./run"}}
        )
    home.apply(promote_project_mcp=True)
    merged = servers(home)
    assert (merged["db"], merged["docs"]) == ({"command": "users"}, {"command": "docs"})
    assert sorted(entry["command"] for entry in merged.values()) == ["./run", "./run", "a", "b", "docs", "users"]
    assert {entry["cwd"] for entry in merged.values() if "cwd" in entry} == {str(home / "a"), str(home / "b")}
    assert not home.apply()["changed"]


def test_promoting_one_project_at_a_time_overwrites_no_other(home):
    for name in ("a", "b"):
        home.project(name, mcpServers={"db": {"command": name}})
        home.apply(promote_project_mcp=True, roots=[name])
    assert sorted(entry["command"] for entry in servers(home).values()) == ["a", "b"]


def test_a_server_added_in_the_home_folder_names_the_option_that_moves_it(home):
    home.project(".", trusted=False, is_repository=False, mcpServers={"db": {"command": "db"}})
    assert home.apply().finding("db")["option"] == "promote_project_mcp"
    home.apply(promote_project_mcp=True)
    assert list(servers(home)) == ["db"]


@pytest.mark.parametrize(
    ("policy", "expected"),
    [
        ({"block_mcp_servers": ["Sl*"]}, ["github"]),
        ({"allow_mcp_servers": ["slack"]}, ["slack"]),
        ({"allow_mcp_servers": ["*"], "block_mcp_servers": ["github"]}, ["slack"]),
    ],
)
def test_policy_takes_out_a_server_that_moved_earlier(home, policy, expected):
    home.state(mcpServers={"github": {"command": "a"}, "slack": {"command": "b"}})
    home.apply()
    home.apply(policy=policy)
    assert list(servers(home)) == expected


def test_a_missing_state_file_is_not_a_deletion(home):
    home.state(mcpServers={"one": {"command": "a"}})
    home.project("app", mcpServers={"two": {"command": "b"}})
    home.apply(include_repos=True)
    (home / ".claude.json").unlink()
    assert not home.apply(include_repos=True)["changed"]


def test_policy_takes_out_a_promoted_server_without_the_opt_in(home):
    home.state(mcpServers={"fine": {"command": "a"}})
    for name in ("a", "b"):
        home.project(name, mcpServers={"bad": {"command": name}})
    home.apply(promote_project_mcp=True)
    home.apply(policy={"block_mcp_servers": ["bad"]})
    assert list(servers(home)) == ["fine"]


def test_a_forbidden_server_leaves_a_repository_too(home):
    app = home.project("app", mcpServers={"bad": {"command": "a"}})
    home.apply(include_repos=True)
    assert home.apply(policy={"block_mcp_servers": ["bad"]})["withdrawn_count"] == 1
    assert not (app / ".agents").exists()
