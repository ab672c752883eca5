"""What earlier runs wrote, as resources may ask about it."""

from __future__ import annotations

from collections.abc import Container, Mapping
from functools import cached_property
from typing import NamedTuple

from .artifacts import Claim, File, Key, digest_bytes


class Record(NamedTuple):
    # More than one while a run is under way: what was there, and what it is about to write.
    digests: frozenset[str]
    claims: frozenset[Claim]
    # Sizes and times that spare us from hashing an untouched file, and its untouched source, again.
    stamp: str = ""
    source_stamp: str = ""


class History:
    def __init__(self, records: Mapping[Key, Record], folders: Container[str]) -> None:
        self._records = records
        self._folders = folders

    def wrote(self, key: Key) -> bool:
        return key in self._records

    def wrote_exactly(self, file: File) -> bool:
        return self.wrote(file.key) and digest_bytes(file.content) in self._records[file.key].digests

    def made_folder(self, path: str) -> bool:
        return path in self._folders

    def claims_on(self, key: Key) -> frozenset[Claim]:
        return self._records[key].claims if self.wrote(key) else frozenset()

    @cached_property
    def _claims(self) -> set[Claim]:
        return {claim for record in self._records.values() for claim in record.claims}

    def claims_of(self, resource: str) -> list[Claim]:
        return sorted(claim for claim in self._claims if claim.resource == resource)

    def used(self, opt_in: str) -> bool:
        return any(opt_in in claim.opt_ins for claim in self._claims)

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
