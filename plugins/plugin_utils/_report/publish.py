"""The files of the report folder."""

from __future__ import annotations

import json
from pathlib import Path

from .command import DATA, DRIFT, PAGE, RETRY
from .page import render_page
from .record import Json
from .statuses import DRIFTED, TO_RETRY


def publish(report: Json, folder: str) -> None:
    Path(folder).mkdir(parents=True, exist_ok=True)
    _replace(Path(folder, DATA), json.dumps(report) + "\n")
    _replace(Path(folder, PAGE), render_page(report))
    # A retry runs in this order, so a host that did not answer comes last and holds up no other.
    retry = [host["name"] for status in TO_RETRY for host in report["hosts"] if host["status"] == status]
    drifted = [host["name"] for host in report["hosts"] if any(it["status"] == DRIFTED for it in host["users"])]
    for name, hosts in ((RETRY, retry), (DRIFT, drifted)):
        if hosts:
            _replace(Path(folder, name), "".join(f"{host}\n" for host in hosts))
        else:
            # To --limit, an empty file means every host. A missing one is an error.
            Path(folder, name).unlink(missing_ok=True)


def _replace(path: Path, text: str) -> None:
    """In one step, since a dashboard may be reading."""
    draft = path.with_name(f".{path.name}.new")
    draft.write_text(text, encoding="utf-8")
    draft.replace(path)
