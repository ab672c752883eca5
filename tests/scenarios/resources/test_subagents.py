import pytest

from tests.support.home import CONFIG, markdown

EVERYTHING = ["read_file", "edit_file", "write_file", "run_command", "manage_task", "search_web"]


@pytest.fixture
def converted(home, front):
    def convert(options=None, **fields):
        home.write(".claude/agents/file.md", markdown(**{"name": "helper", "description": "Use when: asked", **fields}))
        home.apply(**options or {})
        (name,) = home.names(f"{CONFIG}/agents")
        return front(home / f"{CONFIG}/agents/{name}")

    return convert


@pytest.mark.parametrize(
    ("fields", "tools", "has_mcp"),
    [
        ({}, EVERYTHING, True),
        ({"tools": "*"}, EVERYTHING, True),
        ({"tools": "Read, Grep, Glob", "model": "opus"}, ["read_file"], False),
        ({"tools": "[Read, MultiEdit, TodoWrite]"}, ["read_file", "edit_file", "update_steps"], False),
        ({"tools": "Read Bash(git diff:*) mcp__db__query"}, ["read_file"], False),
        ({"tools": "[]"}, [], False),
        ({"disallowedTools": "Write, Edit, Bash(rm *)"}, ["read_file", "search_web"], True),
        ({"disallowedTools": "Read, mcp__db"}, EVERYTHING[1:], False),
        ({"tools": "Read, Bash", "hooks": "\n  PreToolUse:\n    - matcher: Bash"}, ["read_file"], False),
        ({"hooks": "\n  PreToolUse:\n    - hooks: []"}, [], False),
        ({"permissionMode": "plan"}, ["read_file", "search_web"], True),
    ],
)
def test_an_agent_never_gains_a_tool(converted, fields, tools, has_mcp):
    agent = converted(**fields)
    assert (agent["tools"], agent.get("inheritMcp", True)) == (tools, has_mcp)
    assert (agent["model"], agent["description"]) == ("inherit", "Use when: asked")


@pytest.mark.parametrize(
    ("version", "tools"),
    [
        ("1.2.1", ["view_file", "grep_search", "write_to_file"]),
        ("1.4.0", ["view_file"]),
        ("1.5.18", ["read_file", "write_file"]),
    ],
)
def test_tool_names_follow_the_version(converted, version, tools):
    assert converted({"agy_version": version}, tools="Read, Grep, Write")["tools"] == tools


def test_the_hosts_agy_is_asked_without_being_let_into_the_home(home, converted):
    agy = home.write(".local/bin/agy", '#!/bin/sh\ntouch "$HOME/started"\necho 1.2.7\n', 0o755)
    assert converted({"agy_path": str(agy)}, tools="Read")["tools"] == ["view_file"]
    assert not (home / "started").exists()


@pytest.mark.parametrize(("name", "expected"), [("Code Reviewer", "code-reviewer"), ("research", "research-agent")])
def test_a_name_that_agy_refuses_is_changed(converted, name, expected):
    assert converted(name=name)["name"] == expected


def test_the_users_agent_in_folder_form_wins(home):
    home.write(".claude/agents/helper.md", markdown(name="helper", description="d"))
    home.write(f"{CONFIG}/agents/helper/agent.md", "Mine.")
    assert home.apply().reason("helper") == "exists"
