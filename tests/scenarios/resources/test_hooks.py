import pytest

from tests.support.home import CONFIG
from tests.support.sample import GUARD_SCRIPT

HOOKS = f"{CONFIG}/hooks.json"
DROP = ("run_command", {"CommandLine": "psql -c 'DROP TABLE users'"})


def handlers(event, *listed, matcher="Bash"):
    return {event: [{"matcher": matcher, "hooks": [{"type": "command", **handler} for handler in listed]}]}


def test_an_unmodified_script_blocks_as_it_did(home, call_tool):
    home.write(".claude/hooks/guard.sh", GUARD_SCRIPT, 0o755)
    home.settings(hooks=handlers("PreToolUse", {"command": "~/.claude/hooks/guard.sh", "timeout": 4.5}))
    before = home.snapshot()
    home.apply()
    assert call_tool(HOOKS, *DROP) == [{"decision": "deny", "reason": "No dropping tables."}]
    assert call_tool(HOOKS, "run_command", {"CommandLine": "ls"}) == []
    home.roll_back()
    assert home.snapshot() == before


def test_each_handler_is_accounted_for(home):
    home.settings(
        hooks={
            **handlers("PreToolUse", {"command": "a"}, {"type": "prompt", "prompt": "Safe?"}, {}, {"command": "a"}),
            **handlers("PostToolUse", {"command": "b"}),
            **handlers("SessionEnd", {"command": "c"}),
            **handlers("Stop", {"command": "d", "if": "Bash(x)"}),
        }
    )
    findings = home.apply(only="hooks")["findings"]
    assert {it["name"]: (it["reason"], it["lost_guardrail"]) for it in findings} == {
        "PreToolUse #1": ("migrated", False),
        "PreToolUse #2": ("hook_type", True),
        "PreToolUse #3": ("malformed", False),
        "PreToolUse #4": ("shadowed", False),
        "PostToolUse #1": ("migrated", False),
        "SessionEnd #1": ("hook_event", False),
        "Stop #1": ("malformed", False),
    }


def test_hooks_that_are_off_stay_off(home, call_tool):
    home.settings(hooks=handlers("PreToolUse", {"command": "exit 2"}))
    quiet = home.project("quiet")
    home.write(quiet / ".claude/settings.local.json", {"disableAllHooks": True})
    home.apply()
    assert call_tool(HOOKS, *DROP)
    assert not call_tool(HOOKS, *DROP, cwd=quiet)
    home.settings(disableAllHooks=True)
    home.apply()
    assert not call_tool(HOOKS, *DROP)


def test_a_projects_hooks_need_trust_and_no_file_in_it(home, call_tool):
    for name, trusted in (("mine", True), ("cloned", False)):
        project = home.project(name, trusted)
        home.write(project / "guard.sh", GUARD_SCRIPT, 0o755)
        hooks = handlers("PreToolUse", {"command": '"$CLAUDE_PROJECT_DIR"/guard.sh'})
        home.write(project / ".claude/settings.json", {"hooks": hooks})
    assert [it["reason"] for it in home.apply(only="hooks")["findings"]] == ["migrated", "untrusted_project"]
    assert [bool(call_tool(HOOKS, *DROP, cwd=home / it)) for it in ("mine", "cloned", "")] == [True, False, False]
    assert home.names("mine") == [".claude", ".git", "guard.sh"]


def test_a_hook_that_the_user_edited_survives_rollback_and_locks_nobody_out(home, call_tool):
    home.settings(hooks=handlers("PreToolUse", {"command": "exit 2"}))
    home.apply()
    home.merge(HOOKS, **{"agy-migrate-PreToolUse": {"enabled": True}})
    assert home.apply().reason("PreToolUse #1") == "migrated"
    assert home.roll_back().reason("agy-migrate-PreToolUse") == "kept_edited"
    (answer,) = call_tool(HOOKS, *DROP)
    assert answer["decision"] == "force_ask"
    assert "delete the agy-migrate hooks" in answer["reason"]


@pytest.mark.parametrize("text", ['{\n  // Mine.\n  "mine": {}\n}', '{"mine": {},}', '{"description": "Mine"}'])
def test_a_guardrail_is_not_called_working_in_a_file_that_agy_ignores(home, text):
    home.settings(hooks=handlers("PreToolUse", {"command": "exit 2"}), permissions={"deny": ["Read(*.pem)"]})
    home.write(HOOKS, text)
    findings = [it for it in home.apply()["findings"] if it["kind"] != "setting"]
    assert [(it["reason"], it["lost_guardrail"]) for it in findings] == [("hooks_file_ignored", True)] * 2
    assert home.text(HOOKS) == text


def test_a_byte_order_mark_goes_while_we_are_in_the_file(home):
    home.settings(hooks=handlers("PreToolUse", {"command": "exit 2"}))
    home.write(HOOKS, '\ufeff{"mine": {}}')
    home.apply()
    assert list(home.json(HOOKS)) == ["mine", "agy-migrate-PreToolUse", "agy-migrate-PreInvocation"]
    home.roll_back()
    assert home.text(HOOKS) == '\ufeff{"mine": {}}'


def test_a_hook_that_is_edited_is_updated_and_one_that_is_deleted_is_withdrawn(home):
    home.settings(hooks=handlers("PreToolUse", {"command": "a"}, {"command": "b"}))
    home.apply()
    home.settings(hooks=handlers("PreToolUse", {"command": "c"}, {"command": "d"}))
    assert home.apply()["withdrawn_count"] == 0
    home.settings(hooks=handlers("PreToolUse", {"command": "d"}))
    assert home.apply()["withdrawn_count"] == 1
    assert [it["command"] for it in home.dispatched("hooks")] == ["d"]
