import json
import shlex
import shutil
import subprocess

import pytest

from tests.support import agy
from tests.support.home import CONFIG, SETTINGS, markdown

STYLE = f"{CONFIG}/rules/output-style.md"
FROM_AGY = {"conversation_id": "c1", "cwd": "/work", "model": {"display_name": "Gemini"}, "cost": {"total_usd": 0.5}}


def status_line(home, payload, *, in_a_shell=True):
    command = home.json(SETTINGS)["statusLine"]["command"]
    words = ["/bin/sh", "-c", command] if in_a_shell else shlex.split(command)
    environment = {"HOME": str(home.path), "PATH": "/usr/bin:/bin"}
    return subprocess.run(
        words, input=json.dumps(payload), env=environment, capture_output=True, text=True, check=True
    ).stdout


@pytest.mark.parametrize("in_a_shell", [True, False])
def test_a_status_line_gets_its_input_in_claude_codes_shape(home, in_a_shell):
    home.write(".claude/status.sh", "cat\n")
    home.settings(statusLine={"type": "command", "command": 'sh ~/.claude/status.sh | tr -d "\'"', "padding": 0})
    assert home.apply(only="preferences").reason("statusLine") == "status_line_adapted"
    given = json.loads(status_line(home, FROM_AGY, in_a_shell=in_a_shell))
    assert (given["session_id"], given["workspace"]["current_dir"]) == ("c1", "/work")
    assert given["model"] == {"id": "Gemini", "display_name": "Gemini"}
    assert (given["cost"]["total_cost_usd"], given["cost"]["total_lines_added"]) == (0.5, 0)


def test_a_status_line_need_not_read_its_input_and_outlasts_the_source(home):
    home.write(".claude/status.sh", "echo fine\n")
    home.settings(statusLine={"type": "command", "command": "sh ~/.claude/status.sh"})
    home.apply(state="detached")
    shutil.rmtree(home / ".claude")
    assert status_line(home, {"title": "x" * 1_000_000}) == "fine\n"


@pytest.mark.parametrize(
    ("settings", "reason"),
    [
        ({"statusLine": {"type": "command", "command": "a"}, "disableAllHooks": True}, "switched_off"),
        ({"statusLine": "a"}, "malformed"),
    ],
)
def test_a_status_line_that_claude_code_does_not_run_stays_off(home, settings, reason):
    home.settings(**settings)
    result = home.apply(only="preferences")
    assert (result.reason("statusLine"), result["changed"]) == (reason, False)


def test_a_projects_status_line_is_never_run_everywhere(home):
    home.write(home.project("app") / ".claude/settings.json", {"statusLine": {"type": "command", "command": "./x"}})
    result = home.apply(only="preferences", include_repos=True)
    assert (result.reason("statusLine"), result["changed"]) == ("only_global", False)


@pytest.mark.parametrize("place", ["state", "settings"])
def test_vim_mode_moves_and_rolls_back(home, place):
    getattr(home, place)(editorMode="vim")
    before = home.snapshot()
    home.apply(only="preferences")
    assert home.json(SETTINGS) == {"editorMode": "vim"}
    home.roll_back(only="preferences")
    assert home.snapshot() == before


def test_what_the_user_chose_in_agy_stays(home):
    home.settings(editorMode="vim", statusLine={"type": "command", "command": "theirs"})
    home.write(SETTINGS, own := {"editorMode": "emacs", "statusLine": {"type": "command", "command": "mine"}})
    result = home.apply(only="preferences")
    assert {it["reason"] for it in result["findings"]} == {"exists"}
    assert home.json(SETTINGS) == own


def test_only_the_style_in_use_becomes_a_rule(home, front):
    home.write(".claude/output-styles/short.md", markdown("Be terse.\n", name="Terse"))
    home.write(".claude/output-styles/poet.md", "Rhyme.\n")
    home.settings(outputStyle="Terse")
    result = home.apply(only="preferences")
    assert (result.reason("Terse"), result.reason("poet")) == ("style_as_rule", "switched_off")
    assert (front(home / STYLE)["trigger"], front(home / STYLE)["body"][-10:]) == ("always_on", "Be terse.\n")
    home.settings(outputStyle="poet")
    home.apply(only="preferences")
    assert home.text(STYLE).endswith("Rhyme.\n")
    home.settings(outputStyle="Explanatory")
    assert home.apply(only="preferences").reason("Explanatory") == "style_not_found"
    assert not (home / STYLE).exists()


def test_an_unreadable_style_is_called_neither_gone_nor_off(home):
    home.settings(outputStyle="cafe")
    home.write(".claude/output-styles/cafe.md", "Café.\n")
    home.apply(only="preferences")
    home.write(".claude/output-styles/cafe.md", "Café.\n".encode("cp1252"))
    assert [it["reason"] for it in home.apply(only="preferences")["findings"]] == ["unreadable"]
    assert home.text(STYLE).endswith("Café.\n")


def test_a_plugins_style_and_a_projects_choice(home):
    home.plugin("kit@mk", {"output-styles/poet.md": "Rhyme.\n"})
    app = home.project("app")
    home.write(app / ".claude/settings.local.json", {"outputStyle": "kit:poet"})
    assert home.apply(only="preferences").reason("kit:poet") == "needs_include_repos"
    home.apply(only="preferences", include_repos=True)
    assert home.rule(app / ".agents/rules/output-style.md").endswith("Rhyme.\n")
    assert not (home / STYLE).exists()


@pytest.mark.parametrize(("script", "is_made"), [("cat # transcript_path\n", True), ("cat\n", False)])
def test_a_status_line_that_may_read_the_transcript_gets_claude_codes(home, script, is_made):
    home.write(".claude/status.sh", script)
    home.settings(statusLine={"type": "command", "command": "sh ~/.claude/status.sh"})
    home.apply()
    logs = home / ".gemini/antigravity-cli/brain/c1/.system_generated/logs"
    steps = agy.write_steps(logs / "transcript_full.jsonl", agy.answered("Done."))
    for named in (steps, "/another/app/transcript.jsonl")[: 1 + is_made]:
        path = json.loads(status_line(home, {**FROM_AGY, "transcript_path": named}))["transcript_path"]
        assert home.json(path)["type"] == ("assistant" if is_made else "PLANNER_RESPONSE")


def test_a_project_that_goes_back_to_the_default_style_is_told_that_it_cannot(home):
    home.write(".claude/output-styles/poet.md", "Rhyme.\n")
    home.settings(outputStyle="poet")
    home.write(home.project("app") / ".claude/settings.local.json", {"outputStyle": "default"})
    assert home.apply(only="preferences").reason("outputStyle") == "style_not_switched_off"
