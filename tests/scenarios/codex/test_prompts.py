"""Skills, prompts, agents and instructions."""

import pytest
import yaml

from tests.support.home import CONFIG, RULES, markdown


def fields(home, path):
    return yaml.safe_load(home.text(path).split("---\n")[1])


def test_each_folder_of_skills_is_linked_without_what_is_off(home):
    for folder in ("kept", "by-name", "by-path", ".system/bundled", "group/deep"):
        home.skill(f".codex/skills/{folder}")
    home.skill(".agents/skills/shared")
    home.write(".codex/skills/bare/SKILL.md", "No frontmatter.")
    home.link(".codex/skills/alias", home / ".agents/skills/shared")
    home.config("""
        skills.config = [
          { name = "by-name", enabled = false },
          { path = "~/.codex/skills/by-path/SKILL.md", enabled = false },
          { name = "kept", enabled = false },
          { path = "skills/kept/SKILL.md", enabled = true },
        ]
    """)
    result = home.apply()
    assert {entry["path"]: entry.get("exclude") for entry in home.json(f"{CONFIG}/skills.json")["entries"]} == {
        str(home / ".agents/skills"): None,
        str(home / ".codex/skills"): [".system", "alias", "bare", "by-name", "by-path", "group"],
        str(home / ".codex/skills/group"): None,
    }
    assert {it["name"]: it["reason"] for it in result["findings"]} == {
        **dict.fromkeys(("kept", "deep", "shared"), "migrated"),
        **dict.fromkeys(("by-name", "by-path"), "switched_off"),
        "bare": "malformed",
        "alias": "shadowed",
    }


@pytest.mark.parametrize(("value", "is_limited"), [("false", True), ("true", False)])
def test_a_skill_that_only_the_user_starts_stays_so(home, value, is_limited):
    home.skill(".codex/skills/deploy")
    home.write(".codex/skills/deploy/agents/openai.yaml", f"policy:\n  allow_implicit_invocation: {value}\n")
    target = home.apply().finding("deploy")["target"]
    assert target.endswith("SKILL.md") == is_limited
    assert not is_limited or fields(home, target)["disable-model-invocation"] is True


def test_a_projects_shared_skills_are_left_to_both_tools(home):
    shop = home.repository("shop")
    home.skill(shop / ".agents/skills/ours")
    home.skill(shop / ".agents/skills/off")
    home.skill(shop / ".codex/skills/folder", name="misnamed")
    home.config('[[skills.config]]\nname = "off"\nenabled = false')
    before = home.snapshot()
    result = home.apply(include_repos=True)
    assert (result.reason("ours"), result.reason("off")) == ("read_in_place", "loaded_anyway")
    assert home.names("shop/.agents/skills") == ["off", "ours"]
    assert home.json("shop/.agents/skills.json") == {"entries": [{"path": ".agents/migrated-skills/misnamed"}]}
    assert fields(home, "shop/.agents/migrated-skills/misnamed/SKILL.md")["name"] == "misnamed"
    home.roll_back()
    assert home.snapshot() == before


def test_our_skills_are_not_codexs_and_rollback_keeps_those_that_are(home):
    shop = home.repository("shop")
    home.project("shop")
    home.write(shop / ".claude/commands/ship.md", "Ship it.")
    home.apply(include_repos=True)
    assert home.names("shop/.agents/skills") == ["ship"]
    home.skill(shop / ".agents/skills/later")
    assert home.apply(include_repos=True).finding("ship")["resource"] == "commands"
    home.roll_back()
    assert home.names("shop/.agents/skills") == ["later"]


def test_a_link_does_not_lead_out_of_a_repository_or_around_a_loop(home):
    shop = home.repository("shop")
    home.skill("private/notes")
    home.link(shop / ".codex/skills/out", home / "private/notes")
    home.link(".codex/skills/loop", home / ".codex/skills")
    assert [it["reason"] for it in home.apply(include_repos=True, only="skills")["findings"]] == [
        "source_outside_project"
    ]


def test_a_prompts_placeholders_are_put_into_words(home):
    body = "Fix $1 in $FILE for $ARGUMENTS. It costs $$5, $$HOME and $0.\n!`date`\n"
    home.write(".codex/prompts/fix.md", markdown(body, description="Fixes.", argument_hint="FILE=<path>"))
    home.write(".codex/prompts/old/inner.md", "Not read.")
    result = home.apply()
    text = home.text(f"{CONFIG}/skills/fix/SKILL.md")
    assert text.endswith("Fix <argument 1> in <FILE> for <arguments>. It costs $5, $HOME and $0.\n!`date`\n")
    assert "`FILE=...`" in text and "FILE=<path>" in text and "<HOME>" not in text
    assert (result.reason("fix"), result.reason("old")) == ("placeholders_explained", "malformed")


@pytest.mark.parametrize(
    ("settings", "more", "tools"),
    [
        ("", "", {"read_file", "edit_file", "write_file", "run_command", "manage_task", "search_web"}),
        ("", 'sandbox_mode = "read-only"', {"read_file", "search_web"}),
        ('sandbox_mode = "read-only"', 'web_search = "disabled"', {"read_file"}),
        ("", "features.shell_tool = false", {"read_file", "edit_file", "write_file", "search_web"}),
    ],
)
def test_an_agent_gains_no_tool(home, settings, more, tools):
    home.config(settings)
    home.agent("reviewer", more)
    home.apply()
    assert set(fields(home, f"{CONFIG}/agents/reviewer.md")["tools"]) == tools


def test_agents_from_files_and_from_roles(home):
    home.agent("offline", "mcp_servers.db.enabled = false")
    home.write(".codex/agents/partial.toml", 'name = "partial"')
    home.write(".codex/agents/broken.toml", "name = ")
    home.write(".codex/roles/scout.toml", 'developer_instructions = "Look."')
    home.config('[agents.scout]\ndescription = "Scouts."\nconfig_file = "roles/scout.toml"')
    result = home.apply()
    assert home.names(f"{CONFIG}/agents") == ["offline.md", "scout.md"]
    assert fields(home, f"{CONFIG}/agents/offline.md")["inheritMcp"] is False
    assert (result.reason("partial"), result.reason("broken")) == ("malformed", "unreadable")


@pytest.mark.parametrize(("override", "loaded"), [("Override.", "Override."), (" \n", "Plain. @notes.md")])
def test_an_override_with_text_replaces_the_users_instructions(home, override, loaded):
    home.write(".codex/AGENTS.md", "Plain. @notes.md")
    home.write(".codex/notes.md", "Not imported.")
    home.write(".codex/AGENTS.override.md", override)
    home.apply()
    (rule,) = home.names(RULES)
    assert home.text(f"{RULES}/{rule}").endswith(f"\n{loaded}\n")


def test_a_projects_instructions(home):
    home.config('project_doc_fallback_filenames = ["CLAUDE.md", "TEAM.md"]\ndeveloper_instructions = "Be brief."')
    shop = home.repository("shop")
    for name in ("AGENTS.md", "TEAM.md", "api/AGENTS.md", "api/AGENTS.override.md", "web/TEAM.md", "cli/CLAUDE.md"):
        home.write(shop / name, f"Text of {name}.")
    result = home.apply(include_repos=True)
    assert (result.reason("shop/AGENTS.md"), result.reason("shop/api/AGENTS.md")) == ("read_in_place", "loaded_anyway")
    rules = {fields(home, path)["globs"]: home.rule(path).splitlines()[-1] for path in shop.glob(".agents/rules/*")}
    assert rules == {"**/api/**": "Text of api/AGENTS.override.md.", "**/web/**": "Text of web/TEAM.md."}
    assert (shop / "cli/AGENTS.md").resolve() == shop / "cli/CLAUDE.md"
    assert home.text(result.finding("codex/developer_instructions")["target"]).endswith("Be brief.\n")


def test_a_fallback_file_that_is_too_long_for_a_link_becomes_rules(home):
    home.config('project_doc_fallback_filenames = ["CLAUDE.md"]')
    shop = home.repository("shop")
    home.write(shop / "CLAUDE.md", "A line of instructions.\n\n" * 1100 + "The end.\n")
    home.apply(include_repos=True)
    assert not (shop / "AGENTS.md").exists()
    assert any(home.rule(path).endswith("The end.\n") for path in shop.glob(".agents/rules/*"))
