"""A source changes, goes and comes back. No run loses anything without a word, or for good."""

import json
import shutil
from datetime import datetime, timedelta, timezone

import pytest

from ansible_collections.devfleet.antigravity.plugins.module_utils._migrate import withdrawals
from tests.faults.disk import run_as_the_role
from tests.support import release
from tests.support.home import CONFIG, MCP, RULES, SETTINGS, STATE, markdown, snapshot
from tests.support.sample import SECRET, furnish


def delete_the_source(home):
    shutil.rmtree(home / ".claude")
    (home / ".claude.json").unlink()


def withdrawn(result):
    return {it["name"]: it for it in result["findings"] if it["reason"] == "withdrawn"}


def kept_text(home):
    return "".join(path.read_text() for path in (home / STATE).glob("withdrawn/**/*") if path.is_file())


def start_anew(home):
    delete_the_source(home)
    home.state(firstStartTime="later")
    (home / ".claude/backups").mkdir(parents=True)


def start_anew_without_a_mark(home):
    delete_the_source(home)
    home.state()
    home.settings()


def empty_the_folder(home):
    shutil.rmtree(home / ".claude")
    (home / ".claude/projects").mkdir(parents=True)


@pytest.mark.parametrize("migrate", [lambda home, **options: home.run(**options), release.run], ids=["now", "1.0.0"])
@pytest.mark.parametrize("mishap", [delete_the_source, start_anew, start_anew_without_a_mark, empty_the_folder])
def test_a_source_that_is_gone_replaced_or_emptied_withdraws_nothing(home, mishap, migrate):
    shop = furnish(home)
    migrate(home, include_repos=True, apply_permissions=True)
    home.run(only="skills")
    names = {*snapshot(home / CONFIG), *snapshot(shop / ".agents")}
    servers, settings = home.text(MCP), {"agentMode": "", **home.json(SETTINGS)}
    mishap(home)

    result = home.apply()
    run_as_the_role(home)

    assert {*snapshot(home / CONFIG), *snapshot(shop / ".agents")} >= names
    assert (home.text(MCP), {"agentMode": "", **home.json(SETTINGS)}, result["withdrawn_count"]) == (
        servers,
        settings,
        0,
    )
    assert result.finding("Claude", kind="source")["outcome"] == "held"
    assert list(result["removal_stopped"]) == ["claude"]
    assert home.run()["msg"].startswith("nothing removed")


def test_a_new_installation_is_told_by_its_first_start_however_little_is_at_stake(home):
    home.state(firstStartTime="first", mcpServers={"db": {"command": "db"}})
    home.write(".claude/commands/go.md", "Go.\n")
    home.apply()
    home.write(".claude.json", {"firstStartTime": "later"})

    assert home.apply()["removal_stopped"] == {"claude": "replaced"}
    assert list(withdrawn(home.apply(confirm_removal=True))) == ["db"]
    assert home.apply()["msg"] == "up to date"


def test_a_replaced_source_adds_but_writes_over_nothing_until_that_is_confirmed(home):
    home.state(firstStartTime="first")
    home.write(".claude/CLAUDE.md", "Years of advice.\n")
    home.apply()
    start_anew(home)
    home.write(".claude/CLAUDE.md", "Hello.\n")
    home.settings(permissions={"deny": ["Bash(sudo:*)"]})

    assert home.apply().reason("CLAUDE.md") == "source_changed"
    assert "Years of advice" in home.text(f"{RULES}/instructions-claude.md")
    assert home.json(SETTINGS)["permissions"]["deny"] == ["command(sudo)"]

    run_as_the_role(home, confirm_removal=True)
    assert "Hello" in home.text(f"{RULES}/instructions-claude.md")
    assert "Years of advice" in kept_text(home)


@pytest.mark.parametrize("migrate", [lambda home, **options: home.run(**options), release.run], ids=["now", "1.0.0"])
def test_the_host_remembers_a_folder_that_a_timer_does_not_name(home, migrate):
    home.write("work/.claude.json", {"mcpServers": {"db": {"command": "db"}}})
    home.write("work/settings.json", {"permissions": {"deny": ["Bash(sudo:*)"]}})
    migrate(home, claude_dir="work")
    home.write("work/.claude.json", {"mcpServers": {"db": {"command": "newer"}}})

    assert home.apply()["removal_stopped"] == {}
    assert home.json(MCP)["mcpServers"] == {"db": {"command": "newer"}}
    assert home.json(SETTINGS)["permissions"]["deny"] == ["command(sudo)"]

    other = home.apply(claude_dir=".claude")
    assert (other["removal_stopped"], other["withdrawn_count"]) == ({"claude": "elsewhere"}, 0)
    assert str(home / "work") in other.finding("Claude")["detail"]


def test_a_source_that_only_moved_is_followed(home):
    home.write(".claude/commands/go.md", "Go.\n")
    home.apply()
    (home / ".claude").rename(home / "work")
    assert home.apply(claude_dir="work", confirm_removal=True)["withdrawn_count"] == 0
    home.write("work/commands/go.md", "Go on.\n")
    assert home.apply()["removal_stopped"] == {}
    assert "Go on." in home.text(f"{CONFIG}/skills/go/SKILL.md")


def test_most_of_a_source_goes_only_on_confirmation_however_much_is_added(home):
    commands = [home.write(f".claude/commands/old{number}.md", "Go.\n") for number in range(7)]
    home.apply()
    for path in commands[:6]:
        path.unlink()
    for number in range(20):
        home.write(f".claude/agents/new{number}.md", markdown(name=f"new{number}", description="New"))

    stopped = home.apply()
    assert "(old0, old1, old2, old3, old4 and 1 more)" in stopped.finding("Claude")["detail"]
    assert stopped.finding("Claude")["option"] == "confirm_removal"
    assert (len(home.names(f"{CONFIG}/skills")), len(home.names(f"{CONFIG}/agents"))) == (7, 20)

    assert home.apply(confirm_removal=True)["withdrawn_count"] == 6
    assert home.apply()["removal_stopped"] == {}


def test_a_deleted_agent_goes_is_named_and_can_be_had_back(home):
    furnish(home)
    home.apply()
    agent = f"{CONFIG}/agents/reviewer.md"
    text = home.text(agent)
    (home / ".claude/agents/reviewer.md").unlink()

    result = home.apply()

    assert (list(withdrawn(result)), result["withdrawn_count"], "1 withdrawn" in result["msg"]) == (
        ["reviewer"],
        1,
        True,
    )
    assert not (home / agent).exists()
    shutil.copytree(withdrawn(result)["reviewer"]["target"], home.path, dirs_exist_ok=True)
    assert not home.apply()["changed"]
    assert home.text(agent) == text


def test_a_withdrawn_server_is_kept_privately_and_a_rotated_token_is_not(home):
    home.state(mcpServers={name: {"command": name, "env": {"KEY": f"{SECRET}-{name}"}} for name in ("db", "mail", "x")})
    home.apply()
    home.write(
        ".claude.json", {"mcpServers": {"mail": {"command": "mail", "env": {"KEY": "new"}}, "x": {"command": "x"}}}
    )

    result = home.apply()

    entry = f"{withdrawn(result)['db']['target']}/entry.json"
    server = {"command": "db", "env": {"KEY": f"{SECRET}-db"}}
    assert home.json(entry) == {"file": str(home / MCP), "content": {"mcpServers": {"db": server}}}
    assert (home.mode(entry), f"{SECRET}-mail" in kept_text(home)) == (0o600, False)
    assert SECRET not in json.dumps(result)


def test_a_copy_goes_after_thirty_days_or_with_a_rollback(home, monkeypatch):
    path = home.write(".claude/commands/go.md", "Go.\n")
    home.apply()
    path.unlink()
    home.apply()

    def days_later(days):
        monkeypatch.setattr(withdrawals, "_now", lambda: datetime.now(timezone.utc) + timedelta(days))

    days_later(30)
    assert not home.apply()["changed"]
    assert home.run(check=True, state="absent")["changed"]
    days_later(31)
    home.apply()
    assert home.names(STATE) == [".gitignore", "ledger.json"]


def test_updates_are_no_withdrawals(home):
    shop = furnish(home)
    release.run(home, include_repos=True, apply_permissions=True, bridge_remote_mcp=True)
    home.plugin("format@tools", {"skills/other/SKILL.md": markdown(name="other", description="Other")}, version="2")
    home.note(shop, "staging", "Shorter.\n")
    result = home.apply()
    assert (withdrawn(result), result["removal_stopped"]) == ({}, {})


def test_what_the_user_removed_in_agy_stays_out_but_a_guardrail_comes_back(home):
    shop = home.project("shop")
    home.state(mcpServers={"db": {"command": "db"}})
    home.settings(permissions={"allow": ["Bash(ls:*)"], "deny": ["Bash(sudo:*)"]})
    release.run(home, apply_permissions=True)
    home.write(MCP, {"mcpServers": {}})
    home.write(SETTINGS, {"theme": "dark"})

    result = home.apply(apply_permissions=True)

    assert [result.reason(name) for name in ("db", str(shop), "Bash(ls:*)")] == ["removed_in_agy"] * 3
    assert (home.json(MCP), home.json(SETTINGS).keys()) == ({"mcpServers": {}}, {"theme", "permissions", "agentMode"})
    assert home.allowed() == []
    assert home.json(SETTINGS)["permissions"] == {"deny": ["command(sudo)"]}


@pytest.mark.parametrize("damage", [lambda path: path.unlink(), lambda path: path.write_text("")])
def test_a_file_that_is_gone_or_empty_comes_back_whole_step_by_step(home, damage):
    furnish(home)
    home.apply()
    files = [SETTINGS, f"{CONFIG}/agents/reviewer.md", f"{STATE}/runtime/start", f"{RULES}/instructions-claude.md"]
    settings, texts = home.json(SETTINGS), [home.text(name) for name in files[1:]]
    for name in files:
        damage(home / name)

    assert home.run(check=True)["changed"]
    run_as_the_role(home)

    assert (home.json(SETTINGS), [home.text(name) for name in files[1:]]) == (settings, texts)
    assert home.run()["msg"] == "up to date"
