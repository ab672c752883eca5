"""The host changes under a migration: its agy, its Python, our own release."""

import shutil
import sys

import pytest

from ansible_collections.devfleet.antigravity.plugins.module_utils._reconcile.transaction import Transaction
from tests.support import release
from tests.support.home import CONFIG, STATE, markdown
from tests.support.sample import furnish

HOOKS = f"{CONFIG}/hooks.json"


def agy_says(home, script):
    home.write(home.arguments["agy_path"], f"#!/bin/sh\n{script}\n", 0o755)


def test_agents_stay_as_they_are_while_agy_gives_no_version(home, front):
    agent = markdown(name="writer", description="Writes", tools="Read, Write")
    home.write(".claude/agents/writer.md", agent)
    home.plugin("kit@shop", {"agents/writer.md": agent})
    agy_says(home, "echo 1.2.1")
    home.apply()

    agy_says(home, "exit 1")
    assert not home.apply()["changed"]

    home.write(".claude/agents/new.md", markdown(name="new", description="Reads", tools="Read"))
    home.apply()
    assert front(home / CONFIG / "agents/new.md")["tools"] == ["view_file"], "a name that every version has"

    agy_says(home, "echo 1.5.18")
    home.apply()
    assert front(home / CONFIG / "agents/writer.md")["tools"] == ["read_file", "write_file"]


def test_a_run_under_another_python_finds_nothing_to_change(home, tmp_path, monkeypatch):
    furnish(home)
    home.apply()
    (tmp_path / "python3").symlink_to(sys.executable)
    monkeypatch.setattr(sys, "executable", str(tmp_path / "python3"))
    assert home.run(check=True)["msg"] == "up to date"


@pytest.mark.parametrize("state", ["present", "absent"])
def test_a_root_that_does_not_exist_is_named(home, state):
    finding = home.run(roots=["~/wrok"], state=state).finding(str(home / "wrok"))
    assert (finding["outcome"], finding["reason"]) == ("invalid", "root_missing")


def blocks(home, call_tool):
    answers = call_tool(HOOKS, "run_command", {"CommandLine": "git push origin --force"})
    return [answer["decision"] for answer in answers] == ["deny"]


def test_the_guard_works_after_every_step_of_an_update(home, call_tool, monkeypatch):
    furnish(home)
    release.run(home)
    old = set(home.names(f"{STATE}/runtime")) - {"start", "scratch"}
    seen, take = [], Transaction.take
    monkeypatch.setattr(Transaction, "take", lambda *it: (take(*it), seen.append(blocks(home, call_tool))))

    home.run()

    assert len(seen) > len(old) > 20
    assert all(seen)
    assert old.isdisjoint(home.names(f"{STATE}/runtime"))


def test_the_runtime_that_one_resource_updated_outlives_that_resource(home, call_tool):
    furnish(home)
    release.run(home)
    shutil.rmtree(home / ".claude/plugins")
    home.apply(only="mcp")
    home.roll_back(only="mcp")
    assert blocks(home, call_tool)
