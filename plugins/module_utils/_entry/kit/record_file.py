"""The file of `--record`."""

from __future__ import annotations

import json
import sys
from pathlib import Path

from ..._base.errors import MigrationError
from ..._formats.values import printable
from ..._report.files import file_name, read_record, replace_file
from ..._report.merge import merged
from ..._report.record import Json


def save(host: Json, place: str, definitions: Json) -> None:
    """An MDM collects only the latest file, so each run adds to the one before."""
    path = Path(place, file_name(host["name"])) if Path(place).is_dir() else Path(place)
    if path.is_symlink() or (path.exists() and not path.is_file()):
        raise MigrationError("it is not a plain file")
    try:
        earlier = read_record(path, definitions) if path.exists() else None
    except MigrationError as error:
        print(printable(f"{path} is started anew. {error}."), file=sys.stderr)
        earlier = None
    host = merged(earlier, host) if earlier and earlier["name"] == host["name"] else host
    replace_file(path, json.dumps(host) + "\n")
