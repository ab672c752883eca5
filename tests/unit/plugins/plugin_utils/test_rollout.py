import pytest

from ansible_collections.devfleet.antigravity.plugins.module_utils._base.errors import MigrationError
from ansible_collections.devfleet.antigravity.plugins.plugin_utils._command import command_line
from ansible_collections.devfleet.antigravity.plugins.plugin_utils._inventory import host_pattern
from ansible_collections.devfleet.antigravity.plugins.plugin_utils._progress import HostProgress
from ansible_collections.devfleet.antigravity.plugins.plugin_utils._waves import (
    halt_reason,
    parse_threshold,
    parse_waves,
)
from tests.support.fleet import ASLEEP, registered, report_of

FINE = {"changed": True}
PLAN = {
    "change_count": 3,
    "sources": ["claude"],
    "resources": {
        name: {"changed": True, "migrated_before": name == "hooks", "outcomes": {}}
        for name in ("hooks", "mcp", "trust")
    },
}


@pytest.mark.parametrize(
    ("troubles", "threshold", "is_first", "halts"),
    [
        ([None, "failed"], 0, False, True),
        ([None, "failed"], 50, False, False),
        ([None, "failed", "unreachable", "unreachable"], 49, False, True),
        ([None, "unreachable"], 0, True, False),
        (["unreachable"], 0, False, False),
        (["unreachable"], 0, True, True),
        (["unreachable"], 100, True, False),
        (["failed"], 100, True, False),
    ],
)
def test_when_a_wave_halts(troubles, threshold, is_first, halts):
    assert bool(halt_reason(troubles, threshold, is_first=is_first)) == halts


@pytest.mark.parametrize("value", [0, "1,,2", [], "ten", -1, None, [1, "0%"]])
def test_a_wave_size_that_ansible_would_read_as_everyone_is_refused(value):
    with pytest.raises(MigrationError, match="agy_migrate_waves"):
        parse_waves(value)


@pytest.mark.parametrize("value", [101, -1, 0.5, "some"])
def test_a_bad_threshold_is_refused(value):
    with pytest.raises(MigrationError, match="agy_migrate_max_fail_percentage"):
        parse_threshold(value)


def test_the_default_inventory_means_this_machine_only_if_nobody_named_it(monkeypatch):
    assert host_pattern(["/etc/ansible/hosts"], []) == "localhost"
    assert host_pattern(["/etc/ansible/hosts"], ["ana"]) == "all"
    monkeypatch.setattr("sys.argv", ["ansible-playbook", "-i/etc/ansible/hosts"])
    with pytest.raises(MigrationError):
        host_pattern(["/etc/ansible/hosts"], [])


def test_one_mistyped_inventory_among_good_ones_is_an_error(tmp_path):
    with pytest.raises(MigrationError, match="does not exist"):
        host_pattern(["ana,", str(tmp_path / "polcy.yml")], ["ana"])


def test_a_user_whose_connection_broke_drops_out_alone_and_the_report_says_what_stays():
    steps = {"hooks": {"ana": FINE, "ben": FINE}, "mcp": {"ana": ASLEEP, "ben": FINE}, "undo": {"ana": ASLEEP}}
    variables = registered({"ana": PLAN, "ben": PLAN}, stepwise=True, **steps)
    users = HostProgress(variables).users
    assert (users["ana"].to_apply, users["ana"].to_undo) == ([], ["mcp"])
    assert (users["ben"].to_apply, users["ben"].to_undo) == (["hooks", "mcp", "trust"], [])
    (host,) = report_of({"laptop": variables}, check_mode=False)["hosts"]
    assert [host["status"], *(user["status"] for user in host["users"])] == ["unreachable", "unreachable", "changed"]
    assert "changes to hooks, mcp stay" in host["users"][0]["error"]


def test_results_of_an_earlier_use_of_the_role_do_not_count():
    variables = registered({"ana": PLAN}, mcp={"ana": {"failed": True}})
    assert HostProgress(variables).trouble == "failed"
    variables["__agy_migrate_setup"]["run"] = "2"
    assert HostProgress(variables).trouble is None


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        (["migrate.yml", "--check", "--diff"], "migrate.yml --diff"),
        (["-CD", "-C", "-i", "my fleet.yml", "migrate.yml"], "-D -i 'my fleet.yml' migrate.yml"),
        (
            ["-e", "agy_migrate_only=mcp", "--limit=ana", "-e@vars.yml"],
            "-e agy_migrate_only=mcp --limit=ana -e@vars.yml",
        ),
        (["-e", "agy_migrate_only=mcp ansible_password=hunter2"], "-e <as before>"),
        (["-e", '{"ansible_password": "hunter2"}'], "-e <as before>"),
    ],
)
def test_the_next_command_is_the_typed_one_without_check_or_passwords(typed, shown):
    assert command_line(["/usr/bin/ansible-playbook", *typed]) == f"ansible-playbook {shown}"
