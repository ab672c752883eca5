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


def python_that_fails_once(path, on_call):
    """Stands in for a host on which one module run goes wrong."""
    lines = [
        "#!/bin/sh",
        'echo >> "$0.calls"',
        f'[ "$(wc -l < "$0.calls")" -eq {on_call} ] && echo "out of memory" >&2 && exit 1',
        f'exec {shlex.quote(sys.executable)} "$@"',
    ]
    path.write_text("\n".join(lines) + "\n")
    path.chmod(0o755)
    return str(path)


def test_a_halfway_failure_takes_back_what_was_new_and_keeps_an_earlier_migration(fleet):
    homes = {name: busy_home(fleet, name) for name in ("new", "earlier")}
    homes["earlier"].run(only="permissions")
    homes["earlier"].settings(permissions={"deny": ["Bash(sudo:*)", "Bash(nc:*)"]})
    before = homes["new"].snapshot()
    for name, home in homes.items():
        # The calls are the plan, permissions, mcp and trust.
        python = python_that_fails_once(fleet.folder / f"python-{name}", on_call=3 if name == "new" else 4)
        local = {"ansible_connection": "local", "ansible_python_interpreter": python}
        fleet.hosts[name] = {**local, **ansible.role_variables(**home.arguments)}
    fleet.run(code=2)
    assert homes["new"].snapshot() == before
    assert not (homes["earlier"] / MCP).exists()
    assert homes["earlier"].json(SETTINGS) == {"permissions": {"deny": ["command(sudo)", "command(nc)"]}}
    assert [host["users"][0]["error"] for host in fleet.report["hosts"]] == [
        "out of memory. Taken back: permissions.",
        "out of memory. Taken back: mcp. This run's changes to permissions stay. Run again to finish.",
    ]
