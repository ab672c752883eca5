"""A host with Claude Code and Codex."""

import shutil
import subprocess
import sys

import pytest

from tests.support.ansible import CHECKOUT
from tests.support.home import CONFIG, MCP, RULES, SETTINGS, markdown

NAMES = ("db", "lint", "fix", "reviewer")


def with_claude(home, text="Same."):
    home.state(mcpServers={"db": {"command": text}})
    home.skill(".claude/skills/lint", text)
    home.write(".claude/commands/fix.md", f"{text} $ARGUMENTS")
    home.write(".claude/agents/reviewer.md", markdown(text, name="reviewer", description="Reviews."))
    home.write(".claude/CLAUDE.md", text)
    home.plugin("kit@market", {".claude-plugin/plugin.json": {"name": "kit", "version": "1.0.0"}})
    hooks = {"PreToolUse": [{"matcher": "Bash", "hooks": [{"type": "command", "command": text}]}]}
    home.settings(hooks=hooks, permissions={"deny": ["Bash(rm *)"]})
    home.project("shop")


def with_codex(home, text="Same.", version="1.0.0"):
    home.config(f'[mcp_servers.db]\ncommand = "{text}"')
    home.skill(".codex/skills/lint", text)
    home.write(".codex/prompts/fix.md", f"{text} $ARGUMENTS")
    home.agent("reviewer", prompt=text)
    home.write(".codex/AGENTS.md", text)
    home.codex_plugin("kit", {}, version)
    home.hook(".codex/hooks.json", text)
    home.write(".codex/rules/default.rules", 'prefix_rule(pattern=["rm"], decision="forbidden")')
    home.repository("shop")


def for_agy(home):
    return {path: entry for path, entry in home.snapshot().items() if path.startswith((CONFIG, SETTINGS))}


def from_codex(result):
    return {it["name"]: it for it in result["findings"] if "/.codex/" in it["source"]}


def test_what_both_have_moves_once_with_a_finding_each(home):
    with_claude(home)
    with_codex(home)
    claudes = home.apply(sources=["claude"])
    written = for_agy(home)
    both = home.apply()
    assert for_agy(home) == written
    assert len(both["findings"]) == 2 * len(claudes["findings"]) - 2 == 20
    assert all(it["outcome"] == "migrated" and it["target"] for it in from_codex(both).values())


def test_a_twin_shares_the_fate_of_the_item_that_stands_for_it(home):
    with_claude(home)
    with_codex(home)
    home.write(f"{CONFIG}/agents/reviewer.md", "The user's own.")
    findings = from_codex(home.apply(policy={"block_plugins": ["kit"]}))
    assert (findings["reviewer"]["reason"], findings["kit@shop"]["reason"]) == ("exists", "blocked_by_policy")


def test_of_two_under_one_name_claude_codes_moves(home):
    with_claude(home, "Claude.")
    with_codex(home, "Codex.", "2.0.0")
    findings = from_codex(home.apply())
    assert {name for name, it in findings.items() if it["reason"] == "differs_between_tools"} == {*NAMES, "kit@shop"}
    assert home.json(MCP)["mcpServers"] == {"db": {"command": "Claude."}}
    assert len(home.names(RULES)) == len(home.json(f"{CONFIG}/hooks.json")) == 2


def test_an_item_is_on_if_either_tool_has_it_on(home):
    with_claude(home, "Claude.")
    home.settings(skillOverrides={"lint": "off"})
    home.skill(".codex/skills/lint")
    home.config('[mcp_servers.db]\ncommand = "Codex."\nenabled = false')
    home.apply()
    assert home.json(f"{CONFIG}/skills.json") == {"entries": [{"path": str(home / ".codex/skills")}]}
    assert home.json(MCP)["mcpServers"] == {"db": {"command": "Claude."}}


def test_one_tools_trust_does_not_admit_the_others_files(home):
    shop = home.project("shop", mcpServers={"claudes": {"command": "x"}})
    home.repository("shop", "untrusted")
    home.config('[mcp_servers.codexs]\ncommand = "x"', shop)
    assert home.apply(include_repos=True).reason("codexs") == "untrusted_project"
    assert list(home.json("shop/.agents/mcp_config.json")["mcpServers"]) == ["claudes"]


@pytest.mark.parametrize(("first", "second"), [("claude", "codex"), ("codex", "claude")])
def test_a_source_that_is_not_selected_is_neither_withdrawn_nor_replaced(home, first, second):
    with_claude(home, "Claude.")
    with_codex(home, "Codex.", "2.0.0")
    before = home.snapshot()
    home.apply(sources=[first])
    earlier = for_agy(home)
    assert home.apply(sources=[second]).reason("db") == "name_clash"
    lists = (f"{CONFIG}/skills.json", SETTINGS)
    assert {path: it for path, it in earlier.items() if path not in lists}.items() <= for_agy(home).items()
    assert len(home.json(lists[0])["entries"]) == len(home.dispatched("hooks")) == 2
    assert not home.apply(sources=[first])["changed"]
    home.roll_back(sources=[first])
    assert home.snapshot() == before


@pytest.mark.parametrize("gone", [[".codex"], [".claude", ".claude.json"]])
def test_a_source_that_is_gone_is_no_deletion(home, gone):
    with_claude(home, "Claude.")
    with_codex(home, "Codex.", "2.0.0")
    home.apply()
    written = for_agy(home)
    (home / "away").mkdir()
    for name in gone:
        shutil.move(home / name, home / "away")
    home.apply()
    assert written.keys() <= for_agy(home).keys()
    assert home.json(MCP)["mcpServers"] == {"db": {"command": "Claude."}}


def test_a_shared_server_stays_until_neither_has_it(home):
    with_claude(home)
    with_codex(home)
    home.apply()
    home.write(".claude.json", {})
    home.apply(sources=["claude"])
    assert list(home.json(MCP)["mcpServers"]) == ["db"]
    home.write(".codex/config.toml", "# Nothing")
    home.apply(sources=["codex"])
    assert not (home / MCP).exists()


def test_a_policy_and_a_proposal_follow_on_a_host_with_only_codex(home):
    home.write(".codex/rules/default.rules", 'prefix_rule(pattern=["ls"])')
    home.apply(policy={"deny_rules": ["Bash(rm *)"]}, apply_permissions=True)
    assert home.json(SETTINGS)["permissions"] == {"deny": ["command(rm)"]}
    assert home.allowed() == ["command(ls)"]
    home.write(".codex/rules/default.rules", "")
    home.apply(policy={"deny_rules": []}, apply_permissions=True)
    assert not (home / SETTINGS).exists()


def test_a_default_run_imports_nothing_of_codex(home):
    program = (
        "import sys; from tests.support.home import Home; Home(sys.argv[1]).run(sources=sys.argv[2:]);"
        "print(any('_sources.codex' in name or '_sources.merge' in name for name in sys.modules))"
    )
    environment = {"PYTHONPATH": f"{CHECKOUT}:{CHECKOUT / 'collections'}", "HOME": str(home.path)}
    for source, is_imported in (("claude", "False"), ("codex", "True")):
        command = [sys.executable, "-c", program, str(home.path), source]
        assert subprocess.check_output(command, env=environment, text=True).strip() == is_imported
