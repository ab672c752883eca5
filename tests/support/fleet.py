"""Made-up fleets for the report, built from real module results without running Ansible."""

import json

from ansible_collections.devfleet.antigravity.plugins.module_utils._entry.arguments import options_from
from ansible_collections.devfleet.antigravity.plugins.module_utils._entry.doctor import diagnose
from ansible_collections.devfleet.antigravity.plugins.module_utils._report.attention import needs_attention
from ansible_collections.devfleet.antigravity.plugins.module_utils._report.merge import merged
from ansible_collections.devfleet.antigravity.plugins.module_utils._report.record import (
    host_record,
    now,
    user_record,
    with_user,
)
from ansible_collections.devfleet.antigravity.plugins.module_utils._report.summary import build_report
from ansible_collections.devfleet.antigravity.plugins.plugin_utils._rollout.progress import failure_in
from tests.support.fake_agy import FakeAgy
from tests.support.home import MCP, Home
from tests.support.sample import furnish

ASLEEP = {
    "failed": True,
    "failure_kind": "unreachable",
    "msg": "Failed to connect to the host via ssh: connect to host 192.0.2.7 port 22: Connection timed out",
}


def record_of(name, results, wave=1, action="migrate", check_mode=True, time=None):
    """A host's record. `results` has agy_migration's result for each user or, to verify, agy_doctor's."""
    host = {**host_record(name, action, check_mode=check_mode), "wave": wave, "recorded": time or now()}
    for user, result in results.items():
        step = "doctor" if action == "verify" else "plan"
        host = with_user(host, user_record(host, user, {step: result}, failure_in(result)))
    return host


def examined(home):
    return diagnose(options_from({**home.arguments, "sources": ["claude"]}))


def _results(folder):
    """For each kind of host, the runs that it has seen: the action, whether it was a dry run, and the result."""
    home = Home(folder / "home")
    furnish(home)
    new = ("migrate", True, home.run(check=True))
    home.write(MCP, {"mcpServers": {"github": {"command": "my-own"}}})
    clashing = ("migrate", True, home.run(check=True))
    home.write(MCP, {})
    home.run()
    settled = ("migrate", True, home.run(check=True))
    FakeAgy(home / home.arguments["agy_path"], folder)
    checked, with_agy = ("verify", False, examined(home)), ("migrate", True, home.run(check=True))
    home.write(".claude/CLAUDE.md", "Answer at length.\n")
    drifted = ("migrate", True, home.run(check=True))
    home.run(state="detached")
    problem = f"{home.path}/.claude/settings.json: line 14: a comma is missing. Fix the file, then run again."
    runs = {
        "new": [new],
        "clashing": [clashing],
        "settled": [settled],
        "verified": [checked, with_agy],
        "drifted": [drifted],
        "detached": [settled, ("migrate", True, home.run(check=True))],
        "asleep": [new, ("migrate", True, ASLEEP)],
        "broken": [("migrate", True, {"failed": True, "msg": problem})],
    }
    for _, _, result in (run for seen in runs.values() for run in seen if "change_count" in run[2]):
        result.update(findings=[it for it in result["findings"] if needs_attention(it)], changes=[], diff=[])
    return {kind: json.dumps(seen).replace(str(home.path), "/home/USER") for kind, seen in runs.items()}


def sample_report(folder, size):
    """The dry run of a fleet in the middle of its rollout."""
    results = _results(folder)
    shares = {
        "settled": 7,
        "verified": 8,
        "detached": 4,
        "new": 18,
        "drifted": 5,
        "clashing": 3,
        "asleep": 4,
        "broken": 1,
    }
    mix = [kind for kind, share in shares.items() for _ in range(share)]
    hosts, time = [], now()
    for number in range(size):
        user, wave, record = f"dev{number:04}", 1 if number == 0 else 2 if number <= size // 10 else 3, None
        for action, check_mode, result in json.loads(results[mix[number % 50]].replace("USER", user)):
            record = merged(record, record_of(f"laptop-{number:04}", {user: result}, wave, action, check_mode, time))
        hosts.append(record)
    return build_report(hosts)
