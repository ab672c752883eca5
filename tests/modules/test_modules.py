"""Each module alone, through Ansible: check, apply, again, roll back."""

import json
import sys

import pytest
import yaml
from ansible.parsing.plugin_docs import read_docstring

from tests.support.ansible import CHECKOUT
from tests.support.home import MCP
from tests.support.sample import SECRET, furnish

MODULES = {
    "agy_skills_link": "skills",
    "agy_mcp_merge": "mcp",
    "agy_memory_rules": "memory",
    "agy_plugin_import": "plugins",
    "agy_trust": "trust",
    "agy_permissions_proposal": "permissions",
    "claude_agents_symlink": "claudemd",
    "agy_commands_import": "commands",
    "agy_subagents_import": "subagents",
    "agy_hooks_import": "hooks",
    "agy_migration": None,
}


@pytest.fixture
def run(ansible_adhoc, home, tmp_path, monkeypatch):
    host = {
        "ansible_connection": "local",
        "ansible_python_interpreter": sys.executable,
        "ansible_pipelining": True,
        "ansible_remote_tmp": str(tmp_path / "remote"),
    }
    (tmp_path / "hosts.yml").write_text(json.dumps({"all": {"hosts": {"laptop": host}}}))

    def run_module(name, check=False, **options):
        laptop = ansible_adhoc(inventory=str(tmp_path / "hosts.yml"), host_pattern="laptop").laptop
        # pytest-ansible has no switch for these two.
        play = laptop._build_play_ds
        monkeypatch.setattr(laptop, "_build_play_ds", lambda args: {**play(args), "check_mode": check, "diff": True})
        return dict(getattr(laptop, f"devfleet.antigravity.{name}")(**{**home.arguments, **options})["laptop"])

    return run_module


def documented_result(name):
    return read_docstring(str(CHECKOUT / f"plugins/modules/{name}.py"))["returndocs"]


@pytest.mark.parametrize(("name", "resource"), MODULES.items())
def test_a_module_alone_keeps_the_promises(home, run, name, resource):
    furnish(home)
    before = home.snapshot()
    planned = run(name, check=True, include_repos=True)
    assert planned["changed"]
    assert home.snapshot() == before

    applied = run(name, include_repos=True, return_proposal=True)
    assert (applied["changes"], applied["diff"]) == (planned["changes"], planned["diff"])
    assert resource is None or {finding["resource"] for finding in applied["findings"]} == {resource}
    assert not run(name, include_repos=True)["changed"]

    undone = run(name, state="absent")
    assert home.snapshot() == before
    assert SECRET not in json.dumps([planned, applied, undone])

    documented = documented_result(name)
    returned = {key for key in applied if not key.startswith("_")} - {"changed", "failed", "diff", "invocation"}
    assert returned == set(documented)
    for key in ("findings", "changes"):
        assert set(applied[key][0]) == set(documented[key]["contains"])


def test_bad_input_fails_with_the_file_and_line(home, run):
    furnish(home)
    home.write(MCP, '{\n  "mcpServers": {\n    "a": {"command": "' + SECRET)
    before = home.snapshot()
    result = run("agy_migration")
    assert result["failed"]
    assert f"{home / MCP}: line 3" in result["msg"]
    assert SECRET not in json.dumps(result, default=str)
    assert home.snapshot() == before


def test_a_mistyped_resource_is_an_error(run):
    assert "Unknown resource mpc" in run("agy_migration", only="skills,mpc")["msg"]


def test_the_modules_describe_one_result():
    common = documented_result("agy_trust")
    for name in MODULES:
        assert {key: value for key, value in documented_result(name).items() if key != "proposal"} == common


def test_every_migration_module_is_in_the_action_group():
    shipped = [path for path in (CHECKOUT / "plugins/modules").glob("*.py") if "_common.migration" in path.read_text()]
    group = yaml.safe_load((CHECKOUT / "meta/runtime.yml").read_text())["action_groups"]["migrate"]
    assert {path.stem for path in shipped} == set(MODULES) == set(group)
