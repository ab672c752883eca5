"""The steps of the scenario: `lab.py FOLDER STEP`. Each does one thing to the fleet, and checks what came of it.

canary  logs in as Ana, and migrates her.
asleep  is Eve's laptop, and a closed port until the retry.
shared  logs in as an operator, and migrates every account: Ben, a broken one, Dee, and one with no setup.
remote  is Kim's laptop, which is in no inventory. Root runs the kit on it.
"""

import json
import pickle
import pwd
import shlex
import subprocess
import sys
from pathlib import Path

import jsonschema

from tests.support import ansible, kit
from tests.support.home import MCP, SETTINGS, Home, snapshot
from tests.support.sample import SECRET, furnish
from tests.support.sshd import Sshd, free_port

LAB = Path(sys.argv[1])
REPORT, REVIEW, FLEET, KIT = LAB / "report", LAB / "review", LAB / "fleet.json", LAB / "kit.pyz"
NAMES = ("ana", "ops", "eve", "ben", "broken", "dee", "new", "kim")
SSHD = Sshd(LAB / "ssh", ["agylab-ana", "agylab-ops", "agylab-eve"])
EXIT_FAILED = 2
POLICY = {
    "min_agy_version": "1.5",
    "block_mcp_servers": ["command:npx shadow-it"],
    "deny_rules": ["command(nc)"],
    "allow_rules": ["Bash(git diff:*)", "Bash(ls:*)"],
    "never_allow_rules": ["command(curl)"],
    "settings": {"enableTerminalSandbox": True},
    "mcp_servers": {"wiki": {"serverUrl": "https://wiki.example.com", "headers": {"Key": SECRET}}},
}
SHADOW = {"github": {"command": "npx", "args": ["-y", "shadow-it"], "env": {"KEY": SECRET}}}


def home(name):
    return Home(LAB / f"home/agylab-{name}")


def snapshots():
    return {name: snapshot(home(name).path, ignore=()) for name in NAMES}


def changed_homes():
    at_first = pickle.loads((LAB / "at_first").read_bytes())
    return {name for name, now in snapshots().items() if now != at_first[name]}


def only_accounts(*names):
    """Discovery must never reach an account outside the lab."""
    others = [it.pw_name for it in pwd.getpwall() if it.pw_name not in [f"agylab-{name}" for name in names]]
    return ansible.role_variables(min_uid=pwd.getpwnam(f"agylab-{names[0]}").pw_uid, exclude_users=others)


def write_inventory(is_awake=False, **options):
    hosts = {
        "canary": SSHD.host_variables("agylab-ana"),
        "asleep": {**SSHD.host_variables("agylab-eve"), "ansible_port": SSHD.port if is_awake else free_port()},
        "shared": {
            **SSHD.host_variables("agylab-ops"),
            **only_accounts("ben", "broken", "dee", "new"),
            "agy_migrate_users": "all",
            # As in many inventories. It must not decide whom the modules run as.
            "ansible_become_user": "agylab-ops",
        },
    }
    places = {**home("ana").arguments, "home": None, "agy_path": "~/bin/agy", "report_dir": REPORT}
    ansible.write_inventory(FLEET, hosts, **ansible.role_variables(**places, waves=[1, "100%"], **options))


def govern(is_awake=False):
    write_inventory(is_awake, policy=POLICY, review_dir=REVIEW, apply_permissions=True, run_agy=False)


def run(command, code=0):
    done = ansible.run(command, LAB / "controller", code=code)
    assert SECRET not in done.output
    warnings = [line for line in done.output.splitlines() if line.startswith(("[WARNING]", "[DEPRECATION"))]
    assert not warnings, warnings
    assert not [path for path in (*REPORT.rglob("*.*"), *REVIEW.rglob("*.yml")) if SECRET in path.read_text()]
    return done


def play(*arguments, playbook="migrate.yml", code=0):
    return run(["ansible-playbook", "-i", FLEET, playbook, "-vvv", "--diff", *arguments], code)


def run_kit(command):
    assert SECRET not in kit.run(KIT, command, "--record", REPORT / "hosts", "--name", "remote").output


def report():
    content = json.loads((REPORT / "report.json").read_text())
    jsonschema.validate(content, json.loads((ansible.CHECKOUT / "schemas/report.schema.json").read_text()))
    return content


def expect(key, **wanted):
    """Each user's `status` or `stage`, as the report has it."""
    found = {it["name"].removeprefix("agylab-"): it[key] for host in report()["hosts"] for it in host["users"]}
    assert found == wanted, found


def start():
    furnish(home("ana"))
    home("ben").state(mcpServers={**SHADOW, "db": {"command": "sh"}})
    home("ben").settings(permissions={"allow": ["Bash(ls:*)", "Bash(curl:*)"]})
    home("broken").state()
    home("broken").write(".claude/settings.json", f'{{"env": {{"TOKEN": "{SECRET}"}}\n"model": "opus"}}')
    home("dee").write(".claude/CLAUDE.md", "Answer in French.\n")
    home("eve").write(".claude/commands/tidy.md", "Tidy up.\n")
    home("kim").state(mcpServers=SHADOW)
    home("kim").write(".claude/commands/ship.md", "Ship it.\n")
    for name in NAMES:
        home(name).write("bin/agy", "#!/bin/sh\necho 1.5.18\n", 0o755)
        subprocess.run(["chown", "-R", f"agylab-{name}:", home(name).path], check=True)
        # Discovery can look into one home, and must ask the owners of the others.
        home(name).path.chmod(0o755 if name == "ben" else 0o700)
    (LAB / "at_first").write_bytes(pickle.dumps(snapshots()))
    SSHD.start()


def stop():
    SSHD.stop()


def survey():
    write_inventory()
    play("--check", code=EXIT_FAILED)
    assert changed_homes() == set()
    expect("status", ana="pending", ben="pending", broken="failed", dee="pending")
    assert {"name": "npx shadow-it", "count": 1, "hosts": ["shared"]} in report()["inventory"]["mcp_servers"]


def canary():
    govern()
    play("--limit", "canary")
    assert changed_homes() == {"ana"}
    proposed = REVIEW / "proposed/canary@agylab-ana.yml"
    assert "git diff" not in proposed.read_text(), "the policy has approved it"
    assert "npm run lint" in proposed.read_text()
    proposed.rename(REVIEW / "approved" / proposed.name)


def rollout():
    play(code=EXIT_FAILED)
    assert changed_homes() == {"ana", "ben", "dee"}
    expect("status", ana="changed", ben="changed", broken="failed", dee="changed")
    assert (REPORT / "retry.hosts").read_text().split() == ["shared", "asleep"]
    assert "agylab-broken/.claude/settings.json" in (REPORT / "report.html").read_text()
    assert not list((REVIEW / "proposed").iterdir()), "Ben has no rule that the policy does not decide on"
    assert list(home("ben").json(MCP)["mcpServers"]) == ["db", "wiki"]


def retry():
    home("broken").write(".claude/settings.json", {})
    govern(is_awake=True)
    run(shlex.split(report()["retry"]["command"]))
    expect("status", ana="changed", eve="changed", ben="up_to_date", broken="changed", dee="up_to_date")
    assert not (REPORT / "retry.hosts").exists()


def idempotence():
    before = snapshots()
    play()
    assert snapshots() == before
    expect("status", **dict.fromkeys(("ana", "eve", "ben", "broken", "dee"), "up_to_date"))


def run_the_kit():
    play("-e", json.dumps({"agy_migrate_kit": str(KIT), **only_accounts("kim")}), playbook="kit.yml")
    run_kit("apply")
    assert list(home("kim").json(MCP)["mcpServers"]) == ["wiki"]
    assert changed_homes() == set(NAMES) - {"ops", "new"}
    for name in changed_homes():
        assert {path.lstat().st_uid for path in home(name).path.rglob("*")} == {pwd.getpwnam(f"agylab-{name}").pw_uid}
        settings = home(name).json(SETTINGS)
        assert (settings["enableTerminalSandbox"], "command(nc)" in settings["permissions"]["deny"]) == (True, True)


def one_report():
    assert "Of 4 hosts on record: 4 planned, 4 migrated" in play(playbook="report.yml").output


def drift():
    home("dee").write(".claude/CLAUDE.md", "Answer in German.\n")
    before = snapshots()
    play("--check", "--limit", "shared")
    assert snapshots() == before
    expect("status", **dict.fromkeys(("ana", "eve", "ben", "broken"), "up_to_date"), kim="changed", dee="drifted")
    assert (REPORT / "drifted.hosts").read_text() == "shared\n"


def audit():
    home("dee").merge(MCP, mcpServers=SHADOW)
    run_kit("verify")
    assert "against_policy" in play(playbook="verify.yml", code=EXIT_FAILED).report
    expect("status", **dict.fromkeys(("ana", "eve", "ben", "broken", "kim"), "healthy"), dee="unhealthy")


def detach():
    run_kit("detach")
    play("-e", "agy_migrate_state=detached")
    assert report()["totals"]["stages"]["detached"] == 4


def roll_back():
    play("--limit", "canary", "-e", "agy_migrate_state=absent")
    assert changed_homes() == set(NAMES) - {"ops", "new", "ana"}
    expect("stage", **dict.fromkeys(("eve", "ben", "broken", "dee", "kim"), "detached"), ana="not_started")


if __name__ == "__main__":
    globals()[sys.argv[2]]()
