import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ansible_collections.devfleet.antigravity.plugins.module_utils._base.errors import MigrationError
from ansible_collections.devfleet.antigravity.plugins.module_utils._convert import permission
from ansible_collections.devfleet.antigravity.plugins.module_utils._runtime.rules import permissions
from tests.support.home import CONFIG, SETTINGS, STATE, Home
from tests.support.shell import pattern_matches

PROPOSAL = f"{STATE}/proposed-permissions.json"
HOOKS = f"{CONFIG}/hooks.json"


def allow(home, *listed):
    home.settings(permissions={"allow": list(listed)})


def applied(home, kind="allow"):
    if kind == "allow":
        return home.allowed()
    return home.json(SETTINGS).get("permissions", {}).get(kind, []) if (home / SETTINGS).exists() else []


def strike(home, text):
    home.write(
        PROPOSAL, "".join(line for line in home.text(PROPOSAL).splitlines(True) if line.strip(" ,\n") != f'"{text}"')
    )


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (["Bash(git diff:*)", "Bash(git diff --stat *)", "Bash(git diff)"], {"command(git diff)": "equal"}),
        (["Bash(rm -rf node_modules)"], {"command(rm -rf node_modules)": "wider"}),
        (["Bash(python3 -m pytest:*)"], {"command(python3 -m pytest)": "equal"}),
        (["Bash(make)", "Bash(make test:*)"], {"command(make)": "wider", "command(make test)": "equal"}),
        (["Bash(*)", "Bash(ls:*)"], {"command(*)": "equal", "command(ls)": "equal"}),
        (["Bash(npm run test.*)"], {r"command(regex:npm run test\..*)": "equal"}),
        (["Read(//etc/ssl/**)", "Edit(src/**)"], {"read_file(/etc/ssl)": "equal", "write_file(src)": "equal"}),
        (["WebFetch(domain:Example.com)"], {"read_url(example.com)": "wider"}),
        (["mcp__db", "mcp__db__query", "mcp__gh__list"], {"mcp(db/*)": "equal", "mcp(gh/list)": "equal"}),
    ],
)
def test_allow_rules_are_only_proposed_and_as_narrow_as_an_older_agy_can_say(home, source, expected):
    allow(home, *source)
    home.apply(agy_version="1.5.3")
    proposal = home.json(PROPOSAL)
    assert proposal["allow"] == sorted(expected)
    assert {rule: about["match"] for rule, about in proposal["rules"].items()} == expected
    assert applied(home) == []


@pytest.mark.parametrize(
    "rule",
    [
        *("Bash($EDITOR:*)", "Bash(done)", "Bash(cd app && make)", "Bash(git * --dry-run)", "Bash(time:*)"),
        *("Bash(env:*)", "Bash(python3)", "Bash(__NEW_LINE__ echo hi)", "Bash(regex:.:*)", "Read(**/*.md)"),
        *("Write(src/**)", "*", "mcp__*", "mcp__db__get_*", "WebSearch", "Skill(deploy)", "// web tools", 7, None),
    ],
)
def test_an_allow_rule_with_no_safe_translation_for_an_older_agy_is_reported_not_proposed(home, rule):
    allow(home, rule)
    result = home.apply(apply_permissions=True, agy_version="1.5.3")
    assert [it["outcome"] in ("unsupported", "invalid") for it in result["findings"] if it["kind"] != "setting"] == [
        True
    ]
    assert applied(home) == []


@pytest.mark.parametrize(
    "command",
    [
        "API_KEY=abc123 ./deploy.sh",
        'curl -H "Authorization: Bearer abc123" https://a.test',
        "curl -u ana:abc123 https://a.test",
        "mysql -uroot -pabc123",
        "deploy --token abc123",
        "deploy --api-key=abc123:*",
        "psql postgres://ana:abc123@db/main",
        "vault login abc123",
        "notify ghp_abc123",
    ],
)
def test_a_secret_in_a_rule_appears_nowhere(home, command):
    home.settings(permissions={"allow": [f"Bash({command})", "Bash(ls:*)"], "ask": [f"Bash({command} *)"]})
    result = home.apply(apply_permissions=True)
    assert "abc123" not in json.dumps(result) + home.text(PROPOSAL) + home.text(SETTINGS)


def test_a_projects_allow_rules_never_become_global(home):
    home.write(home.project("app") / ".claude/settings.local.json", {"permissions": {"allow": ["Bash(make:*)"]}})
    assert home.apply(apply_permissions=True, agy_version="1.5.3").reason("Bash(make:*)") == "project_rule"
    assert applied(home) == []


def test_a_rule_that_the_reviewer_struck_is_not_applied_now_or_later(home):
    allow(home, "Bash(ls:*)", "Bash(rm:*)")
    home.apply()
    strike(home, "command(rm)")
    allow(home, "Bash(ls:*)", "Bash(rm:*)", "Bash(cp:*)")
    for options in ({"apply_permissions": True}, {}, {"apply_permissions": True}):
        home.apply(**options)
        assert applied(home) == ["command(ls)"]
    home.roll_back()
    assert applied(home) == []
    assert home.apply(apply_permissions=True).reason("Bash(rm:*)") == "not_in_review"
    assert applied(home) == ["command(ls)"]


def test_a_rule_that_appears_after_the_review_is_applied_only_once_it_is_added(home):
    allow(home, "Bash(ls:*)")
    home.apply()
    allow(home, "Bash(ls:*)", "Bash(rm:*)")
    for options in ({"apply_permissions": True}, {}, {"apply_permissions": True}):
        assert home.apply(**options).reason("Bash(rm:*)") == "not_in_review"
        assert applied(home) == ["command(ls)"]
    home.merge(PROPOSAL, allow=["command(ls)", "command(rm)"])
    home.apply(apply_permissions=True)
    assert applied(home) == ["command(ls)", "command(rm)"]


def test_a_ban_withdraws_an_applied_rule_without_the_opt_in(home):
    allow(home, "Bash(ls:*)", "Bash(curl:*)")
    home.apply(apply_permissions=True)
    home.apply(policy={"never_allow_rules": ["command(curl)"]})
    assert applied(home) == ["command(ls)"]


def test_company_rules_need_no_source_and_go_only_when_a_policy_drops_them(tmp_path):
    home = Home(tmp_path / "bare")
    home.apply(policy={"deny_rules": ["Bash(sudo:*)", "Read(*.pem)"]})
    assert applied(home, "deny") == ["command(sudo)"]
    assert not home.apply()["changed"]
    home.apply(policy={"deny_rules": []})
    assert home.holds_only_withdrawn_copies()


@pytest.mark.parametrize(("name", "renamed"), [("Prod_Deployer", "prod-deployer"), ("research", "research-agent")])
def test_a_deny_rule_follows_an_agent_to_its_new_name(home, call_tool, name, renamed):
    home.settings(permissions={"deny": [f"Agent({name})"]})
    home.apply()
    assert call_tool(HOOKS, "invoke_subagent", {"Subagents": [{"TypeName": renamed}]})
    assert not call_tool(HOOKS, "invoke_subagent", {"Subagents": [{"TypeName": "other"}]})


def test_a_lost_limit_of_the_sandbox_is_reported_whenever_permissions_are_moved(home):
    home.settings(sandbox={"enabled": True, "filesystem": {"denyRead": ["~/.aws"]}}, model="opus")
    findings = home.apply(only="permissions")["findings"]
    assert [it["name"] for it in findings if it["lost_guardrail"]] == ["sandbox.filesystem.denyRead"]
    assert "model" not in [it["name"] for it in findings]


def test_an_unplugged_project_keeps_its_guardrails(home, tmp_path):
    app = home.project(tmp_path / "drive/app", mcpServers={"db": {"command": "db"}})
    home.write(app / ".claude/settings.json", {"permissions": {"deny": ["Bash(make deploy:*)"]}})
    home.apply(promote_project_mcp=True)
    app.parent.rename(tmp_path / "away")
    assert not home.apply(promote_project_mcp=True).changes_beyond_the_note


def test_a_withdrawn_rule_goes_and_the_reviewers_own_stays(home):
    allow(home, "Bash(ls:*)", "Bash(rm:*)")
    home.apply()
    home.merge(PROPOSAL, allow=["command(ls)", "command(rm)", "command(pwd)"])
    home.apply(apply_permissions=True)
    allow(home, "Bash(ls:*)")
    home.apply(apply_permissions=True)
    assert applied(home) == ["command(ls)", "command(pwd)"]


@pytest.mark.parametrize(
    ("text", "message"), [('{"allow": [', "line 1"), ("{}", "no allow list"), ('{"allow": ["ls"]}', "entry 1")]
)
def test_a_damaged_proposal_is_never_applied(home, text, message):
    allow(home, "Bash(ls:*)")
    home.write(PROPOSAL, text)
    with pytest.raises(MigrationError, match=message):
        home.run(apply_permissions=True)


def test_an_approved_list_is_applied_and_nothing_else(home):
    allow(home, "Bash(ls:*)", "Bash(rm:*)")
    home.apply(apply_permissions=True, approved_permissions=["command(ls)"])
    assert applied(home) == ["command(ls)"]


def test_policy_bans_wider_and_narrower_rules_alike(home):
    allow(home, "Bash(git:*)", "Bash(git push origin:*)", "Bash(git pull:*)", "Bash(git pu*)", "Bash", "Bash(ls:*)")
    policy = {"never_allow_rules": ["command(git push)"]}
    home.apply(apply_permissions=True, policy=policy)
    assert applied(home) == ["command(git pull)", "command(ls)"]
    home.apply(apply_permissions=True, approved_permissions=["command(git)"], policy=policy)
    assert applied(home) == []


def test_plain_deny_and_ask_rules_are_agys_own_too(home):
    home.state(mcpServers={"team chat": {"command": "a"}, "a__b": {"command": "b"}})
    deny = ["Bash(sudo:*)", "Read(~/.ssh/**)", "mcp__github__delete_repo", "mcp__team_chat", "mcp__a__b__c"]
    home.settings(permissions={"deny": deny, "ask": ["Bash(git push *)", "WebFetch(domain:a.test)", "Edit(/x)"]})
    home.apply()
    assert applied(home, "deny") == [
        *("command(sudo)", f"read_file({home.path}/.ssh)", "mcp(github/delete_repo)", "mcp(team chat/*)", "mcp(a__b/c)")
    ]
    assert applied(home, "ask") == ["command(git push)", "read_url(a.test)", f"write_file({home.path}/.claude/x)"]
    assert len(home.dispatched("rules")) == 8


@pytest.mark.parametrize(
    ("deny", "tool", "blocked", "passed"),
    [
        (["Read(**/*.pem)", "Read(!public.pem)"], "read_file", {"Path": "certs/a.pem"}, {"Path": "certs/public.pem"}),
        (["Write(.env)"], "write_file", {"Path": "a/.env"}, {"Path": "a/env"}),
        (
            ["Bash(git push * --force)"],
            "run_command",
            {"CommandLine": "ls && git push x --force"},
            {"CommandLine": "git push"},
        ),
        (["Bash(python)"], "run_command", {"CommandLine": "python"}, {"CommandLine": "python a.py"}),
        (["Bash(env:*)"], "run_command", {"CommandLine": "env"}, {"CommandLine": "ls"}),
        (["WebFetch(domain:*.a.test)"], "read_url_content", {"Url": "https://x.a.test/"}, {"Url": "https://a.test/"}),
        (
            ["mcp__db__drop_*"],
            "call_mcp_tool",
            {"ServerName": "db", "ToolName": "drop_all"},
            {"ServerName": "db", "ToolName": "list"},
        ),
    ],
)
def test_what_agy_cannot_express_is_blocked_by_the_guard(home, call_tool, deny, tool, blocked, passed):
    home.settings(permissions={"deny": deny})
    home.apply()
    assert applied(home, "deny") == []
    (answer,) = call_tool(HOOKS, tool, blocked)
    assert answer["decision"] == "deny"
    assert deny[0] in answer["reason"]
    assert call_tool(HOOKS, tool, passed) == []


def test_a_projects_guardrails_hold_there_only_without_writing_there(home, call_tool):
    home.state(mcpServers={"db": {"command": "db"}})
    app = home.project("app", disabledMcpServers=["db"], mcpServers={"own": {"command": "a"}})
    home.write(app / ".claude/settings.json", {"permissions": {"deny": ["Bash(make deploy:*)"]}})
    home.apply()
    for call in (
        ("run_command", {"CommandLine": "make deploy"}),
        ("call_mcp_tool", {"ServerName": "db", "ToolName": "a"}),
    ):
        assert call_tool(HOOKS, *call, cwd=app)
        assert not call_tool(HOOKS, *call)
    assert home.names(app) == [".claude", ".git"]
    assert not home.apply(roots=["elsewhere"])["changed"]


def test_a_deny_rule_follows_a_server_to_its_new_name(home, call_tool):
    home.state(mcpServers={"db": {"command": "a"}})
    home.project("app", mcpServers={"db": {"command": "b"}})
    home.plugin("Kit@mk", {".mcp.json": {"web": {"command": "c"}}})
    home.settings(permissions={"deny": ["mcp__db__drop", "mcp__plugin_Kit_web"]})
    home.apply(promote_project_mcp=True)
    assert applied(home, "deny") == [
        f"mcp({name}/drop)" for name in home.json(f"{CONFIG}/mcp_config.json")["mcpServers"]
    ]
    assert call_tool(HOOKS, "call_mcp_tool", {"ServerName": "kit_web", "ToolName": "get"})
    assert not home.apply()["changed"]


@pytest.mark.parametrize("damaged", [".mcp.json", "../../../../installed_plugins.json"])
def test_a_deny_rule_still_fits_a_plugin_that_cannot_be_read(home, call_tool, damaged):
    root = home.plugin("kit@mk", {".mcp.json": {"web": {"command": "c"}}})
    home.settings(permissions={"deny": ["mcp__plugin_kit_web__del*"]})
    home.apply()
    home.write(root / damaged, "{")
    home.apply()
    assert call_tool(HOOKS, "call_mcp_tool", {"ServerName": "kit_web", "ToolName": "delete"})


def test_a_guard_that_is_needed_anyway_also_backs_up_agys_own_rules(home, call_tool):
    home.settings(permissions={"deny": ["Read(~/.ssh/**)", "Read(**/*.pem)"]})
    home.apply()
    assert call_tool(HOOKS, "run_command", {"CommandLine": "cat ~/.ssh/id_rsa"})


def test_company_deny_rules_come_in_either_syntax(home, call_tool):
    home.apply(policy={"deny_rules": ["command(terraform destroy)", "Bash(sudo:*)", "Read(**/*.key)"]})
    assert applied(home, "deny") == ["command(terraform destroy)", "command(sudo)"]
    assert call_tool(HOOKS, "read_file", {"Path": "a.key"})


@pytest.mark.parametrize("rule", ["read_file(**/*.pem)", "command(npm *)", "read_file(~/.ssh)", "read_url(*.a.test)"])
def test_a_company_deny_rule_that_would_block_nothing_is_refused(home, rule):
    with pytest.raises(MigrationError, match="would block nothing"):
        home.run(policy={"deny_rules": [rule]})


def test_policy_can_fail_a_host_that_would_lose_a_guardrail(home):
    policy = {"fail_on_lost_guardrail": True}
    home.settings(permissions={"deny": ["Bash(sudo:*)", "Skill(deploy)"]})
    with pytest.raises(MigrationError, match=r"Skill\(deploy\)"):
        home.run(policy=policy)
    assert not (home / ".gemini").exists()
    home.settings(permissions={"deny": ["Bash(sudo:*)"]})
    assert home.apply(policy=policy)["changed"]


def agy_allows(rule, command):
    """agy's documented matching: leading words, literally or each as an anchored expression."""
    target, words = rule[len("command(") : -1], command.split()
    patterns = target[len("regex:") :].split() if target.startswith("regex:") else list(map(re.escape, target.split()))
    return target == "*" or (len(words) >= len(patterns) and all(map(re.fullmatch, patterns, words)))


WORDS = st.lists(
    st.sampled_from(["git", "gi", "a.b", "axb", "a+", "-f", "*", "a:b", "time", "$X", "x*"]), min_size=1, max_size=3
)


@given(WORDS, st.sampled_from(["", ":*", " *", "*"]), st.lists(st.tuples(st.booleans(), WORDS), min_size=20))
def test_no_rule_marked_equal_allows_a_command_that_the_source_did_not(words, ending, attempts):
    rule = permissions.parse(f"Bash({' '.join(words)}{ending})")
    form = permission.translate(rule, permission.Surroundings((), "", {}))
    if form and form.match == "equal" and rule.specifier:
        assert agy_allows(form.rules[0], " ".join(words).rstrip("*"))
        for extends_rule, more in attempts:
            for command in (" ".join(words) + " ".join(more), " ".join(words + more if extends_rule else more)):
                assert not agy_allows(form.rules[0], command) or pattern_matches(rule.specifier, command)


def test_company_rules_can_be_kept_from_a_home_with_no_source(tmp_path):
    assert not Home(tmp_path / "service").apply(policy={"deny_rules": ["Bash(sudo:*)"]}, require_source=True)["changed"]
