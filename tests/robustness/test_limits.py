"""Real sizes work, and what is past a limit is refused by name: both in a process with little memory and time."""

import json
import os
import subprocess
import sys

import pytest

from tests.support.ansible import CHECKOUT
from tests.support.home import CONFIG, MCP, RULES, Result, markdown

MIB = 1024 * 1024
# Far above what a run needs, and far below what a quadratic or exponential one would.
CAPPED_RUN = """
import json, resource, sys
resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
if sys.platform == "linux":
    resource.setrlimit(resource.RLIMIT_AS, (768 * 2**20,) * 2)
from ansible_collections.devfleet.antigravity.plugins.module_utils._base.errors import MigrationError
from tests.support.home import Home
try:
    print(json.dumps(Home(sys.argv[1]).run(check=sys.argv[2] == "True", include_repos=True)))
except MigrationError as error:
    print(json.dumps({"refusal": str(error)}))
"""


def capped(home, check=True):
    environment = {**os.environ, "PYTHONPATH": f"{CHECKOUT}:{CHECKOUT}/collections"}
    command = [sys.executable, "-c", CAPPED_RUN, str(home.path), str(check)]
    done = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr[-2000:]
    return Result(json.loads(done.stdout))


def sparse(home, path, size):
    os.truncate(home.write(path, ""), size)


def fan_out(home, folder):
    """Two links from each level to the next: 2**24 ways to the last."""
    for level in range(24):
        for name in "ab":
            home.link(folder / f"level{level}/{name}", f"../level{level + 1}")
    (folder / "level24").mkdir()


def test_real_sizes_migrate(home):
    history = [{"display": "An earlier prompt, in Zürich. " * 30, "pastedContents": {}}] * 530
    projects = {f"/gone/{number}": {"history": history} for number in range(100)}
    state = home.write(".claude.json", json.dumps({"projects": projects, "mcpServers": {"wiki": {"command": "wiki"}}}))
    home.plugin("kit@shelf", {f"data/{number % 30}/{number}.txt": "x" * 14_000 for number in range(1500)})
    for number in range(450):
        home.note(home.path, f"note-{number}", f"Fact {number}. " * 100)
    assert state.stat().st_size > 50_000_000

    result = capped(home, check=False)
    assert list(home.json(MCP)["mcpServers"]) == ["wiki"]
    assert len(list((home / CONFIG).glob("plugins/kit/source/data/*/*.txt"))) == 1500
    assert len(home.names(RULES)) == 451
    assert not any(it["outcome"] == "invalid" for it in result["findings"])


def test_a_state_file_past_the_limit_fails_the_host(home):
    sparse(home, ".claude.json", 129 * MIB)
    assert ".claude.json: it is larger than the limit of 128 MiB" in capped(home)["refusal"]


def test_settings_nested_past_the_limit_fail_the_host(home):
    home.write(".claude/settings.json", '{"a":' * 100_000)
    assert "nested more than 200 levels" in capped(home)["refusal"]


def test_an_item_past_a_limit_is_a_finding_and_the_rest_migrates(home):
    app = home.project("app")
    sparse(home, ".claude/CLAUDE.md", 5 * MIB)
    sparse(home, app / ".mcp.json", 5 * MIB)
    sparse(home, home.plugin("heavy@shelf", {}) / "model.bin", 1025 * MIB)
    home.plugin("deep@shelf", {"a/" * 40 + "file": ""})
    home.write(".claude/rules/" + "a/" * 40 + "rule.md", "Deep.")
    home.write(".claude/agents/nested.md", markdown(name="nested", description="d", a="\n " + "- " * 1000 + "x"))
    home.write(".claude/commands/fine.md", "Fine.")
    result = capped(home)
    details = {
        "CLAUDE.md": "4 MiB",
        ".mcp.json": "4 MiB",
        "heavy@shelf": "1024 MiB",
        "deep@shelf": "32 folders",
        "rules": "32 folders",
        "nested": "does not parse",
    }
    for name, detail in details.items():
        assert detail in result.finding(name, outcome="invalid")["detail"]
    assert result.reason("fine") == "migrated"


def test_links_that_multiply_a_folder_are_refused(home):
    fan_out(home, home.project("cloned", trusted=False) / ".claude/commands")
    fan_out(home, home.plugin("kit@shelf", {}))
    result = capped(home)
    assert "1,000 linked folders" in result.finding("commands")["detail"]
    assert "1,000 linked folders" in result.finding("kit@shelf")["detail"]


def test_too_many_files_are_refused(home):
    folder = home.plugin("kit@shelf", {"data/0": ""}) / "data"
    for number in range(1, 20_001):
        os.link(folder / "0", folder / str(number))
    home.link(".claude/rules", folder)
    result = capped(home)
    assert "20,000 files and folders" in result.finding("rules")["detail"]
    assert "20,000 files and folders" in result.finding("kit@shelf")["detail"]


def test_links_that_multiply_a_file_are_refused(home):
    cloned = home.project("cloned", trusted=False)
    sparse(home, cloned / "large", 4 * MIB)
    for number in range(1000, 1500):
        home.link(cloned / f".claude/commands/{number}.md", cloned / "large")
    home.write(".claude/commands/fine.md", "Fine.")
    result = capped(home)
    assert "64 MiB of text" in result.finding("1499")["detail"]
    assert result.reason("fine") == "migrated"


def test_a_plugin_option_cannot_multiply_a_text(home):
    manifest = {"name": "kit", "userConfig": {"a": {"default": "x" * MIB}}}
    home.plugin("kit@shelf", {".claude-plugin/plugin.json": manifest, "commands/go.md": "${user_config.a}" * 10_000})
    assert "16,384 characters" in capped(home).finding("kit@shelf")["detail"]


def test_many_items_of_one_name_get_a_name_each(home):
    names = ["same" + f"{number:b}".replace("0", "!").replace("1", "?") for number in range(3000)]
    commands = [{"same": {"content": "Go."}}, {name: {"content": "Go."} for name in names}]
    home.plugin("kit@shelf", {".claude-plugin/plugin.json": {"name": "kit", "commands": commands}})
    assert len({it["target"] for it in capped(home)["findings"] if it["kind"] == "command"}) == 3001


SHAPES = ["`", "`` ", "```\n", "[[", "](", "@[", " @a", "$", "${", "${CLAUDE_A:-", " !`", "<!--", "{", "\n", " ", "-"]


def test_awkward_texts_migrate(home):
    for number, shape in enumerate(SHAPES):
        text = f"a.md [[x]]\n{shape * (128 * 1024 // len(shape))}.\n"
        for path in (f"commands/{number}.md", f"rules/{number}.md"):
            home.write(f".claude/{path}", text)
        home.note(home.path, str(number), text)
    findings = [it for it in capped(home)["findings"] if it["kind"] in ("command", "instruction", "note")]
    assert len(findings) == 3 * len(SHAPES)
    assert {it["outcome"] for it in findings} <= {"migrated", "adapted"}


@pytest.mark.parametrize(
    "paths",
    ["{" * 200_000 + "}" * 200_000, "{a}" * 100_000, "{a,b}" * 50_000, "\u2028x" * 5 + "\u2028" * 1970 + "x"],
    ids=["nested", "one choice", "two choices", "escapes"],
)
def test_an_awkward_glob_gives_a_rule_that_agy_loads(home, paths):
    home.write(".claude/rules/a.md", markdown("Text. " * 500, paths=json.dumps(paths + ".*")))
    assert capped(home, check=False).reason("rules/a.md") == "migrated"
    assert home.names(RULES) == ["instructions-rules-a.md"]


def test_a_very_long_permission_rule_still_blocks_and_is_not_proposed(home):
    rules = [f"Bash(run {'a ' * 100_000}b)", f"Bash({'://' * 100_000})"]
    home.settings(permissions={"allow": rules, "deny": rules})
    findings = [it for it in capped(home)["findings"] if it["kind"].endswith(" rule")]
    assert sorted(it["reason"] for it in findings) == ["enforced_by_guard"] * 2 + ["inexpressible"] * 2
    assert max(len(it["name"]) for it in findings) < 400
