"""Times whole plays on hosts behind a private sshd."""

from __future__ import annotations

import getpass
import json
import os
import statistics
import subprocess
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import NamedTuple

from tests.support.ansible import BIN, CHECKOUT, Run, environment, role_variables, write_inventory
from tests.support.home import Home
from tests.support.sshd import Sshd

FORKS = 10


class Sample(NamedTuple):
    seconds: float
    # Of the largest process on the controller.
    megabytes: float
    # The most tasks that changed something on one host.
    changed: int


class Fleet:
    def __init__(self, folder: Path, sshd: Sshd, homes: Sequence[Home], python: str) -> None:
        self._folder = folder
        self._size = len(homes)
        hosts = {
            f"host{number}": {
                # More hosts than this share connections, since idle ones would fill the machine's memory.
                **sshd.host_variables(getpass.getuser(), f"host{number % 20}"),
                **role_variables(**home.arguments),
                "ansible_remote_tmp": str(folder / "remote"),
            }
            for number, home in enumerate(homes)
        }
        self._inventory = write_inventory(folder / "hosts.json", hosts, ansible_python_interpreter=python)

    def tasks(self, *tasks: dict[str, object]) -> Sample:
        play = {"hosts": "all", "gather_facts": False, "vars": {"ansible_pipelining": True}, "tasks": list(tasks)}
        (self._folder / "tasks.json").write_text(json.dumps([play]))
        return self._play(str(self._folder / "tasks.json"))

    def pings(self, count: int = 1) -> Sample:
        return self.tasks(*[{"ansible.builtin.ping": {}}] * count)

    def migrate(self, *arguments: str, changes: bool, **options: object) -> Sample:
        sample = self._play("migrate.yml", "-e", json.dumps(role_variables(**options)), *arguments)
        if bool(sample.changed) != changes:
            raise RuntimeError(f"the play with {options} did not do what is being timed")
        return sample

    def _play(self, *arguments: str) -> Sample:
        command = [str(BIN / "ansible-playbook"), "-i", str(self._inventory), "-f", str(FORKS), *arguments]
        log = self._folder / "play.log"
        with log.open("w") as output:
            started = time.perf_counter()
            process = subprocess.Popen(
                command,
                cwd=CHECKOUT,
                env=environment(self._folder / "controller"),
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
            )
            _, status, usage = os.wait4(process.pid, 0)
            seconds = time.perf_counter() - started
        run = Run(os.waitstatus_to_exitcode(status), log.read_text())
        process.returncode = run.code
        if run.code or len(run.recap) != self._size:
            raise RuntimeError(run.output[-3000:])
        return Sample(seconds, usage.ru_maxrss / 1024, max(counts["changed"] for counts in run.recap.values()))


@contextmanager
def fleet_of(folder: Path, homes: Sequence[Home], python: str) -> Iterator[Fleet]:
    # An empty HOME keeps the account's shell start-up files out of every round trip.
    with Sshd(folder / "ssh", [getpass.getuser()], SetEnv=f"HOME={folder}/ssh") as sshd:
        fleet = Fleet(folder, sshd, homes, python)
        # Opens the connections.
        fleet.pings()
        yield fleet


def whole_plays(fleet: Fleet, rounds: int) -> dict[str, float]:
    """Median seconds. The plays take turns, so that a busy moment slows them alike."""
    samples: dict[str, list[float]] = defaultdict(list)

    def note(name: str, sample: Sample) -> None:
        samples[name].append(sample.seconds)

    migrate = partial(fleet.migrate, include_repos=True)
    for _ in range(rounds):
        # Warms the homes. A virtual machine may drop what was cached a few minutes ago.
        migrate("--check", changes=True)
        note("one ping", fleet.pings())
        note("dry run, default options", fleet.migrate("--check", changes=True))
        note("dry run", migrate("--check", changes=True))
        note("first apply, one_pass", migrate(one_pass=True, changes=True))
        note("nothing to change", migrate(changes=False))
        note("one ping", fleet.pings())
        note("rollback", migrate(state="absent", changes=True))
        note("first apply, default mode", migrate(changes=True))
        migrate(state="absent", changes=True)
    return {name: statistics.median(seconds) for name, seconds in samples.items()}
