"""The files of the report folder."""

from __future__ import annotations

import json
from pathlib import Path

from ._page import render_page
from ._progress import FAILED, UNREACHABLE
from ._report import DRIFTED, Json

DATA, PAGE, RETRY, DRIFT = "report.json", "report.html", "retry.hosts", "drifted.hosts"


def publish(report: Json, folder: str) -> None:
    Path(folder).mkdir(parents=True, exist_ok=True)
    _replace(Path(folder, DATA), json.dumps(report) + "\n")
    _replace(Path(folder, PAGE), render_page(report))
    for name, statuses in ((RETRY, (FAILED, UNREACHABLE)), (DRIFT, (DRIFTED,))):
        if hosts := [host["name"] for host in report["hosts"] if _has_status(host, statuses)]:
            _replace(Path(folder, name), "".join(f"{host}\n" for host in hosts))
        else:
            # To --limit, an empty file means every host. A missing one is an error.
            Path(folder, name).unlink(missing_ok=True)


def _has_status(host: Json, statuses: tuple[str, ...]) -> bool:
    return any(it["status"] in statuses for it in (host, *host["users"]))


def _replace(path: Path, text: str) -> None:
    """In one step, since a dashboard may be reading."""
    draft = path.with_name(f".{path.name}.new")
    draft.write_text(text, encoding="utf-8")
    draft.replace(path)
