"""The benchmark. Every play is given as a ratio to a play of one pipelined ping on the same hosts, in the same run."""

from __future__ import annotations

import argparse
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import yaml

from ansible_collections.devfleet.antigravity.plugins.plugin_utils._report.publish import publish, rebuild
from bench import homes, hooks, host, transcripts
from bench.plays import fleet_of, whole_plays
from tests.support.ansible import CHECKOUT, run
from tests.support.fleet import sample_report
from tests.support.home import Home
from tests.support.sample import furnish

SCALES = {"typical": 1, "large": 10}


def _generate(path: Path, scale: int) -> Home:
    """Each has its own template, as a file can have only so many hard links. Scale 0 is the one with a monorepo."""
    if not (done := path / "done").exists():
        template = homes.template_repository(path / "template")
        homes.generate(path / "home", scale, template) if scale else homes.with_monorepo(path / "home", template)
        done.touch()
    return Home(path / "home")


def _generated(folder: Path, scale: int, count: int) -> list[Home]:
    with ProcessPoolExecutor() as pool:
        return list(pool.map(_generate, [folder / f"{scale}-{number}" for number in range(count)], [scale] * count))


def plays(size: str, folder: Path, options: argparse.Namespace) -> None:
    with fleet_of(folder, _generated(options.homes or folder, SCALES[size], options.hosts), options.python) as fleet:
        medians = whole_plays(fleet, options.rounds)
    for name, seconds in medians.items():
        print(f"  {name:<44}{seconds:7.1f} s {seconds / medians['one ping']:6.2f}x")


def modules(folder: Path, options: argparse.Namespace) -> None:
    """Each alone, as a dry run, which lets the hosts share one typical home."""
    (home,) = _generated(options.homes or folder, 1, 1)
    names = yaml.safe_load((CHECKOUT / "meta/runtime.yml").read_text())["action_groups"]["migrate"]
    arguments = {**home.arguments, "include_repos": True}
    tasks: dict[str, dict[str, object]] = {
        "ping": {"ansible.builtin.ping": {}},
        **{name: {f"devfleet.antigravity.{name}": arguments, "check_mode": True} for name in names},
    }
    with fleet_of(folder, [home] * options.hosts, options.python) as fleet:
        rounds = [{name: fleet.tasks(task).seconds for name, task in tasks.items()} for _ in range(options.rounds)]
    medians = {name: statistics.median(each[name] for each in rounds) for name in tasks}
    for name, seconds in medians.items():
        print(f"  {name:<44}{seconds:7.1f} s {seconds / medians['ping']:6.2f}x")


def on_the_host(folder: Path, options: argparse.Namespace) -> None:
    for size, scale in {**SCALES, "monorepo": 0}.items():
        (home,) = _generated(options.homes or folder, scale, 1)
        costs = host.measure(home, folder, options.python, options.rounds)
        for step, (seconds, megabytes) in costs.items():
            listings = seconds / costs[host.LISTING].seconds
            print(f"  {f'{size}, {step}':<44}{seconds:7.2f} s {listings:6.2f}x {megabytes:5.0f} MB", flush=True)


def repository(folder: Path, options: argparse.Namespace) -> None:
    """The whole of repository.yml, on a checkout that it has not converted yet."""
    for size, scale in SCALES.items():
        samples = []
        for number in range(options.rounds):
            checkout = homes.with_setup_in_git(folder / f"{size}{number}", scale)
            started = time.perf_counter()
            run(["ansible-playbook", "repository.yml", "-e", f"agy_migrate_repository={checkout}"], folder / "scratch")
            samples.append(time.perf_counter() - started)
        print(f"  {size:<44}{statistics.median(samples):7.1f} s")


def report(folder: Path, _options: argparse.Namespace) -> None:
    for count in (500, 5000):
        publish(sample_report(folder / f"sample{count}", count), str(folder / str(count)))
        started = time.perf_counter()
        rebuild(str(folder / str(count)))
        size = (folder / f"{count}/report.html").stat().st_size / 2**20
        print(f"  {f'from {count:,} records':<44}{time.perf_counter() - started:7.1f} s, a page of {size:.1f} MB")


def controller(folder: Path, options: argparse.Namespace) -> None:
    """A dry run with a report, on a small home, so that what grows is the controller's share."""
    home = Home(folder / "home")
    furnish(home)
    for count in (20, 200):
        with fleet_of(folder / str(count), [home] * count, options.python) as fleet:
            ping = fleet.pings()
            play = fleet.migrate("--check", one_pass=True, report_dir=str(folder / "report"), changes=True)
        print(
            f"  {f'{count} hosts':<44}{play.seconds:7.1f} s {play.seconds / ping.seconds:6.2f}x"
            f" {play.megabytes:5.0f} MB (ping: {ping.megabytes:.0f} MB)"
        )


def hook_latency(_folder: Path, options: argparse.Namespace) -> None:
    for timing in hooks.measure(options.python):
        print(f"  {timing.name:<44}{timing.added_ms:+7.1f} ms on a bare start of {timing.bare_ms:.1f} ms")


def transcript_cost(_folder: Path, _options: argparse.Namespace) -> None:
    for name, milliseconds, megabytes in transcripts.measure():
        print(f"  {name:<44}{milliseconds:7.0f} ms, {megabytes:.0f} MB")


PARTS: dict[str, Callable[[Path, argparse.Namespace], None]] = {
    "hooks": hook_latency,
    "transcripts": transcript_cost,
    "host": on_the_host,
    "typical": partial(plays, "typical"),
    "large": partial(plays, "large"),
    "modules": modules,
    "controller": controller,
    "repository": repository,
    "report": report,
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench", description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)}; by default all")
    parser.add_argument("--hosts", type=int, default=20)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--python", default="/usr/bin/python3", help="the hosts' Python")
    parser.add_argument("--homes", type=Path, help="a folder that keeps the generated homes for the next time")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"unknown part {', '.join(unknown)}")
    for part in options.parts or PARTS:
        print(part, flush=True)
        with tempfile.TemporaryDirectory(prefix="bench") as folder:
            PARTS[part](Path(folder), options)
        sys.stdout.flush()


if __name__ == "__main__":
    main()
