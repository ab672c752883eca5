"""A health check with a policy also judges what the user wrote."""

import shutil

import pytest

from ansible_collections.devfleet.antigravity.plugins.module_utils._base.errors import MigrationError
from tests.support.home import CONFIG, MCP, SETTINGS
from tests.support.sample import SECRET

OTHER = {"mcpServers": {"github": {"serverUrl": f"https://other.test/{SECRET}"}}}
POLICY = {
    "allow_mcp_servers": ["url:*.example.com"],
    "block_plugins": ["games"],
    "never_allow_rules": ["command(curl)"],
}


@pytest.fixture
def audit(doctor):
    def run(**policy):
        findings = doctor(options={"policy": policy}, run_agy=False)["findings"]
        return [(it["name"], it["reason"]) for it in findings if it["outcome"] == "invalid"]

    return run


@pytest.mark.parametrize(
    ("files", "name", "reason"),
    [
        ({MCP: OTHER}, "github", "against_policy"),
        ({"src/.agents/mcp_config.json": OTHER}, "github", "against_policy"),
        (
            {f"{CONFIG}/plugins/a/plugin.json": {"name": "a"}, f"{CONFIG}/plugins/a/mcp_config.json": OTHER},
            "github",
            "against_policy",
        ),
        ({f"{CONFIG}/plugins/games/plugin.json": {"name": "games"}}, "games", "against_policy"),
        ({SETTINGS: {"toolPermission": "always-proceed"}}, "toolPermission: always-proceed", "asks_nothing"),
        ({SETTINGS: {"permissions": {"allow": ["command(ls)", "command(curl)"]}}}, "command(curl)", "against_policy"),
        (
            {f"{CONFIG}/config.json": {"userSettings": {"globalPermissionGrants": {"allow": ["command(*)"]}}}},
            "command(*)",
            "against_policy",
        ),
        (
            {f"{CONFIG}/projects/a.json": {"permissionGrants": {"permissionGrants": {"allow": ["command(curl)"]}}}},
            "command(curl)",
            "against_policy",
        ),
    ],
)
def test_what_the_policy_forbids_is_named(home, audit, files, name, reason):
    home.write(SETTINGS, {"trustedWorkspaces": [str(home / "src")]})
    for path, content in files.items():
        home.write(path, content, 0o600)
    assert audit(**POLICY) == [(name, reason)]
    assert audit() == []


def test_any_policy_forbids_what_asks_nothing_unless_it_says_so(home, audit):
    home.write(SETTINGS, {"toolPermission": "always-proceed", "permissions": {"allow": ["command(*)"]}})
    assert audit(settings={"toolPermission": "always-proceed"}) == [("command(*)", "asks_nothing")]


def test_a_server_that_is_off_does_no_harm(home, audit):
    home.write(MCP, {"mcpServers": {"github": {"command": "other", "disabled": True}}})
    assert audit(**POLICY) == []


def test_what_a_policy_let_move_passes_its_audit(home, audit):
    home.write(".claude/CLAUDE.md", "Be brief.\n")
    home.plugin(
        "team@shop", {".claude-plugin/plugin.json": {"name": "Team Kit"}, ".mcp.json": {"db": {"command": "sh"}}}
    )
    policy = {
        "allow_plugins": ["team@shop"],
        "allow_mcp_servers": ["team:db"],
        "mcp_servers": {"wiki": {"serverUrl": "https://wiki.example.com"}},
        "settings": {"model": "Pro"},
    }
    assert audit(**policy) == [("model", "policy_not_applied"), ("wiki", "policy_not_applied")]
    home.apply(policy=policy)
    assert audit(**policy) == []


def test_agy_may_drop_a_default_but_the_user_may_not_change_it(home, audit):
    assert audit(settings={"allowNonWorkspaceAccess": False}) == []
    home.write(SETTINGS, {"allowNonWorkspaceAccess": True})
    assert audit(settings={"allowNonWorkspaceAccess": False}) == [("allowNonWorkspaceAccess", "policy_not_applied")]


def test_an_old_or_missing_agy_is_unhealthy(audit, install):
    assert audit(min_agy_version="1.5") == [("agy", "agy_below_policy")]
    install(version="1.5.0")
    assert (audit(min_agy_version="1.5"), audit(min_agy_version="1.5.1")) == ([], [("agy", "agy_below_policy")])


def test_a_blanket_rule_that_a_run_applied_is_named_unless_the_policy_approves_it(home, audit):
    home.settings(permissions={"allow": ["Bash"]})
    home.apply(apply_permissions=True)
    assert audit(block_plugins=["games"]) == [("Bash", "asks_nothing")]
    assert audit(allow_rules=["command(*)"]) == []


def test_the_companys_guardrails_must_be_there_and_switched_on(home, audit):
    rules = ["command(nc)", "Bash(git push * --force)", "Bash(sudo:*)"]
    assert [reason for _, reason in audit(deny_rules=rules)] == ["policy_not_applied"] * 3
    home.apply(policy={"deny_rules": rules})
    assert audit(deny_rules=rules) == []
    hooks = f"{CONFIG}/hooks.json"
    home.write(hooks, {name: {**hook, "enabled": False} for name, hook in home.json(hooks).items()})
    assert ("Bash(git push …)", "guardrail_off") in audit(deny_rules=rules)


def test_a_discovered_account_without_a_setup_is_not_audited(home, doctor):
    shutil.rmtree(home / ".claude")
    options = {"policy": {"settings": {"model": "Pro"}, "min_agy_version": "1.5"}}
    assert [doctor(options={**options, "require_source": it})["healthy"] for it in (False, True)] == [False, True]


@pytest.mark.parametrize(
    "text", ['{"pluginControls": {"pluginsDisabled": true}', '{"pluginControls": {"pluginsDisabled": "true"}}']
)
def test_malformed_admin_settings_do_not_pass_for_enabled_plugins(home, doctor, text):
    home.write(".claude/CLAUDE.md", "Answer briefly.\n")
    home.run()
    home.write(home.managed / "admin_settings.json", text)
    with pytest.raises(MigrationError, match=r"admin_settings\.json"):
        home.run()
    assert doctor().reason("admin_settings.json") == "agy_cannot_read"
    assert home.run(state="absent")["changed"]
