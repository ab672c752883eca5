"""A home as the agy-migrate script leaves it, built from the description of its manifest."""

import json
import os
import shutil
import time

import pytest

from ansible_collections.devfleet.antigravity.plugins.module_utils._model.artifacts import MARKER
from tests.support.home import CONFIG, MCP, RULES, SETTINGS, STATE, git, markdown

OLD_TOKEN, NEW_TOKEN = "old-planted-token", "new-planted-token"
PROPOSAL = f"{STATE}/proposed-permissions.json"


def old_rule(text):
    return markdown(f"{MARKER}\n# note\n\n{text}\n", trigger="always_on", description='"A note"')


def later(path):
    os.utime(path, (time.time() + 5,) * 2)


@pytest.fixture
def before_the_script(home):
    web = {"type": "http", "url": "https://a.test", "headers": {"Key": NEW_TOKEN}}
    home.state(mcpServers={"gh": {"command": "gh", "env": {"GH_TOKEN": NEW_TOKEN, "HOST": "a"}}, "web": web})
    app = home.project("app")
    home.write(app / "CLAUDE.md", "Text.")
    home.write(app / ".mcp.json", {"mcpServers": {"rejected": {"command": "x"}}})
    home.note(app, "private", "Private.")
    home.note(home.path, "long", "Short now.")
    home.write(".claude/skills/triage/SKILL.md", markdown(name="triage", description="d"))
    home.plugin("kit@mk", {"commands/go.md": "Go."})
    home.settings(permissions={"allow": ["Bash(rm -rf node_modules)", "Bash(git diff:*)"]})
    home.write(MCP, {"mcpServers": {"mine": {"command": "mine"}}}, 0o600)
    home.write(SETTINGS, {"model": "Gemini"})
    for folder in ("plugins", "projects"):
        (home / CONFIG / folder).mkdir()
    return home.snapshot()


@pytest.fixture
def app(home, before_the_script):
    app = home / "app"
    shutil.copytree(home / ".gemini", home / "backup")
    (home / STATE / "backups").mkdir(parents=True)
    (home / "backup").rename(home / STATE / "backups/20261101-120000")
    gh = {"command": "gh", "env": {"GH_TOKEN": OLD_TOKEN, "HOST": "a"}}
    home.merge(MCP, mcpServers={"gh": gh, "web": {"serverUrl": "https://a.test"}, "rejected": {"command": "x"}})
    (home / MCP).chmod(0o644)
    allowed = ["command(rm)", "command(git diff)"]
    home.merge(SETTINGS, trustedWorkspaces=[str(app)], permissions={"allow": allowed})
    home.link(app / "AGENTS.md", "CLAUDE.md")
    home.write(f"{CONFIG}/plugins/kit/plugin.json", {"name": "kit"})
    home.write(f"{CONFIG}/plugins/kit/skills/kit-cmd-go/SKILL.md", "Go.")
    home.write(f"{CONFIG}/import_manifest.json", {"imports": [{"name": "kit", "source": "claude-code"}]})
    project = {"id": "old-id", "projectResources": {"resources": [{"folderUri": app.as_uri()}]}}
    files = {
        f"{RULES}/long-1.md": old_rule("One"),
        f"{RULES}/long-2.md": old_rule("Two"),
        f"{RULES}/../plugin.json": {"name": "claude-code-memory"},
        "app/.agents/rules/private.md": old_rule("Private."),
        f"{CONFIG}/skills.json": {"entries": [{"path": str(home / ".claude/skills")}]},
        f"{CONFIG}/projects/old-id.json": project,
        PROPOSAL: {"allow": ["command(rm)"]},
    }
    manifest = {
        "files": [os.path.normpath(home.write(name, content)) for name, content in files.items()],
        "symlinks": [str(app / "AGENTS.md")],
        "dirs": [str(home / RULES), str(app / ".agents/rules")],
        "trees": [str(home / CONFIG / "plugins/kit")],
        "created_json": [str(home / CONFIG / "import_manifest.json")],
        "json_keys": {
            str(home / MCP): {"mcpServers": ["gh", "web", "rejected"]},
            str(home / SETTINGS): {"trustedWorkspaces": [str(app)], "permissions.allow": allowed},
            str(home / CONFIG / "import_manifest.json"): {"imports": ["kit"]},
        },
        "projects": ["old-id"],
        "runs": [{"at": "2026-11-01T12:00:00Z"}],
    }
    home.write(f"{STATE}/manifest.json", manifest)
    return app


def test_its_work_is_adopted_and_repaired_with_no_option(home, app):
    result = home.apply(agy_version="1.5.18")
    assert [it for it in result["findings"] if it["outcome"] == "conflict"] == []
    assert home.json(MCP)["mcpServers"] == {
        "mine": {"command": "mine"},
        "gh": {"command": "gh", "env": {"GH_TOKEN": NEW_TOKEN, "HOST": "a"}},
        "web": {"serverUrl": "https://a.test", "headers": {"Key": NEW_TOKEN}},
    }
    assert (home.mode(MCP), home.mode(STATE)) == (0o600, 0o700)
    assert home.allowed() == ["command(git diff)"]
    assert home.json(PROPOSAL)["allow"] == ["Bash(rm -rf node_modules)", "command(git diff)"]
    assert home.names(RULES) == ["memory-long.md"]
    assert home.names(f"{CONFIG}/plugins/kit/skills") == ["go"]
    repairs = {it["name"]: it["reason"] for it in result["findings"] if it["kind"] == "repair"}
    assert repairs.items() >= dict.fromkeys(("gh", "web", "rejected", "command(rm)", "long-2.md"), "repaired").items()
    assert repairs["private.md"] == "repaired"
    assert "planted" not in json.dumps(result)


def test_its_notes_are_taken_out_of_gits_sight_and_its_project_id_stays(home, app):
    assert home.apply(include_repos=True)["projects"] == [{"path": str(app), "id": "old-id"}]
    assert ".agents" not in git(app, "status", "--porcelain")
    assert home.names(app / ".agents/rules") == ["memory-private.md"]


def test_its_wide_proposal_is_never_what_gets_applied(home, app):
    home.apply(apply_permissions=True, agy_version="1.5.18")
    assert sorted(home.allowed()) == ["Bash(rm -rf node_modules)", "command(git diff)"]


@pytest.mark.parametrize("first", [None, {}, {"include_repos": True}, {"only": "mcp"}])
def test_rollback_removes_its_work_too(home, before_the_script, app, first):
    if first is not None:
        home.apply(**first)
    home.roll_back()
    (home / MCP).chmod(0o600)
    assert home.snapshot() == before_the_script


def test_a_server_still_gets_its_headers_after_the_user_added_another(home, app):
    later(home.merge(MCP, mcpServers={"new": {"command": "new"}}))
    home.apply()
    assert home.json(MCP)["mcpServers"]["web"]["headers"] == {"Key": NEW_TOKEN}


@pytest.mark.parametrize("script_ran_again", [False, True])
def test_a_token_changed_only_in_agy_stays_until_the_user_deletes_the_server(home, app, script_ran_again):
    edited = home.merge(MCP, mcpServers={"gh": {"env": {"GH_TOKEN": "the-users-own"}}})
    home.merge(f"{STATE}/manifest.json", runs=[{}, {}]) if script_ran_again else later(edited)
    assert home.apply().reason("gh") == "edited"
    servers = home.json(MCP)["mcpServers"]
    assert (servers.pop("gh")["env"]["GH_TOKEN"], home.mode(MCP)) == ("the-users-own", 0o600)

    home.write(MCP, {"mcpServers": servers})
    home.apply()
    assert home.json(MCP)["mcpServers"]["gh"]["env"]["GH_TOKEN"] == NEW_TOKEN


@pytest.mark.parametrize("edit", [{"disabled": True}, {"command": "/opt/gh"}, {"env": {"HOST": "b"}}])
def test_a_server_that_the_user_edited_is_kept(home, app, edit):
    later(home.merge(MCP, mcpServers={"gh": edit}))
    mine = home.json(MCP)["mcpServers"]["gh"]
    assert home.apply().reason("gh") == "edited"
    assert home.roll_back().reason("gh") == "kept_edited"
    assert home.json(MCP)["mcpServers"]["gh"] == mine


def test_files_that_the_user_edited_are_kept(home, app):
    later(home.write(f"{RULES}/long-1.md", old_rule("Added to")))
    os.utime(home.write(f"{RULES}/long-2.md", "The marker is gone."), (0, 0))
    later(home.write(f"{CONFIG}/plugins/kit/skills/kit-cmd-go/SKILL.md", "Mine."))
    kept = [it["name"] for it in home.apply()["findings"] if it["reason"] == "kept_edited"]
    assert sorted(kept) == ["kit", "long-1.md", "long-2.md"]
    home.roll_back()
    assert home.names(RULES) == ["long-1.md", "long-2.md"]
    assert home.text(f"{CONFIG}/plugins/kit/skills/kit-cmd-go/SKILL.md") == "Mine."


def test_a_manifest_cannot_lead_a_removal_elsewhere(home, app):
    diary = home.write("documents/diary.txt", "Mine.")
    home.merge(f"{STATE}/manifest.json", files=[str(diary)], trees=[str(diary.parent)], symlinks=[str(diary)])
    home.roll_back()
    assert diary.exists()


def test_the_file_is_made_private_even_if_every_server_in_it_stays(home, app):
    home.write(".claude.json", {"mcpServers": {"gh": {"command": "gh", "env": {"GH_TOKEN": NEW_TOKEN}}}})
    later(home.write(MCP, {"mcpServers": {"gh": {"command": "gh", "env": {"GH_TOKEN": OLD_TOKEN}}}}, 0o644))
    assert (home.apply().reason("gh"), home.mode(MCP)) == ("edited", 0o600)
