"""What is global depends on every project, whichever of them `roots` covers."""

import pytest

from tests.support.reading import read

HOOKS = {"PreToolUse": [{"hooks": [{"type": "command", "command": "check"}]}]}


@pytest.fixture
def roots(home):
    home.project("work/app", trusted=False)
    return [str(home / "work")]


def test_a_narrower_run_changes_nothing_that_a_full_one_wrote(home, roots):
    home.state(mcpServers={"prod": {"command": "prod"}})
    home.settings(hooks=HOOKS)
    home.plugin("kit@tools", {"hooks/hooks.json": {"hooks": HOOKS}, ".mcp.json": {"kit": {"command": "kit"}}})
    home.project("oss/lib", disabledMcpServers=["prod"])
    home.write("oss/lib/.claude/settings.local.json", {"disableAllHooks": True, "enabledPlugins": {"kit@tools": False}})
    home.write("CLAUDE.md", "At home.")
    home.write("oss/CLAUDE.md", "In the open.")
    home.apply()
    assert home.apply(roots=roots)["changes"] == []


def test_a_narrow_first_run_denies_a_global_server_where_it_is_off(home, roots):
    home.state(mcpServers={"prod": {"command": "prod"}})
    lib = home.project("oss/lib", disabledMcpServers=["prod"])
    home.write(lib / ".claude/settings.json", "{")
    home.write("oss/CLAUDE.md", "In the open.")
    result = home.apply(roots=roots)
    assert [(it["project"], it["rule"]) for it in home.dispatched("rules")] == [(str(lib), "mcp__prod")]
    assert [it for it in result["findings"] if it["source"].startswith(str(home / "oss"))] == []


def test_codex_switches_outside_the_roots_count_too(home, roots):
    lib = home.project("oss/lib")
    home.write(
        ".codex/config.toml", f'[mcp_servers.prod]\ncommand = "x"\n[projects."{lib}"]\ntrust_level = "trusted"\n'
    )
    home.write(lib / ".codex/config.toml", "[mcp_servers.prod]\nenabled = false\n")
    rules = read(home, roots=roots, sources=["codex"]).rules
    assert [(it.project.path, it.deny) for it in rules] == [(str(lib), ["mcp__prod"])]
