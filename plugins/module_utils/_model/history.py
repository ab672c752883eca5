"""What earlier runs wrote, as resources may ask about it."""

from __future__ import annotations

from collections.abc import Container, Mapping
from functools import cached_property
from typing import Any, NamedTuple

from .artifacts import Claim, File, Key, digest_bytes, digest_value

# Among a record's digests: it may be missing through no doing of the user's.
UNWRITTEN = "unwritten"
# The value of an ignore line that hides nothing private.
SHAREABLE = "shareable"


class Record(NamedTuple):
    # More than one while a run is under way: what was there, and what it is about to write.
    digests: frozenset[str]
    claims: frozenset[Claim]
    # Sizes and times that spare us from hashing an untouched file, and its untouched source, again.
    stamp: str = ""
    source_stamp: str = ""
    # For a server, the digest of each optional field as we wanted it. Its `digests` are of the other fields.
    settings: tuple[tuple[str, str], ...] = ()
    # For a guardrail in one of agy's files, its value, so that it can be put back without the source.
    value: Any = None

    @property
    def content(self) -> tuple[object, ...]:
        return self.digests, self.settings, self.value


def claims_in(records: Mapping[Key, Record]) -> set[Claim]:
    return set().union(*(record.claims for record in records.values()))


class SourceRecord(NamedTuple):
    """The source that one resource last followed."""

    folder: str
    chosen_by: str
    # Tells one installation of the tool from the next; "" if unknown.
    identity: str = ""
    is_detached: bool = False
    # Why a removal was stopped in a run that also added things, which would hide the cause from the next one.
    stopped: str = ""


class History:
    def __init__(self, records: Mapping[Key, Record], folders: Container[str]) -> None:
        self._records = records
        self._folders = folders

    def wrote(self, key: Key) -> bool:
        return key in self._records

    def wrote_exactly(self, file: File) -> bool:
        return self.wrote(file.key) and digest_bytes(file.content) in self._records[file.key].digests

    def wrote_value(self, key: Key, value: Any) -> bool:
        return self.wrote(key) and digest_value(value) in self._records[key].digests

    def made_folder(self, path: str) -> bool:
        return path in self._folders

    def claims_on(self, key: Key) -> frozenset[Claim]:
        return self._records[key].claims if self.wrote(key) else frozenset()

    @cached_property
    def _claims(self) -> set[Claim]:
        return claims_in(self._records)

    @cached_property
    def opt_ins(self) -> set[str]:
        """Those that anything was written under."""
        return {name for claim in self._claims for name in claim.opt_ins}

    def claims_of(self, resource: str) -> list[Claim]:
        return sorted(claim for claim in self._claims if claim.resource == resource)

    @cached_property
    def _in_repositories(self) -> set[tuple[str, str, str]]:
        return {(claim.resource, claim.origin, claim.repository) for claim in self._claims}

    def put_in_repository(self, resource: str, origin: str, repository: str) -> bool:
        return (resource, origin, repository) in self._in_repositories

    def written_by(self, resource: str, file_name: str) -> list[tuple[Key, Claim]]:
        """A resource's files of this name, or its entries in them, with each claim on one."""
        ending = f"/{file_name}"
        return [
            (key, claim)
            for key, record in self._records.items()
            if key.path.endswith(ending)
            for claim in sorted(record.claims)
            if claim.resource == resource
        ]


class PageEntry(NamedTuple):
    """A line of the developer's note or of the glossary."""

    resource: str
    # "glossary", or a section of the note.
    section: str
    name: str
    text: str
    source: str
    # What the run that made it covered. Only a run that covers as much can tell that it is out of date.
    tools: tuple[str, ...] = ()
    roots: tuple[str, ...] = ()
    # For a lost guardrail, the code and the outcome of its reason. A health check reports it again.
    loss: tuple[str, ...] = ()

    @property
    def statement(self) -> tuple[str, ...]:
        """What it says, whichever run said it."""
        return self.resource, self.section, self.name, self.text, self.source
