"""What a run costs one host: the kit as a whole process, beside one bare listing of the repositories' folders."""

from __future__ import annotations

import statistics
import subprocess
import sys
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from tests.support import kit
from tests.support.home import Home

LISTING = "one bare listing"
_LIST_FOLDERS = """
import os, sys
pending = [sys.argv[1]]
while pending:
    with os.scandir(pending.pop()) as entries:
        pending += [it.path for it in entries if it.is_dir(follow_symlinks=False) and it.name not in sys.argv[2:]]
"""
_MEASURE = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
print(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)
"""


class Cost(NamedTuple):
    # Of the processor, with the programs that it starts.
    seconds: float
    megabytes: float


def cost_of(command: Sequence[str | Path], home: Home) -> Cost:
    """Through a small process, since a child's peak memory starts at its parent's."""
    environment = {"PATH": "/usr/bin:/bin", "HOME": str(home.path)}
    printed = subprocess.check_output([sys.executable, "-I", "-S", "-c", _MEASURE, *command], env=environment)
    return Cost(*map(float, printed.split()))


def measure(home: Home, folder: Path, python: str, rounds: int) -> dict[str, Cost]:
    """For each step, the median seconds and the peak megabytes."""
    plain = kit.build(folder / "plain.pyz", home, [python])
    whole = kit.build(folder / "whole.pyz", home, [python], include_repos=True)
    steps: dict[str, Sequence[str | Path]] = {
        LISTING: ["-c", _LIST_FOLDERS, home / "src", ".git", "node_modules"],
        "plan, default options": [plain, "plan"],
        "plan": [whole, "plan"],
        "first apply": [whole, "apply"],
        "nothing to change": [whole, "apply"],
        "verify": [whole, "verify"],
        "detach": [whole, "detach"],
        "rollback": [whole, "rollback"],
    }
    samples = defaultdict(list)
    cost_of([python, *steps[LISTING]], home)
    for _ in range(rounds):
        for step, arguments in steps.items():
            samples[step].append(cost_of([python, *arguments], home))
    return {
        step: Cost(statistics.median(it.seconds for it in costs), max(it.megabytes for it in costs))
        for step, costs in samples.items()
    }
