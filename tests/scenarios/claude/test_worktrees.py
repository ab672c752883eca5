"""Claude Code records only the main checkout, and applies that record in each linked worktree."""

import shutil

import pytest

from tests.support.agy import decision
from tests.support.home import MCP, SETTINGS, git
from tests.support.reading import read


def hook(command):
    return {"PreToolUse": [{"hooks": [{"type": "command", "command": command}]}]}


@pytest.fixture
def app(home):
    app = home.project("app")
    home.write("app/CLAUDE.md", "Be brief.")
    home.write("app/.mcp.json", {"mcpServers": {"shared": {"command": "shared"}, "other": {"command": "other"}}})
    home.write("app/.claude/settings.json", {"hooks": hook("team"), "permissions": {"deny": ["Bash(sudo:*)"]}})
    git(app, "add", "-A")
    git(app, "commit", "-m", "Start")
    git(app, "worktree", "add", str(home / "fix"))
    return app


def test_a_worktree_is_a_project_with_its_main_checkouts_personal_setup(home, app):
    home.project("app", mcpServers={"db": {"command": "db"}, "off": {"command": "off"}}, disabledMcpServers=["off"])
    home.write("app/.claude/settings.local.json", {"hooks": hook("mine"), "enabledMcpjsonServers": ["shared"]})
    home.write("fix/.claude/settings.local.json", {"hooks": hook("here")})
    home.apply(include_repos=True)
    assert home.json(SETTINGS)["trustedWorkspaces"] == [str(app), str(home / "fix")]
    assert set(home.json("fix/.agents/mcp_config.json")["mcpServers"]) == {"db", "shared"}
    its_own = [it["command"] for it in home.dispatched("hooks") if it["project"] == str(home / "fix")]
    assert len(its_own) == 3
    assert {"mine", "here"} < set(its_own)
    assert home.text("fix/AGENTS.md") == "Be brief."


def test_a_worktree_has_its_own_rules_and_its_main_checkouts_personal_ones(home, app):
    home.project("app", disabledMcpServers=["prod"])
    home.write("app/.claude/settings.local.json", {"permissions": {"ask": ["Bash(make:*)"]}})
    home.apply()
    home.write("fix/.claude/settings.json", {"permissions": {"deny": ["Bash(shred:*)"]}})
    calls = ("make", "shred x", ("call_mcp_tool", {"ServerName": "prod", "ToolName": "get"}))
    assert [decision(home, call, home / "fix") for call in calls] == ["force_ask", "deny", "deny"]
    assert [decision(home, call, app) for call in calls] == ["force_ask", None, "deny"]


@pytest.mark.usefixtures("app")
def test_a_server_is_promoted_once(home):
    home.project("app", mcpServers={"db": {"command": "./db"}})
    home.apply(promote_project_mcp=True)
    assert list(home.json(MCP)["mcpServers"]) == ["db"]


def test_memory_names_the_worktrees_that_share_it(home, app):
    home.note(app, "fact", "A fact.")
    assert [memory.worktrees for memory in read(home).memories] == [[str(home / "fix")]]


def test_a_folder_that_does_not_point_back_gets_no_trust(home, app):
    shutil.rmtree(home / "fix")
    assert [path for path, *_ in read(home).trusted_folders] == [str(app)]
    git(home.path, "init", "fix")
    assert [path for path, *_ in read(home).trusted_folders] == [str(app)]


@pytest.mark.usefixtures("app")
def test_an_untrusted_repository_has_no_trust_to_pass_on(home):
    home.project("app", trusted=False)
    assert read(home).trusted_folders == []


def test_throwaway_worktrees_are_reported_once_and_left_alone(home, app):
    for name in "ab":
        git(app, "worktree", "add", str(app / ".claude/worktrees" / name))
    assert home.apply(include_repos=True).reason("worktrees") == "throwaway_worktrees"
    assert home.json(SETTINGS)["trustedWorkspaces"] == [str(app), str(home / "fix")]
