"""Where the reader looks: Claude Desktop, a chosen folder, memory folders and what a repository may point at."""

import pytest

from tests.support.home import Home, git, markdown
from tests.support.reading import names, read, reasons


def servers(*listed):
    return {"mcpServers": {name: {"command": name} for name in listed}}


def notes(setup):
    return [note.text for memory in setup.memories for note in memory.notes]


@pytest.mark.parametrize("folder", ["Library/Application Support/Claude", ".config/Claude"])
def test_desktop_servers_join_the_users_and_take_no_variables(home, folder):
    home.write(f"{folder}/claude_desktop_config.json", servers("desktop", "both"))
    home.state(**servers("both"))
    setup = read(home)
    assert {server.name: server.expands_variables for server in setup.servers} == {"both": True, "desktop": False}
    assert reasons(setup) == {"both": "shadowed"}


def test_desktop_alone_is_a_source(tmp_path):
    bare = Home(tmp_path / "bare")
    bare.write(".config/Claude/claude_desktop_config.json", servers("desktop"))
    assert names(read(bare).servers) == ["desktop"]


def test_claude_config_dir_moves_the_state_file_too(home, monkeypatch):
    home.state(**servers("unused"))
    home.write("work/.claude.json", servers("used"))
    home.write("work/CLAUDE.md", "Used.")
    home.write(".claude/CLAUDE.md", "Unused.")
    monkeypatch.setenv("HOME", str(home.path))
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(home / "work"))
    setup = read(home, home=None)
    assert (names(setup.servers), [it.text for it in setup.instructions]) == (["used"], ["Used."])


def test_the_legacy_state_file_wins(home):
    home.state(**servers("newer"))
    home.write(".claude/.config.json", servers("legacy"))
    assert names(read(home).servers) == ["legacy"]


def test_recorded_paths_of_other_systems_are_passed_over(home):
    app = home.project("app")
    home.state(projects={path: {"hasTrustDialogAccepted": True} for path in ("C:\\src", "/a\0b", "/\ud800")})
    assert [path for path, *_ in read(home).trusted_folders] == [str(app)]


@pytest.mark.parametrize(
    ("file", "is_tracked", "expected"),
    [
        ("settings.local.json", False, "Chosen."),
        ("settings.local.json", True, "Default."),
        ("settings.json", False, "Default."),
    ],
)
def test_only_the_user_can_choose_a_projects_memory_folder(home, file, is_tracked, expected):
    app = home.project("app")
    home.note(app, "MEMORY", "Default.")
    home.write("notes/MEMORY.md", "Chosen.")
    home.write(app / ".claude" / file, {"autoMemoryDirectory": "~/notes"})
    if is_tracked:
        git(app, "add", "-A")
    assert notes(read(home)) == [expected]


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"autoMemoryDirectory": "relative"}, ["A fact."]),
        ({"autoMemoryEnabled": False}, []),
        ({"env": {"CLAUDE_CODE_DISABLE_AUTO_MEMORY": "1"}}, []),
    ],
)
def test_memory_that_is_off_stays_behind(home, settings, expected):
    home.note(home.project("app"), "MEMORY", "A fact.")
    home.settings(**settings)
    setup = read(home)
    assert notes(setup) == expected
    assert reasons(setup) == ({} if expected else {"MEMORY": "switched_off"})


def test_a_repository_imports_nothing_from_outside_and_nobody_a_credential(home):
    app = home.project("app", hasClaudeMdExternalIncludesApproved=True)
    home.write("private.md", "Private.")
    home.write(app / "CLAUDE.md", "@~/private.md @.git/config")
    home.write(".claude/.credentials.json", "{}")
    home.write(".claude/CLAUDE.md", "@.credentials.json")
    setup = read(home)
    assert names(setup.instructions) == ["CLAUDE.md"]
    assert reasons(setup) == {
        "import/.credentials.json": "credential_file",
        "import/private.md": "source_outside_project",
        "import/config": "source_outside_project",
    }


def test_an_import_of_a_nested_or_personal_file_keeps_its_scope(home):
    app = home.project("app")
    home.write(app / "api/CLAUDE.md", "@style.md")
    home.write(app / "CLAUDE.local.md", "@mine.md")
    for name in ("api/style.md", "mine.md"):
        home.write(app / name, "Text.")
    scopes = {it.name: (it.folder, it.is_personal) for it in read(home, include_repos=True).instructions}
    assert (scopes["import/style.md"], scopes["import/mine.md"]) == ((str(app / "api"), False), ("", True))


@pytest.mark.parametrize(
    ("mode", "has_claude_md", "is_read"),
    [("claude-md-and-agents-md", True, True), ("claude-md", False, False), ("claude-md-or-agents-md", True, False)],
)
def test_the_setting_for_agents_files(home, mode, has_claude_md, is_read):
    app = home.project("app")
    home.write(app / ".claude/AGENTS.md", "Text.")
    if has_claude_md:
        home.write(app / "CLAUDE.md", "Other text.")
    home.settings(pluginConfigs={"agents-md@builtin": {"options": {"instructionFiles": mode}}})
    assert names(read(home).instructions) == ([".claude/AGENTS.md"] if is_read else [])


def test_a_setup_in_a_repositorys_subfolder_is_reported(home):
    app = home.project("app")
    home.write(app / "web/.claude/skills/a/SKILL.md", markdown(description="A"))
    home.write(app / "api/.mcp.json", servers("a"))
    home.write(app / "node_modules/a/.mcp.json", servers("a"))
    reported = {it.subject.name: it.reason.code for it in read(home, include_repos=True).findings_of_unmigrated}
    assert reported == {"web/.claude/skills": "nested_setup", "api/.mcp.json": "nested_setup"}
