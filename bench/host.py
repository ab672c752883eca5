"""What one run costs the host, without Ansible. Run as a program, it is one such run in a process of its own."""

from __future__ import annotations

import json
import resource
import statistics
import subprocess
import sys
import time

from ansible_collections.devfleet.antigravity.plugins.module_utils._entry.arguments import options_from
from ansible_collections.devfleet.antigravity.plugins.module_utils._migrate.run import migrate
from ansible_collections.devfleet.antigravity.plugins.module_utils._resources.all_resources import ALL_RESOURCES
from tests.support.home import Home

STEPS = ("dry run", "first apply", "nothing to change", "rollback")


def measure(home: Home, rounds: int) -> dict[str, tuple[float, float]]:
    """For each step, the median seconds and the peak megabytes."""
    samples: dict[str, list[list[float]]] = {step: [] for step in STEPS}
    for _ in range(rounds):
        for step in STEPS:
            output = subprocess.check_output([sys.executable, "-m", __name__, str(home.path), step])
            samples[step].append(json.loads(output))
    return {
        step: (statistics.median(it[0] for it in runs), max(it[1] for it in runs)) for step, runs in samples.items()
    }


if __name__ == "__main__":
    path, name = sys.argv[1:]
    state = "absent" if name == "rollback" else "present"
    options = options_from({**Home(path).arguments, "include_repos": True, "state": state})
    started = time.perf_counter()
    run = migrate(options, ALL_RESOURCES, dry_run=name == "dry run")
    seconds = time.perf_counter() - started
    if bool(run.plan.changes) == (name == "nothing to change"):
        sys.exit(f"{name} did not do what is being timed")
    print(json.dumps([seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024]))
