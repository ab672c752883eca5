"""What Google's runtime really gives the model of migrated instructions and notes."""

import re

import pytest

from tests.oracles import sdk
from tests.support.home import CONFIG, RULES, markdown


def text(name, size):
    """Each line can be looked for on its own."""
    return "".join(f"{name} {number:05} {'word ' * 16}".ljust(99, ".") + "\n" for number in range(size // 100))


def missing(wanted, loaded):
    return set(wanted.splitlines()) - set(loaded.splitlines())


@pytest.fixture
def app(home):
    # This runtime loads no plugins either.
    home.write(home.managed / "admin_settings.json", {"pluginControls": {"pluginsDisabled": True}})
    return home.project("app")


def test_instructions_load_whole_and_notes_give_way(home, app):
    instructions = {
        app / "CLAUDE.md": text("project", 17_000),
        ".claude/CLAUDE.md": text("user", 13_000) + "TodoWrite\n",
    }
    instructions |= {".claude/rules/a.md": text("rule", 13_000), ".gemini/AGENTS.md": text("theirs", 3000)}
    for path, content in instructions.items():
        home.write(path, content)
    for number in range(20):
        home.note(app, f"n{number}", markdown(text(f"note{number}", 1500), description=f"About {number}"))
        home.note(home.path, f"h{number}", text(f"home{number}", 1500))
    result = home.apply(include_repos=True)
    rules = sdk.session(home, [app]).rules
    assert "exceeded the rules token budget" not in rules
    assert missing("".join(instructions.values()), rules) == set()
    assert "`TodoWrite`: `update_steps`" in rules
    assert not (home / RULES).exists()
    notes = [it for it in result["findings"] if it["kind"] == "note"]
    loaded = {it["name"] for it in notes if it["reason"] != "on_demand"}
    assert loaded == {f"{name[0]}{number}" for name, number in re.findall(r"^(note|home)(\d+) 00000", rules, re.M)}
    assert 0 < len(loaded) < 40
    assert all(it["target"].rpartition("/")[2] in rules for it in notes)


@pytest.mark.parametrize("spent", [0, 58_000])
def test_the_model_gets_to_a_private_note_that_loads_on_demand(home, app, spent):
    home.write(".claude/CLAUDE.md", text("user", spent))
    home.note(app, "long", markdown(text("note", 70_000), description="Private"))
    files = [home.apply(include_repos=True).finding("long", reason="on_demand")["target"]]
    files.append(index := app / ".agents/rules/memory--index.md")
    session = sdk.session(home, [app], files=files)
    assert "note 00000" in session.views[files[0]]
    assert "note 00000" not in session.rules
    assert index.name in session.rules
    assert "More notes" in (session.views[index] if spent else session.rules)
    assert "Private" not in index.read_text()


@pytest.mark.parametrize("form", ["link", "import", "copy", "alone", "crlf"])
def test_a_long_agents_file_loads_whole(home, app, form):
    content = text("agents", 36_000)
    home.write(app / "AGENTS.md", content.replace("\n", "\r\n") if form == "crlf" else content)
    if form == "link":
        home.link(app / "CLAUDE.md", "AGENTS.md")
    elif form != "alone":
        home.write(app / "CLAUDE.md", content if form == "copy" else "@AGENTS.md\n")
    assert "already_there" not in {it["reason"] for it in home.run(check=True, only="claudemd")["findings"]}
    home.apply(include_repos=True)
    rules = sdk.session(home, [app]).rules
    assert missing(content, rules) == set()
    assert len(rules) < 42_000


def test_a_subfolders_instructions_load_when_a_file_there_is_touched(home, app):
    home.write(app / "api/CLAUDE.md", "Handlers return typed errors.\n")
    home.write(app / "web/AGENTS.md", "Components are small.\n")
    home.write(app / "web/CLAUDE.md", "@AGENTS.md\n")
    files = [home.write(app / name, "code\n") for name in ("api/a.py", "web/a.js", "a.py")]
    home.apply(include_repos=True)
    views = sdk.session(home, [app], files=files).views
    assert [("typed errors" in it, "are small" in it) for it in views.values()] == [
        (True, False),
        (False, True),
        (False, False),
    ]


@pytest.mark.parametrize(("size", "fits"), [(36_000, True), (39_000, False)])
def test_what_cannot_fit_is_a_finding_of_the_run(home, app, size, fits):
    home.write(app / "CLAUDE.md", text("project", 22_000))
    home.write(".claude/CLAUDE.md", text("user", size))
    result = home.apply(include_repos=True)
    assert ("exceeded the rules token budget" not in sdk.session(home, [app]).rules) == fits
    assert ("rules_over_budget" not in {it["reason"] for it in result["findings"]}) == fits
    assert result.reason("app/CLAUDE.md") == ("migrated" if fits else "not_loaded_whole")


def test_instructions_leave_our_plugin_when_plugins_are_disabled(home):
    home.write(".claude/CLAUDE.md", "Answer briefly.\n")
    home.plugin("kit@mk", {"commands/a.md": "A.\n"})
    home.apply()
    assert "Answer briefly." not in sdk.session(home, [home.project("app")]).rules
    home.write(home.managed / "admin_settings.json", {"pluginControls": {"pluginsDisabled": True}})
    assert home.apply().reason("kit@mk", reason="plugins_disabled")
    assert "Answer briefly." in sdk.session(home, [home / "app"]).rules
    assert home.names(f"{CONFIG}/plugins") == []
