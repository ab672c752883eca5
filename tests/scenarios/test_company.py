"""What a policy gives everyone, and what it asks of a host."""

import json
import shutil

import pytest

from ansible_collections.devfleet.antigravity.plugins.module_utils._base.errors import MigrationError
from tests.support.fake_agy import FakeAgy
from tests.support.home import MCP, SETTINGS, STATE, Home, git
from tests.support.sample import SECRET

WIKI = {"serverUrl": "https://wiki.example.com/mcp", "headers": {"Authorization": SECRET}}
POLICY = {"settings": {"toolPermission": "strict", "enableTelemetry": False}, "mcp_servers": {"wiki": WIKI}}


def servers(home):
    return home.json(MCP)["mcpServers"]


@pytest.fixture(params=["no source", "followed", "detached"])
def any_home(request, home, tmp_path):
    if request.param == "no source":
        return Home(tmp_path / "bare")
    home.write(".claude/commands/go.md", "Go.\n")
    home.apply(state="detached" if request.param == "detached" else "present")
    if request.param == "detached":
        shutil.rmtree(home / ".claude")
    return home


def test_settings_and_servers_follow_the_policy(any_home):
    home = any_home
    result = home.apply(policy={**POLICY, "allow_mcp_servers": []})
    assert POLICY["settings"].items() <= home.json(SETTINGS).items()
    assert (servers(home), home.mode(MCP)) == ({"wiki": WIKI}, 0o600)
    assert SECRET not in json.dumps(result) + home.text(f"{STATE}/ledger.json")

    assert not home.apply()["changed"], "a run without the keys took something back"

    result = home.apply(policy={"settings": {"toolPermission": "request-review"}, "mcp_servers": {}})
    assert home.json(SETTINGS)["toolPermission"] == "request-review"
    assert "enableTelemetry" not in home.json(SETTINGS)
    assert not (home / MCP).exists()
    assert [result.reason(name) for name in ("wiki", "enableTelemetry")] == ["withdrawn"] * 2


def test_a_rollback_is_exact_whatever_the_policy_says(home):
    home.write(SETTINGS, '{ "model":"mine" }', 0o644)
    home.write(MCP, '{"mcpServers": {} // mine\n}', 0o644)
    before = home.snapshot()
    home.apply(policy=POLICY)
    home.roll_back(policy={**POLICY, "min_agy_version": "9.0"})
    assert home.snapshot() == before


def test_what_the_user_set_in_agy_stays(home):
    home.write(SETTINGS, {"toolPermission": "request-review"})
    home.write(MCP, {"mcpServers": {"wiki": {"command": "mine"}}})
    result = home.apply(policy=POLICY)
    assert [result.reason(name) for name in ("wiki", "toolPermission")] == ["exists"] * 2
    assert (servers(home)["wiki"], home.json(SETTINGS)["toolPermission"]) == ({"command": "mine"}, "request-review")


@pytest.mark.parametrize("state", ["present", "detached"])
def test_a_migrated_server_keeps_its_name_until_it_is_blocked(home, state):
    home.state(mcpServers={"wiki": {"command": "mine"}})
    home.apply(state=state)
    assert home.apply(policy=POLICY).reason("wiki", source="policy") == "name_taken"
    assert servers(home) == {"wiki": {"command": "mine"}}

    result = home.apply(policy={**POLICY, "block_mcp_servers": ["command:mine"]})
    assert servers(home) == {"wiki": WIKI}
    assert "mine" in home.text(result.finding("wiki", reason="withdrawn")["target"] + "/entry.json")


def test_a_block_list_also_holds_for_the_companys_servers(home):
    home.apply(policy=POLICY)
    home.apply(policy={**POLICY, "block_mcp_servers": ["url:wiki.example.com"]})
    assert not (home / MCP).exists()


def test_a_secret_goes_into_no_file_that_git_tracks(home):
    home.write(MCP, {"mcpServers": {}})
    home.write(SETTINGS, {})
    git(home.path, "init", "-q")
    git(home.path, "add", MCP, SETTINGS)
    result = home.apply(policy={"mcp_servers": {"wiki": WIKI}, "settings": {"apiKey": SECRET, "model": "Pro"}})
    assert [result.reason(name) for name in ("wiki", "apiKey", "model")] == [*["tracked_by_git"] * 2, "migrated"]
    assert SECRET not in git(home.path, "diff")


@pytest.mark.parametrize(
    ("policy", "problem"),
    [
        ({"settings": {"toolPermission": "never"}}, "policy.settings.toolPermission is not request-review"),
        ({"settings": {"permissions": {"allow": []}}}, "use deny_rules and allow_rules"),
        ({"mcp_servers": {"db": {"command": "db", "env": {"PIN": 1234}}}}, "policy.mcp_servers.db.env.PIN is not"),
        ({"mcp_servers": {"db": None}}, "policy.mcp_servers.db has no value"),
        ({"settings": {"permissions": None}}, "policy.settings.permissions has no value"),
        ({"min_agy_version": "latest"}, "not a version"),
    ],
)
def test_what_agy_would_reject_is_refused(home, policy, problem):
    with pytest.raises(MigrationError, match=problem):
        home.run(policy=policy)


def test_an_old_or_missing_agy_fails_before_any_write(home, tmp_path):
    policy = {**POLICY, "min_agy_version": "1.5.9"}
    with pytest.raises(MigrationError, match="agy is not installed"):
        home.run(policy=policy)
    FakeAgy(home / "no-agy-here", tmp_path, version="1.5.8")
    with pytest.raises(MigrationError, match=r"agy is 1\.5\.8"):
        home.run(policy=policy, agy_version="1.6")
    assert not (home / ".gemini").exists()
    FakeAgy(home / "no-agy-here", tmp_path, version="1.5.10")
    assert home.run(policy=policy)["changed"]


def test_a_discovered_account_without_a_setup_is_left_alone(tmp_path):
    assert not Home(tmp_path / "bare").apply(policy={**POLICY, "min_agy_version": "9.0"}, require_source=True)[
        "changed"
    ]


@pytest.mark.parametrize("states", [("present", "present"), ("present", "detached"), ("detached", "present")])
def test_the_companys_setting_beats_a_sources_which_comes_back_afterwards(home, states):
    home.settings(permissions={"defaultMode": "plan"})
    before = home.snapshot()
    home.apply(state=states[0])
    home.apply(state=states[1], policy={"settings": {"agentMode": "accept-edits"}})
    assert not home.apply()["changed"]
    assert home.json(SETTINGS) == {"agentMode": "accept-edits"}
    home.apply(policy={"settings": {}})
    assert home.json(SETTINGS) == {"agentMode": "plan"}
    home.roll_back()
    assert home.snapshot() == before


def test_a_policy_that_stops_all_questions_is_reported_to_cost_the_ask_rules(home):
    home.settings(permissions={"ask": ["Bash(git push:*)"]})
    result = home.apply(policy={"settings": {"toolPermission": "always-proceed"}})
    assert result.finding("Bash(git push:*)")["lost_guardrail"]


def test_another_resources_setting_gives_way_too_when_each_runs_alone(home):
    home.settings(statusLine={"type": "command", "command": "echo mine"})
    home.apply()
    mine, companys = home.json(SETTINGS)["statusLine"], {"type": "command", "command": "echo ours"}
    for settings, expected in (({"statusLine": companys}, companys), ({}, mine)):
        planned = home.run(check=True, policy={"settings": settings})["resources"]
        for name in (name for name, it in planned.items() if it["changed"]):
            home.run(only=name, policy={"settings": settings})
        assert home.json(SETTINGS)["statusLine"] == expected
        assert not home.run(check=True, policy={"settings": settings})["changed"]
