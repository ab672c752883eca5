"""What restrains Claude Code either holds under agy, is reported as lost, or stops the run."""

from unicodedata import normalize

import pytest

from ansible_collections.devfleet.antigravity.plugins.module_utils._base.errors import UnreadableError
from tests.support.agy import decision
from tests.support.home import folder_name, git


def lost(result):
    return {it["name"]: it["reason"] for it in result["findings"] if it["lost_guardrail"]}


@pytest.mark.parametrize("name", ["managed-settings.json", "managed-settings.d/team.json"])
def test_unreadable_managed_settings_fail_the_host_before_any_write(home, name):
    home.state(mcpServers={"banned": {"command": "banned"}})
    home.write(home.managed / name, '{"deniedMcpServers": [{"serverName": "banned"}]')
    before = home.snapshot()
    with pytest.raises(UnreadableError, match=name):
        home.run()
    assert home.snapshot() == before


def test_managed_settings_from_a_server(home):
    home.write(".claude/remote-settings.json", {})
    assert lost(home.run()) == {}
    home.write(".claude/remote-settings.json", {"permissions": {"deny": ["Bash(sudo:*)"]}})
    assert lost(home.run()) == {"remote-settings.json": "unread_managed_policy"}


@pytest.mark.parametrize("is_for_one_user", [False, True])
def test_managed_settings_from_a_device_profile(home, is_for_one_user):
    library, profile = home.managed / "Library", "com.anthropic.claudecode.plist"
    home.settings()
    home.write(library / "Managed Preferences" / (home.path.name if is_for_one_user else "") / profile, "")
    result = home.run(claude_managed_dir=str(library / "Application Support/ClaudeCode"))
    assert lost(result) == {profile: "unread_managed_policy"}


@pytest.mark.parametrize(
    ("key", "value", "is_lost"),
    [
        ("defaultMode", "plan", True),
        ("defaultMode", "dontAsk", True),
        ("defaultMode", "acceptEdits", False),
        ("disableBypassPermissionsMode", "disable", True),
        ("disableAutoMode", "disable", True),
    ],
)
def test_modes_that_restrain_one_project(home, key, value, is_lost):
    home.write(home.project("app") / ".claude/settings.json", {"permissions": {key: value}})
    path = str(home / "app/.claude/settings.json")
    assert home.run().finding(f"permissions.{key}", source=path)["lost_guardrail"] is is_lost


def test_a_subfolders_rules_are_enforced_there_and_its_blocking_hooks_are_lost(home):
    infra = home.project("mono") / "infra"
    home.write(infra / ".claude/settings.json", {"permissions": {"deny": ["Bash(terraform apply:*)"]}})
    assert lost(home.apply()) == {}
    assert [decision(home, "terraform apply", it) for it in (infra, infra.parent)] == ["deny", None]
    home.merge(infra / ".claude/settings.json", hooks={"PreToolUse": [{"hooks": [{"command": "check"}]}]})
    git(infra, "add", "--force", ".")
    assert lost(home.apply()) == {"infra/.claude/settings.json": "nested_setup"}


@pytest.mark.parametrize("options", [{}, {"include_repos": True}])
@pytest.mark.parametrize("subfolder", ["infra", "ops.d/eu-west_1", "build/cafe\u0301"])
def test_an_untracked_blocking_hook_is_lost_where_claude_code_was_started(home, subfolder, options):
    mono = home.project("mono")
    hooks = {"hooks": {"PreToolUse": [{"hooks": [{"command": "check"}]}]}}
    for folder in (mono / subfolder, home.project("mono/inner", trusted=False)):
        home.write(folder / ".claude/settings.local.json", hooks)
        (home / ".claude/projects" / folder_name(normalize("NFC", str(folder)))).mkdir(parents=True)
    assert lost(home.apply(**options)) == {f"{subfolder}/.claude/settings.local.json": "nested_setup"}


@pytest.mark.parametrize("place", ["state", "app/.claude/settings.local.json", ".claude/settings.json"])
def test_a_rejected_server_is_denied_where_the_team_commits_it(home, place):
    rejection = {"disabledMcpjsonServers": ["prod", "mine"]}
    app = home.project("app", mcpServers={"mine": {"command": "mine"}}, **(rejection if place == "state" else {}))
    if place != "state":
        home.write(place, rejection)
    home.write(app / ".mcp.json", {"mcpServers": {name: {"command": name} for name in ("prod", "docs", "mine")}})
    other = home.project("other")
    home.apply()
    home.write(app / ".agents/mcp_config.json", {"mcpServers": {name: {"command": name} for name in ("prod", "docs")}})
    git(app, "add", ".agents")

    def denied(folder):
        calls = {it: ("call_mcp_tool", {"ServerName": it, "ToolName": "get"}) for it in ("prod", "docs", "mine")}
        return [name for name, call in calls.items() if decision(home, call, folder) == "deny"]

    assert (denied(app), denied(other)) == (["prod"], [])
    assert lost(home.apply()) == {"prod": "started_anyway", "docs": "started_anyway"}
    assert denied(app) == ["prod"]


@pytest.mark.parametrize(
    ("settings", "answer"),
    [({}, "force_ask"), ({"enabledMcpjsonServers": ["docs"], "deniedMcpServers": [{"serverName": "docs"}]}, "deny")],
)
def test_a_server_that_claude_code_does_not_start_is_guarded_while_the_team_commits_it(home, settings, answer):
    app, docs, call = home.project("app"), {"command": "docs"}, ("mcp_docs_get", {})
    home.settings(**settings)
    home.write(app / ".mcp.json", {"mcpServers": {"docs": docs}})
    assert (lost(home.apply()), decision(home, call, app)) == ({}, None)
    home.write(app / ".agents/mcp_config.json", {"mcpServers": {"docs": docs}})
    git(app, "add", ".agents")
    result = home.apply()
    assert (lost(result), result.reason("docs")) == ({"docs": "started_anyway"}, "started_anyway")
    assert (decision(home, call, app), decision(home, call, home.project("other"))) == (answer, None)
    home.write(app / ".agents/mcp_config.json", {"mcpServers": {"docs": {**docs, "disabled": True}}})
    assert (lost(home.apply()), decision(home, call, app)) == ({}, None)


def test_a_server_that_is_off_only_in_the_home(home):
    off = {"disabledMcpServers": ["prod", "removed"]}
    home.state(mcpServers={"prod": {"command": "prod"}}, projects={str(home.path): off})
    assert lost(home.apply()) == {}
    call = ("call_mcp_tool", {"ServerName": "prod", "ToolName": "get"})
    assert (decision(home, call), decision(home, call, home.project("app"))) == ("deny", None)
