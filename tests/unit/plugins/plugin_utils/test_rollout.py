import pytest

from ansible_collections.devfleet.antigravity.plugins.module_utils._base.errors import MigrationError
from ansible_collections.devfleet.antigravity.plugins.plugin_utils._report.command import command_line, retry_command
from ansible_collections.devfleet.antigravity.plugins.plugin_utils._rollout.inventory import host_pattern
from ansible_collections.devfleet.antigravity.plugins.plugin_utils._rollout.progress import UserProgress, message_of
from ansible_collections.devfleet.antigravity.plugins.plugin_utils._rollout.waves import (
    halt_reason,
    parse_threshold,
    parse_waves,
)
from tests.support.fleet import ASLEEP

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
    ("statuses", "threshold", "is_first", "halts"),
    [
        (["changed", "failed"], 0, False, True),
        (["changed", "failed"], 50, False, False),
        (["changed", "failed", "unreachable", "unreachable"], 49, False, True),
        (["changed", "unreachable"], 0, True, False),
        (["unreachable"], 0, False, False),
        (["unreachable"], 0, True, True),
        (["unreachable"], 100, True, False),
        (["failed"], 100, True, False),
    ],
)
def test_when_a_wave_halts(statuses, threshold, is_first, halts):
    assert bool(halt_reason(statuses, threshold, is_first=is_first)) == halts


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


def progress(**steps):
    host = {"record": {"action": "migrate"}, "stepwise": True, "resources": list(PLAN["resources"])}
    return UserProgress({f"__agy_migrate_{name}": it for name, it in {"host": host, "plan": PLAN, **steps}.items()})


def test_a_step_whose_connection_broke_may_have_finished_and_the_report_says_what_stays():
    user = progress(hooks=FINE, mcp=ASLEEP, undo=ASLEEP)
    assert (user.failure.kind, user.to_undo) == ("unreachable", ["mcp"])
    assert "changes to hooks, mcp stay" in user.failure.message


def test_what_an_earlier_user_left_in_the_later_steps_does_not_count():
    user = progress(hooks={"failed": True, "msg": "No space"}, mcp=FINE, trust=ASLEEP, undo=FINE)
    assert (user.failure, user.to_undo) == (("failed", "No space."), [])


@pytest.mark.parametrize(
    ("printed", "cause"),
    [
        ("sudo: a password is required\r\nShared connection to a closed.\r\n", "sudo: a password is required"),
        (
            "pyenv: python3: command not found\n\nIt exists in:\n  3.9.1\nSee pyenv help",
            "pyenv: python3: command not found",
        ),
        ('Traceback (most recent call last):\n  File "x"\n    raise Error\nMemoryError\n', "MemoryError"),
        ("Welcome\nKilled\n", "Welcome\nKilled"),
    ],
)
def test_of_what_a_module_printed_instead_of_starting_the_cause_is_shown(printed, cause):
    for stream in ("module_stderr", "module_stdout"):
        assert message_of({"msg": "MODULE FAILURE", stream: printed}) == cause


@pytest.mark.parametrize("limit", [[], ["-l", "ana"], ["--limit=@old"], ["--limit", "@/r/retry.hosts"]])
def test_the_retry_command_has_one_limit_and_stays_a_dry_run(limit):
    command = retry_command(["ansible-playbook", "-C", *limit, "migrate.yml"], "/my r", check_mode=True)
    assert command == "ansible-playbook migrate.yml --check --limit '@/my r/retry.hosts'"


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
        (["-e", '{"agy_migrate_policy": {"mcp_servers": {}}}'], "-e <as before>"),
        (["-e", '{"ansible_password": "hunter2"}'], "-e <as before>"),
    ],
)
def test_the_next_command_is_the_typed_one_without_check_or_passwords(typed, shown):
    assert command_line(["ansible-playbook", *typed]) == f"ansible-playbook {shown}"


def test_the_next_command_names_the_program_as_the_users_shell_finds_it(monkeypatch):
    monkeypatch.setenv("PATH", "/usr/bin")
    monkeypatch.delenv("MAKELEVEL", raising=False)
    assert [command_line([it]) for it in ("/usr/bin/env", "/my venv/env")] == ["env", "'/my venv/env'"]
    monkeypatch.setenv("MAKELEVEL", "1")
    assert command_line(["/usr/bin/env"]) == "/usr/bin/env"
