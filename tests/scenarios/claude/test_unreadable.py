"""A source that cannot be read is never taken for one that was deleted."""

import pytest

from ansible_collections.devfleet.antigravity.plugins.module_utils._base.errors import UnreadableError
from tests.support.home import STATE, markdown
from tests.support.reading import read

PLUGIN = ".claude/plugins/cache/tools/kit/1.0.0"
HOOKS = {"hooks": {"PreToolUse": [{"hooks": [{"type": "command", "command": "true"}]}]}}
SERVERS = {"mcpServers": {"a": {"command": "a"}}}

# Each is enough to migrate something.
SOURCES = {
    ".claude/skills/a/SKILL.md": markdown(description="A"),
    ".claude/commands/b.md": "Text.\n",
    ".claude/agents/c.md": markdown(name="c", description="C"),
    ".claude/CLAUDE.md": "Text.\n",
    ".claude/rules/d.md": "Text.\n",
    ".config/Claude/claude_desktop_config.json": SERVERS,
    "app/.claude/settings.json": HOOKS,
    "app/.claude/settings.local.json": {"enableAllProjectMcpServers": True},
    "app/.mcp.json": {"mcpServers": {"b": {"command": "b"}}},
    f"{PLUGIN}/.claude-plugin/plugin.json": {"name": "kit"},
    f"{PLUGIN}/.mcp.json": {"c": {"command": "c"}},
    f"{PLUGIN}/hooks/hooks.json": HOOKS,
}


@pytest.mark.parametrize("path", [*SOURCES, ".claude/plugins/installed_plugins.json"])
def test_what_came_from_a_file_stays_while_it_cannot_be_read(home, path):
    home.project("app")
    home.plugin("kit@tools", {})
    for relative, content in SOURCES.items():
        home.write(relative, content)
    home.run(include_repos=True)
    (home / path).unlink()
    if path.endswith(".json"):
        home.write(path, '{"cut off": ')
    else:
        home.link(path, "unplugged")
    result = home.run(check=True, include_repos=True)
    # Our scripts' settings and the copy of a plugin's own files may follow. Nothing goes, and nothing of agy's changes.
    assert all(change["action"] == "update" for change in result.changes_beyond_the_note)
    assert [
        it for it in result.changes_beyond_the_note if STATE not in it["path"] and "/source/" not in it["path"]
    ] == []
    assert str((home / path).parent.resolve() / (home / path).name) in {
        finding["source"] for finding in result["findings"] if finding["reason"] == "unreadable"
    }


@pytest.mark.parametrize("path", [".claude.json", ".claude/settings.json"])
def test_a_file_that_everything_depends_on_fails_the_host(home, path):
    home.write(path, '{\n"cut off": ')
    with pytest.raises(UnreadableError, match=r"json.*line 2"):
        home.run(check=True)


@pytest.mark.parametrize("wrong", [None, 1, True, "text", ["text"], [None], {"a": None}, {"a": [{"hooks": 1}]}])
def test_a_value_of_the_wrong_type_costs_only_itself(home, wrong):
    keys = ("hooks", "permissions", "enabledPlugins", "skillOverrides", "pluginConfigs", "claudeMdExcludes", "env")
    components = ("name", "skills", "commands", "agents", "hooks", "mcpServers", "userConfig")
    app = home.project("app", mcpServers=wrong, disabledMcpServers=wrong)
    home.write(app / ".claude/settings.json", dict.fromkeys((*keys, "deniedMcpServers", "autoMemoryDirectory"), wrong))
    home.write(app / ".mcp.json", {"mcpServers": wrong})
    home.write(app / ".claude/commands/a.md", "Text.\n")
    home.write(app / "CLAUDE.md", "Text.\n")
    declared = dict.fromkeys(components, wrong)
    home.plugin("kit@tools", {".claude-plugin/plugin.json": declared}, entryDeclarations=declared)
    home.merge(".claude/plugins/installed_plugins.json", plugins={"other@tools": wrong})
    home.write(".claude/plugins/known_marketplaces.json", {"tools": wrong})
    assert home.run(check=True, include_repos=True).reason("a", kind="command") == "migrated"
    assert [plugin.id for plugin in read(home).plugins] == ["kit@tools"]
