"""Each module alone, through Ansible: check, apply, again, roll back."""

import json
import re
import sys

import pytest
import yaml
from ansible.parsing.plugin_docs import read_docstring

from tests.support import ansible
from tests.support.ansible import CHECKOUT
from tests.support.home import MCP
from tests.support.sample import SECRET, furnish

MODULES = {
    "agy_skills_link": "skills",
    "agy_mcp_merge": "mcp",
    "agy_memory_rules": "memory",
    "agy_plugin_import": "plugins",
    "agy_preferences": "preferences",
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
    assert planned["changed"], planned
    assert home.snapshot() == before

    applied = run(name, include_repos=True, return_proposal=True)
    assert (applied["changes"], applied["diff"]) == (planned["changes"], planned["diff"])
    assert resource is None or {finding["resource"] for finding in applied["findings"]} == {resource}
    assert not run(name, include_repos=True)["changed"]

    undone = run(name, state="absent")
    assert home.snapshot() == before
    assert SECRET not in json.dumps([planned, applied, undone])

    documented = documented_result("agy_migration")
    returned = {key for key in applied if not key.startswith("_")} - {"changed", "failed", "diff", "invocation"}
    assert returned == set(documented) - ({"proposal"} if resource not in (None, "permissions") else set())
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


OTHER_VALUES = {
    **dict.fromkeys(("include_repos", "include_orphan_memory", "promote_project_mcp", "bridge_remote_mcp"), True),
    **dict.fromkeys(("apply_permissions", "return_proposal", "require_source"), True),
    "register_projects": False,
    "approved_permissions": [],
    "agy_version": "1.2.0",
}


def test_a_modules_page_names_its_own_options_first_and_marks_those_without_effect(home, tmp_path):
    shop = furnish(home)
    home.write(shop / ".claude/output-styles/terse.md", "Be terse.\n")
    home.merge(shop / ".claude/settings.local.json", outputStyle="terse")
    home.note("/gone", "old", "An orphan.\n")
    names = [f"devfleet.antigravity.{name}" for name, resource in MODULES.items() if resource]
    for name, page in ansible.run(["ansible-doc", "--json", *names], tmp_path).json.items():
        resource, options = MODULES[name.rpartition(".")[2]], page["doc"]["options"]
        marked = {it for it in options if "No effect" in str(options[it]["description"])}
        own = re.findall(r"O\((\w+)\)", page["doc"]["description"][-1])
        assert sorted([*marked, *own]) == sorted(OTHER_VALUES), name

        given = {it: OTHER_VALUES[it] for it in own if it != "register_projects"}
        usual = home.run(check=True, only=resource, **given)
        for option in marked:
            assert home.run(check=True, only=resource, **given, **{option: OTHER_VALUES[option]}) == usual, option


def test_every_migration_module_is_in_the_action_group():
    shipped = [path for path in (CHECKOUT / "plugins/modules").glob("*.py") if "_common.migration" in path.read_text()]
    group = yaml.safe_load((CHECKOUT / "meta/runtime.yml").read_text())["action_groups"]["migrate"]
    assert {path.stem for path in shipped} == set(MODULES) == set(group)


def test_a_policys_secret_is_not_returned_and_its_words_are_not_masked(home, run):
    policy = {"mcp_servers": {"wiki": {"command": "wiki", "env": {"TOKEN": SECRET}}}}
    results = [run(name, policy=policy) for name in ("agy_mcp_merge", "agy_doctor")]
    assert SECRET in home.text(MCP)
    assert SECRET not in json.dumps(results)
    assert results[0]["findings"][0]["name"] == "wiki"
