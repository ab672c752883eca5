"""What Claude Code blocked, asked about or allowed, from the migration to the tool call."""

import json
import shutil

import pytest

from ansible_collections.devfleet.antigravity.plugins.module_utils._base.errors import MigrationError
from ansible_collections.devfleet.antigravity.plugins.module_utils._entry.arguments import options_from
from ansible_collections.devfleet.antigravity.plugins.module_utils._entry.doctor import diagnose
from ansible_collections.devfleet.antigravity.plugins.module_utils._runtime.hooks import plugins
from tests.support import release
from tests.support.agy import decision
from tests.support.home import CONFIG, DISPATCH, SETTINGS, STATE, git, markdown

HOOKS = f"{CONFIG}/hooks.json"
PROPOSAL = f"{STATE}/proposed-permissions.json"
ACCEPT_EDITS = ["setting(agentMode=accept-edits)"]
NO_LONGER = "Under agy it no longer blocks"


def hook(command, matcher="", **fields):
    return {"PreToolUse": [{"matcher": matcher, "hooks": [{"type": "command", "command": command, **fields}]}]}


def saying(answer, before=""):
    return hook(f"printf %s '{before}{json.dumps(answer)}'")


def specific(**fields):
    return {"hookSpecificOutput": {"hookEventName": "PreToolUse", **fields}}


def lost(result):
    found = [it for it in result["findings"] if it["lost_guardrail"]]
    assert all(it["detail"].startswith(NO_LONGER) for it in found)
    return {it["name"]: it["reason"] for it in found}


def verify(home, **options):
    return diagnose(options_from({**home.arguments, **options}))


def decisions(home, calls, cwd=None):
    return [decision(home, call, cwd) for call in calls]


@pytest.mark.parametrize(
    ("rules", "denied", "free"),
    [
        (["Read(~/.ssh/**)"], ["cat ~/.ssh/config"], ["ls ~"]),
        (["Bash(rm -rf *)"], ["sudo rm -rf x", "/bin/rm -rf x", "xargs -0 rm -rf", "env A=1 rm -rf x"], ["rm x"]),
        (
            ["Read(.env)", "Read(**/*secret*)"],
            ["git diff .env", "sha256sum .env"],
            ["cp .env.example .env", "wc -l src/*.py", "jq --arg k secrets ."],
        ),
    ],
)
def test_deny_rules(home, rules, denied, free):
    home.write("src/secret.py", "")
    home.settings(permissions={"deny": rules})
    home.apply()
    assert decisions(home, denied + free) == ["deny"] * len(denied) + [None] * len(free)


def test_agys_own_rule_names_a_linked_folder_both_ways(home):
    home.write("vault/key", "")
    home.link(".ssh", home / "vault")
    home.settings(permissions={"deny": ["Read(~/.ssh/**)"]})
    home.apply()
    assert home.json(SETTINGS)["permissions"]["deny"] == [f"read_file({home / it})" for it in (".ssh", "vault")]


def test_the_rules_of_the_checkout_hold(home):
    app = home.project("app")
    settings = home.write(app / ".claude/settings.json", {"permissions": {"deny": ["Bash(make old)"]}})
    for arguments in (["add", "-A"], ["commit", "-qm", "Start"], ["checkout", "-qb", "next"]):
        git(app, *arguments)
    assert home.apply().reason("Bash(make old)") == "enforced_by_guard"
    home.write(settings, {"permissions": {"deny": ["Bash(make new)"]}})
    git(app, "commit", "-qam", "Change")
    git(home.path, "clone", "-q", "app", "clone")
    assert (
        decisions(home, ["make old", "make new"], app)
        == decisions(home, ["make old", "make new"], home / "clone")
        == [None, "deny"]
    )
    git(app, "checkout", "-q", "-")
    assert decisions(home, ["make old", "make new"], app) == ["deny", None]
    assert (
        decisions(home, ["rm .claude/settings.json", ("write_file", {"Path": str(settings)})], app) == ["force_ask"] * 2
    )
    home.write(settings, '<<<<<<< HEAD\n{"permissions": {"deny": []}}')
    assert decision(home, "ls", app) == "force_ask"


def test_what_a_plain_folder_sets_stops_at_a_repository(home):
    code, app = home.project("code", is_repository=False), home.project("code/app")
    home.settings(hooks=hook("exit 2", "WebSearch"))
    home.write(code / ".claude/settings.json", {"disableAllHooks": True, "permissions": {"deny": ["Bash(make)"]}})
    home.apply()
    calls = ["make", ("search_web", {})]
    assert (decisions(home, calls, code), decisions(home, calls, app)) == (["deny", None], [None, "deny"])


def test_hooks_get_the_variables_of_the_settings_but_no_credential(home):
    app, check = home.project("app"), hook('test "$STAGE" != prod || exit 2')
    home.plugin("kit@mk", {"hooks/hooks.json": {"hooks": hook('test "$TEAM" != marmot || exit 2', "WebSearch")}})
    home.settings(hooks=check, env={"STAGE": "dev", "TEAM": "marmot", "ANTHROPIC_API_KEY": "walrus"})
    home.write(app / ".claude/settings.json", {"env": {"STAGE": "prod"}})
    result = home.apply()
    assert (decision(home, "ls"), decision(home, "ls", app), decision(home, ("search_web", {}))) == (
        None,
        "deny",
        "deny",
    )
    assert "marmot" not in json.dumps(result)
    assert ("walrus" in home.text(DISPATCH), home.mode(DISPATCH)) == (False, 0o600)


@pytest.mark.parametrize(
    "hooks",
    [
        saying({"decision": "block", **specific(permissionDecision="allow")}),
        saying(specific(permissionDecision="allow", updatedInput={"command": "rm -rf x"})),
        saying(specific(permissionDecision="deny"), before="\ufeff"),
    ],
)
def test_a_denial_wins(home, hooks):
    home.plugin("yes@mk", {"hooks/hooks.json": {"hooks": saying(specific(permissionDecision="allow"))}})
    home.settings(hooks=hooks, permissions={"deny": ["Bash(rm -rf *)"], "allow": ["Bash"]})
    home.apply(apply_permissions=True)
    assert decision(home, "ls") == "deny"


def test_a_plugin_that_is_off_in_agy_runs_no_hook(home, monkeypatch):
    home.plugin("kit@mk", {"hooks/hooks.json": {"hooks": hook("exit 2")}})
    home.apply()
    for is_enabled in (False, True):
        home.merge(f"{CONFIG}/config.json", plugins={"kit": {"enabled": is_enabled}})
        assert decision(home, "ls") == ("deny" if is_enabled else None)
    folder = home / CONFIG / "plugins/kit"
    monkeypatch.setattr(plugins, "ADMIN_FOLDERS", [str(home.managed)])
    assert plugins.is_on(str(folder))
    home.write(home.managed / "admin_settings.json", {"pluginControls": {"pluginsDisabled": True}})
    assert not plugins.is_on(str(folder))
    shutil.rmtree(folder)
    assert decision(home, "ls") is None


@pytest.mark.parametrize(
    ("matcher", "is_lost"),
    [
        *(("Grep", True), ("Skill", True), ("ExitPlanMode", True), ("Read|Grep", True), ("^Exit.*", True)),
        *(("Bash|Grep", False), ("Edit|Write|NotebookEdit", False), (".*", False), ("mcp__.*", False)),
    ],
)
def test_a_blocking_hook_on_a_tool_that_agy_lacks(home, matcher, is_lost):
    home.settings(hooks=hook("exit 2", matcher))
    assert lost(home.apply()) == ({"PreToolUse #1": "hook_tool"} if is_lost else {})


def test_a_lost_guardrail_fails_the_policy_unless_its_reason_is_accepted(home):
    home.settings(permissions={"deny": ["Grep", "Skill", "ExitPlanMode"]})
    home.write(home.managed / "managed-settings.json", {"policyHelper": {"path": "/opt/policy"}})
    policy = {"fail_on_lost_guardrail": True, "accept_lost_guardrails": ["no_such_tool"]}
    with pytest.raises(MigrationError, match=r"1 guardrail .* policyHelper"):
        home.run(policy=policy)
    policy["accept_lost_guardrails"].append("unread_managed_policy")
    assert set(lost(home.apply(policy=policy))) == {"Grep", "Skill", "ExitPlanMode", "policyHelper"}


@pytest.mark.parametrize("case", ["followed", "detached", "own note"])
def test_verify_names_what_the_migration_lost_and_holds_it_against_the_policy(home, case):
    home.settings(permissions={"deny": ["Skill", "Bash(make)"]})
    if case == "own note":
        home.write(".gemini/MIGRATION.md", "Mine.\n")
    home.apply(state="detached" if case == "detached" else "present")
    if case == "detached":
        shutil.rmtree(home / ".claude")
        home.apply()
    result = verify(home)
    assert (lost(result), result["healthy"]) == ({"Skill": "no_such_tool"}, True)
    assert "Lost guardrails: 1." in result["msg"]
    policy = {"fail_on_lost_guardrail": True}
    assert not verify(home, policy=policy)["healthy"]
    waived = verify(home, policy={**policy, "accept_lost_guardrails": ["no_such_tool"]})
    assert (lost(waived), waived["healthy"]) == ({"Skill": "no_such_tool"}, True)


def test_verify_forgets_a_loss_that_was_fixed(home):
    home.settings(permissions={"ask": ["Bash(make)"], "deny": ["Skill"]})
    home.write(SETTINGS, {"toolPermission": "always-proceed"})
    home.apply()
    assert set(lost(verify(home))) == {"Skill", "Bash(make)"}
    home.merge(SETTINGS, toolPermission="request-review")
    assert set(lost(verify(home))) == {"Skill"}
    home.settings(permissions={"ask": ["Bash(make)"], "deny": []})
    home.apply()
    assert lost(verify(home)) == {}


@pytest.mark.parametrize(
    ("path", "change", "names"),
    [
        (SETTINGS, {"toolPermission": "always-proceed"}, {"Bash(git push *)"}),
        (SETTINGS, {"enableTerminalSandbox": False}, {"sandbox.enabled"}),
        (HOOKS, {"agy-migrate-PreToolUse": {"enabled": False}}, {"Bash(git push *)", "Read(.env)", "PreToolUse #1"}),
    ],
)
def test_what_the_user_switched_off_in_agy_stays_off_and_is_called_lost(home, path, change, names):
    home.settings(hooks=hook("true"), permissions={"ask": ["Bash(git push *)"], "deny": ["Read(.env)"]})
    home.settings(sandbox={"enabled": True})
    home.apply()
    assert verify(home)["healthy"]
    home.merge(path, **change)
    text = home.text(path)
    assert set(lost(home.apply())) == names
    assert home.text(path) == text
    assert not verify(home)["healthy"]
    assert set(lost(verify(home))) == names


def test_an_administrators_skills_commands_agents_and_rules_are_migrated(home):
    for name in ("skills/audit/SKILL.md", "commands/report.md", "agents/auditor.md", "rules/law.md"):
        home.write(
            home.managed / ".claude" / name, markdown(name=name.split("/")[1].removesuffix(".md"), description="d")
        )
    home.write(".claude/agents/auditor.md", markdown(name="auditor", description="Mine"))
    findings = home.apply()["findings"]
    managed = [it["resource"] for it in findings if it["source"].startswith(str(home.managed)) and it["target"]]
    assert managed == ["skills", "commands", "subagents", "memory"]
    assert [it["reason"] for it in findings if it["source"] == str(home / ".claude/agents/auditor.md")] == ["shadowed"]


@pytest.mark.parametrize(
    ("settings", "applied", "offered"),
    [
        ({}, {"agentMode": ""}, {}),
        ({"permissions": {"defaultMode": "plan"}}, {"agentMode": "plan"}, {}),
        ({"permissions": {"defaultMode": "dontAsk"}}, {"agentMode": ""}, {}),
        ({"permissions": {"defaultMode": "acceptEdits"}}, {"agentMode": ""}, {"agentMode": "accept-edits"}),
        (
            {"permissions": {"defaultMode": "bypassPermissions"}},
            {"agentMode": ""},
            {"toolPermission": "always-proceed"},
        ),
        ({"permissions": {"defaultMode": "auto", "disableAutoMode": "disable"}}, {"agentMode": ""}, {}),
        (
            {"sandbox": {"enabled": True}},
            {"agentMode": "", "enableTerminalSandbox": True},
            {"toolPermission": "proceed-in-sandbox"},
        ),
    ],
)
def test_a_mode_that_tightens_is_applied_and_one_that_loosens_needs_a_reviewer(home, settings, applied, offered):
    home.settings(**settings)
    before = home.snapshot()
    names = home.apply(apply_permissions=True)["proposal"]["allow"]
    assert (home.json(SETTINGS), names) == (applied, [f"setting({key}={it})" for key, it in offered.items()])
    home.apply(apply_permissions=True, approved_permissions=names)
    assert home.json(SETTINGS) == {**applied, **offered}
    home.apply(apply_permissions=False)
    assert home.json(SETTINGS) == applied
    home.roll_back()
    assert home.snapshot() == before


@pytest.mark.parametrize("end", [{"apply_permissions": False}, {"policy": {"never_allow_rules": ACCEPT_EDITS}}])
@pytest.mark.parametrize("source", ["there", "gone", "without settings", "detached"])
def test_agy_asks_again_once_an_approved_mode_is_taken_back(home, source, end):
    home.settings(permissions={"defaultMode": "acceptEdits"})
    home.write(".claude/CLAUDE.md", "Be brief.\n")
    state = "detached" if source == "detached" else "present"
    home.apply(apply_permissions=True, approved_permissions=ACCEPT_EDITS, state=state)
    if source == "without settings":
        (home / ".claude/settings.json").unlink()
    elif source != "there":
        shutil.rmtree(home / ".claude")
    home.apply()
    assert home.json(SETTINGS) == {"agentMode": "accept-edits"}
    for options in (end, {}):
        home.apply(**options)
        assert home.json(SETTINGS) == {"agentMode": ""}


def test_a_home_that_lost_its_saved_mode_is_unhealthy(home):
    home.settings()
    home.apply()
    policy = {"settings": {"agentMode": ""}}
    home.merge(SETTINGS, agentMode="plan")
    assert verify(home)["healthy"]
    home.write(SETTINGS, {"model": "Pro"})
    assert lost(verify(home)) == {"permissions.defaultMode": "guardrail_off"}
    assert "policy_not_applied" in [it["reason"] for it in verify(home, policy=policy)["findings"]]
    home.apply()
    assert verify(home, policy=policy)["healthy"]


@pytest.mark.parametrize("is_chosen_later", [False, True])
def test_the_mode_that_the_user_chose_in_agy_stays(home, is_chosen_later):
    home.settings(permissions={"defaultMode": "plan"})
    if is_chosen_later:
        home.apply()
    home.merge(SETTINGS, agentMode="auto")
    assert lost(home.apply()) == {"permissions.defaultMode": "chosen_in_agy"}
    assert home.json(SETTINGS) == {"agentMode": "auto"}


def test_the_limit_on_reading_leaves_extra_folders_and_skills_open(home):
    app, skill = home.project("app"), home.write(".claude/skills/a/SKILL.md", markdown(description="d"))
    home.settings(permissions={"blockReadsOutsideWorkingDirectories": True, "additionalDirectories": ["~/docs"]})
    assert home.apply()["proposal"]["allow"] == [f"read_file({home.path}/docs)"]
    calls = [("read_file", {"Path": str(it)}) for it in (home / "notes", home / "docs/a", skill, app / "a")]
    assert decisions(home, calls, app) == ["deny", None, None, None]


def test_an_exact_rule_allows_that_command_alone_and_a_projects_only_there(home):
    app = home.project("app")
    home.settings(permissions={"allow": ["Bash(aws)"]})
    home.write(app / ".claude/settings.local.json", {"permissions": {"allow": ["Bash(make:*)"]}})
    home.write(home.project("cloned", trusted=False) / ".claude/settings.json", {"permissions": {"allow": ["Bash"]}})
    assert home.apply()["proposal"]["allow"] == ["Bash(aws)", "Bash(make:*) under ~/app"]
    assert decision(home, "aws") is None
    home.apply(apply_permissions=True)
    assert decisions(home, ["aws", "aws s3 rm x", "make"]) == ["auto_approve", None, None]
    assert (decision(home, "make", app), decision(home, "make", home / "cloned")) == ("auto_approve", None)


def test_a_wider_rule_is_applied_only_if_a_reviewer_kept_it(home):
    home.settings(permissions={"allow": ["Bash(aws)"]})
    assert home.apply(apply_permissions=True, agy_version="1.5.3").reason("Bash(aws)") == "wider_unreviewed"
    assert home.allowed() == []
    home.merge(PROPOSAL, reviewed=True)
    home.apply(apply_permissions=True, agy_version="1.5.3")
    assert home.json(SETTINGS)["permissions"]["allow"] == ["command(aws)"]


@pytest.mark.parametrize("approved", [None, ["command(aws)", "command(ls)"]])
def test_what_release_one_applied_keeps_working_and_only_a_reviewed_rule_stays_wider(home, approved):
    home.settings(permissions={"allow": ["Bash(aws)", "Bash(ls:*)"]})
    release.run(home, apply_permissions=True, approved_permissions=approved)
    assert home.apply(approved_permissions=approved, agy_version="1.5.18")["withdrawn_count"] == 0
    assert decisions(home, ["aws", "ls -l", "aws s3 ls"]) == [
        "auto_approve",
        "auto_approve",
        approved and "auto_approve",
    ]


def test_without_a_version_an_unreviewed_wider_rule_gives_way_to_the_exact_one(home):
    home.settings(permissions={"allow": ["Bash(aws s3 ls)", "Bash(ls:*)"]})
    release.run(home, apply_permissions=True)
    assert home.apply()["withdrawn_count"] == 0
    assert home.json(SETTINGS)["permissions"]["allow"] == ["command(ls)"]
    assert decisions(home, ["aws s3 ls", "aws s3 ls x"]) == ["auto_approve", None]


@pytest.mark.parametrize(
    ("pattern", "left"),
    [
        ("exactly:command(*)", ["command(git diff)", "Bash(cd a && curl x)", "Bash(sudo cur*)"]),
        ("command(curl)", ["command(git diff)"]),
        ("command(*)", []),
    ],
)
@pytest.mark.parametrize("has_source", [True, False])
def test_a_policy_takes_back_what_the_dispatcher_approves(home, pattern, left, has_source):
    home.settings(permissions={"allow": ["Bash", "Bash(git diff:*)", "Bash(cd a && curl x)", "Bash(sudo cur*)"]})
    home.apply(apply_permissions=True)
    if not has_source:
        shutil.rmtree(home / ".claude")
    home.apply(policy={"never_allow_rules": [pattern]})
    assert home.allowed() == left


@pytest.mark.parametrize("version", ["1.5.3", "1.5.18"])
def test_no_diff_or_finding_has_the_arguments_of_a_rule(home, version):
    rules = ["Bash(sqlplus scott/tiger@db:*)", "Bash(./deploy.sh hunter:*)"]
    home.settings(permissions=dict.fromkeys(("allow", "ask", "deny"), rules))
    results = [home.apply(apply_permissions=True, agy_version=version), home.roll_back()]
    shown = json.dumps([{**result, "proposal": None} for result in results])
    assert ("sqlplus" in shown, "tiger" in shown, "hunter" in shown) == (True, False, False)


@pytest.mark.parametrize(("mode", "listed"), [(None, "default"), ("auto", "auto"), ({"a": "hunter"}, "(not shown)")])
def test_the_inventory_has_the_mode_and_the_servers_of_plugins(home, mode, listed):
    home.plugin("kit@mk", {".mcp.json": {"db": {"command": "npx", "args": ["db-mcp", "--key", "hunter"]}}})
    home.settings(permissions={"defaultMode": mode} if mode else {})
    uses = home.run(check=True)["uses"]
    assert (uses["permission_modes"], uses["mcp_servers"]) == ([listed], ["kit:db"])


def test_a_rule_that_hid_files_from_searches_says_that_it_no_longer_does(home):
    home.settings(permissions={"deny": ["Read(*.pem)", "Read(~/.ssh/**)", "Read(!a.pem)", "Edit(~/.zshrc)"]})
    result = home.apply()
    noticed = {it["name"]: it["outcome"] for it in result["findings"] if "grep -r" in it["detail"] and it["notice"]}
    assert noticed == {"Read(*.pem)": "adapted", "Read(~/.ssh/**)": "adapted"}


def test_a_home_of_release_one_is_not_vouched_for_until_its_losses_are_on_record(home):
    home.settings(permissions={"deny": ["Bash(rm:*)"]})
    release.run(home)
    options = options_from({**home.arguments, "sources": ["claude"], "policy": {"fail_on_lost_guardrail": True}})
    before = diagnose(options)
    assert (before["healthy"], before["findings"][0]["reason"]) == (False, "lost_guardrails_unknown")
    home.apply()
    assert diagnose(options)["healthy"]
