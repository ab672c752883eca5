"""agy's files as people keep them, and what must become of them."""

import json
import os
import shutil

import pytest

from ansible_collections.devfleet.antigravity.plugins.module_utils._base.errors import MigrationError
from ansible_collections.devfleet.antigravity.plugins.module_utils._formats import jsonc
from tests.support.home import CONFIG, MCP, SETTINGS, STATE, markdown
from tests.support.sample import SECRET

GITHUB = {"command": "github-mcp", "env": {"TOKEN": SECRET}}
MINE = '"mcpServers": {"mine": {"command": "mine"}}'
SKILL = f"{CONFIG}/skills/sync/SKILL.md"


@pytest.fixture(autouse=True)
def source(home):
    home.state(mcpServers={"github": GITHUB})
    home.project("shop", is_repository=False)
    home.write(".claude/commands/sync.md", "Sync.\n")


@pytest.mark.parametrize(
    "text",
    [
        f"{{\n  // Mine.\n  {MINE}\n}}\n",
        f"{{{MINE},}}",
        f"\ufeff{{{MINE}}}",
        f"{{\r\n\t{MINE}\r\n}}\r\n",
        *("", " \n", "\ufeff", "// Mine.", "{}", '{"mcpServers": {}}', '{"mcpServers": null}', '{"other": 1}'),
    ],
)
def test_a_file_is_merged_into_and_comes_back_to_the_byte(home, text):
    home.write(MCP, text, 0o644)
    before = home.snapshot()
    home.apply()
    merged, theirs = (home / MCP).read_bytes().decode(), jsonc.loads(text)
    assert jsonc.loads(merged) == {**theirs, "mcpServers": {**(theirs.get("mcpServers") or {}), "github": GITHUB}}
    assert ("// Mine." in merged) == ("// Mine." in text)
    home.roll_back()
    assert home.snapshot() == before


@pytest.mark.parametrize(
    ("content", "problem"),
    [
        ('{\n  "mcpServers": {\n    "mine": {"comm', "line 3"),
        ("[]", "line 1"),
        ('{"mcpServers": []}', "mcpServers is not an object"),
        ("{}".encode("utf-16"), "line 1 is not UTF-8"),
    ],
)
def test_a_file_that_does_not_parse_fails_the_host_before_any_write(home, content, problem):
    home.write(MCP, content)
    before = home.snapshot()
    with pytest.raises(MigrationError, match=rf"mcp_config\.json: {problem}"):
        home.run()
    assert home.snapshot() == before


@pytest.mark.parametrize("exists", [True, False])
def test_a_link_into_dotfiles_is_written_through(home, exists):
    home.write("dotfiles/agy.json", "{}\n") if exists else None
    home.link(SETTINGS, "../../dotfiles/agy.json")
    before = home.snapshot()
    home.apply()
    assert os.readlink(home / SETTINGS) == "../../dotfiles/agy.json"
    assert home.json("dotfiles/agy.json") == {"agentMode": "", "trustedWorkspaces": [str(home / "shop")]}
    home.roll_back()
    assert home.snapshot() == before


@pytest.mark.parametrize(("before", "after"), [(None, 0o600), (0o600, 0o600), (0o664, 0o600), (0o400, 0o400)])
def test_a_file_that_gets_a_token_is_private(home, before, after):
    home.write(MCP, "{}", before) if before else None
    untouched = home.snapshot()
    home.apply()
    assert home.mode(MCP) == after
    assert {home.mode(path) for path in (home / STATE).rglob("*")} <= {0o600, 0o700}
    home.roll_back()
    assert home.snapshot() == untouched


def test_a_file_that_holds_a_token_is_made_private_again(home):
    home.apply()
    (home / MCP).chmod(0o644)
    assert home.apply()["resources"]["mcp"]["changed"]
    assert home.mode(MCP) == 0o600


def test_a_file_that_the_user_made_private_stays_so(home):
    home.write(SETTINGS, "{}", 0o644)
    home.apply()
    assert home.mode(SETTINGS) == 0o644
    (home / SETTINGS).chmod(0o600)
    home.roll_back()
    assert (home.text(SETTINGS), home.mode(SETTINGS)) == ("{}", 0o600)


def test_agy_reformats_its_settings_and_adds_a_folder(home):
    home.write(SETTINGS, {"theme": "dark"})
    home.apply()
    settings = home.json(SETTINGS)
    settings["trustedWorkspaces"].insert(0, "/work/theirs")
    home.write(SETTINGS, json.dumps(settings, indent="\t", sort_keys=True))
    assert not home.apply()["changed"]
    home.roll_back()
    assert home.json(SETTINGS) == {"theme": "dark", "trustedWorkspaces": ["/work/theirs"]}


@pytest.mark.parametrize(
    ("path", "content", "resource"),
    [
        (MCP, {"mcpServers": {"github": {"command": "mine"}}}, "mcp"),
        (SKILL, markdown(name="sync", description="Mine"), "commands"),
        (f"{CONFIG}/plugins/tool/mine.txt", "Mine.\n", "plugins"),
    ],
)
def test_what_the_user_has_under_that_name_stays(home, path, content, resource):
    home.settings(hooks={"Stop": [{"hooks": [{"type": "command", "command": "true"}]}]})
    home.plugin("tool@shop", {"run.sh": "true\n"})
    home.write(path, content)
    before = home.snapshot()
    result = home.apply(only=resource)
    assert [(it["outcome"], it["reason"]) for it in result["findings"]] == [("conflict", "exists")]
    assert home.snapshot() == before
    home.apply()
    home.roll_back()
    assert home.snapshot() == before


def test_an_equal_entry_of_the_users_is_no_conflict_and_outlives_a_rollback(home):
    home.write(MCP, {"mcpServers": {"github": GITHUB}})
    before = home.snapshot()
    assert home.apply().reason("github") == "already_there"
    home.roll_back()
    assert home.snapshot() == before


ODDITIES = {
    "fifo": os.mkfifo,
    "folder": lambda path: (path / "inside").mkdir(parents=True),
    "loop": lambda path: path.symlink_to(path.name),
    "dangling": lambda path: path.symlink_to("nowhere"),
    "file": lambda path: path.write_text("Mine.\n"),
}


def plant(home, path, oddity):
    (home / path).parent.mkdir(parents=True, exist_ok=True)
    ODDITIES[oddity](home / path)
    return home.snapshot()


@pytest.mark.parametrize(
    ("path", "oddity"),
    [
        *((MCP, oddity) for oddity in ("fifo", "folder", "loop")),
        *((path, oddity) for path in (CONFIG, ".gemini", STATE) for oddity in ("fifo", "loop", "dangling", "file")),
    ],
)
@pytest.mark.parametrize("check", [True, False])
def test_something_odd_in_place_of_agys_own_files_fails_the_host(home, path, oddity, check):
    before = plant(home, path, oddity)
    with pytest.raises(MigrationError, match=str(home / path)):
        home.run(check=check)
    assert home.snapshot() == before


@pytest.mark.parametrize("oddity", ODDITIES)
@pytest.mark.parametrize("path", [SKILL, os.path.dirname(SKILL)])
def test_something_odd_in_place_of_one_item_is_a_conflict(home, path, oddity):
    before = plant(home, path, oddity)
    result = home.apply()
    assert (result.finding("sync")["outcome"], result.reason("github")) == ("conflict", "migrated")
    home.roll_back()
    assert home.snapshot() == before


@pytest.mark.parametrize("oddity", ODDITIES)
def test_something_odd_that_replaced_our_file_is_kept_and_reported(home, oddity):
    home.apply()
    (home / SKILL).unlink()
    before = plant(home, SKILL, oddity)
    assert home.apply().reason("sync") == "edited"
    result = home.roll_back()
    assert result.reason("SKILL.md") == "kept_edited"
    assert "1 left in place" in result["msg"]
    assert home.snapshot()[SKILL] == before[SKILL]


@pytest.mark.parametrize("linked", [".gemini", CONFIG])
def test_agys_folder_is_a_link(home, linked):
    (home / "elsewhere").mkdir()
    home.link(linked, home / "elsewhere")
    before = home.snapshot()
    home.apply()
    assert (home / linked).is_symlink()
    assert home.json(MCP) == {"mcpServers": {"github": GITHUB}}
    home.roll_back()
    assert home.snapshot() == before


def test_agys_folder_moves_into_dotfiles_after_the_migration(home):
    home.apply()
    shutil.move(home / ".gemini", home / "elsewhere")
    home.link(".gemini", "elsewhere")
    assert not home.apply()["changed"]
    home.roll_back()
    assert home.names("elsewhere") == []
