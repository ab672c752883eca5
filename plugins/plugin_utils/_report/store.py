"""<report_dir>/hosts/: one record for each host, which each run brings up to date."""

from __future__ import annotations

import json
import os
from collections.abc import Sequence
from itertools import count
from pathlib import Path
from typing import NamedTuple

from ...module_utils._base.errors import MigrationError
from ...module_utils._report.files import file_name, read_record, replace_file
from ...module_utils._report.merge import merged
from ...module_utils._report.record import Json

_SCHEMA = Path(__file__).resolve().parents[3] / "schemas/report.schema.json"


class Records(NamedTuple):
    hosts: list[Json]
    # The files that were left out, each with its problem.
    rejected: list[Json]


def update(folder: str, new: Sequence[Json]) -> Records:
    """Adds a run's records to those in the folder, and returns all of them, the run's first."""
    place = Path(folder, "hosts")
    files, rejected = _load(place)
    stored: dict[str, Json] = {}
    # A record that a laptop sent may have any file name, so one host can have several.
    for record in sorted(files.values(), key=lambda it: it["recorded"]):
        stored[record["name"]] = merged(stored.get(record["name"]), record)
    hosts = {record["name"]: merged(stored.get(record["name"]), record) for record in new}
    for name, record in hosts.items():
        path = place / file_name(name)
        if path.name in rejected:
            rejected[path.name] += f". It is now {_set_aside(path, '.rejected')}, and this run's record has its place"
        elif files.get(path.name, record)["name"] != name:
            _set_aside(path, ".json")
        replace_file(path, json.dumps(record) + "\n")
    others = (stored[name] for name in sorted(stored) if name not in hosts)
    return Records([*hosts.values(), *others], [{"file": file, "problem": it} for file, it in rejected.items()])


def _set_aside(path: Path, suffix: str) -> str:
    """No host's file has a + in its name."""
    places = (path.with_name(f"{path.stem}+{number}{suffix}") for number in count(1))
    return path.rename(next(it for it in places if not os.path.lexists(it))).name


def _load(place: Path) -> tuple[dict[str, Json], dict[str, str]]:
    """By file name: the records, and the problems of the other files."""
    definitions = json.loads(_SCHEMA.read_bytes())["$defs"]
    records, problems = {}, {}
    for path in sorted(place.glob("*.json")):
        try:
            records[path.name] = read_record(path, definitions)
        except (MigrationError, OSError) as error:
            problems[path.name] = getattr(error, "strerror", None) or str(error)
    return records, problems
