"""Hook scripts written for Claude Code, run through the installed adapter."""

import json
import os
import shlex
import shutil
import sys

import pytest

RECORD = {"command": 'cat > "$HOME/seen.json"'}
REFUSE = {"command": "echo no >&2; exit 2"}
DENIED = {"decision": "deny", "reason": "no"}
EDIT = {"old_string": "x", "new_string": "y"}
ONCE = {"replace_all": False}
CHUNKS = [{"TargetContent": "x", "ReplacementContent": "y"}, {"TargetContent": "p", "ReplacementContent": "q"}]


def says(answer, status=0, **handler):
    return {"command": f"printf %s {shlex.quote(json.dumps(answer))}; exit {status}", **handler}


def specific(event="PreToolUse", **fields):
    return {"hookSpecificOutput": {"hookEventName": event, **fields}}


def decides(decision, **fields):
    return says(specific(permissionDecision=decision, permissionDecisionReason="no", **fields))


def seen(host):
    record = host.home / "seen.json"
    payload = json.loads(record.read_text())
    record.unlink()
    return payload


def to_model(*texts):
    return {"injectSteps": [{"systemMessage": {"systemMessage": text}} for text in texts]}


def to_user(text):
    return {"injectSteps": [{"systemMessage": {"systemMessage": "", "metadata": {"user_markdown": text}}}]}


def next_model_call(host, **fields):
    return host.fire("PreInvocation", invocationNum=1, **fields)


@pytest.mark.parametrize(
    ("name", "args", "tool", "tool_input"),
    [
        ("run_command", {"CommandLine": "echo 日本", "WaitMsBeforeAsync": 5}, "Bash", {"command": "echo 日本"}),
        ("read_file", {"Path": "/a"}, "Read", {"file_path": "/a"}),
        (
            "view_file",
            {"AbsolutePath": "/a", "StartLine": 3, "EndLine": 4},
            "Read",
            {"file_path": "/a", "offset": 3, "limit": 2},
        ),
        ("write_file", {"Path": "/a"}, "Write", {"file_path": "/a", "content": ""}),
        ("write_to_file", {"TargetFile": "/a", "CodeContent": "x"}, "Write", {"file_path": "/a", "content": "x"}),
        ("edit_file", {"Path": "/a", "Target": "x", "Replacement": "y"}, "Edit", {"file_path": "/a", **EDIT, **ONCE}),
        (
            "replace_file_content",
            {"TargetFile": "/a", **CHUNKS[0], "AllowMultiple": True},
            "Edit",
            {"file_path": "/a", **EDIT, "replace_all": True},
        ),
        (
            "multi_replace_file_content",
            {"TargetFile": "/a", "ReplacementChunks": CHUNKS},
            "Edit",
            {"file_path": "/a", "old_string": "x\np", "new_string": "y\nq", **ONCE},
        ),
        (
            "multi_replace_file_content",
            {"TargetFile": "/a", "ReplacementChunks": json.dumps(CHUNKS[:1])},
            "MultiEdit",
            {"file_path": "/a", "edits": [EDIT]},
        ),
        ("grep_search", {"Query": "x", "SearchPath": "/a"}, "Grep", {"pattern": "x", "path": "/a"}),
        ("find_by_name", {"Pattern": "*.py", "SearchDirectory": "/a"}, "Glob", {"pattern": "*.py", "path": "/a"}),
        ("search_web", {"query": "x"}, "WebSearch", {"query": "x"}),
        ("read_url_content", {"Url": "https://example.org"}, "WebFetch", {"url": "https://example.org"}),
        (
            "invoke_subagent",
            {"Subagents": [{"Prompt": "p", "Role": "r", "TypeName": "t"}]},
            "Agent",
            {"prompt": "p", "description": "r", "subagent_type": "t"},
        ),
        (
            "call_mcp_tool",
            {"ServerName": "fmt_db", "ToolName": "run_sql", "Arguments": {"q": 1}},
            "mcp__plugin_fmt_db__run_sql",
            {"q": 1},
        ),
        ("mcp_fmt_db_run_sql", {"q": 1}, "mcp__plugin_fmt_db__run_sql", {"q": 1}),
        ("call_mcp_tool", {"ServerName": "my.wiki", "ToolName": "get"}, "mcp__my_wiki__get", {}),
        ("generate_image", {"Prompt": "p"}, "generate_image", {"Prompt": "p"}),
    ],
)
def test_a_script_sees_claudes_tool_and_input(warm_host, name, args, tool, tool_input):
    servers = {"fmt": "fmt", "fmt_db": "plugin_fmt_db"}
    warm_host.set_hooks({"PreToolUse": [{**RECORD, "matcher": tool}]}, servers=servers)
    assert warm_host.call(name, args) is None
    payload = seen(warm_host)
    assert payload.pop("prompt_id")
    assert ("mcp_server" in payload) == tool.startswith("mcp__") == bool(payload.pop("mcp_server", None))
    assert payload == {
        "model": "gemini",
        "session_id": "c-1",
        "transcript_path": str(warm_host.transcript),
        "cwd": str(warm_host.project),
        "permission_mode": "default",
        "hook_event_name": "PreToolUse",
        "tool_name": tool,
        "tool_input": tool_input,
        "tool_use_id": "c-1-3",
    }


@pytest.mark.parametrize(
    ("handlers", "answer"),
    [
        ([says({})], None),
        ([{"command": "echo fine"}], None),
        ([{"command": "echo broken >&2; exit 1"}], None),
        ([{"command": "sleep 30", "timeout": 0.05}], None),
        ([{"command": "kill -9 $$"}], None),
        ([{"command": "/no/such/script", "args": []}], None),
        ([{"command": "echo '{not json}'"}], None),
        ([says({"hookSpecificOutput": {"permissionDecision": "deny"}})], None),
        ([says({"decision": "deny"})], None),
        ([decides("defer")], None),
        ([REFUSE], DENIED),
        ([{"command": "exit 2"}], {"decision": "deny", "reason": "Blocked by a PreToolUse hook."}),
        ([{"command": 'echo \'{"decision": "approve"}\'; echo no >&2; exit 2'}], DENIED),
        ([decides("deny")], DENIED),
        ([says({"decision": "block", "reason": "no"}, status=1)], DENIED),
        ([decides("ask")], {"decision": "force_ask", "reason": "no"}),
        ([decides("allow")], {"decision": "auto_approve"}),
        ([says({"decision": "approve"})], {"decision": "auto_approve"}),
        ([decides("allow"), decides("ask")], {"decision": "force_ask", "reason": "no"}),
        ([decides("allow"), REFUSE, decides("ask")], DENIED),
        (
            [{"command": "sleep 30", "timeout": 0.05, "onFailure": "block"}],
            {"decision": "deny", "reason": "A PreToolUse hook failed (it timed out)."},
        ),
        (
            [{"command": "echo oops >&2; exit 3", "onFailure": "block"}],
            {"decision": "deny", "reason": "A PreToolUse hook failed (exit status 3). oops"},
        ),
    ],
)
def test_exit_status_and_output_become_agys_decision(warm_host, handlers, answer):
    warm_host.set_hooks({"PreToolUse": handlers})
    assert warm_host.run("make") == answer


def test_an_approval_is_passed_on_only_where_it_is_understood_and_meant(warm_host):
    warm_host.set_hooks({"PreToolUse": [decides("allow")]})
    assert warm_host.run("make", old_agy=True) is None
    assert warm_host.call("invoke_subagent", {"Subagents": [{"TypeName": "a"}, {"TypeName": "b"}]}) is None


@pytest.mark.parametrize(
    ("name", "args", "updated", "overwrite"),
    [
        ("run_command", {"CommandLine": "ls"}, {"command": "ls -l", "description": "d"}, {"CommandLine": "ls -l"}),
        ("write_file", {"Path": "/a", "Content": "x"}, {"file_path": "/b", "content": "x"}, {"Path": "/b"}),
        ("write_to_file", {"TargetFile": "/a"}, {"file_path": "/a", "content": "y"}, {"CodeContent": "y"}),
        ("call_mcp_tool", {"ServerName": "s", "ToolName": "t"}, {"limit": 5}, {"Arguments": {"limit": 5}}),
        ("mcp_s_t", {"q": 1}, {"q": 1, "limit": 5}, {"limit": 5}),
    ],
)
def test_changed_input_goes_back_under_agys_names(warm_host, name, args, updated, overwrite):
    warm_host.set_hooks({"PreToolUse": [says(specific(updatedInput=updated))]})
    assert warm_host.call(name, args) == {"decision": "allow", "overwrite": overwrite}


def test_a_change_that_agy_cannot_make_is_not_ignored(warm_host):
    warm_host.set_hooks({"PreToolUse": [decides("allow", updatedInput={"q": 1})]})
    answer = warm_host.call("mcp_s_t", {"q": 1, "token": "t"})
    assert answer["decision"] == "deny"
    assert answer["reason"].endswith('{"q":1}')


@pytest.mark.parametrize(
    ("handler", "hit", "miss"),
    [
        ({"matcher": "Edit|Write"}, ("write_file", {"Path": "a"}), ("read_file", {"Path": "a"})),
        ({"matcher": "Read, Task"}, ("invoke_subagent", {}), ("edit_file", {"Path": "a"})),
        ({"matcher": "mcp__db__.*"}, ("mcp_db_query", {}), ("mcp_wiki_query", {})),
        ({"matcher": "mcp__db|Bash"}, ("run_command", {}), ("mcp_db_query", {})),
        ({"matcher": "^(?<web>Web)(?!Search)"}, ("read_url_content", {}), ("search_web", {})),
        (
            {"if": "Bash(git push *)"},
            ("run_command", {"CommandLine": "make && CI=1 git push"}),
            ("run_command", {"CommandLine": "echo git push"}),
        ),
        ({"if": "Bash(git push *)"}, ("run_command", {"CommandLine": "echo 'open"}), ("read_file", {"Path": "a"})),
        ({"if": "Edit(*.lock)"}, ("edit_file", {"Path": "x/uv.lock"}), ("write_file", {"Path": "x/uv.lock"})),
        ({"if": "Write(/src/**)"}, ("write_file", {"Path": "src/a"}), ("write_file", {"Path": "x/src/a"})),
    ],
)
def test_matcher_and_condition_choose_the_calls(warm_host, handler, hit, miss):
    warm_host.set_hooks({"PreToolUse": [{**REFUSE, **handler}]})
    assert warm_host.call(*hit) == DENIED
    assert warm_host.call(*miss) is None


def test_an_invalid_matcher_or_condition_disables_only_its_own_handler(warm_host):
    broken = [{"command": "exit 2", "matcher": "Bash("}, {"command": "exit 2", "if": "bash"}]
    warm_host.set_hooks({"PreToolUse": [*broken, REFUSE]})
    assert warm_host.run("ls") == DENIED


def test_handlers_run_side_by_side_and_a_repeated_one_runs_once(host):
    meet = "echo >> {}; until test -e {}; do sleep 0.01; done; echo no >&2; exit 2"
    first, second = ({"command": meet.format(*names), "timeout": 10} for names in ("ab", "ba"))
    host.set_hooks({"PreToolUse": [first, second, {**first, "matcher": "Bash"}]})
    assert host.run("ls") == DENIED
    assert (host.project / "a").read_text() == "\n"


def test_a_python_script_with_args_gets_large_input_and_no_shell(host):
    (host.home / "check.py").write_text(
        "import json, sys\n"
        "print('x' * 200_000, flush=True)\n"
        "call = json.load(sys.stdin)['tool_input']\n"
        "print(json.dumps([sys.argv[1:], call['file_path'], len(call['content'])]), file=sys.stderr)\n"
        "sys.exit(2)\n"
    )
    handler = {"command": sys.executable, "args": ["${CLAUDE_PLUGIN_ROOT}/check.py", "$HOME; *"]}
    host.set_hooks({"PreToolUse": [handler, {"command": "true"}]}, env={"CLAUDE_PLUGIN_ROOT": str(host.home)})
    answer = host.call("write_file", {"Path": "x/../big", "Content": "é\ud83d" * 200_000})
    assert json.loads(answer["reason"]) == [["$HOME; *"], str(host.project / "big"), 400_000]


def test_scripts_run_in_the_sessions_folder_with_claudes_variables(host, monkeypatch):
    inner = host.project / "api"
    inner.mkdir()
    host.env["MINE"] = "kept"
    variables = "$CLAUDE_PROJECT_DIR|$CLAUDECODE|$CLAUDE_CODE_SESSION_ID|$MINE|${LC_CTYPE-unset}"
    report = {"command": f'[[ 1 ]] && yes | head -0; echo "$(pwd -P)|{variables}" >&2; exit 2', "shell": "bash"}
    host.set_hooks({"PreToolUse": [report]})
    assert host.run("ls", cwd=str(inner))["reason"] == f"{inner}|{host.project}|1|c-1|kept|unset"
    assert host.run("ls", old_agy=True)["reason"].startswith(f"{host.project}|{host.project}|")
    monkeypatch.chdir(inner)
    assert host.run("ls", old_agy=True, workspacePaths=[])["reason"].startswith(f"{inner}|{inner}|")


def test_a_projects_hooks_run_only_there_and_others_can_be_switched_off_there(host):
    worktree = host.worktree(host.home / "fix")
    report = {"PreToolUse": [{"command": 'echo "$CLAUDE_PROJECT_DIR" >&2; exit 2'}]}
    host.set_hooks(report, project=str(host.project))
    assert host.run("ls", **host.working_in(host.project / "api"))["reason"] == str(host.project)
    assert host.run("ls", **host.working_in(worktree))["reason"] == str(worktree)
    assert host.run("ls", **host.working_in(host.home)) is None
    host.set_hooks(report, not_in=[str(host.project)])
    assert host.run("ls") is None
    assert host.run("ls", **host.working_in(worktree)) is None
    assert host.run("ls", **host.working_in(host.home))["reason"] == str(host.home)


def test_a_timeout_ends_what_the_script_started(host):
    os.mkfifo(host.project / "alive")
    with open(os.open(host.project / "alive", os.O_RDONLY | os.O_NONBLOCK), "rb", buffering=0) as alive:
        host.set_hooks({"PreToolUse": [{"command": "(echo up; sleep 30) > alive & wait", "timeout": 0.5}]})
        assert host.run("ls") is None
        assert alive.read(3) == b"up\n"
        assert host.eventually(lambda: alive.read(1) == b"")


def test_a_script_may_leave_something_running(host):
    waits = 'for i in $(seq 3000); do test -e go && break; sleep 0.01; done; touch "done"'
    host.set_hooks({"PreToolUse": [{"command": f"({waits}) & echo no >&2; exit 2"}]})
    assert host.run("ls") == DENIED
    (host.project / "go").touch()
    assert host.eventually((host.project / "done").exists)


def test_an_async_hook_cannot_block_and_speaks_later(host):
    answer = says(specific(permissionDecision="deny", additionalContext="tests pass"))["command"]
    waits = "for i in $(seq 3000); do test -e go && break; sleep 0.01; done"
    host.set_hooks({"PreToolUse": [{"command": f"{waits}; {answer}", "async": True, "timeout": 0.01}]})
    assert host.run("ls") is None
    assert next_model_call(host) is None
    (host.project / "go").touch()
    assert host.eventually(lambda: next_model_call(host)) == to_model("tests pass")


def test_tool_hooks_reach_the_model_once_at_its_next_call(warm_host):
    after = [says(specific("PostToolUse", additionalContext="after")), REFUSE]
    warm_host.set_hooks({"PreToolUse": [says(specific(additionalContext="before"))], "PostToolUse": after})
    assert warm_host.run("ls") is None
    assert warm_host.run("ls", event="PostToolUse", error="") is None
    assert {path.stat().st_mode & 0o777 for path in warm_host.scratch.glob("pending/*")} == {0o600}
    assert next_model_call(warm_host, conversationId="other") is None
    assert next_model_call(warm_host) == to_model("before", "after", "A hook reports: no")
    assert next_model_call(warm_host) is None


def test_context_that_nobody_came_back_for_is_cleared(warm_host):
    warm_host.set_hooks({"PostToolUse": [REFUSE]})
    warm_host.run("ls", event="PostToolUse")
    (message,) = warm_host.scratch.glob("pending/*")
    os.utime(message, (0, 0))
    next_model_call(warm_host, conversationId="other")
    assert not message.exists()


@pytest.mark.parametrize("scratch", ["missing", "unusable"])
def test_decisions_need_no_scratch_folder(host, scratch):
    shutil.rmtree(host.scratch)
    if scratch == "unusable":
        host.scratch.touch()
    before = sorted(host.runtime.rglob("*"))
    host.set_hooks({"PreToolUse": [decides("deny", additionalContext="lost")]})
    assert host.run("ls") == DENIED
    assert next_model_call(host) is None
    assert sorted(host.runtime.rglob("*")) == before


def test_post_tool_use_is_for_calls_that_worked(warm_host):
    warm_host.set_hooks({"PostToolUse": [RECORD]})
    warm_host.call("write_file", {"Path": "/a", "Content": "x"}, event="PostToolUse", error="disk full")
    assert not (warm_host.home / "seen.json").exists()
    warm_host.call("write_file", {"Path": "/a", "Content": "x"}, event="PostToolUse", error="")
    assert seen(warm_host)["tool_response"] == {
        "type": "create",
        "filePath": "/a",
        "content": "x",
        "userModified": False,
    }


def test_the_user_hears_of_messages_and_failures_where_agy_can_show_them(warm_host):
    warm_host.set_hooks({"PreToolUse": [{"command": "echo 'jq: not found' >&2; exit 127"}]})
    warm_host.run("ls")
    assert next_model_call(warm_host) == to_user("A PreToolUse hook failed (exit status 127). jq: not found")
    warm_host.set_hooks({"SessionStart": [says({"systemMessage": "rm *.o"})]})
    assert warm_host.fire("SessionStart") == to_user(r"rm \*.o")
    assert warm_host.fire("SessionStart", old_agy=True) is None


def test_continue_false_ends_the_turn_but_not_the_call_or_the_next_turn(warm_host):
    warm_host.set_hooks({"PreToolUse": [says({"continue": False, "stopReason": "enough"})]})
    assert warm_host.run("ls") is None
    assert next_model_call(warm_host) == {**to_user("enough"), "terminationBehavior": "terminate"}
    warm_host.run("ls")
    assert warm_host.fire("PreInvocation", invocationNum=0) is None


def test_session_start_adds_context(warm_host):
    handlers = [
        {"command": 'echo "export A=1" >> "$CLAUDE_ENV_FILE" && echo plain', "matcher": "startup|clear"},
        says(specific("SessionStart", additionalContext="x" * 10_000)),
        {"command": "echo resumed", "matcher": "resume"},
        {"command": "echo conditional", "if": "Bash"},
        RECORD,
    ]
    warm_host.set_hooks({"SessionStart": handlers})
    assert warm_host.fire("SessionStart") == to_model("plain", "x" * 10_000)
    assert seen(warm_host)["source"] == "startup"


def test_long_context_goes_to_a_file(warm_host):
    warm_host.set_hooks({"SessionStart": [says(specific("SessionStart", additionalContext="x" * 12_000))]})
    (step,) = warm_host.fire("SessionStart")["injectSteps"]
    (saved,) = warm_host.scratch.glob("pending/*")
    assert saved.read_text() == "x" * 12_000
    assert step["systemMessage"]["systemMessage"].endswith(f"{saved}. It starts:\n{'x' * 2000}")


def test_a_prompt_is_submitted_once_a_turn(warm_host):
    warm_host.set_hooks({"UserPromptSubmit": [{"command": "echo branch: main", "matcher": "ignored"}, RECORD]})
    assert warm_host.fire("PreInvocation", invocationNum=0) == to_model("branch: main")
    assert seen(warm_host)["prompt"] == "fix the tests"
    assert next_model_call(warm_host) is None
    assert warm_host.fire("PreInvocation", invocationNum=0, lastUserInput="") is None


@pytest.mark.parametrize("handler", [REFUSE, says({"decision": "block", "reason": "no"})])
def test_a_prompt_can_be_refused(warm_host, handler):
    warm_host.set_hooks({"UserPromptSubmit": [handler]})
    refusal = {"injectSteps": [{"errorMessage": {"userMessage": "no"}}], "terminationBehavior": "terminate"}
    assert warm_host.fire("PreInvocation") == refusal


@pytest.mark.parametrize(
    ("handlers", "fields", "goes_on"),
    [
        ([REFUSE], {}, True),
        ([REFUSE], {"old_agy": True}, True),
        ([says({"decision": "block", "reason": "no"})], {}, True),
        ([says(specific("Stop", additionalContext="no"))], {}, True),
        ([{"command": "exit 1", "onFailure": "block"}], {}, False),
        ([REFUSE, says({"continue": False})], {}, False),
        ([REFUSE], {"lastUserInput": ""}, False),
        ([REFUSE], {"error": "quota"}, False),
        ([REFUSE], {"terminationReason": "NO_TOOL_CALL"}, True),
        ([REFUSE], {"terminationReason": "USER_CANCELED"}, False),
        ([REFUSE], {"terminationReason": "MAX_INVOCATIONS"}, False),
        ([REFUSE], {"terminationReason": "TERMINAL_CUSTOM_HOOK", "lastUserInput": "/compact"}, False),
        ([REFUSE], {"executionNum": 7}, True),
        ([REFUSE], {"executionNum": 8}, False),
    ],
)
def test_stop_hooks_keep_the_agent_going(warm_host, handlers, fields, goes_on):
    warm_host.set_hooks({"Stop": handlers})
    assert warm_host.fire("Stop", **fields) == ({"decision": "continue", "reason": "no"} if goes_on else None)


def test_a_stop_hook_can_end_its_own_loop(warm_host):
    warm_host.set_hooks({"Stop": [{"command": f"""grep -q '"stop_hook_active":true' || {{ {REFUSE["command"]}; }}"""}]})
    assert warm_host.fire("Stop", executionNum=0)["decision"] == "continue"
    assert warm_host.fire("Stop", executionNum=1, continuationActive=False) is None
    assert warm_host.fire("Stop", continuationActive=True) is None


def test_the_transcript_gives_the_last_message_and_shows_progress(host):
    steps = [
        {"type": "PLANNER_RESPONSE", "tool_calls": [{"name": "run_command"}]},
        {"type": "PLANNER_RESPONSE", "content": "All done."},
        {"type": "GENERIC", "content": "PLANNER_RESPONSE"},
    ]
    cut_off = '\n{"type": "PLANNER_RESPONSE", "cont'
    host.transcript.write_text("\n".join(map(json.dumps, steps)) + cut_off)
    host.set_hooks({"Stop": [RECORD, REFUSE]})
    assert host.fire("Stop", executionNum=20)["decision"] == "continue"
    assert seen(host)["last_assistant_message"] == "All done."


@pytest.mark.parametrize("matcher", ["apply_patch", "Write", "patch"])
def test_codex_hooks_see_a_patch_and_approve_nothing(warm_host, matcher):
    warm_host.set_hooks({"PreToolUse": [{**RECORD, "matcher": matcher}, decides("allow")]}, dialect="codex")
    assert warm_host.call("edit_file", {"Path": "/a", "Target": "x", "Replacement": "y\nz"}) is None
    payload = seen(warm_host)
    assert (payload["tool_name"], payload["model"]) == ("apply_patch", "gemini")
    assert payload["tool_input"] == {"command": "*** Begin Patch\n*** Update File: /a\n@@\n-x\n+y\n+z\n*** End Patch"}


def test_a_codex_matcher_of_one_file_tool_sees_them_all(warm_host):
    warm_host.set_hooks({"PreToolUse": [{**RECORD, "matcher": "Edit"}]}, dialect="codex")
    warm_host.call("write_file", {"Path": "/a", "Content": "x"})
    assert "*** Add File: /a\n+x\n" in seen(warm_host)["tool_input"]["command"]
