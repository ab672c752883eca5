"""Waves, policy, review and drift. The molecule scenario adds SSH and `become`."""

import json
import os
import re
import shlex
import sys
import tempfile
from getpass import getuser

import pytest

from tests.support import ansible
from tests.support.home import MCP, git
from tests.support.sshd import ADDRESS, Sshd, free_port


def asleep():
    options = "-F /dev/null -o IdentityAgent=none -o IdentityFile=none -o UserKnownHostsFile=/dev/null"
    return {"ansible_host": ADDRESS, "ansible_port": free_port(), "ansible_ssh_args": options}


def test_a_failed_wave_halts_the_rollout_and_the_report_covers_every_host(fleet):
    fleet.add("canary")
    fleet.add("broken").write(".claude/settings.json", "{\n,")
    fleet.hosts["asleep"] = asleep()
    last = fleet.add("last")

    dry = fleet.run("--check", waves=[1, 2, "100%"], code=2)
    assert fleet.statuses == {"canary": "pending", "broken": "failed", "asleep": "unreachable", "last": "pending"}
    assert "A real run would halt after wave 2" in dry.report

    run = fleet.run(waves="1,2,100%", max_fail_percentage=50, code=2)
    assert fleet.statuses == {"canary": "changed", "broken": "failed", "asleep": "unreachable", "last": "not_run"}
    assert "Halted after wave 2: 1 of 1 host that answered failed" in run.report
    assert run.output.count("Antigravity migration") == 1
    assert (run.recap["broken"]["failed"], run.recap["asleep"]["failed"]) == (1, 0)
    assert "ignoring" not in run.output
    assert not (last / MCP).exists()


def printed_retry(run):
    """Its arguments after the inventory and the playbook."""
    return shlex.split(re.search(r"try again: (.*)", run.report)[1])[4:]


def test_repeating_the_printed_command_reaches_every_host(fleet):
    fleet.hosts["canary"] = asleep()
    broken, last = fleet.add("broken"), fleet.add("last")
    broken.write(".claude/settings.json", "{,")
    options = {"waves": [1, "100%"], "one_pass": True}
    run = fleet.run(code=4, **options)
    assert fleet.statuses == {"canary": "unreachable", "broken": "not_run", "last": "not_run"}

    run = fleet.run(*printed_retry(run), code=2, **options)
    assert (fleet.statuses["broken"], fleet.statuses["last"]) == ("failed", "not_run")

    broken.write(".claude/settings.json", {})
    run = fleet.run(*printed_retry(run), code=4, **options)
    assert fleet.statuses == {"canary": "unreachable", "broken": "changed", "last": "changed"}
    assert (last / MCP).exists()
    assert (fleet.folder / "report/retry.hosts").read_text() == "canary\n"


def test_a_later_wave_that_is_all_asleep_stops_nothing(fleet):
    fleet.add("canary")
    # With a Python configured, the connection is first tried by the user's own task.
    fleet.hosts["asleep"] = {**asleep(), "ansible_python_interpreter": "python3", "agy_migrate_users": ["ana", "ben"]}
    fleet.add("last")
    run = fleet.run("--check", waves=1, code=4)
    assert fleet.statuses == {"canary": "pending", "asleep": "unreachable", "last": "pending"}
    assert [user["status"] for user in fleet.report["hosts"][1]["users"]] == ["unreachable"] * 2
    assert run.recap["asleep"]["unreachable"] == 1


def test_a_fleet_withdraws_stops_detaches_and_adds_up_in_one_report(fleet):
    homes = {name: fleet.add(name) for name in ("tidies", "wipes")}
    for home in homes.values():
        home.state(mcpServers={"wiki": {"command": "true"}})
        for number in range(6):
            home.write(f".claude/commands/c{number}.md", "Do it.\n")
            home.write(f".claude/agents/a{number}.md", f"---\nname: a{number}\ndescription: Helps\n---\nHelp.\n")
        home.run()
    (homes["tidies"] / ".claude/agents/a0.md").unlink()
    for path in (homes["wipes"] / ".claude").glob("*/[ac][0-4].md"):
        path.unlink()
    # A change to a resource that would, on its own, go ahead with its removals.
    homes["wipes"].write(".claude/commands/new.md", "New.\n")
    kept = set(homes["wipes"].snapshot())

    dry = fleet.run("--check", "-l", "tidies")
    assert "1 item to withdraw" in dry.report
    assert "Would be withdrawn\n  agent a0" in dry.report
    run = fleet.run()
    assert fleet.statuses == {"tidies": "changed", "wipes": "removal_stopped"}
    assert kept < set(homes["wipes"].snapshot())
    assert "1 item withdrawn" in run.report
    assert "To confirm: -e agy_migrate_confirm_removal=true" in run.report

    assert "would detach" in fleet.run("--check", "-l", "tidies", state="detached").report
    run = fleet.run("-l", "tidies", state="detached")
    assert (run.changed, f"{homes['tidies'].path}: detached" in run.report) == (1, True)
    homes["wipes"].write(".claude/commands/later.md", "Not migrated yet.\n")
    run = fleet.run(playbook="verify.yml", run_agy=False)
    assert "Ready to delete the source folder: 1 of 2 users" in run.report
    assert "Of 2 hosts on record: 2 planned, 2 migrated, 0 verified, 1 detached" in run.report

    before = fleet.report
    (fleet.folder / "report/report.json").unlink()
    (fleet.folder / "report/hosts/cut-off.json").write_text('{"name": ')
    assert "Left out hosts/cut-off.json: It is not valid JSON" in fleet.run(playbook="report.yml").output
    assert fleet.report["hosts"] == before["hosts"]
    assert fleet.report["inventory"]["mcp_servers"] == [{"name": "true", "count": 2, "hosts": ["tidies", "wipes"]}]
    assert {(it["hostname"], it["users"][0]["name"]) for it in before["hosts"]} == {(os.uname().nodename, getuser())}


def test_apples_python_stub_is_never_started(fleet):
    """A simulated Mac: the stub lies beside xcode-select, which names the developer tools' folder or fails."""
    for name in ("stock", "with-tools", "with-another", "configured"):
        home = fleet.add(name)
        stub = home.write("usr/bin/python3", f'#!/bin/sh\ntouch "$0.started"\nexec {sys.executable} "$@"\n')
        answer = f"echo {home.path}" if name == "with-tools" else "exit 2"
        for program in (stub, home.write("usr/bin/xcode-select", f"#!/bin/sh\n{answer}\n")):
            program.chmod(0o755)
        fleet.hosts[name] = {
            "ansible_connection": "local",
            "ansible_interpreter_python_fallback": [stub, *([sys.executable] if name == "with-another" else [])],
            **({"ansible_python_interpreter": stub} if name == "configured" else {}),
            **ansible.role_variables(**home.arguments),
        }
    run = fleet.run("--check", code=2)
    assert [name for name, status in fleet.statuses.items() if status != "pending"] == ["stock"]
    assert "xcode-select --install" in run.report
    assert sorted(path.parts[-4] for path in fleet.folder.glob("home*/usr/bin/*.started")) == ["home1", "home3"]


def test_policy_fails_only_the_hosts_that_it_should(fleet):
    homes = {name: fleet.add(name) for name in ("fine", "loses", "typo")}
    homes["loses"].settings(permissions={"deny": ["Skill(deploy)"]})
    fleet.hosts["typo"] = {
        "ansible_connection": "local",
        **ansible.role_variables(**homes["typo"].arguments, policy={"block_servers": ["wiki"]}),
    }
    fleet.run(policy={"block_mcp_servers": ["wiki"], "fail_on_lost_guardrail": True}, code=2)
    assert fleet.statuses == {"fine": "up_to_date", "loses": "failed", "typo": "failed"}
    groups = [(it["lost_guardrail"], it["hosts"]) for it in fleet.report["attention"]]
    assert groups[0] == (True, ["loses"])
    assert "'block_servers' was unexpected" in fleet.report["hosts"][2]["error"]
    assert not any((home / ".gemini").exists() for home in homes.values())


def test_only_what_a_reviewer_approved_is_applied(fleet):
    home, review = fleet.add("ana"), fleet.folder / "review"
    proposed, approved = review / "proposed/ana.yml", review / "approved/ana.yml"
    options = {"review_dir": review, "apply_permissions": True, "one_pass": True}
    home.settings(permissions={"allow": ["Bash(ls:*)", "Bash(make:*)"]})
    fleet.run("--check", **options)
    # The reviewer refuses one rule, and adds one that Ansible must not take for a template.
    approved.write_text(proposed.read_text().replace('"command(make)"  #', '"command(echo {{ 6 * 7 }})"  #'))
    proposed.unlink()

    home.settings(permissions={"allow": ["Bash(ls:*)", "Bash(make:*)", "Bash(pwd:*)"]})
    fleet.run(**options)
    applied = ["command(ls)", "command(echo {{ 6 * 7 }})"]
    assert sorted(home.allowed()) == sorted(applied)
    assert [line.split('"')[1] for line in proposed.read_text().splitlines() if "# new" in line] == ["command(pwd)"]

    approved.unlink()
    fleet.run(**options)
    assert sorted(home.allowed()) == sorted(applied)


def test_no_log_has_the_arguments_of_a_rule_under_review(fleet):
    home, review, log = fleet.add("ana"), fleet.folder / "review", fleet.folder / "ansible.log"
    home.settings(permissions={"allow": ["Bash(./deploy.sh hunter)", "Bash(sqlplus scott/tiger@db:*)"]})
    (review / "approved").mkdir(parents=True)
    (review / f"approved/ana@{getuser()}.yml").write_text(json.dumps({"allow": ["Bash(./deploy.sh hunter)"]}))
    options = {"review_dir": review, "apply_permissions": True, "only": "permissions"}
    with tempfile.TemporaryDirectory() as folder, Sshd(folder, [getuser()], SetEnv=f"HOME={folder}") as sshd:
        fleet.hosts["ana"] = {
            **sshd.host_variables(getuser()),
            **ansible.role_variables(**home.arguments),
            "ansible_remote_tmp": f"{folder}/tmp",
            "ansible_python_interpreter": sys.executable,
        }
        run = fleet.run("-vvv", "--diff", env={"ANSIBLE_LOG_PATH": str(log)}, **options)
    proposed = review / f"proposed/ana@{getuser()}.yml"
    assert home.allowed() == ["Bash(./deploy.sh hunter)"]
    assert ("tiger" in proposed.read_text(), proposed.stat().st_mode & 0o777) == (True, 0o600)
    assert fleet.report["hosts"][0]["users"][0]["review"]["undecided"] == 1
    shown = run.output + log.read_text() + json.dumps(fleet.report)
    assert ("sqlplus" in shown, "hunter" in shown, "tiger" in shown) == (True, False, False)


def test_a_review_withdraws_approved_rules_only_when_asked_to(fleet):
    home, review = fleet.add("ana"), fleet.folder / "review"
    home.settings(permissions={"allow": ["Bash(ls:*)", "Bash(make:*)"]})
    (review / "approved").mkdir(parents=True)

    def allowed_after(approved, **options):
        (review / "approved/ana.yml").write_text(json.dumps({"allow": approved}))
        fleet.run(review_dir=review, only="permissions", **options)
        return home.allowed()

    assert allowed_after(["command(ls)"]) == []
    assert len(allowed_after(["command(ls)", "command(make)"], apply_permissions=True)) == 2
    assert allowed_after(["command(make)"]) == ["command(make)"]
    assert allowed_after(["command(make)"], apply_permissions=False) == []


def test_a_dry_run_tells_which_hosts_drifted_and_shows_their_text_as_text(fleet):
    fleet.hosts["exempt"] = {**asleep(), **ansible.role_variables(only="mcp", skip="mcp")}
    for name in ("steady", "edited"):
        fleet.add(name).run()
    fleet.add("new")
    name = "{{ 6 * 7 }}\x1b[2J"
    fleet.hosts["edited"].state(
        mcpServers={"more": {"command": "x"}, name: {"type": "sse", "url": "https://a.example"}}
    )
    run = fleet.run("--check", "-v")
    assert fleet.statuses == {"exempt": "not_run", "steady": "up_to_date", "edited": "drifted", "new": "pending"}
    assert (fleet.folder / "report/drifted.hosts").read_text() == "edited\n"
    assert "{{ 6 * 7 }}" in run.report
    assert "\x1b" not in run.output


@pytest.mark.parametrize("inventory", [[], ["-i", "pull.yml"]], ids=["no inventory", "inventory in the repository"])
def test_ansible_pull_migrates_the_machine_that_runs_it(home, tmp_path, inventory):
    home.state(mcpServers={"wiki": {"command": "wiki"}, "banned": {"command": "banned"}})
    origin = ansible.copy_checkout(tmp_path / "origin")
    ansible.write_inventory(
        origin / "pull.yml", {"localhost": {}}, agy_migrate_policy={"block_mcp_servers": ["banned"]}
    )
    for command in (["init", "-q"], ["add", "-A"], ["commit", "-qm", "Start"]):
        git(origin, *command)
    variables = json.dumps(ansible.role_variables(**home.arguments))
    pull = [
        "ansible-pull",
        "-U",
        origin.as_uri(),
        "-d",
        tmp_path / "pulled",
        *inventory,
        "-e",
        variables,
        "migrate.yml",
    ]
    assert ansible.run(pull, tmp_path / "controller", cwd=tmp_path).recap["localhost"]["changed"] == 2
    assert set(home.json(MCP)["mcpServers"]) == ({"wiki"} if inventory else {"wiki", "banned"})
