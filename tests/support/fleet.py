"""Made-up fleets for the report, built from real module results without running Ansible."""

import json
from copy import deepcopy

from ansible_collections.devfleet.antigravity.plugins.module_utils._model.options import RESOURCES
from ansible_collections.devfleet.antigravity.plugins.plugin_utils._progress import HostProgress
from ansible_collections.devfleet.antigravity.plugins.plugin_utils._report import build_report
from tests.support.home import MCP, Home
from tests.support.sample import furnish

ASLEEP = {"unreachable": True, "msg": "Failed to connect to the host via ssh: Connection timed out"}


def registered(plans, wave="first", action="migrate", stepwise=False, **steps):
    """A host's variables after the role. `plans`, and each later step, has a result for each user."""
    account = {"error": None, "review_dir": None, "discovered": False}
    accounts = {name: {**account, "user": name} for name in plans}
    setup = {
        "run": "1",
        "resources": RESOURCES,
        "wave": wave,
        "action": action,
        "stepwise": stepwise,
        "accounts": accounts,
    }
    variables = {"__agy_migrate_setup": setup}
    for step, by_user in {"plan": plans, **steps}.items():
        results = [{**it, "__agy_migrate_due": {"name": name, "run": "1"}} for name, it in by_user.items()]
        variables[f"__agy_migrate_{step}"] = {"results": results}
    return variables


def report_of(hosts, check_mode=True, threshold=100):
    progress = {name: HostProgress(variables) for name, variables in hosts.items()}
    return build_report(progress, check_mode=check_mode, threshold=threshold)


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
    hosts = {}
    for number in range(size):
        user, wave = f"dev{number:04}", "canary" if number == 0 else "early" if number <= size // 10 else "rest"
        hosts[f"laptop-{number:04}"] = registered({user: json.loads(mix[number % 50].replace("USER", user))}, wave)
    return report_of(hosts)
