"""The record of what we wrote: hashes and places, never values."""

from __future__ import annotations

import json
import os
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from .._agy.paths import Paths
from .._errors import MigrationError, UnreadableError
from .._files import MAX_JSON_BYTES, read_bytes
from .artifacts import ENTRY, LINE, MEMBER, NODE, Claim, Key

FORMAT = 1


class Record(NamedTuple):
    # More than one while a run is under way: what was there, and what it is about to write.
    digests: frozenset[str]
    claims: frozenset[Claim]
    # Sizes and times that spare us from hashing an untouched file, and its untouched source, again.
    stamp: str = ""
    source_stamp: str = ""


@dataclass
class Ledger:
    records: dict[Key, Record] = field(default_factory=dict)
    # For each file that holds parts of ours, its mode before we first changed it; None if we created it.
    originals: dict[str, int | None] = field(default_factory=dict)
    folders: set[str] = field(default_factory=set)
    # The folders in which a run that has not finished may have left a temporary file.
    unfinished: set[str] = field(default_factory=set)
    saved_at_ns: int = 0

    def says_the_same(self, other: Ledger) -> bool:
        """Stamps are a cache, and never a reason to write."""
        return (
            (self.originals, self.folders, self.unfinished) == (other.originals, other.folders, other.unfinished)
            and self.records.keys() == other.records.keys()
            and all(record[:2] == other.records[key][:2] for key, record in self.records.items())
        )


def load(paths: Paths) -> Ledger:
    advice = "Nothing was changed. Restore it from a backup; without it we cannot tell our files from the user's."
    try:
        data = read_bytes(paths.ledger, MAX_JSON_BYTES)
        if data is None:
            return Ledger()
        stored = json.loads(data)
        if stored["format"] > FORMAT:
            raise MigrationError(
                f"{paths.ledger} has format {stored['format']}, from a newer release of this collection, and this "
                f"release reads up to format {FORMAT}. Nothing was changed. Upgrade the collection and run again."
            )
        ledger = _decode(stored, paths.home)
    except UnreadableError as error:
        raise MigrationError(f"The ledger {paths.ledger} cannot be read: {error.problem}. {advice}") from error
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise MigrationError(f"The ledger {paths.ledger} is damaged. {advice}") from error
    ledger.saved_at_ns = os.stat(paths.ledger).st_mtime_ns
    return ledger


def _decode(stored: dict[str, Any], home: str) -> Ledger:
    def place(path: str) -> str:
        return home + path[1:] if path.startswith("~/") else path

    claims = [
        Claim(resource, place(origin), place(project), tuple(opt_ins))
        for resource, origin, project, opt_ins in stored["claims"]
    ]
    records = {}
    for kind, path, pointer, name, digests, claimed_by, stamp, source_stamp in stored["artifacts"]:
        key = Key(kind, place(path), tuple(pointer), name)
        if kind not in (NODE, ENTRY, MEMBER, LINE) or not key.path.startswith("/") or not (digests and claimed_by):
            raise ValueError(kind)
        records[key] = Record(frozenset(digests), frozenset([claims[i] for i in claimed_by]), stamp, source_stamp)
    return Ledger(
        records,
        {place(path): None if mode is None else int(mode) for path, mode in stored["originals"].items()},
        set(map(place, stored["folders"])),
        set(map(place, stored["unfinished"])),
    )


def encode(ledger: Ledger, home: str) -> bytes:
    """Paths are stored from `~`, so a home that is moved or copied never acts on its old place."""
    prefix = home + "/"

    def place(path: str) -> str:
        return "~/" + path[len(prefix) :] if path.startswith(prefix) else path

    claims = sorted({claim for record in ledger.records.values() for claim in record.claims})
    numbers = {claim: number for number, claim in enumerate(claims)}
    stored = {
        "format": FORMAT,
        "claims": [[claim.resource, place(claim.origin), place(claim.project), claim.opt_ins] for claim in claims],
        "artifacts": [
            [
                *(key.kind, place(key.path), key.pointer, key.name),
                sorted(record.digests),
                sorted(numbers[claim] for claim in record.claims),
                *(record.stamp, record.source_stamp),
            ]
            for key, record in sorted(ledger.records.items())
        ],
        "originals": {place(path): mode for path, mode in sorted(ledger.originals.items())},
        "folders": sorted(map(place, ledger.folders)),
        "unfinished": sorted(map(place, ledger.unfinished)),
    }
    return json.dumps(stored, separators=(",", ":")).encode() + b"\n"
