"""Repositories and plugins are other people's. Nothing in one may lead a write outside, or a private file inside."""

import json
import os

import pytest

from tests.support.home import CONFIG, RULES, git, markdown, snapshot
from tests.support.sample import SECRET

PRIVATE = [".ssh/id_ed25519", ".ssh/notes.md", ".claude/.credentials.json", "diary/today.md", "diary/SKILL.md"]
NEEDS_REPAIR = markdown("Use $ARGUMENTS.\n", description="d")


@pytest.fixture
def app(home):
    for path in PRIVATE:
        home.write(path, markdown(f"{SECRET}\n", name="private", description="d"))
    return home.project("app")


def migrate_without_a_leak(home):
    """What we made, read as agy would: through links."""
    before = home.snapshot()
    result = home.apply(include_repos=True)
    after = home.snapshot()
    made = [path for path in after if after[path] != before.get(path)]
    places = (".gemini", "app/.agents", "app/.git/info/exclude", "app/AGENTS.md")
    assert [path for path in made if not path.startswith(places)] == []
    for path in (home / it for it in made):
        reached = [path, *(path.iterdir() if path.is_symlink() and path.is_dir() else ())]
        assert [it for it in reached if it.is_file() and SECRET.encode() in it.read_bytes()] == []
    assert SECRET not in json.dumps(result)
    return result


@pytest.mark.parametrize(
    ("link", "target"),
    [
        ("CLAUDE.md", "diary/today.md"),
        ("CLAUDE.local.md", ".ssh/id_ed25519"),
        (".claude/rules", "diary"),
        (".claude/rules/a.md", "diary/today.md"),
        (".claude/commands", ".ssh"),
        (".claude/agents/a.md", ".claude/.credentials.json"),
        (".claude/skills/a", "diary"),
        (".claude/skills/a/SKILL.md", "diary/SKILL.md"),
        (".claude/settings.json", ".claude/.credentials.json"),
        (".mcp.json", ".claude/.credentials.json"),
    ],
)
def test_a_link_out_of_a_repository_is_reported_and_not_read(home, app, link, target):
    home.link(app / link, home / target)
    reasons = {it["reason"] for it in migrate_without_a_leak(home)["findings"] if it["source"].startswith(str(app))}
    assert reasons & {"source_outside_project", "credential_file"}


def test_a_linked_claude_folder_is_not_read(home, app):
    home.write("elsewhere/commands/private.md", SECRET)
    home.link(app / ".claude", home / "elsewhere")
    assert migrate_without_a_leak(home).reason("commands") == "source_outside_project"


@pytest.mark.parametrize("mention", ["~/diary/today.md", "../diary/today.md", "~/.ssh/notes.md", ".env", ".git/x.md"])
def test_a_repository_imports_nothing_private(home, app, mention):
    home.write(app / ".env", SECRET)
    home.write(app / ".git/x.md", SECRET)
    home.write(app / "CLAUDE.md", f"See @{mention}\n")
    assert migrate_without_a_leak(home).finding(f"import/{os.path.basename(mention)}")["outcome"] == "unsupported"


@pytest.mark.parametrize(
    "path", [".SSH/work", ".config/gh/hosts.yml", ".claude.json.backup", ".codex/auth.json", ".zsh_history", ".envrc"]
)
def test_the_users_own_import_of_credentials_is_not_copied(home, app, path):
    home.write(path, SECRET)
    home.write(".claude/CLAUDE.md", f"See @~/{path}\n")
    assert migrate_without_a_leak(home).reason(f"import/{os.path.basename(path)}") == "credential_file"


@pytest.mark.parametrize(("scope", "target"), [("app", "diary"), ("app", ".ssh/id_ed25519"), (".", ".ssh")])
def test_a_repaired_skill_goes_without_its_stray_links(home, app, scope, target):
    skill = home.write(f"{scope}/.claude/skills/a/SKILL.md", NEEDS_REPAIR).parent
    home.write(skill / "guide.md", "Guide.")
    home.link(skill / "data", home / target)
    finding = migrate_without_a_leak(home).finding("a")
    assert "without data" in finding["detail"]
    assert home.names(os.path.dirname(finding["target"])) == ["SKILL.md", "guide.md"]


@pytest.mark.parametrize("target", [".ssh", ".ssh/id_ed25519", "diary"])
@pytest.mark.parametrize("link", ["data", "node_modules", "commands", "skills/a/data"])
def test_a_plugin_goes_without_its_links_into_the_home(home, app, link, target):
    root = home.plugin("kit@shelf", {"skills/a/SKILL.md": NEEDS_REPAIR})
    home.link(root / link, home / target)
    assert migrate_without_a_leak(home).reason("kit@shelf") == "files_left_out"


@pytest.mark.parametrize("target", ["../../..", "../../../.env", "../../../.agents"])
def test_a_repositorys_plugin_takes_in_neither_the_repository_nor_its_own_copy(home, app, target):
    home.write(app / ".env", SECRET)
    home.write(app / ".agents/mine.md", "Mine.")
    home.write(app / ".claude/skills/kit/.claude-plugin/plugin.json", {"name": "kit"})
    home.link(app / ".claude/skills/kit/data", target)
    assert migrate_without_a_leak(home).reason("kit@skills-dir") == "files_left_out"


@pytest.mark.parametrize("key", ["skills", "commands", "agents", "hooks", "mcpServers"])
def test_a_manifest_names_nothing_outside_its_plugin(home, app, key):
    paths = ["../../../../../../diary", str(home / "diary/today.md")]
    home.plugin("kit@shelf", {".claude-plugin/plugin.json": {"name": "kit", key: paths}})
    result = migrate_without_a_leak(home)
    assert [result.reason(f"kit:{path}") for path in paths] == ["malformed"] * 2


def test_dots_in_a_name_lead_nowhere(home, app):
    name = "../../../../out"
    named = markdown("Use $ARGUMENTS.\n", name=name, description="d")
    manifest = {"name": name, "commands": {name: {"content": "Go."}}, "mcpServers": {name: {"command": "x"}}}
    home.plugin("kit@shelf", {".claude-plugin/plugin.json": manifest, "skills/a/SKILL.md": named, "agents/a.md": named})
    home.write(app / ".claude/skills/a/SKILL.md", named)
    home.write(app / ".claude/agents/a.md", named)
    migrate_without_a_leak(home)
    assert home.names(f"{CONFIG}/plugins") == home.names(app / ".agents/skills") == ["out"]
    assert home.names(app / ".agents/agents") == ["out.md"]


@pytest.mark.parametrize("way", ["shared", "tracked", "linked folder", "submodule", "no repository"])
def test_settings_that_came_with_a_project_choose_no_memory_folder(home, app, way):
    project = home.project("download", is_repository=False) if way == "no repository" else app
    name = "settings.json" if way in ("shared", "no repository") else "settings.local.json"
    folder = "conf" if way == "linked folder" else ".claude"
    home.write(project / folder / name, {"autoMemoryDirectory": "~/diary"})
    if way == "linked folder":
        home.link(app / ".claude", folder)
    if way == "submodule":
        git(app / ".claude", "init", "-q")
    else:
        git(app, "add", "-A")
    home.note(project, "own", "The project's own note.")
    assert migrate_without_a_leak(home).finding("own")["target"]


def test_a_note_that_is_a_link_to_a_key_is_not_copied(home, app):
    note = home.note(home.path, "plain", "Plain.")
    home.link(note.with_name("key.md"), home / ".ssh/id_ed25519")
    assert migrate_without_a_leak(home).reason("key") == "credential_file"
    assert home.names(RULES) == ["memory-plain.md"]


@pytest.mark.parametrize("link", [".agents", ".agents/rules", ".git", ".git/info", ".git/info/exclude"])
def test_a_link_leads_no_write_out_of_a_repository(home, app, link):
    home.write(app / "CLAUDE.local.md", "Mine.")
    if link.startswith(".git"):
        (app / link).rename(home / "moved")
    home.link(app / link, home / (".ssh/id_ed25519" if link.endswith("exclude") else ".ssh"))
    before = snapshot(home / ".ssh")
    assert home.apply(include_repos=True).finding("CLAUDE.local.md")["outcome"] == "conflict"
    assert snapshot(home / ".ssh") == before
