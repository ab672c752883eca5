"""The files of the report folder."""

from __future__ import annotations

import gc
import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from ...module_utils._report.files import replace_file
from ...module_utils._report.inventory import as_csv
from ...module_utils._report.names import DATA, DRIFT, INVENTORY, PAGE, RETRY
from ...module_utils._report.record import Json
from ...module_utils._report.statuses import DRIFTED, TO_RETRY
from ...module_utils._report.summary import build_report
from . import store
from .page import render_page


@contextmanager
def _without_garbage_collection() -> Iterator[None]:
    """It finds nothing among the records, and would double the time for 5,000 of them."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@_without_garbage_collection()
def publish(run: Json, folder: str) -> Json:
    """Takes the report of one run. Writes and returns that of all the records in the folder."""
    # Only this run's hosts: a list must not hand the hosts of another command, such as a rollback, to this one.
    _write_host_lists(run["hosts"], folder)
    hosts, rejected = store.update(folder, run["hosts"])
    about_the_run = {key: run[key] for key in ("waves", "halt", "retry")}
    return _write({**build_report(hosts, latest=run), **about_the_run, "rejected": rejected}, folder)


@_without_garbage_collection()
def rebuild(folder: str) -> Json | None:
    """None if the folder has no usable record."""
    hosts, rejected = store.update(folder, [])
    return _write({**build_report(hosts), "waves": 0, "rejected": rejected}, folder) if hosts else None


def _write(report: Json, folder: str) -> Json:
    replace_file(Path(folder, DATA), json.dumps(report) + "\n")
    replace_file(Path(folder, INVENTORY), as_csv(report["inventory"]))
    replace_file(Path(folder, PAGE), render_page(report))
    return report


def _write_host_lists(hosts: Sequence[Json], folder: str) -> None:
    # A retry runs in this order, so a host that did not answer comes last and holds up no other.
    retry = [host["name"] for status in TO_RETRY for host in hosts if host["status"] == status]
    drifted = [host["name"] for host in hosts if any(user["status"] == DRIFTED for user in host["users"])]
    for name, listed in ((RETRY, retry), (DRIFT, drifted)):
        if listed:
            replace_file(Path(folder, name), "".join(f"{host}\n" for host in listed))
        else:
            # To --limit, an empty file means every host. A missing one is an error.
            Path(folder, name).unlink(missing_ok=True)
