"""Made-up fleets for the report, built from real module results without running Ansible."""

import json
from copy import deepcopy

from ansible_collections.devfleet.antigravity.plugins.plugin_utils._report.record import (
    host_record,
    user_record,
    with_user,
)
from ansible_collections.devfleet.antigravity.plugins.plugin_utils._report.summary import build_report
from ansible_collections.devfleet.antigravity.plugins.plugin_utils._rollout.progress import failure_in
from tests.support.home import MCP, Home
from tests.support.sample import furnish

ASLEEP = {
    "failed": True,
    "failure_kind": "unreachable",
    "msg": "Failed to connect to the host via ssh: connect to host 192.0.2.7 port 22: Connection timed out",
}


def record_of(name, results, wave=1, action="migrate", check_mode=True):
    """A host's record. `results` has agy_migration's result for each user or, to verify, agy_doctor's."""
    host = {**host_record(name, action, check_mode=check_mode), "wave": wave}
    for user, result in results.items():
        step = "doctor" if action == "verify" else "plan"
        host = with_user(host, user_record(host, user, {step: result}, failure_in(result)))
    return host


def _plans(folder):
    """Dry runs of a new home, one with a clash, a migrated one, and one that changed since."""
    home = Home(folder / "home")
    furnish(home)
    new = home.run(check=True)
    home.write(MCP, {"mcpServers": {"github": {"command": "my-own"}}})
    clashing = home.run(check=True)
    home.write(MCP, {})
    home.run()
    settled = home.run(check=True)
    home.write(".claude/CLAUDE.md", "Answer at length.\n")
    plans = [new, clashing, settled, home.run(check=True)]
    for plan in deepcopy(plans):
        findings = [it for it in plan["findings"] if it["outcome"] not in ("migrated", "adapted")]
        brief = {**plan, "findings": findings, "changes": [], "diff": []}
        yield json.dumps(brief).replace(str(home.path), "/home/USER")


def sample_report(folder, size):
    """The dry run of a fleet in the middle of its rollout."""
    new, clashing, settled, drifted = _plans(folder)
    problem = "/home/USER/.claude/settings.json: line 14: a comma is missing. Mend the file, then run again."
    broken, asleep = json.dumps({"failed": True, "msg": problem}), json.dumps(ASLEEP)
    mix = [*[settled] * 19, *[new] * 18, *[drifted] * 5, *[clashing] * 3, *[asleep] * 4, broken]
    hosts = []
    for number in range(size):
        user, wave = f"dev{number:04}", 1 if number == 0 else 2 if number <= size // 10 else 3
        hosts.append(record_of(f"laptop-{number:04}", {user: json.loads(mix[number % 50].replace("USER", user))}, wave))
    return build_report(hosts)
