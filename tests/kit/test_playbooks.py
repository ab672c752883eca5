"""kit.yml, and the kit beside migrate.yml."""

import json
import os
import shutil
import sys
import zipfile
from dataclasses import replace

import pytest

from ansible_collections.devfleet.antigravity.plugins.module_utils._agy.paths import Paths
from ansible_collections.devfleet.antigravity.plugins.module_utils._reconcile import ledger
from tests.support import ansible, kit
from tests.support.home import STATE
from tests.support.sample import SECRET, furnish

POLICY = {
    "block_mcp_servers": ["url:mcp.example.com"],
    "deny_rules": ["Bash(nc:*)"],
    "settings": {"model": "Pro", "enableTelemetry": False},
    "mcp_servers": {"wiki": {"serverUrl": "https://wiki.example.com", "headers": {"Key": SECRET}}},
}


def build(tmp_path, *arguments, cwd=ansible.CHECKOUT, code=0, **options):
    inventory = ansible.write_inventory(tmp_path / "fleet.json", {}, **ansible.role_variables(**options))
    command = ["ansible-playbook", "-i", inventory, ansible.CHECKOUT / "kit.yml", *arguments]
    return ansible.run(command, tmp_path / "controller", cwd=cwd, code=code)


def comparable(home):
    """The ledger also has the times and inodes of the files that it lists. So do the remembered listings."""
    recorded = ledger.load(Paths(str(home.path)))
    meanings = {key: (record.claims, record.content) for key, record in recorded.records.items()}
    return {
        **home.snapshot(),
        f"{STATE}/folders.json": None,
        f"{STATE}/ledger.json": replace(recorded, records=meanings, saved_at_ns=0, staging=set()),
    }


@pytest.mark.parametrize("one_pass", [True, False])
def test_the_kit_and_the_playbook_leave_the_same_home_and_roll_back_each_other(home, tmp_path, one_pass):
    furnish(home)
    before, path = home.snapshot(), tmp_path / "kit.pyz"
    options = {"include_repos": True, "apply_permissions": True, "policy": POLICY}
    build(tmp_path, kit=path, **home.arguments, **options)
    python = ["-e", f"ansible_python_interpreter={kit.SYSTEM_PYTHON}"]

    kit.run(path, "apply")
    by_the_kit = comparable(home)
    ansible.run_playbook(home, *python, state="absent")
    assert home.snapshot() == before

    assert SECRET not in ansible.run_playbook(home, *python, "-vvv", "--diff", one_pass=one_pass, **options).output
    assert comparable(home) == by_the_kit
    assert kit.status(path)["status"] == "up_to_date"
    kit.run(path, "rollback")
    assert home.snapshot() == before


def test_a_build_has_the_same_bytes_from_any_copy_of_the_code(home, tmp_path):
    path = tmp_path / "out/kit.pyz"
    built = build(tmp_path, "-vvv", kit=path, policy=POLICY)
    assert (built.changed, SECRET in built.output, path.stat().st_mode & 0o777) == (1, False, 0o700)
    assert str(ansible.CHECKOUT).encode() not in path.read_bytes()
    assert json.loads(zipfile.ZipFile(path).read("variables.json"))["modules"]["policy"] == POLICY

    clone = ansible.copy_checkout(tmp_path / "clone")
    for name in ("kit.yml", "LICENSE"):
        shutil.copy(ansible.CHECKOUT / name, clone)
    for file in (clone / "plugins").rglob("*.py"):
        os.utime(file, (0, 0))
    again = ansible.run(["ansible-playbook", "-i", tmp_path / "fleet.json", "kit.yml"], tmp_path / "other", cwd=clone)
    assert again.changed == 0


def test_the_bytecode_is_used_by_the_python_that_made_it(home, tmp_path):
    path = kit.build(tmp_path / "kit.pyz", home, pythons=[sys.executable])
    with zipfile.ZipFile(path) as whole, zipfile.ZipFile(tmp_path / "spoilt.pyz", "w") as spoilt:
        for name in whole.namelist():
            spoilt.writestr(name, "(" if name.startswith("agy_kit/") and "_runtime" not in name else whole.read(name))
    assert kit.status(tmp_path / "spoilt.pyz", python=sys.executable) == kit.status(path, python=sys.executable)


@pytest.mark.parametrize(
    ("arguments", "options", "problem"),
    [
        (["-i", "missing.yml"], {}, "missing.yml does not exist"),
        ([], {"polcy": {}}, "Did you mean agy_migrate_policy?"),
        ([], {"policy": {"settings": {"agentMode": "fast"}}}, "policy.settings.agentMode is not"),
        ([], {"state": "absent"}, "a kit has no agy_migrate_state"),
    ],
)
def test_no_kit_is_built_from_a_mistake(tmp_path, arguments, options, problem):
    # Away from our ansible.cfg, which itself refuses a bad inventory.
    refused = build(tmp_path, *arguments, cwd=tmp_path, code=2, kit=tmp_path / "kit.pyz", **options)
    assert problem in " ".join(refused.output.split())
    assert not (tmp_path / "kit.pyz").exists()
