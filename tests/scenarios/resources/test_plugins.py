import shutil
import subprocess
import sys

import pytest

from ansible_collections.devfleet.antigravity.plugins.module_utils._base import files
from tests.support.home import CONFIG, git, markdown
from tests.support.sample import GUARD_SCRIPT

PLUGINS = f"{CONFIG}/plugins"
MANIFEST = ".claude-plugin/plugin.json"


def test_every_part_of_a_plugin_works_without_the_claude_folder(home, front, call_tool):
    handler = {"type": "command", "command": '"${CLAUDE_PLUGIN_ROOT}"/scripts/guard.sh', "timeout": 0.5e1}
    root = home.plugin(
        "kit@mk",
        {
            MANIFEST: {"name": "kit", "version": "1.0.0", "author": {"name": "x"}, "mcpServers": "./.mcp.json"},
            "skills/pdf/SKILL.md": markdown("Run ${CLAUDE_SKILL_DIR}/fill.py\n", description="PDFs"),
            "skills/pdf/fill.py": "print()",
            "commands/git/sync.md": "Use ${CLAUDE_PLUGIN_ROOT}/scripts/guard.sh\n",
            "agents/lint.md": markdown(name="lint", description="Lints", tools="Read", model="haiku"),
            ".mcp.json": {
                "db": {"command": "${CLAUDE_PLUGIN_ROOT}/db"},
                "web": {"type": "http", "url": "https://a.test"},
            },
            "hooks/hooks.json": {"description": "d", "hooks": {"PreToolUse": [{"hooks": [handler]}]}},
            "scripts/guard.sh": GUARD_SCRIPT,
        },
    )
    (root / "scripts/guard.sh").chmod(0o755)
    result = home.apply()
    (home / ".claude").rename(home / "gone")

    kit = home / f"{PLUGINS}/kit"
    assert [it["kind"] for it in result["findings"]] == [
        "setting",
        "plugin",
        "skill",
        "command",
        "agent",
        "server",
        "server",
        "hook",
    ]
    assert home.json(kit / "plugin.json") == {"name": "kit", "description": "The kit plugin.", "version": "1.0.0"}
    assert f"Run {kit}/source/skills/pdf/fill.py" in front(kit / "skills/pdf/SKILL.md")["body"]
    assert home.text(kit / "skills/pdf/fill.py") == "print()"
    assert f"{kit}/source/scripts/guard.sh" in home.text(kit / "skills/git-sync/SKILL.md")
    assert front(kit / "agents/lint.md")["tools"] == ["read_file"]
    servers = home.json(kit / "mcp_config.json")["mcpServers"]
    assert (servers["db"]["args"][2], servers["web"]) == (f"{kit}/source/db", {"serverUrl": "https://a.test"})
    assert call_tool(f"{CONFIG}/hooks.json", "run_command", {"CommandLine": "DROP TABLE a"})[0]["decision"] == "deny"
    assert not home.apply()["changed"]


@pytest.mark.parametrize("enabled", [False, None])
def test_a_plugin_that_is_not_enabled_is_not_imported(home, enabled):
    home.plugin("kit@mk", {"commands/a.md": "A"}, enabled=enabled)
    assert home.apply().reason("kit@mk") == "switched_off"
    assert home.names(PLUGINS) == []


def test_an_update_and_then_disabling_carry_over(home):
    home.plugin("kit@mk", {"commands/old.md": "Old", "same.txt": "Same"}, "9.0.0")
    home.apply()
    home.plugin("kit@mk", {"commands/new.md": "New", "same.txt": "Same"}, "10.0.0")
    assert not any("same.txt" in change["path"] for change in home.apply()["changes"])
    assert home.names(f"{PLUGINS}/kit/skills") == ["new"]
    home.settings(enabledPlugins={"kit@mk": False})
    home.apply()
    assert home.holds_only_withdrawn_copies()


def test_eleven_plugins_that_share_a_folder_each_get_their_own_skill(home):
    names = [f"part{number}" for number in range(11)]
    files = {f"skills/{name}/SKILL.md": markdown(name=name, description="d") for name in names}
    for name in names:
        declared = {"strict": False, "relativeSource": "./", "skills": [f"./skills/{name}"]}
        home.plugin(f"{name}@mk", files, entryDeclarations=declared)
    home.apply()
    for name in names:
        assert home.names(f"{PLUGINS}/{name}/skills") == home.names(f"{PLUGINS}/{name}/source/skills") == [name]


def test_one_name_from_two_marketplaces_gives_two_plugins(home):
    for marketplace in ("a", "b"):
        home.plugin(f"kit@{marketplace}", {"commands/go.md": marketplace})
    home.apply()
    assert len({home.json(f"{PLUGINS}/{name}/plugin.json")["name"] for name in home.names(PLUGINS)}) == 2


def test_the_users_plugin_of_that_name_stays_untouched(home):
    home.plugin("kit@mk", {"commands/a.md": "A"})
    home.write(f"{PLUGINS}/kit/.antigravity-plugin/plugin.json", {"name": "kit"})
    result = home.apply(only="plugins")
    assert {it["reason"] for it in result["findings"]} == {"exists"}
    assert not result["changed"]


def test_plain_options_are_filled_in_and_secret_ones_become_variables(home):
    options = {"region": {"default": "eu"}, "team": {}, "token": {"sensitive": True}}
    server = {"command": "echo", "args": ["${user_config.region}", "${user_config.team}", "${user_config.token}"]}
    home.plugin("kit@mk", {MANIFEST: {"name": "kit", "userConfig": options, "mcpServers": {"db": server}}})
    home.settings(pluginConfigs={"kit@mk": {"options": {"team": "core"}}})
    assert "CLAUDE_PLUGIN_OPTION_TOKEN" in home.apply().finding("kit:db")["detail"]
    entry = home.json(f"{PLUGINS}/kit/mcp_config.json")["mcpServers"]["db"]
    environment = {"PATH": "/usr/bin:/bin", "CLAUDE_PLUGIN_OPTION_TOKEN": "t", **entry["env"]}
    assert subprocess.check_output([entry["command"], *entry["args"]], env=environment) == b"eu core t\n"


def test_dependencies_and_credentials_are_linked_and_nothing_outside_is_read(home):
    root = home.plugin("kit@mk", {"node_modules/a/index.js": "", ".env": "KEY=1", "lib/a.txt": "A"})
    home.link(root / "alias", "lib")
    home.link(root / "lib/loop", "..")
    home.link(root / "stolen.txt", home.write("diary.txt", "Private"))
    detail = home.apply().finding("kit@mk")["detail"]
    copy = home / f"{PLUGINS}/kit/source"
    assert home.names(copy) == [".env", "alias", "lib", "node_modules"]
    assert [name for name in home.names(copy) if (copy / name).is_symlink()] == [".env", "node_modules"]
    assert "stolen.txt" in detail


def test_a_plugin_that_cannot_be_read_or_is_too_big_keeps_its_earlier_import(home, monkeypatch):
    root = home.plugin("kit@mk", {"commands/a.md": "A", "b": "", "c": ""})
    home.apply()
    monkeypatch.setattr(files, "MAX_FOLDER_ENTRIES", 2)
    too_big = home.apply()
    root.rename(home / "elsewhere")
    for result in (too_big, home.apply()):
        assert (result.changes_beyond_the_note, result.reason("kit@mk")) == ([], "unreadable")


def test_a_projects_plugin_goes_to_that_project_only(home):
    app = home.project("app")
    home.plugin("kit@mk", {"commands/a.md": "A"}, enabled=None, scope="project", projectPath=str(app))
    home.write(app / ".claude/settings.json", {"enabledPlugins": {"kit@mk": True}})
    assert home.apply().reason("kit@mk") == "needs_include_repos"
    home.apply(include_repos=True)
    assert (home.names(PLUGINS), home.names(app / ".agents/plugins")) == ([], ["kit"])
    assert ".agents" not in git(app, "status", "--porcelain")


def test_policy_reaches_plugins_and_their_servers(home):
    home.plugin("kit@company", {".mcp.json": {"db": {"command": "a"}, "chat": {"command": "b"}}})
    home.plugin("fun@public", {"commands/a.md": "A"})
    home.apply(policy={"allow_plugins": ["*@company"], "block_mcp_servers": ["kit:chat"]})
    assert home.names(PLUGINS) == ["kit"]
    assert list(home.json(f"{PLUGINS}/kit/mcp_config.json")["mcpServers"]) == ["db"]


def test_bytecode_that_its_scripts_leave_does_not_outlast_rollback(home):
    home.plugin("kit@mk", {"lib/tool.py": ""})
    before = home.snapshot()
    home.apply()
    subprocess.run([sys.executable, "-m", "compileall", "-q", home / PLUGINS], check=True)
    home.roll_back()
    assert home.snapshot() == before


def test_a_hook_whose_dependencies_went_with_the_old_version_asks(home, call_tool):
    check = {"type": "command", "command": 'sh "$CLAUDE_PLUGIN_ROOT/check.sh"'}
    files = {"hooks/hooks.json": {"hooks": {"PreToolUse": [{"hooks": [check]}]}}, "node_modules/deny": "exit 2\n"}
    files["check.sh"] = 'test -r "$CLAUDE_PLUGIN_ROOT/node_modules/deny" && . "$CLAUDE_PLUGIN_ROOT/node_modules/deny"\n'
    old = home.plugin("guard@shop", files)

    def decisions():
        return [it["decision"] for it in call_tool(f"{CONFIG}/hooks.json", "search_web", {})]

    home.apply()
    assert decisions() == ["deny"]
    home.plugin("guard@shop", files, version="2.0.0")
    shutil.rmtree(old)
    assert decisions() == ["force_ask"]
    home.apply()
    assert decisions() == ["deny"]
