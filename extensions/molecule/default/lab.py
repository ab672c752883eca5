"""The steps of the scenario: `lab.py FOLDER STEP`.

Four hosts, in four waves:
  canary  logs in as Ana, and migrates her.
  asleep  is a closed port.
  shared  logs in as an operator, and migrates every account: Ben, a broken one, Dee, and one with no setup.
  last    logs in as Eve. Only a dry run gets here, since the broken home halts the rollout.
"""

import json
import pickle
import pwd
import subprocess
import sys
from pathlib import Path

import jsonschema

from tests.support import ansible
from tests.support.home import MCP, SETTINGS, Home, snapshot
from tests.support.sample import SECRET, furnish
from tests.support.sshd import Sshd, free_port

LAB = Path(sys.argv[1])
REPORT, REVIEW = LAB / "report", LAB / "review"
NAMES = ("ana", "ops", "eve", "ben", "broken", "dee", "new")
SSHD = Sshd(LAB / "ssh", ["agylab-ana", "agylab-ops", "agylab-eve"])
EXIT_FAILED = 2


def home(name):
    return Home(LAB / f"home/agylab-{name}")


def snapshots():
    return {name: snapshot(home(name).path, ignore=()) for name in NAMES}


def remember(moment):
    (LAB / moment).write_bytes(pickle.dumps(snapshots()))


def changed_since(moment):
    earlier = pickle.loads((LAB / moment).read_bytes())
    return {name for name, now in snapshots().items() if now != earlier[name]}


def start():
    furnish(home("ana"))
    home("ben").state(mcpServers={name: {"command": name, "env": {"KEY": SECRET}} for name in ("wiki", "shadow-it")})
    home("ben").settings(permissions={"allow": ["Bash(ls:*)", "Bash(curl:*)"]})
    home("broken").state()
    home("broken").write(".claude/settings.json", f'{{"env": {{"TOKEN": "{SECRET}"}}\n"model": "opus"}}')
    home("dee").write(".claude/CLAUDE.md", "Answer in French.\n")
    home("eve").write(".claude/commands/tidy.md", "Tidy up.\n")
    for name in NAMES:
        subprocess.run(["chown", "-R", f"agylab-{name}:", home(name).path], check=True)
        # Discovery can look into one home, and must ask the owners of the others.
        home(name).path.chmod(0o755 if name == "ben" else 0o700)
    remember("at_first")
    SSHD.start()
    write_inventory()


def write_inventory():
    everyone = ansible.role_variables(
        users="all",
        min_uid=pwd.getpwnam("agylab-ben").pw_uid,
        exclude_users=[it.pw_name for it in pwd.getpwall() if not it.pw_dir.startswith(f"{LAB}/")],
    )
    hosts = {
        "canary": SSHD.host_variables("agylab-ana"),
        "asleep": {**SSHD.host_variables("agylab-ana", "asleep"), "ansible_port": free_port()},
        # As in many inventories. It must not decide whom the modules run as.
        "shared": {**SSHD.host_variables("agylab-ops"), **everyone, "ansible_become_user": "agylab-ops"},
        "last": SSHD.host_variables("agylab-eve"),
    }
    settings = ansible.role_variables(
        **{name: value for name, value in home("ana").arguments.items() if name != "home"},
        waves=[1],
        report_dir=REPORT,
        review_dir=REVIEW,
        apply_permissions=True,
        policy={
            "block_mcp_servers": ["shadow-*"],
            "deny_rules": ["Bash(nc:*)"],
            "never_allow_rules": ["command(curl)"],
        },
    )
    ansible.write_inventory(LAB / "fleet.json", hosts, **settings)


def stop():
    SSHD.stop()


def play(*arguments, code):
    command = ["ansible-playbook", "-i", LAB / "fleet.json", "migrate.yml", "-vvv", "--diff", *arguments]
    run = ansible.run(command, LAB / "controller", code=code)
    assert SECRET not in run.output
    warnings = [line for line in run.output.splitlines() if line.startswith(("[WARNING]", "[DEPRECATION"))]
    assert not warnings, warnings
    assert not [path for path in (*REPORT.rglob("*.*"), *REVIEW.rglob("*.yml")) if SECRET in path.read_text()]
    print(run.changed)
    return run


def dry_run():
    play("--check", code=EXIT_FAILED)


def migrate():
    recap = play(code=EXIT_FAILED).recap
    troubles = {host: (counts["failed"], counts["unreachable"]) for host, counts in recap.items()}
    assert troubles == {"canary": (0, 0), "asleep": (0, 0), "shared": (1, 0)}, troubles


def approve():
    lines = (REVIEW / "proposed/canary@agylab-ana.yml").read_text().splitlines(keepends=True)
    (REVIEW / "approved/canary@agylab-ana.yml").write_text("".join(it for it in lines if "WIDER" not in it))
    (REVIEW / "proposed/canary@agylab-ana.yml").unlink()


def roll_back():
    remember("migrated")
    play("--limit", "canary", "-e", "agy_migrate_state=absent", code=0)


def reported_statuses():
    report = json.loads((REPORT / "report.json").read_text())
    jsonschema.validate(report, json.loads((ansible.CHECKOUT / "schemas/report.schema.json").read_text()))
    return {
        (host["wave"], host["name"]): {user["name"].removeprefix("agylab-"): user["status"] for user in host["users"]}
        for host in report["hosts"]
    }


def verify_report(status, last_host, retry):
    assert reported_statuses() == {
        (1, "canary"): {"ana": status},
        (2, "asleep"): {},
        (3, "shared"): {"ben": status, "broken": "failed", "dee": status},
        **last_host,
    }, reported_statuses()
    assert "agylab-broken/.claude/settings.json" in (REPORT / "report.html").read_text()
    assert (REPORT / "retry.hosts").read_text().split() == retry


def verify_dry_run():
    assert changed_since("at_first") == set()
    verify_report("pending", {(4, "last"): {"eve": "pending"}}, ["shared", "asleep"])
    proposals = {path.name: path.read_text() for path in (REVIEW / "proposed").iterdir()}
    assert proposals.keys() == {"canary@agylab-ana.yml", "shared@agylab-ben.yml"}
    assert "command(ls)" in proposals["shared@agylab-ben.yml"]
    assert "curl" not in proposals["shared@agylab-ben.yml"]


def verify_rollout():
    assert changed_since("at_first") == {"ana", "ben", "dee"}
    verify_report("changed", {(None, "last"): {"eve": "pending"}}, ["shared", "last", "asleep"])
    for name in ("ana", "ben", "dee"):
        assert {path.lstat().st_uid for path in home(name).path.rglob("*")} == {pwd.getpwnam(f"agylab-{name}").pw_uid}
        assert "command(nc)" in home(name).json(SETTINGS)["permissions"]["deny"]
    assert home("ana").allowed() == ["command(git diff)"]
    assert home("ben").allowed() == []
    assert list(home("ben").json(MCP)["mcpServers"]) == ["wiki"]


def verify_rollback():
    assert changed_since("migrated") == {"ana"}
    assert changed_since("at_first") == {"ben", "dee"}
    assert reported_statuses()[1, "canary"] == {"ana": "changed"}
    stages = {host["name"]: host["stage"] for host in json.loads((REPORT / "report.json").read_text())["hosts"]}
    assert stages == {"canary": "not_started", "asleep": None, "shared": "migrated", "last": "planned"}, stages
    assert not (REPORT / "retry.hosts").exists()


def verify_drift():
    home("dee").write(".claude/CLAUDE.md", "Answer in German.\n")
    play("--check", "--limit", "shared", code=EXIT_FAILED)
    assert reported_statuses()[1, "shared"] == {"ben": "up_to_date", "broken": "failed", "dee": "drifted"}
    assert (REPORT / "drifted.hosts").read_text() == "shared\n"


ACTIONS = (start, stop, dry_run, approve, migrate, roll_back)
CHECKS = (verify_dry_run, verify_rollout, verify_rollback, verify_drift)

if __name__ == "__main__":
    {step.__name__: step for step in (*ACTIONS, *CHECKS)}[sys.argv[2]]()
