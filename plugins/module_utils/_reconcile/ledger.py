"""The record of what we wrote: hashes and places, never a secret."""

from __future__ import annotations

import io
import json
import os
from dataclasses import dataclass, field
from functools import cache, partial
from itertools import islice
from typing import Any

from .._agy.paths import Paths
from .._base.errors import MigrationError, UnreadableError
from .._base.files import MAX_JSON_BYTES, is_within, read_bytes
from .._model.artifacts import Claim, Key, canonical, digest_bytes, digest_value
from .._model.history import PageEntry, Record, SourceRecord, claims_in

FORMAT = 2


@dataclass
class Ledger:
    records: dict[Key, Record] = field(default_factory=dict)
    # The files that hold parts of ours: None if we created one, else the mode that it gets back in place of 0600.
    originals: dict[str, int | None] = field(default_factory=dict)
    folders: set[str] = field(default_factory=set)
    # Where the last run had its staging folders, which are still there if it was killed.
    staging: set[str] = field(default_factory=set)
    # By tool and resource.
    sources: dict[tuple[str, str], SourceRecord] = field(default_factory=dict)
    # The path that our files know the home by; "" if unknown.
    home: str = ""
    # For each project that we followed to another place, where it has been, oldest first.
    moves: dict[str, list[str]] = field(default_factory=dict)
    saved_at_ns: int = 0
    pages: frozenset[PageEntry] = frozenset()
    # The worktrees and subfolders that are gone for good. This is found out anew in each run.
    removed: frozenset[str] = frozenset()

    def first_place(self, path: str) -> str:
        """Where a path was before its project moved."""
        moved = max((folder for folder in self.moves if is_within(path, folder)), default="")
        return self.moves[moved][0] + path.removeprefix(moved) if moved else path

    def claims(self) -> set[Claim]:
        return claims_in(self.records)

    def detached_tools(self) -> list[str]:
        """Those that no resource follows any longer."""
        followed = {tool for (tool, _), record in self.sources.items() if not record.is_detached}
        return sorted({tool for tool, _ in self.sources} - followed)

    def says_the_same(self, other: Ledger) -> bool:
        """Stamps and staging are hints, and never a reason to write."""
        return (
            (self.originals, self.folders, self.sources) == (other.originals, other.folders, other.sources)
            and self.pages == other.pages
            and (self.home == other.home or not self.records)
            and self.records.keys() == other.records.keys()
            and all(
                it.claims == other.records[key].claims and it.content == other.records[key].content
                for key, it in self.records.items()
            )
        )


def load(paths: Paths) -> Ledger:
    advice = "Nothing was changed. Restore it from a backup; without it we cannot tell our files from the user's."
    try:
        data = read_bytes(paths.ledger, MAX_JSON_BYTES)
        if data is None and os.path.islink(paths.ledger):
            raise UnreadableError(paths.ledger, "it is a link to nothing")
        if data is None:
            return Ledger()
        stored = json.loads(data)
        if stored["format"] > FORMAT:
            raise MigrationError(
                f"{paths.ledger} has format {stored['format']}, from a newer release of this collection, and this "
                f"release reads up to format {FORMAT}. Nothing was changed. Upgrade the collection and run again."
            )
        if stored.pop("checksum") != digest_value(stored):
            raise ValueError("checksum")
        ledger = _decode(stored, paths.home)
    except UnreadableError as error:
        raise MigrationError(f"The ledger {paths.ledger} cannot be read: {error.problem}. {advice}") from error
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise MigrationError(f"The ledger {paths.ledger} is damaged. {advice}") from error
    ledger.saved_at_ns = os.stat(paths.ledger).st_mtime_ns
    return ledger


def _decode(stored: dict[str, Any], home: str) -> Ledger:
    def place(path: str) -> str:
        return home + path[1:] if is_within(path, "~") else path

    claims = [
        Claim(resource, place(origin), place(project), tuple(opt_ins), tool)
        for resource, origin, project, opt_ins, tool in stored["claims"]
    ]
    # The files of one item share a set.
    claimed = cache(lambda *numbers: frozenset([claims[it] for it in numbers]))
    records = {}
    for kind, path, pointer, name, digests, claimed_by, stamp, source_stamp, *more in stored["artifacts"]:
        key = Key(kind, place(path), tuple(pointer), name)
        settings, value = more or ({}, None)
        records[key] = Record(
            frozenset(digests), claimed(*claimed_by), stamp, source_stamp, tuple(settings.items()), value
        )
    return Ledger(
        records,
        {place(path): mode for path, mode in stored["originals"].items()},
        set(map(place, stored["folders"])),
        set(map(place, stored["staging"])),
        # Format 1 has none of these.
        {(tool, name): SourceRecord(place(folder), *rest) for tool, name, folder, *rest in stored.get("sources", ())},
        stored.get("home", ""),
        {place(folder): list(map(place, earlier)) for folder, earlier in stored.get("moves", {}).items()},
        pages=frozenset(PageEntry(*it[:5], *map(tuple, it[5:])) for it in stored.get("pages", ())),
    )


def portable(path: str, home: str) -> str:
    """Paths are stored from `~`, so a home that is moved or copied never acts on its old place."""
    return "~" + path[len(home) :] if is_within(path, home) else path


def encode(ledger: Ledger, home: str) -> bytes:
    place = partial(portable, home=home)
    claims = sorted(ledger.claims())
    numbers = {claim: number for number, claim in enumerate(claims)}
    numbers_of = cache(lambda claimed: sorted(numbers[claim] for claim in claimed))
    rows = (
        [
            *(key.kind, place(key.path), key.pointer, key.name),
            *(sorted(record.digests), numbers_of(record.claims), record.stamp, record.source_stamp),
            *((dict(record.settings), record.value) if record.settings or record.value else ()),
        ]
        for key, record in sorted(ledger.records.items())
    )
    stored = {
        "format": FORMAT,
        "claims": [[it.resource, place(it.origin), place(it.project), it.opt_ins, it.tool] for it in claims],
        "originals": {place(path): mode for path, mode in sorted(ledger.originals.items())},
        "folders": sorted(map(place, ledger.folders)),
        "staging": sorted(map(place, ledger.staging)),
        "sources": [[*key, place(it.folder), *it[1:]] for key, it in sorted(ledger.sources.items())],
        "home": ledger.home,
        **({"pages": sorted(ledger.pages)} if ledger.pages else {}),
    }
    if ledger.moves:
        stored["moves"] = {place(folder): list(map(place, earlier)) for folder, earlier in sorted(ledger.moves.items())}
    # As `canonical` would write them, under the key that sorts first. All at once takes more memory.
    content, separator = io.BytesIO(), b""
    content.write(b'{"artifacts": [')
    while batch := list(islice(rows, 200)):
        content.write(separator + canonical(batch)[1:-1])
        separator = b", "
    content.write(b"], " + canonical(stored)[1:])
    checksum = digest_bytes(content.getvalue())
    content.seek(-1, io.SEEK_END)
    content.write(b', "checksum": "%s"}\n' % checksum.encode())
    return content.getvalue()
