"""Texts keep Claude Code's names, and one rule tells the model agy's."""

import shutil

import pytest

from tests.support.home import CONFIG, markdown

GLOSSARY = f"{CONFIG}/rules/claude-code-glossary.md"


@pytest.mark.parametrize(
    ("text", "told"),
    [
        ("Track it with TodoWrite.", "`TodoWrite`: `update_steps`"),
        ("Launch the Task tool.", "`Task`: `invoke_subagent`"),
        ('Task(subagent_type="x")', "`Task`, `subagent_type`: `invoke_subagent`"),
        ("Prefer `Grep` here.", "`Grep`: search with `run_command`"),
        ("Use the Read, Write and Edit tools.", "`Read`: `read_file`"),
        ("Call mcp__db__query first.", "`mcp__db__TOOL`: `call_mcp_tool` on the server `db`"),
        ("Call mcp__plugin_kit_wiki__find.", "on the server `kit_wiki`"),
        ("Then run /git:sync.", "`/git:sync`: `/git-sync`"),
        ("Then run `/kit:db:reset`", "`/kit:db:reset`: `/kit:db-reset`"),
    ],
)
def test_a_name_that_agy_lacks_is_explained_and_the_text_stays(home, text, told):
    home.write(".claude/commands/git/sync.md", "Rebase.\n")
    home.plugin("kit@mk", {"commands/db/reset.md": "Reset.\n", ".mcp.json": {"wiki": {"command": "wiki"}}})
    home.write(".claude/commands/ship.md", f"{text}\n")
    assert home.apply(only="commands").reason("ship") == "names_explained"
    assert told in home.text(GLOSSARY)
    assert home.text(f"{CONFIG}/skills/ship/SKILL.md").endswith(f"\n\n{text}\n")


def test_ordinary_words_paths_and_unchanged_commands_need_no_glossary(home):
    home.write(".claude/commands/git/sync.md", "Rebase.\n")
    text = "Read the docs. Write tests. Edit nothing. A Task. See /usr/git:sync, a/git:sync, /review, /No_such.\n"
    home.write(".claude/commands/ship.md", text)
    assert home.apply().reason("ship") == "migrated"
    assert not (home / GLOSSARY).exists()


@pytest.fixture
def every_kind(home):
    home.write(".claude/skills/a/SKILL.md", markdown("WebFetch it.\n", name="a", description="A"))
    home.write(".claude/commands/b.md", "TodoWrite it.\n")
    home.write(".claude/agents/c.md", markdown("AskUserQuestion.\n", name="c", description="C"))
    home.write(".claude/CLAUDE.md", "No WebSearch.\n")
    home.plugin("kit@mk", {"commands/d.md": "ExitPlanMode.\n"})
    home.state()
    return {
        "skills": "WebFetch",
        "commands": "TodoWrite",
        "subagents": "AskUserQuestion",
        "memory": "WebSearch",
        "plugins": "ExitPlanMode",
    }


def test_each_resource_adds_and_takes_back_its_own_names(home, every_kind):
    before = home.snapshot()
    home.apply()
    whole = home.text(GLOSSARY)
    for resource, name in every_kind.items():
        assert f"`{name}`" in home.text(GLOSSARY)
        home.roll_back(only=resource)
        assert not (home / GLOSSARY).exists() or f"`{name}`" not in home.text(GLOSSARY)
    home.roll_back()
    assert home.snapshot() == before
    for resource in reversed(every_kind):
        home.apply(only=resource)
    assert home.text(GLOSSARY) == whole


@pytest.mark.parametrize("state", ["present", "detached"])
def test_the_names_outlast_the_source(home, every_kind, state):
    home.apply(state=state)
    whole = home.text(GLOSSARY)
    shutil.rmtree(home / ".claude")
    home.apply()
    assert home.text(GLOSSARY) == whole


def test_a_name_goes_with_the_last_text_that_uses_it(home, every_kind):
    home.apply()
    home.write(".claude/commands/b.md", "Do it.\n")
    assert home.apply()["withdrawn_count"] == 0
    assert "TodoWrite" not in home.text(GLOSSARY)


def test_it_stays_short(home):
    names = [f"team:command_number_{number}" for number in range(200)]
    for name in names:
        home.write(f".claude/commands/{name.replace(':', '/')}.md", "Do it.\n")
    home.write(".claude/CLAUDE.md", "TodoWrite " + " ".join(f"/{name}" for name in names))
    home.apply()
    assert len(home.text(GLOSSARY)) < 1000
    assert "`TodoWrite`" in home.text(GLOSSARY)
    assert "lower case with hyphens" in home.text(GLOSSARY)


def test_a_text_that_runs_claude_says_so(home):
    home.write(".claude/commands/ask.md", "Run `claude -p hello`.\n")
    finding = home.apply().finding("ask")
    assert (finding["reason"], finding["notice"]) == ("runs_claude", True)
