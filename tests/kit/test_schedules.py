"""The launchd agents and systemd units: that they parse, and that what they start migrates a home."""

import configparser
import json
import os
import plistlib
import re
import shlex
import shutil
import subprocess

import pytest

from tests.support import ansible, kit
from tests.support.home import MCP, git

SCHEDULES = ansible.CHECKOUT / "schedules"
KIT, REPOSITORY = "/usr/local/lib/agy-migrate/kit.pyz", "https://git.example.com/it/antigravity.git"


def command_of(name, home):
    path = SCHEDULES / name
    if path.suffix == ".plist":
        agent = plistlib.loads(path.read_bytes())
        assert agent["Label"] == path.stem
        (home / "Library/Logs").mkdir(parents=True)
        return agent["ProgramArguments"]
    unit = configparser.ConfigParser(interpolation=None)
    unit.read(path)
    return [word.replace("%h", str(home.path)) for word in shlex.split(unit["Service"]["ExecStart"])]


def start(command, home, replacements, has_developer_tools=True):
    home.write("bin/xcode-select", f"#!/bin/sh\nexit {0 if has_developer_tools else 2}\n", 0o755)
    for old, new in replacements.items():
        command = [word.replace(old, str(new)) for word in command]
    env = ansible.environment(home.path, f"{home.path}/bin:/usr/bin:{ansible.BIN}")
    return subprocess.run(command, env=env, cwd="/", stdin=subprocess.DEVNULL, capture_output=True, text=True)


@pytest.fixture
def home(home):
    home.state(mcpServers={"wiki": {"command": "wiki"}})
    return home


@pytest.mark.third_party
def test_systemd_accepts_the_units(tmp_path):
    units = [*SCHEDULES.glob("*.service"), *SCHEDULES.glob("*.timer")]
    env = {"HOME": str(tmp_path), "XDG_RUNTIME_DIR": str(tmp_path), "PATH": os.defpath}
    done = subprocess.run(["systemd-analyze", "--user", "verify", *units], env=env, capture_output=True, text=True)
    assert (len(units), done.returncode, "agy-migrate" in done.stderr) == (4, 0, False), done.stderr


@pytest.mark.parametrize("name", ["agy-migrate-kit.service", "devfleet.agy-migrate.kit.plist"])
def test_a_schedule_runs_the_kit(home, tmp_path, name):
    assert start(command_of(name, home), home, {KIT: kit.build(tmp_path / "kit.pyz", home)}).returncode == 0
    assert kit.record_in(home / ".local/state/agy-migrate/record.json")["status"] == "changed"


@pytest.mark.parametrize("name", ["devfleet.agy-migrate.kit.plist", "devfleet.agy-migrate.pull.plist"])
def test_an_agent_does_not_start_apples_stubs(home, name):
    assert start(command_of(name, home), home, {REPOSITORY: "none"}, has_developer_tools=False).returncode == 2
    assert "Install the Command Line Tools" in home.text("Library/Logs/agy-migrate.log")


def test_a_schedule_runs_ansible_pull_and_its_printed_command_works_anywhere(home, tmp_path):
    repository = ansible.copy_checkout(tmp_path / "repository")
    shutil.copy(ansible.CHECKOUT / "ansible.cfg", repository)
    ansible.write_inventory(repository / "pull.yml", {"localhost": home})
    for words in (["init", "-q"], ["add", "-A"], ["commit", "-qm", "Start"]):
        git(repository, *words)
    command = command_of("agy-migrate-pull.service", home)
    assert shlex.join(command[1:]) in json.dumps(command_of("devfleet.agy-migrate.pull.plist", home))

    pulled = start(command, home, {REPOSITORY: f"file://{repository}"})
    assert (home / MCP).exists(), pulled.stdout + pulled.stderr
    undone = start(["sh", "-c", re.search("To undo: (.*)", pulled.stdout)[1]], home, {})
    assert not (home / ".gemini").exists(), undone.stdout + undone.stderr
