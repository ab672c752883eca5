"""Under an administrator's settings, what is migrated is what the real Claude Code loads."""

import pytest

from tests.oracles.tool_calls.comparison import furnished
from tests.support import agy
from tests.support.claude_cli import HOOK_MARK, mcp_server, scripted_session, write_marketplace
from tests.support.home import markdown
from tests.support.reading import read

pytestmark = pytest.mark.third_party

# Nothing listens there, in a namespace that has only loopback.
URL = "http://127.0.0.1:9/team/mcp"
COMMAND = [mcp_server()["command"], *mcp_server()["args"]]
SETTINGS = [
    {},
    {"strictPluginOnlyCustomization": True},
    *({"strictPluginOnlyCustomization": [kind]} for kind in ("skills", "agents", "hooks", "mcp")),
    {"strictKnownMarketplaces": []},
    {"strictKnownMarketplaces": [{"source": "pathPattern", "pathPattern": "/tools$"}]},
    {"strictKnownMarketplaces": [{"source": "github", "repo": "acme/tools"}, {"source": "skills-dir"}]},
    {"blockedMarketplaces": [{"source": "pathPattern", "pathPattern": "/tools$"}]},
    {"blockedMarketplaces": [{"source": "github", "repo": "acme/tools"}]},
    {"blockedMarketplaces": [{"source": "skills-dir"}]},
    {"allowManagedHooksOnly": True},
    {"allowManagedHooksOnly": True, "enabledPlugins": {"kit@tools": True}},
    *(
        {key: [{"serverUrl": url}]}
        for key in ("deniedMcpServers", "allowedMcpServers")
        for url in ("http://127.0.0.1:9", "http://127.0.0.1:9/other", "http://127.0.0.1:*/team/*")
    ),
    {"allowedMcpServers": [{"serverName": "local"}, {"serverName": "remote"}]},
    {"allowedMcpServers": [{"serverName": "local"}, {"serverName": "remote"}, {"serverCommand": ["other"]}]},
    {"allowedMcpServers": [{"serverName": "local"}, {"serverName": "remote"}, {"serverUrl": "http://127.0.0.1:8"}]},
    {"allowedMcpServers": [{"serverCommand": COMMAND}]},
]


def marking(name):
    return {"PreToolUse": [{"hooks": [{"type": "command", "command": f'{HOOK_MARK}touch "$HOME/ran/{name}"'}]}]}


def furnish(home):
    for folder, owner in ((home / ".claude", "user"), (home.managed / ".claude", "managed")):
        home.write(folder / f"skills/x-{owner}/SKILL.md", markdown(name=f"x-{owner}", description="A skill."))
        home.write(folder / f"commands/x-{owner}-command.md", markdown(description="A command."))
        home.write(folder / f"agents/x-{owner}.md", markdown(name=f"x-{owner}", description="An agent."))
    home.write(".claude/skills/loose/.claude-plugin/plugin.json", {"name": "loose"})
    files = {".claude-plugin/plugin.json": {"name": "kit"}, "hooks/hooks.json": {"hooks": marking("plugin")}}
    market = write_marketplace(home, "tools", {"kit": (files, {})})
    known = {"source": {"source": "directory", "path": str(market)}, "installLocation": str(market)}
    home.write(".claude/plugins/known_marketplaces.json", {"tools": {**known, "lastUpdated": "2026-01-01T00:00:00Z"}})
    home.plugin("kit@tools", files)
    home.settings(hooks=marking("user"))
    home.state(mcpServers={"local": mcp_server(), "remote": {"type": "http", "url": URL}})
    (home / "ran").mkdir()


def hooks_that_ran(home):
    ran = home.names("ran")
    for name in ran:
        (home / "ran" / name).unlink()
    return ran


@pytest.mark.parametrize("managed", SETTINGS, ids=str)
def test_the_same_things_are_in_force(home, managed):
    project = furnished(home)
    furnish(home)
    home.write(home.managed / "managed-settings.json", {**managed, "hooks": marking("managed")})
    setup = read(home)
    home.run()
    agy.decision(home, "make", project)
    ours = {
        "prompts": {it.name for it in (*setup.commands, *(it for each in setup.skill_folders for it in each.skills))},
        "agents": {it.name for it in setup.agents},
        "plugins": {it.name for it in setup.plugins},
        "servers": {it.name for it in setup.servers},
        "hooks": hooks_that_ran(home),
    }
    start = scripted_session(home, project, [("Bash", {"command": "make"})], "Bash")["start"]
    assert ours == {
        "prompts": {name for name in start["slash_commands"] if name.startswith("x-")},
        "agents": {name for name in start["agents"] if name.startswith("x-")},
        "plugins": {it["name"] for it in start["plugins"] if it["path"] != "builtin"},
        "servers": {it["name"] for it in start["mcp_servers"]},
        "hooks": hooks_that_ran(home),
    }
