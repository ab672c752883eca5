"""A hook gets what its code asks for, or its finding says what it goes without."""

import json
import shutil

import pytest

from tests.support import agy, release
from tests.support.home import CONFIG, STATE

HOOKS = [f"{CONFIG}/hooks.json"]
COPY = f"{STATE}/detached/claude"
REFUSE = "#!/bin/sh\necho no >&2\nexit 2\n"
LAST_WORDS = r"""#!/bin/sh
path=$(sed 's/.*"transcript_path":"\([^"]*\)".*/\1/')
grep '"role":"assistant"' "$path" | tail -n 1 | grep -q '"text":"Half done."' && echo 'Go on.' >&2 && exit 2
"""


def hook(event, command="true", matcher="", **fields):
    return {event: [{"matcher": matcher, "hooks": [{"type": "command", "command": command, **fields}]}]}


def finding(home, hooks):
    home.settings(hooks=hooks)
    (found,) = (it for it in home.apply()["findings"] if it["kind"] == "hook")
    return found


def half_done(home):
    return agy.write_steps(home / "steps.jsonl", agy.prompted("Go."), agy.answered("Half done."))


def test_a_stop_hook_parses_the_transcript_and_rollback_takes_that_away(home):
    home.write(".claude/hooks/loop.sh", LAST_WORDS, 0o755)
    home.settings(hooks=hook("Stop", "~/.claude/hooks/loop.sh"))
    steps = half_done(home)
    before = home.snapshot()
    found = home.apply().finding("Stop #1")
    assert (found["reason"], bool(found.get("notice"))) == ("hook_input_made", False)
    assert agy.fire(home, HOOKS, "Stop", transcriptPath=steps) == [{"decision": "continue", "reason": "Go on."}]
    assert not home.apply()["changed"]
    home.roll_back()
    assert home.snapshot() == before


def test_a_hook_reads_the_output_of_a_command(home):
    command = """grep -q '"tool_response":{"stdout":"3 skipped"' && echo 'Skips.' >&2 && exit 2"""
    assert finding(home, hook("PostToolUse", command))["reason"] == "hook_input_made"
    call = {"name": "run_command", "args": {"CommandLine": "pytest"}}
    steps = agy.write_steps(home / "steps.jsonl", agy.answered("", call.values()), agy.exited(0, "3 skipped"))
    agy.fire(home, HOOKS, "PostToolUse", toolCall=call, stepIdx=1, transcriptPath=steps)
    assert "A hook reports: Skips." in json.dumps(agy.fire(home, HOOKS, "PreInvocation", invocationNum=1))


@pytest.mark.parametrize(
    ("hooks", "reason", "words"),
    [
        (hook("SessionStart", 'echo A=1 >> "$CLAUDE_ENV_FILE"', "startup"), "hook_feature_missing", "do not reach"),
        (hook("SessionStart", matcher="compact|resume"), "hook_never_fires", "not on resume or after a compaction"),
        (hook("SessionStart"), "hook_event_differs", "not on resume"),
        (hook("SessionStart", matcher="startup|clear"), "migrated", ""),
        (hook("PreCompact", matcher="auto"), "hook_never_fires", "/compact only"),
        (hook("PreCompact"), "hook_event_differs", "/compact only"),
        (hook("Notification", matcher="idle_prompt"), "migrated", ""),
        (hook("Notification", matcher="permission_prompt"), "hook_event_differs", "approval by itself"),
        (hook("Notification", matcher="auth_success"), "hook_never_fires", ""),
        (hook("StopFailure", matcher="billing_error"), "hook_never_fires", "rate_limit"),
        (hook("SubagentStop"), "migrated", ""),
        (hook("SubagentStop", matcher="Explore"), "hook_event_differs", "agy's name"),
        (hook("PostToolUseFailure", **{"if": "Bash(make *)"}), "migrated", ""),
        (hook("PostToolUse", "jq .duration_ms"), "hook_feature_missing", "duration_ms"),
        (hook("PostToolUse", matcher="Write|Edit(*.py)"), "malformed", "never runs"),
        (hook("PreToolUse", matcher=r"\p{L}"), "hook_never_fires", "no longer blocks"),
        (hook("Stop", asyncRewake=True), "hook_feature_missing", "cannot wake"),
        (hook("Stop", type="http", url="file:///etc/hosts"), "malformed", "address"),
    ],
)
def test_the_finding_says_what_will_not_happen(home, hooks, reason, words):
    found = finding(home, hooks)
    assert found["reason"] == reason
    assert words in found["detail"]
    assert bool(found.get("notice")) == (found["outcome"] == "adapted")


@pytest.mark.parametrize(
    ("command", "files", "reads"),
    [
        ("jq -r .cwd | tr a b", {}, False),
        ("bash -c 'jq .cwd'", {}, False),
        ("sh ~/.claude/h/a.sh", {"a.sh": "true", "b.sh": "transcript_path"}, False),
        ('sh "${CLAUDE_CONFIG_DIR:-$HOME/.claude}"/h/a.sh', {"a.sh": "true"}, False),
        ("sh ~/.claude/h/a.sh", {"a.sh": '. "$DIR/lib/b.sh"', "lib/b.sh": "transcript_path"}, True),
        ("python3 ~/.claude/h/a.py", {"a.py": "from lib import b", "lib/b.py": "transcript_path"}, True),
        ("node ~/.claude/h/a.js", {"a.js": "require('./b')", "b.js": "transcript_path"}, True),
        ("~/.claude/h/run.cmd start", {"run.cmd": "true", "start": "transcript_path"}, True),
        ("~/.claude/h/a.sh", {"a.sh": "npx usage"}, True),
        ("~/.claude/h/tool", {"tool": "\0ELF"}, True),
        ("bash -c some-program", {}, True),
        ("$CLAUDE_PROJECT_DIR/a.sh", {}, True),
    ],
)
def test_a_transcript_is_made_for_code_that_may_read_it(home, command, files, reads):
    for name, text in files.items():
        home.write(f".claude/h/{name}", text)
    finding(home, hook("Stop", command))
    assert ("transcript" in home.dispatched("hooks")[0]["reads"]) == reads


def test_a_plugins_script_is_read_too(home):
    hooks = {"hooks": hook("Stop", 'sh "${CLAUDE_PLUGIN_ROOT}/loop.sh"')}
    home.plugin("loop@shop", {"hooks/hooks.json": hooks, "loop.sh": LAST_WORDS})
    assert home.apply().reason("loop:Stop #1") == "hook_input_made"
    assert agy.fire(home, HOOKS, "Stop", transcriptPath=half_done(home))


def test_an_http_hook_that_claude_code_may_not_call_stays_off(home):
    home.write(home.managed / "managed-settings.json", {"allowedHttpHookUrls": []})
    found = finding(home, hook("PreToolUse", type="http", url="http://127.0.0.1/"))
    assert (found["reason"], found["lost_guardrail"]) == ("switched_off", False)
    assert not (home / HOOKS[0]).exists()


@pytest.mark.parametrize("scope", ["user", "project"])
@pytest.mark.parametrize(("state", "decision"), [("present", "force_ask"), ("detached", "deny")])
def test_a_blocking_hook_never_passes_silently_once_the_source_is_deleted(home, scope, state, decision):
    project = home.project("app")
    home.write(".claude/hooks/guard.sh", REFUSE, 0o755)
    home.settings()
    folder = project if scope == "project" else home.path
    home.write(folder / ".claude/settings.json", {"hooks": hook("PreToolUse", '"$HOME"/.claude/hooks/guard.sh')})
    home.apply(state=state)
    assert home.dispatched("hooks")[0]["needs"] == [
        f"{home / (COPY if state == 'detached' else '.claude')}/hooks/guard.sh"
    ]
    shutil.rmtree(home / ".claude")
    assert agy.decision(home, "ls", project) == decision
    home.run()
    assert agy.decision(home, "ls", project) == decision


@pytest.mark.parametrize("folder", [".claude", "dotfiles/claude"])
def test_a_rule_on_the_sources_folder_holds_for_the_copy(home, folder):
    rules = {"deny": [f"Edit(~/{folder}/hooks/**)", f"Bash(~/{folder}/hooks/a.sh *)"], "ask": ["Read(/skills/**)"]}
    home.write(f"{folder}/settings.json", {"permissions": rules, "hooks": hook("Stop", f"~/{folder}/hooks/a.sh")})
    home.write(f"{folder}/hooks/a.sh", REFUSE, 0o755)
    home.write(f"{folder}/skills/tidy/SKILL.md", "---\nname: tidy\ndescription: Tidies.\n---\nTidy.\n")
    if folder != ".claude":
        shutil.rmtree(home / ".claude", ignore_errors=True)
        home.link(".claude", home / folder)
    home.apply(state="detached")
    shutil.rmtree(home / folder)
    home.link("link", home / COPY)
    calls = {
        "deny": [
            ("write_file", {"Path": f"{home / COPY}/hooks/a.sh"}),
            f"rm -r ~/{COPY}/hooks",
            f"~/{COPY}/hooks/a.sh x",
        ],
        "force_ask": [("read_file", {"Path": f"{home / it}/skills/tidy/SKILL.md"}) for it in (COPY, "link")],
        None: [("read_file", {"Path": f"{home / COPY}/hooks/a.sh"}), ("write_file", {"Path": f"{home / COPY}/notes"})],
    }
    assert {it: {agy.decision(home, call) for call in listed} for it, listed in calls.items()} == {
        it: {it} for it in calls
    }


def test_what_release_one_installed_keeps_working_once_the_source_is_gone(home):
    home.write("loop.sh", LAST_WORDS, 0o755)

    def greeting(name):
        return {**hook("SessionStart", f"echo hello {name}"), **hook("UserPromptSubmit", f"echo prompt {name}")}

    hooks = {**greeting("user"), **hook("Stop", "~/loop.sh"), **hook("PreToolUse", "exit 2", "Write")}
    home.settings(hooks=hooks, permissions={"deny": ["Bash(git push * --force)"]})
    home.write(home.managed / "managed-settings.json", {"hooks": greeting("admin")})
    release.run(home)
    shutil.rmtree(home / ".claude")
    shutil.rmtree(home.managed)
    (home / ".claude.json").unlink()
    home.run()
    assert list((home / STATE).glob("runtime/*/hooks/turns.py"))

    def said(event, **fields):
        answers = agy.fire(home, HOOKS, event, **fields)
        return sorted(step["systemMessage"]["systemMessage"] for it in answers for step in it["injectSteps"])

    assert said("SessionStart", lastUserInput="") == ["hello admin", "hello user"]
    assert (
        said("PreInvocation")
        == said("PreInvocation", invocationNum=1, lastUserInput="More.")
        == ["prompt admin", "prompt user"]
    )
    assert agy.fire(home, HOOKS, "Stop", transcriptPath=half_done(home)) == [
        {"decision": "continue", "reason": "Go on."}
    ]
    assert [agy.decision(home, it) for it in ("git push a --force", ("write_file", {"Path": "a"}), "ls")] == [
        "deny",
        "deny",
        None,
    ]
