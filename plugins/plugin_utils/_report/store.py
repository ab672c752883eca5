"""<report_dir>/hosts/: one record for each host, which each run brings up to date."""

from __future__ import annotations

import json
from collections.abc import Sequence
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
    stored, rejected = _load(place)
    hosts = {record["name"]: merged(stored.get(record["name"]), record) for record in new}
    for name, record in hosts.items():
        replace_file(place / file_name(name), json.dumps(record) + "\n")
    return Records([*hosts.values(), *(stored[name] for name in sorted(stored) if name not in hosts)], rejected)


def _load(place: Path) -> tuple[dict[str, Json], list[Json]]:
    definitions = json.loads(_SCHEMA.read_bytes())["$defs"]
    records, rejected = [], []
    for path in sorted(place.glob("*.json")):
        try:
            records.append(read_record(path, definitions))
        except (MigrationError, OSError) as error:
            rejected.append({"file": path.name, "problem": getattr(error, "strerror", None) or str(error)})
    hosts: dict[str, Json] = {}
    # A record that a laptop sent may have any file name, so one host can have several.
    for record in sorted(records, key=lambda it: it["recorded"]):
        hosts[record["name"]] = merged(hosts.get(record["name"]), record)
    return hosts, rejected
