"""The user and their plugins change what we wrote. Theirs stays, and ours is still kept up to date."""

import subprocess

import pytest

from tests.support import release
from tests.support.home import CONFIG, MCP, STATE

BOTH_RELEASES = pytest.mark.parametrize("migrate", [lambda home: home.run(), release.run], ids=["now", "1.0.0"])


def server(token):
    return {"mcpServers": {"db": {"command": "db", "env": {"KEY": token}, "timeout": 5000}}}


@BOTH_RELEASES
@pytest.mark.parametrize("theirs", [{"disabled": True}, {"disabledTools": ["drop"]}])
def test_a_server_with_the_users_settings_gets_new_tokens_and_obeys_policy(home, migrate, theirs):
    home.state(**server("old"))
    migrate(home)
    home.merge(MCP, mcpServers={"db": theirs})

    for token in ("new", "newer"):
        home.state(**server(token))
        assert home.apply().reason("db") == "migrated"
        assert home.json(MCP)["mcpServers"]["db"] == {
            "command": "db",
            "env": {"KEY": token},
            "timeoutSeconds": 5,
            **theirs,
        }

    assert home.run(check=True, state="absent").reason("db") == "kept_edited"
    home.apply(policy={"block_mcp_servers": ["db"]})
    assert not (home / MCP).exists()


def test_a_server_that_the_user_switched_on_stays_on(home):
    home.state(mcpServers={"db": {"command": "db", "disabled": True, "timeout": 5000}})
    home.apply()
    home.write(MCP, {"mcpServers": {"db": {"command": "db", "timeoutSeconds": 5}}})
    home.state(mcpServers={"db": {"timeout": 9000}})
    home.apply()
    assert home.json(MCP)["mcpServers"]["db"] == {"command": "db", "timeoutSeconds": 9}


@pytest.mark.parametrize("is_logged_before", [True, False])
def test_a_plugin_that_writes_a_log_into_its_folder_is_updated(home, is_logged_before):
    home.plugin("kit@shop", {"run.sh": "1\n", **({"debug.log": "Claude.\n"} if is_logged_before else {})})
    home.apply()
    home.write(f"{CONFIG}/plugins/kit/source/debug.log", "agy.\n")
    home.plugin("kit@shop", {"run.sh": "2\n", "debug.log": "Claude again.\n"}, version="2")

    assert home.apply().reason("kit@shop") == "plugin_file_kept"
    assert [home.text(f"{CONFIG}/plugins/kit/source/{name}") for name in ("run.sh", "debug.log")] == ["2\n", "agy.\n"]


def test_an_edited_server_still_starts_after_a_rollback_and_its_launcher_goes_with_it(home):
    home.state(mcpServers={"echo": {"command": "/bin/echo", "args": ["${GREETING:-hello}"]}})
    before = home.snapshot()
    home.apply()
    entry = home.json(MCP)["mcpServers"]["echo"]
    home.merge(MCP, mcpServers={"echo": {"args": [*entry["args"], "you"]}})

    assert home.roll_back().reason("echo", target=str(home / STATE / "runtime")) == "launcher_kept"
    entry = home.json(MCP)["mcpServers"]["echo"]
    assert subprocess.check_output([entry["command"], *entry["args"]], env={"HOME": str(home.path)}) == b"hello you\n"

    (home / MCP).unlink()
    home.roll_back()
    assert home.snapshot() == before


def test_the_advice_for_an_edited_server_brings_ours_back(home):
    home.state(mcpServers={"db": {"command": "db"}, "wiki": {"command": "wiki"}})
    home.apply()
    ours = home.json(MCP)
    home.write(MCP, {"mcpServers": {**ours["mcpServers"], "db": {"command": "mine"}}})
    assert home.run().finding("db")["detail"].endswith("delete it and roll back, then migrate again.")
    home.write(MCP, {"mcpServers": {"wiki": ours["mcpServers"]["wiki"]}})
    home.roll_back()
    home.apply()
    assert home.json(MCP) == ours
