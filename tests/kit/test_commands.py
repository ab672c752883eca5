"""The kit on one home."""

import json
import re
import shutil
import subprocess

import pytest

from tests.support import kit
from tests.support.agy import call_tool
from tests.support.home import MCP
from tests.support.sample import SECRET, furnish


@pytest.fixture
def build(home, tmp_path):
    home.state(mcpServers={"wiki": {"command": "sh"}})
    return lambda **options: kit.build(tmp_path / "my kit.pyz", home, **options)


def follow(run, after):
    """Paste a printed command into a shell."""
    command = re.search(f"{after}: (.*)", run.output)[1]
    subprocess.run(["sh", "-c", command], cwd="/", env={"PATH": "/usr/bin:/bin"}, check=True, capture_output=True)


def test_each_printed_command_leads_to_the_next_step(home, build):
    shop = furnish(home)
    path, before = build(), home.snapshot()
    assert "To enable: -e agy_migrate_include_repos=true" in kit.run(path, "plan").output
    planned = kit.run(path, "plan", "-e", "agy_migrate_include_repos=true")
    assert home.snapshot() == before

    follow(planned, "To apply")
    assert (shop / ".agents").is_dir()
    home.write(".claude/commands/new.md", "New.\n")
    applied = kit.run(path, "apply", "-v")
    assert "agy is not installed" in applied.output
    assert SECRET not in applied.output

    follow(applied, "To undo")
    (home / ".claude/commands/new.md").unlink()
    assert home.snapshot() == before


def test_the_record_and_the_status_follow_a_home_to_the_end(home, build, tmp_path):
    path, record = build(), tmp_path / "records/laptop.json"
    seen = []
    for command in ("plan", "apply", "verify", "detach"):
        kit.run(path, command, "--record", record, "--name", "ana-laptop")
        seen.append((kit.record_in(record)["status"], kit.record_in(record)["stage"], kit.status(path)["stage"]))
        assert kit.record_in(record)["users"][0]["uses"]["mcp_servers"] == ["sh"]
    assert seen == [
        ("pending", "planned", "planned"),
        ("changed", "migrated", "migrated"),
        ("healthy", "migrated", "migrated"),
        ("changed", "detached", "detached"),
    ]
    assert kit.status(path)["kit"] == kit.run(path, "--version").output.strip()


def test_a_rolled_back_home_can_be_paused_and_a_migrated_one_cannot(home, build, tmp_path):
    path = build()
    kit.run(path, "apply")
    assert "not paused" in kit.run(path, "pause").output
    assert kit.status(path)["status"] == "up_to_date"
    kit.run(path, "resume")

    follow(kit.run(path, "rollback"), "migrating this home again")
    paused = home.snapshot()
    for command in ("apply", "detach", "verify"):
        kit.run(path, command, "--record", tmp_path / "record.json")
        assert kit.record_in(tmp_path / "record.json")["status"] == "paused"
    assert home.run()["msg"] == "paused"
    assert home.snapshot() == paused

    assert kit.run(path, "resume", "--record", tmp_path / "record.json").output.endswith(": not paused.\n")
    assert kit.record_in(tmp_path / "record.json")["stage"] == "planned"
    kit.run(path, "apply")
    assert list(home.json(MCP)["mcpServers"]) == ["wiki"]


def test_a_failure_is_recorded_and_exits_with_1(home, build, tmp_path):
    path = build()
    home.write(".claude/settings.json", '{"é": 1\n"b": 2}')
    failed = kit.run(path, "apply", "--record", tmp_path, "--name", "a/b", code=1)
    assert "settings.json: line 2" in kit.record_in(tmp_path / "a%2Fb.json")["users"][0]["error"]
    assert kit.status(path)["status"] == "failed"
    home.write(".claude/settings.json", {})
    follow(failed, "try again")
    assert kit.record_in(tmp_path / "a%2Fb.json")["status"] == "changed"


def test_an_audit_that_finds_something_exits_with_1(home, build):
    home.write(MCP, {"mcpServers": {"games": {"command": "sh"}}})
    assert "server games" in kit.run(build(policy={"block_mcp_servers": ["games"]}), "verify", code=1).output


def test_a_stopped_removal_exits_with_3_until_it_is_confirmed(home, build):
    path = build()
    home.state(mcpServers={"db": {"command": "sh"}})
    kit.run(path, "apply")
    home.write(".claude.json", {})
    assert "To confirm: -e agy_migrate_confirm_removal=true" in kit.run(path, "apply", code=3).output
    kit.run(path, "apply", "-e", "agy_migrate_confirm_removal=true")
    assert not (home / MCP).exists()


@pytest.mark.parametrize(
    "words", [[], ["migrate"], ["apply", "-e", "agy_migrate_policy=true"], ["apply", "-e", "apply_permissions=true"]]
)
def test_wrong_usage_exits_with_2(home, build, words):
    kit.run(build(review_dir="review"), *words, code=2)
    assert not (home / ".gemini").exists()


def test_rules_that_wait_for_a_review_are_not_applied(home, build):
    home.settings(permissions={"allow": ["Bash(ls:*)"]})
    assert "allow rule Bash(ls:*)" in kit.run(build(review_dir="review", apply_permissions=True), "apply").output


def test_a_damaged_record_is_replaced_and_a_link_is_not_followed(build, tmp_path):
    path, record = build(), tmp_path / "record.json"
    record.write_text(json.dumps({"name": "laptop", "users": 1}))
    assert "is started anew" in kit.run(path, "plan", "--record", record, "--name", "laptop").output
    assert kit.record_in(record)["status"] == "pending"
    (tmp_path / "link").symlink_to(record)
    assert "not a plain file" in kit.run(path, "plan", "--record", tmp_path / "link", code=1).output


@pytest.mark.third_party
@pytest.mark.parametrize("pythons", [[], [kit.PYTHON_3_9]])
def test_a_bare_python_3_9_is_enough_for_both_sources(home, build, pythons):
    furnish(home)
    home.write(".codex/config.toml", '[mcp_servers.docs]\ncommand = "sh"\n')
    before = home.snapshot()
    path = build(sources=["claude", "codex"], pythons=pythons)
    for command in ("plan", "apply", "verify", "detach"):
        kit.run(path, command, python=kit.PYTHON_3_9)
    assert '"docs"' in home.text(MCP)
    shutil.move(path, path.with_name("moved"))
    answers = call_tool(home, ".gemini/config/hooks.json", "run_command", {"CommandLine": "psql -c 'DROP TABLE x'"})
    assert "deny" in [answer.get("decision") for answer in answers]
    kit.run(path.with_name("moved"), "rollback", python=kit.PYTHON_3_9)
    assert home.snapshot() == before
