"""The page that tells a developer what an unattended run did."""

import shutil

from tests.support.home import SETTINGS, markdown
from tests.support.sample import SECRET, furnish

NOTE = ".gemini/MIGRATION.md"


def sections(home):
    return {part.partition("\n")[0]: part for part in home.text(NOTE).split("\n## ")[1:]}


def test_it_starts_with_what_to_do_and_holds_no_secret(home):
    furnish(home)
    home.state(mcpServers={"linear": {"type": "http", "url": "https://mcp.example.com/mcp"}})
    home.write(".claude/skills/safe/SKILL.md", markdown(name="safe", description="S", disallowed_tools="Bash"))
    home.apply()
    note = sections(home)
    assert list(note) == ["To do", "No longer blocked", "New names", "Works differently", "Stayed behind"]
    assert "`linear`: If it needs an account, sign in" in note["To do"]
    assert "`search`: It takes REGION" in note["To do"]
    assert "`safe: disallowed-tools`" in note["No longer blocked"]
    assert "`/git:sync`: Under agy it is called /git-sync." in note["New names"]
    assert "`reviewer`: It goes without Grep" in note["Works differently"]
    assert "`model`: agy has the setting `model`" in note["Stayed behind"]
    assert SECRET not in home.text(NOTE)
    assert str(home.path) not in home.text(NOTE)
    assert home.mode(NOTE) == 0o600


def test_it_follows_the_source_and_goes_at_rollback(home):
    home.state(mcpServers={"a": {"command": "a", "args": ["${FIRST}"]}})
    before = home.snapshot()
    home.apply()
    assert "FIRST" in sections(home)["To do"]
    home.roll_back()
    assert home.snapshot() == before
    home.apply()
    home.state(mcpServers={"a": {"args": []}})
    home.apply()
    assert not (home / NOTE).exists() or "FIRST" not in home.text(NOTE)


def test_one_resource_at_a_time_gives_the_same_note(home):
    furnish(home)
    resources = [name for name in home.apply()["resources"] if name != "other"]
    whole = home.text(NOTE)
    home.roll_back()
    for resource in resources:
        home.apply(only=resource)
    assert home.text(NOTE) == whole


def test_it_outlasts_the_source_of_a_detached_home(home):
    furnish(home)
    home.apply(state="detached")
    note = home.text(NOTE)
    shutil.rmtree(home / ".claude")
    assert not home.apply()["changed"]
    assert home.text(NOTE) == note


def test_a_run_on_other_roots_leaves_a_projects_lines(home):
    furnish(home)
    home.apply()
    assert "`/release`" in home.text(NOTE)
    assert not home.apply(roots=["src/cloned"])["changed"]


def test_a_note_that_the_user_edited_or_had_stays(home):
    furnish(home)
    home.write(NOTE, "Mine.\n")
    home.apply()
    home.roll_back()
    assert home.text(NOTE) == "Mine.\n"
    (home / NOTE).unlink()
    home.apply()
    home.write(NOTE, "Done.\n")
    assert not home.apply()["changed"]


def test_names_stay_text_and_the_page_stays_one_page(home):
    home.state(mcpServers={f"s{n}": {"command": "a", "args": [f"${{V{n}}}"]} for n in range(300)})
    home.state(mcpServers={"a`<b>\n# [x](y)": {"type": "ws", "url": "wss://a.test"}})
    home.apply()
    lines = home.text(NOTE).splitlines()
    assert len(lines) < 50
    assert "- And 280 more. A dry run of the migration with `-v` lists them all." in lines
    (line,) = (it for it in lines if "[x](y)" in it)
    assert line.startswith("- `a'<b>")


def test_a_home_in_which_nothing_moves_gets_no_note(home):
    home.state(mcpServers={"a": {"type": "ws", "url": "wss://a.test"}})
    assert not home.apply(only="mcp")["changed"]


def test_it_promises_no_question_to_a_user_whose_agy_may_not_ask(home):
    home.write(SETTINGS, {"toolPermission": "always-proceed"})
    home.settings(permissions={"allow": ["Bash(make test)", "Bash(TOKEN=1 deploy)"]})
    details = [it["detail"] for it in home.apply()["findings"]]
    assert "agy's mode decides whether you are asked" in sections(home)["Stayed behind"]
    assert not any(claim in text for text in (home.text(NOTE), *details) for claim in ("asks before", "will ask"))
