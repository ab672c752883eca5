"""The transcript, the results and the further events that we make have nothing that Claude Code's own lack."""

import json
from pathlib import Path

import pytest

from tests.oracles.tool_calls.comparison import for_agy
from tests.support import agy
from tests.support.claude_cli import HOOK_MARK, mcp_server, scripted_session
from tests.support.home import CONFIG

pytestmark = pytest.mark.third_party

EVENTS = ("PostToolUse", "PostToolUseFailure", "SubagentStart", "SubagentStop", "Stop", "UserPromptSubmit")
TASK = {"description": "d", "prompt": "p", "subagent_type": "general-purpose"}
# Ids and counts are each tool's own, and so is what the model is told of a result.
OWN = {
    *("session_id", "transcript_path", "agent_transcript_path", "prompt_id", "tool_use_id", "agent_id", "model", "id"),
    *("uuid", "parentUuid", "timestamp", "sessionId", "agentId", "input_tokens", "output_tokens"),
    "cache_read_input_tokens",
}


def differences(ours, theirs, path=""):
    if isinstance(ours, dict) and isinstance(theirs, dict):
        # Claude Code leaves `is_error` out of some results that are none.
        theirs = {"is_error": False, **theirs}
        own = OWN | ({"content"} if ours.get("type") == "tool_result" else set())
        found = [f"{path}.{key} is only ours" for key in ours.keys() - theirs.keys()]
        return found + [
            it
            for key in (ours.keys() & theirs.keys()) - own
            for it in differences(ours[key], theirs[key], f"{path}.{key}")
        ]
    if isinstance(ours, list) and isinstance(theirs, list) and len(ours) == len(theirs):
        return [it for pair in zip(ours, theirs) for it in differences(*pair, path)]
    return [] if ours == theirs else [f"{path}: {ours!r} is not {theirs!r}"]


def recorded(log):
    """Each event's input, and the rows of the transcripts: calls and results in the order of the calls."""
    events = [json.loads(line) for line in log.read_text().splitlines()]
    log.unlink()
    by_name = {(it["hook_event_name"], it.get("tool_name")): it for it in events}
    paths = (by_name["Stop", None]["transcript_path"], by_name["SubagentStop", None]["agent_transcript_path"])
    main, child = ([json.loads(line) for line in Path(path).read_text().splitlines()] for path in paths)
    main, child = ([row for row in rows if row["type"] in ("user", "assistant")] for rows in (main, child))
    calls = [row for row in main if row["message"].get("stop_reason") == "tool_use"]
    results = {row["message"]["content"][0]["tool_use_id"]: row for row in main if "toolUseResult" in row}
    # agy's subagents run in the background, so that call has another result.
    answered = [results[row["message"]["content"][0]["id"]] for row in calls[:-1]]
    return by_name, [main[0], *calls, *answered, *child]


def test_events_and_rows(home):
    project, log = home.project("app"), home / "log"
    home.write(project / "a.md", "x\nz")
    recorder = {"type": "command", "command": f"{HOOK_MARK}cat >> {log}; : transcript_path tool_response"}
    # Claude Code writes its transcript a little late.
    pause = {"type": "command", "command": f"{HOOK_MARK}sleep 0.5"}
    hooks = {
        event: [{"matcher": "Bash|Read|Edit|mcp__.*" * ("Tool" in event), "hooks": [recorder]}] for event in EVENTS
    }
    home.settings(hooks={**hooks, "Stop": [{"hooks": [recorder, pause]}]})
    home.state(mcpServers={"db": mcp_server()})
    missing = f"File does not exist. Note: your current working directory is {project}."
    script = [
        (("Bash", {"command": "make"}), agy.exited(0, "")),
        (("Read", {"file_path": f"{project}/a.md"}), agy.resulted("Total Lines: 2\nShowing lines 1 to 2\n1: x\n2: z")),
        (("Read", {"file_path": f"{project}/gone.md"}), agy.resulted(missing, status="ERROR")),
        (("Edit", {"file_path": f"{project}/a.md", "old_string": "x", "new_string": "y"}), agy.resulted("Edited.")),
        (("mcp__db__get_row", {"id": 1}), agy.resulted("Done.")),
    ]
    launch = ("invoke_subagent", {"Subagents": [{"Role": "d", "Prompt": "p", "TypeName": TASK["subagent_type"]}]})
    calls = [*(for_agy(*call) for call, _result in script), launch]
    steps = [agy.prompted("Go."), agy.answered("", *calls), *(result for _call, result in script)]
    parent = {"transcriptPath": agy.write_steps(home / "parent.jsonl", *steps, agy.answered("Done."))}
    child = {"conversationId": "child", "lastUserInput": ""}
    child["transcriptPath"] = agy.write_steps(home / "child.jsonl", agy.told("p", sender="c"), agy.answered("Done."))

    def fire(event, **fields):
        agy.fire(home, [f"{CONFIG}/hooks.json"], event, project, **{**parent, **fields})

    home.run()
    fire("PreInvocation", initialNumSteps=99)
    for index, (name, args) in enumerate(calls, 2):
        fire(
            "PreToolUse" if (name, args) == launch else "PostToolUse",
            toolCall={"name": name, "args": args},
            stepIdx=index,
        )
    fire("PreInvocation", **child)
    fire("Stop", **child)
    fire("Stop")
    our_events, our_rows = recorded(log)
    their_calls = [*(call for call, _result in script), ("Agent", {**TASK, "run_in_background": False})]
    scripted_session(home, project, their_calls, "Bash,Read,Edit,mcp__db", keeps_transcript=True)
    their_events, their_rows = recorded(log)

    assert our_events.keys() == their_events.keys()
    assert {name for name, _tool in our_events} == set(EVENTS)
    assert differences(our_events, their_events) == []
    assert len(our_rows) == len(their_rows) == 14
    assert differences(our_rows, their_rows) == []
