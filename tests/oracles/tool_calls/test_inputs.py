"""A hook gets what the real Claude Code gives it, as far as agy has the data."""

import json

import pytest

from tests.oracles.tool_calls.comparison import for_agy, furnished, in_full, read, write
from tests.support import agy
from tests.support.claude_cli import HOOK_MARK, mcp_server, outcomes
from tests.support.home import CONFIG

pytestmark = pytest.mark.third_party

EDIT = ("Edit", {"file_path": "README.md", "old_string": "x", "new_string": "y"})
CALLS = ["make test", read("README.md"), EDIT, write("new.md"), ("mcp__db__get_row", {"id": 1})]
# agy's payload has nothing to make these from.
UNKNOWN = {"effort", "context_window", "duration_ms"}
EQUAL = ("cwd", "permission_mode", "hook_event_name", "tool_name", "tool_input")


def test_the_input_and_the_environment_of_a_hook(home):
    project, log = furnished(home), home / "log"
    command = f'{HOOK_MARK}cat >> {log}; echo "[\\"$TEAM $STAGE $CLAUDE_PROJECT_DIR $PWD $CLAUDECODE\\"]" >> {log}'
    recorder = [{"hooks": [{"type": "command", "command": command}]}]
    home.state(mcpServers={"db": mcp_server()})
    home.settings(hooks={"PreToolUse": recorder, "PostToolUse": recorder}, env={"TEAM": "core", "STAGE": "dev"})
    home.write(project / ".claude/settings.json", {"env": {"STAGE": "prod"}})
    calls = [in_full(call, project) for call in CALLS]

    def recorded():
        lines = [json.loads(line) for line in log.read_text().splitlines()]
        log.unlink()
        return list(zip(lines[::2], lines[1::2]))

    home.run()
    for name, args in (for_agy(*call) for call in calls):
        for event in ("PreToolUse", "PostToolUse"):
            agy.fire(home, [f"{CONFIG}/hooks.json"], event, project, toolCall={"name": name, "args": args})
    ours = recorded()
    outcomes(home, project, calls, "Bash,Read,Edit,Write,mcp__db")
    theirs = recorded()

    assert len(ours) == len(theirs) == 2 * len(calls)
    for (our, our_variables), (their, their_variables) in zip(ours, theirs):
        assert our_variables == their_variables == [f"core prod {project} {project} 1"]
        assert {key: type(it) for key, it in our.items()} == {key: type(their[key]) for key in their.keys() - UNKNOWN}
        assert [our[key] for key in EQUAL] == [their[key] for key in EQUAL]
        assert our.get("mcp_server", {}).items() <= their.get("mcp_server", {}).items()
        if our["tool_name"] in ("Write", "Edit"):
            assert our.get("tool_response", {}).items() <= their.get("tool_response", {}).items()
