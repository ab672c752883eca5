"""The role in someone else's playbook."""

import shlex
import sys

import pytest

from tests.support import ansible
from tests.support.home import MCP, SETTINGS

ROLE = "devfleet.antigravity.agy_migrate"


def busy_home(fleet, name):
    home = fleet.add(name)
    home.settings(permissions={"deny": ["Bash(sudo:*)"]})
    home.project("notes", is_repository=False)
    return home


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (["--tags", "unrelated"], None),
        (["--tags", "mine", "--skip-tags", "agy_migrate_settings"], ["mcp"]),
        (["--tags", "agy_migrate_trust"], ["trust"]),
    ],
)
def test_tags_select_resources(fleet, arguments, expected):
    home = busy_home(fleet, "ana")
    before = home.snapshot()
    run = fleet.run(*arguments, playbook=fleet.playbook({"roles": [{"role": ROLE, "tags": ["mine"]}]}))
    if expected is None:
        assert (home.snapshot(), run.report) == (before, "")
    else:
        resources = fleet.report["hosts"][0]["users"][0]["resources"]
        assert [name for name, it in resources.items() if it["changed"]] == expected
        assert run.changed == 1


def test_the_role_fails_a_host_and_reports_once_on_all_batches(fleet):
    fleet.add("first")
    fleet.add("second")
    fleet.add("broken").write(".claude.json", "{,")
    fleet.add("skipped")
    role = {"include_role": {"name": ROLE}, "when": "inventory_hostname != 'skipped'"}
    play = {
        "serial": [1, 3],
        "check_mode": True,
        "tasks": [role, {"debug": {"msg": "{{ inventory_hostname }} goes on"}}],
    }
    run = fleet.run(playbook=fleet.playbook(play), code=2)
    assert fleet.statuses == {"first": "pending", "second": "pending", "broken": "failed", "skipped": "not_run"}
    assert run.output.count("Antigravity migration") == 1
    assert "second goes on" in run.output
    assert "broken goes on" not in run.output
    assert not (fleet.hosts["first"] / MCP).exists()


def test_the_role_without_its_report_fails_a_host_too(fleet):
    fleet.add("broken").write(".claude.json", "{,")
    fine = fleet.add("fine")
    run = fleet.run(
        playbook=fleet.playbook({"tasks": [{"import_role": {"name": ROLE, "tasks_from": "migrate"}}]}), code=2
    )
    assert {name: counts["failed"] for name, counts in run.recap.items()} == {"broken": 1, "fine": 0}
    assert (fine / MCP).exists()


def test_the_free_strategy_is_refused_before_any_write(fleet):
    home = fleet.add("ana")
    run = fleet.run(playbook=fleet.playbook({"strategy": "free", "roles": [ROLE]}), code=2)
    assert "needs the linear strategy" in run.output
    assert not (home / MCP).exists()
    assert not (fleet.folder / "report").exists()


def python_that_fails(path, on_calls):
    """Stands in for a host on which some module runs go wrong."""
    lines = [
        "#!/bin/sh",
        'echo >> "$0.calls"',
        f'case $(($(wc -l < "$0.calls"))) in {on_calls})',
        r'  printf "Fatal error: out of memory\n\nCurrent thread:\n<no Python frame>\n" >&2; exit 1',
        "esac",
        f'exec {shlex.quote(sys.executable)} "$@"',
    ]
    path.write_text("\n".join(lines) + "\n")
    path.chmod(0o755)
    return str(path)


def test_a_halfway_failure_takes_back_what_was_new_and_keeps_an_earlier_migration(fleet):
    homes = {name: busy_home(fleet, name) for name in ("new", "earlier", "stuck")}
    homes["earlier"].run(only="permissions")
    homes["earlier"].settings(permissions={"deny": ["Bash(sudo:*)", "Bash(nc:*)"]})
    before = homes["new"].snapshot()
    for name, home in homes.items():
        # The calls are the plan, permissions, mcp and trust. After a failure, the next is the rollback.
        python = python_that_fails(fleet.folder / f"python-{name}", {"new": "3", "earlier": "4", "stuck": "3|4"}[name])
        local = {"ansible_connection": "local", "ansible_python_interpreter": python}
        fleet.hosts[name] = {**local, **ansible.role_variables(**home.arguments)}
    fleet.run(code=2)
    assert homes["new"].snapshot() == before
    assert not (homes["earlier"] / MCP).exists()
    assert homes["earlier"].json(SETTINGS)["permissions"] == {"deny": ["command(sudo)", "command(nc)"]}
    assert [host["users"][0]["error"] for host in fleet.report["hosts"]] == [
        "Fatal error: out of memory. Taken back: permissions.",
        "Fatal error: out of memory. Taken back: mcp. This run's changes to permissions stay. Run again to finish.",
        "Fatal error: out of memory. This run's changes to permissions stay. Run again to finish.",
    ]
