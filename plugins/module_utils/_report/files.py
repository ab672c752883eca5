"""A host's record as a file."""

from __future__ import annotations

import json
from pathlib import Path
from urllib.parse import quote

from .._base.errors import MigrationError
from .conformance import mismatch
from .record import Json

MOST_BYTES = 8 * 2**20


def file_name(host: str) -> str:
    return f"{quote(host, safe='')}.json"


def read_record(path: Path, definitions: Json) -> Json:
    """`definitions` are those of report.schema.json."""
    if not path.is_file() or path.stat().st_size > MOST_BYTES:
        raise MigrationError(f"It is not a file of at most {MOST_BYTES // 2**20} MB")
    try:
        record: Json = json.loads(path.read_bytes())
    except (ValueError, RecursionError):
        raise MigrationError("It is not valid JSON") from None
    if problem := mismatch(record, definitions["host"], definitions):
        raise MigrationError(f"The record{problem}")
    return record


def replace_file(path: Path, text: str) -> None:
    """In one step, since a dashboard may be reading. Root may be writing in a shared folder, so no link is followed."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.new")
    draft.unlink(missing_ok=True)
    with draft.open("x", encoding="utf-8") as file:
        file.write(text)
    draft.replace(path)
