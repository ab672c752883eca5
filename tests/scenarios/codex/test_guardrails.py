"""Command rules, hooks, and the plugins that carry hooks."""

import json
import shlex

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ansible_collections.devfleet.antigravity.plugins.module_utils._convert.permission import Surroundings, translate
from ansible_collections.devfleet.antigravity.plugins.module_utils._runtime.rules.permissions import parse
from ansible_collections.devfleet.antigravity.plugins.module_utils._sources.codex.rules import as_claude_rules
from tests.support.agy import call_tool, decision
from tests.support.home import CONFIG, SETTINGS, git, markdown
from tests.support.sample import SECRET
from tests.support.shell import rule_matches

RULES = ".codex/rules/default.rules"
WORDS = st.lists(st.text("ab*\\() :;$-", max_size=4), max_size=3).map(lambda words: ["tool", *words])


def blocks(words, line):
    return any(rule_matches(parse(rule).specifier, line) for rule in as_claude_rules(words, is_guardrail=True))


def test_decisions_become_agys_lists(home):
    text = """
prefix_rule(pattern=["git", ["status", "diff"]], justification="Safe " + "enough")
prefix_rule(["git", "push"], "prompt")
prefix_rule(pattern=["rm"], decision="forbidden", match=[["rm", "x"]])
"""
    home.write(RULES, text)
    forbidden = 'rules.prefix_rules = [{ pattern = [{ any_of = ["dd", "mkfs"] }], decision = "forbidden" }]'
    home.write(home.managed / "codex/requirements.toml", forbidden)
    assert home.apply()["proposal"]["allow"] == ["command(git diff)", "command(git status)"]
    assert {name: sorted(rules) for name, rules in home.json(SETTINGS)["permissions"].items()} == {
        "deny": ["command(dd)", "command(mkfs)", "command(rm)"],
        "ask": ["command(git push)"],
    }


@pytest.mark.parametrize(
    ("text", "reason", "is_lost"),
    [
        ('for it in ["a"]:\n    prefix_rule(pattern=[it], decision="forbidden")', "rule_not_literal", True),
        ("prefix_rule(pattern=[NAME])", "rule_not_literal", False),
        ("prefix_rule(**FIELDS)", "rule_not_literal", True),
        ('network_rule(host="example.invalid", protocol="https", decision="deny")', "no_counterpart", True),
        ('prefix_rule(pattern=["a"], permissions="narrow")', "no_counterpart", False),
        ('prefix_rule(pattern=["a"], decision="deny")', "malformed", False),
        ("prefix_rule(pattern=[])", "malformed", False),
        (f'prefix_rule(pattern={[["a", "b"]] * 40}, decision="prompt")', "rule_too_wide", True),
        (f'prefix_rule(pattern=["{SECRET}', "unreadable", True),
        ('prefix_rule(pattern=["ls", "*"])', "inexpressible", False),
        (f'prefix_rule(pattern=["curl", "--token", "{SECRET}"])', "rule_holds_secret", False),
    ],
)
def test_what_is_skipped_is_reported(home, text, reason, is_lost):
    home.write(RULES, text)
    result = home.apply(apply_permissions=True)
    assert [(it["reason"], it["lost_guardrail"]) for it in result["findings"]] == [(reason, is_lost)]
    assert not result["changed"]
    assert SECRET not in json.dumps(result)


@given(WORDS)
def test_an_allow_rule_is_word_for_word_or_nothing(words):
    (rule,) = as_claude_rules(words, is_guardrail=False)
    if form := translate(parse(rule), Surroundings((), "", {})):
        assert [it.removeprefix("command(")[:-1].split(" ") for it in form.rules] == [words]


@given(WORDS)
def test_a_forbidden_command_stays_blocked(words):
    assert blocks(words, shlex.join(words))
    assert blocks(words, shlex.join([*words, "more"]))


def test_a_star_or_a_space_blocks_only_itself():
    assert blocks(["rm", "*"], "rm *") and not blocks(["rm", "*"], "rm notes")
    assert blocks(["say", "a b"], 'say "a b"') and not blocks(["say", "a b"], "say a b")
    assert blocks(["bash", "-lc", "make > log"], "make > log")


@pytest.mark.parametrize(
    ("state", "settings", "reason"),
    [
        ("", "", "migrated"),
        (None, "", "hook_not_trusted"),
        ("enabled = false", "", "switched_off"),
        ("", "features.hooks = false", "switched_off"),
        ("", "features.codex_hooks = false", "switched_off"),
    ],
)
def test_only_a_hook_that_codex_runs_moves(home, state, settings, reason):
    home.config(settings)
    home.hook(".codex/hooks.json", "check", state=state)
    finding = home.apply().finding("PreToolUse #1")
    assert (finding["reason"], finding["lost_guardrail"]) == (reason, False)
    assert (home / CONFIG / "hooks.json").exists() == (reason == "migrated")


def test_an_edited_hook_is_withdrawn(home):
    home.hook(".codex/hooks.json", "check")
    home.apply()
    home.hook(".codex/hooks.json", "other", state=None)
    held, withdrawn = sorted(home.apply()["findings"], key=lambda it: it["reason"])
    assert ("changed since" in held["detail"], withdrawn["name"]) == (True, "PreToolUse #1")
    assert home.holds_only_withdrawn_copies()


def test_a_repository_cannot_trust_its_own_hook(home):
    shop = home.repository("shop")
    users_own = home.text(".codex/config.toml")
    home.hook(shop / ".codex/hooks.json", "check")
    git(shop, "commit", "-q", "--allow-empty", "-m", "Start")
    assert home.run(check=True, include_repos=True).reason("PreToolUse #1") == "migrated"
    (home / ".codex/config.toml").rename(shop / ".codex/config.toml")
    home.config(users_own)
    assert home.apply(include_repos=True).reason("PreToolUse #1") == "hook_not_trusted"


def test_an_administrators_hook_needs_no_review_and_can_be_the_only_kind(home):
    home.hook(".codex/hooks.json", "mine", event="Stop")
    home.hook(home.managed / "codex/hooks.json", "theirs", state=None)
    home.write(home.managed / "codex/requirements.toml", "allow_managed_hooks_only = true")
    assert home.apply().reason("Stop #1") == "switched_off"
    assert [it["command"] for it in home.dispatched("hooks")] == ["theirs"]


def test_a_plugins_hook_runs_with_codexs_names(home):
    script = '#!/bin/sh\ngrep -q apply_patch && echo "$PLUGIN_ROOT" >&2 && exit 2\n'
    root = home.codex_plugin("kit", {"check.sh": script})
    command = "sh '${PLUGIN_ROOT}/check.sh'"
    home.hook(root / "hooks/hooks.json", command, matcher="^Write$", state_name="kit@shop:hooks/hooks.json")
    home.apply()
    (answer,) = call_tool(home, f"{CONFIG}/hooks.json", "write_to_file", {"TargetFile": "/a", "CodeContent": "b"})
    assert answer == {"decision": "deny", "reason": str(home / CONFIG / "plugins/kit/source")}


def test_a_plugin_moves_as_codex_loads_it(home):
    home.config('skills.config = [{ name = "kit:off", enabled = false }]\n[mcp_servers.taken]\ncommand = "mine"')
    servers = {name: {"command": "./run", "args": ["${PLUGIN_ROOT}/x"], "cwd": "."} for name in ("db", "off", "taken")}
    skills = {f"{path}/SKILL.md": markdown(description="Helps.") for path in ("more/a/deep", "more/off", "skills/no")}
    home.codex_plugin("kit", {}, version="1.9.0", table=None)
    files = {**skills, ".mcp.json": {"mcpServers": servers}}
    home.codex_plugin("kit", files, version="1.10.0", table="mcp_servers.off.enabled = false", skills="./more")
    home.codex_plugin("off", {}, table="enabled = false")
    home.codex_plugin("unlisted", {}, table=None)
    home.config('[plugins."gone@shop"]\n[plugins."../x@shop"]')
    result = home.apply(only="plugins")
    source = str(home / CONFIG / "plugins/kit/source")
    assert (home.names(f"{CONFIG}/plugins"), home.names(f"{CONFIG}/plugins/kit/skills")) == (["kit"], ["deep"])
    (server,) = home.servers(f"{CONFIG}/plugins/kit/mcp_config.json").values()
    assert (server["args"], server["cwd"]) == ([f"{source}/x"], source)
    assert {it["name"]: it["reason"] for it in result["findings"] if it["outcome"] != "migrated"} == {
        **dict.fromkeys(("kit:off", "off@shop", "unlisted@shop"), "switched_off"),
        "kit:taken": "shadowed",
        "gone@shop": "unreadable",
        "../x@shop": "malformed",
    }


def test_a_project_switches_plugins(home):
    home.codex_plugin("everywhere", {".mcp.json": {"db": {"command": "db"}}})
    home.codex_plugin("here", {}, table="enabled = false")
    home.config(
        'plugins."everywhere@shop".enabled = false\nplugins."here@shop".enabled = true', home.repository("shop")
    )
    result = home.apply(include_repos=True)
    assert (home.names(f"{CONFIG}/plugins"), home.names("shop/.agents/plugins")) == (["everywhere"], ["here"])
    assert result.reason("mcp__db") == "enforced_by_guard"
    assert decision(home, ("mcp_everywhere_db_get", {}), home / "shop") == "deny"


def test_a_forbidden_program_is_denied_by_its_path_too_and_a_tool_that_prompts_asks(home):
    home.write(RULES, 'prefix_rule(pattern=["rm"], decision="forbidden")')
    home.config('[mcp_servers.db]\ncommand = "db"\ntools.drop.approval_mode = "prompt"')
    assert home.apply().reason("db") == "migrated"
    calls = ["/bin/rm x", *(("call_mcp_tool", {"ServerName": "db", "ToolName": it}) for it in ("drop", "get"))]
    assert [decision(home, call) for call in calls] == ["deny", "force_ask", None]


def test_requirements_in_a_device_profile_are_a_lost_guardrail(home, tmp_path):
    home.config("")
    home.write(tmp_path / "Library/Managed Preferences/com.openai.codex.plist", "")
    finding = home.run(codex_managed_dir=str(tmp_path / "etc/codex")).finding("com.openai.codex.plist")
    assert (finding["reason"], finding["lost_guardrail"]) == ("unread_managed_policy", True)
