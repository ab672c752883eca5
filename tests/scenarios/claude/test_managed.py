"""An administrator's files. Claude Code reads them from a fixed place, so its own listing cannot check these."""

import pytest

from tests.support.reading import names, read, reasons


@pytest.fixture
def manage(home):
    return lambda name="managed-settings.json", **values: home.write(home.managed / name, values)


def hook(command):
    return {"PreToolUse": [{"hooks": [{"type": "command", "command": command}]}]}


def commands(setup):
    return {hooks.name: [handler.fields["command"] for handler in hooks.handlers] for hooks in setup.hooks}


def test_drop_ins_beat_the_main_file_in_alphabetical_order_and_all_beat_the_user(home, manage):
    for name in "abc":
        home.plugin(f"{name}@tools", {})
    manage(enabledPlugins={"a@tools": False, "b@tools": False})
    manage("managed-settings.d/20-late.json", enabledPlugins={"b@tools": True, "c@tools": False})
    manage("managed-settings.d/10-early.json", enabledPlugins={"c@tools": True})
    manage("managed-settings.d/30-draft.json.off", enabledPlugins={"a@tools": True})
    assert names(read(home).plugins) == ["b"]


def test_hooks_of_every_layer_add_up_and_an_equal_one_runs_once(home, manage):
    manage(hooks=hook("audit"))
    manage("managed-settings.d/team.json", hooks=hook("team"))
    home.settings(hooks=hook("audit"))
    setup = read(home)
    assert commands(setup) == {"claude-code-managed": ["audit"], "claude-code-managed-team": ["team"]}
    assert reasons(setup) == {"PreToolUse #1": "shadowed"}


@pytest.mark.parametrize(
    ("managed", "user", "left"),
    [
        ({}, {"disableAllHooks": True}, {"claude-code-managed": ["audit"]}),
        ({"allowManagedHooksOnly": True}, {}, {"claude-code-managed": ["audit"]}),
        ({"disableAllHooks": True}, {"disableAllHooks": False}, {}),
    ],
)
def test_only_an_administrator_stops_managed_hooks(home, manage, managed, user, left):
    manage(hooks=hook("audit"), **managed)
    home.settings(hooks=hook("mine"), **user)
    home.plugin("kit@tools", {"hooks/hooks.json": {"hooks": hook("theirs")}})
    setup = read(home)
    assert commands(setup) == left
    assert setup.plugins[0].hooks.handlers == []


def test_managed_rules_can_be_the_only_ones(home, manage):
    manage(allowManagedPermissionRulesOnly=True, permissions={"deny": ["Bash(sudo:*)"]})
    home.settings(permissions={"allow": ["Bash(make:*)"]})
    setup = read(home)
    assert [(rules.allow, rules.deny) for rules in setup.rules] == [([], ["Bash(sudo:*)"]), ([], [])]
    assert reasons(setup) == {"permissions": "switched_off"}


def test_a_managed_server_list_shuts_out_all_others(home, manage):
    manage("managed-mcp.json", mcpServers={"company": {"command": "company"}})
    home.state(mcpServers={"mine": {"command": "mine"}})
    home.plugin("kit@tools", {".mcp.json": {"theirs": {"command": "theirs"}}})
    setup = read(home)
    assert (names(setup.servers), setup.plugins[0].servers) == (["company"], [])
    assert reasons(setup) == {"mine": "switched_off", "kit:theirs": "switched_off"}


def test_a_managed_server_beats_the_users_of_its_name(home, manage):
    manage(managedMcpServers={"docs": {"type": "http", "url": "https://docs.example.com/"}})
    home.state(mcpServers={"docs": {"command": "mine"}})
    assert [server.url for server in read(home).servers] == ["https://docs.example.com/"]


@pytest.mark.parametrize(
    ("managed", "left"),
    [
        ({"deniedMcpServers": [{"serverUrl": "https://*.example.com/*"}]}, ["local"]),
        ({"deniedMcpServers": [{"serverCommand": ["npx", "a"]}]}, ["remote"]),
        ({"deniedMcpServers": [{"serverCommand": ["npx"]}]}, ["local", "remote"]),
        ({"allowedMcpServers": []}, ["local", "remote"]),
        ({"allowedMcpServers": [], "allowManagedMcpServersOnly": True}, []),
        ({"allowedMcpServers": [{"serverName": "local"}], "allowManagedMcpServersOnly": True}, ["local"]),
    ],
)
def test_lists_of_allowed_and_denied_servers(home, manage, managed, left):
    manage(**managed)
    remote = {"type": "http", "url": "https://mcp.example.com/a"}
    home.state(mcpServers={"local": {"command": "npx", "args": ["a"]}, "remote": remote})
    home.settings(allowedMcpServers=[{"serverName": "local"}, {"serverName": "remote"}])
    assert names(read(home).servers) == left


def test_managed_instructions_come_first_and_cannot_be_excluded(home, manage):
    manage(claudeMd="From the setting.")
    home.write(home.managed / "CLAUDE.md", "From the file.")
    home.write(".claude/CLAUDE.md", "Excluded.")
    home.write(".claude/rules/a.md", "Mine.")
    home.settings(claudeMdExcludes=["**/CLAUDE.md"])
    setup = read(home)
    assert [it.text for it in setup.instructions] == ["From the file.", "From the setting.", "Mine."]
    assert reasons(setup) == {"CLAUDE.md": "switched_off"}
