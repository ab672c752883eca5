"""true adds, unset keeps and updates, and false withdraws."""

import shutil

import pytest

from tests.support.home import CONFIG, MCP, RULES, SETTINGS, snapshot
from tests.support.sample import furnish

OPT_INS = ("include_repos", "include_orphan_memory", "promote_project_mcp", "bridge_remote_mcp", "apply_permissions")
STREAM = {"type": "sse", "url": "https://stream.example.com/"}


def test_unset_updates_what_is_in_a_repository_and_adds_nothing(home):
    shop = home.project("shop", mcpServers={"db": {"command": "db", "env": {"KEY": "old"}}})
    home.apply(include_repos=True)
    home.project("shop", mcpServers={"db": {"env": {"KEY": "new"}}, "more": {"command": "more"}})
    blog = home.project("blog", mcpServers={"cms": {"command": "cms"}})

    result = home.apply()

    assert home.servers(shop / ".agents/mcp_config.json") == {"db": {"command": "db", "env": {"KEY": "new"}}}
    assert [result.reason(name) for name in ("more", "cms")] == ["needs_include_repos"] * 2
    assert not (blog / ".agents").exists()


def test_unset_updates_and_does_not_extend_the_other_opt_ins(home):
    def source(version, *names):
        home.project("notes", is_repository=False, mcpServers={f"local-{it}": {"command": version} for it in names})
        home.state(mcpServers={f"stream-{it}": {**STREAM, "url": STREAM["url"] + version} for it in names})
        home.plugin("kit@shop", {".mcp.json": {it: {**STREAM, "url": f"{STREAM['url']}{it}{version}"} for it in names}})
        for name in names:
            home.note(f"/gone/{name}", name, f"{version}\n")

    source("first", "a")
    home.apply(**dict.fromkeys(OPT_INS, True))
    source("second", "a", "b")
    home.apply()

    plugins = f"{CONFIG}/plugins/kit/mcp_config.json"
    assert (sorted(home.json(MCP)["mcpServers"]), list(home.json(plugins)["mcpServers"])) == (
        ["local-a", "stream-a"],
        ["a"],
    )
    assert home.names(RULES) == ["orphan-a.md"]
    assert "first" not in home.text(MCP) + home.text(plugins) + home.text(f"{RULES}/orphan-a.md")


@pytest.mark.parametrize("opt_in", OPT_INS)
@pytest.mark.parametrize("has_source", [True, False])
def test_false_leaves_what_a_run_without_it_would_have(home, opt_in, has_source):
    shop = furnish(home)
    home.note("/gone", "old", "An orphan.\n")
    shutil.rmtree(next((home / ".claude/projects").glob("*shop")))

    def installed():
        return (
            {*snapshot(home / CONFIG), *snapshot(shop / ".agents")},
            home.text(MCP),
            home.json(SETTINGS),
            home.allowed(),
        )

    home.run()
    without = installed()
    home.run(**{opt_in: True})
    assert not home.apply()["changed"]
    assert installed() != without
    if not has_source:
        shutil.rmtree(home / ".claude")
        (home / ".claude.json").unlink()

    assert home.apply(**{opt_in: False})["withdrawn_count"] > 0
    assert installed() == without


@pytest.mark.parametrize(("approved", "left"), [(None, ["command(ls)"]), (["command(ls)", "command(make)"],) * 2])
def test_an_allow_rule_that_the_source_drops_goes_unless_a_fleet_approved_it(home, approved, left):
    home.settings(permissions={"allow": ["Bash(ls:*)", "Bash(make:*)"]})
    home.apply(apply_permissions=True, approved_permissions=approved)
    home.settings(permissions={"allow": ["Bash(ls:*)", "Bash(pwd:*)"]})

    result = home.apply()

    assert home.allowed() == left
    assert result["withdrawn_count"] == 2 - len(left)
