"""Compares each artifact three ways: wanted, actual and last written."""

from __future__ import annotations

import os
import re
from collections.abc import Collection
from typing import NamedTuple

from .._agy.entries import grants_access, is_server
from .._base.errors import UnreadableError
from .._base.files import list_folder, parent_of
from .._model.artifacts import LINE, NODE, Artifact, Key, Part, Scratch, digest_value
from .._model.history import UNWRITTEN
from . import servers
from .documents import MISSING, Document, JsonDocument, LineDocument
from .ledger import Ledger
from .nodes import BYTECODE, EMPTIED, FOLDER, SPECIAL, STAGING, Inspector
from .write_checks import WriteChecks

# The folder of one plugin or skill, or one inside it.
_OF_ONE_ITEM = re.compile(r"/(?:\.gemini/config|\.agents)/[^/]+/")
_NEVER: frozenset[str] = frozenset()


class ActualState(NamedTuple):
    """What stands at a key now. Both are None if nothing does."""

    digest: str | None
    stamp: str | None = None


class Comparison(NamedTuple):
    artifact: Artifact
    wanted: str
    source_stamp: str
    actual: ActualState
    # The digests that we may have left there; empty if the place was never ours.
    written: frozenset[str]
    is_as_wanted: bool
    # For a server, as in its record.
    settings: tuple[tuple[str, str], ...] = ()
    # The user took it out of a file that is still there, and it only granted access.
    is_declined: bool = False

    @property
    def is_ours_to_write(self) -> bool:
        digest = self.actual.digest
        if digest is None:
            return not self.is_declined
        return digest == EMPTIED or digest in self.written or (bool(self.written) and digest == self.wanted)


class Comparer:
    """One look at the disk. Every answer is remembered, so a plan rests on a single view of each file."""

    def __init__(self, ledger: Ledger, read_only: Collection[str]) -> None:
        self._ledger = ledger
        self._inspector = Inspector(ledger.saved_at_ns)
        self._actual: dict[Key, ActualState] = {}
        self._diverted: dict[str, bool] = {}
        self.write_checks = WriteChecks(read_only, self._is_our_file_or_link)
        self.documents: dict[str, Document] = {}

    def document(self, key: Key) -> Document:
        if key.path not in self.documents:
            self.documents[key.path] = (LineDocument if key.kind == LINE else JsonDocument)(key.path)
        return self.documents[key.path]

    def place_written(self, key: Key) -> str:
        """A node replaces a link that stands at its path; a part is written through one."""
        return os.path.realpath(key.path) if key.kind != NODE and os.path.islink(key.path) else key.path

    def compare(self, artifact: Artifact) -> Comparison:
        key = artifact.key
        record = self._ledger.records.get(key)
        written = record.digests if record else _NEVER
        if isinstance(artifact, Part):
            return self._compare_part(artifact, written)
        wanted, source_stamp = self._inspector.wanted(artifact, record)
        # A stamp is good enough for leaving a file alone. One that we would replace or remove is read.
        actual = self.look(key, trusts_stamp=written == {wanted})
        if actual.digest == FOLDER and not isinstance(artifact, Scratch) and self._holds_only_ours(key.path):
            actual = ActualState(None)
        return Comparison(artifact, wanted, source_stamp, actual, written, actual.digest == wanted)

    def _compare_part(self, part: Part, written: frozenset[str]) -> Comparison:
        key, actual = part.key, self.look(part.key)
        wanted, found = digest_value(part.value), self.document(key).get(key)
        comparison = Comparison(part, wanted, "", actual, written, actual.digest == wanted)
        if is_server(key):
            last = servers.recognise(found, self._ledger.records.get(key))[1] if actual.digest else {}
            is_shared = bool(actual.digest and written) and not part.is_read_back
            value = servers.with_users_settings(part.value, found, last) if is_shared else part.value
            settings = tuple((last if part.is_read_back else servers.settings_of(part.value)).items())
            wanted = servers.identity_of(value)
            comparison = Comparison(part._replace(value=value), wanted, "", actual, written, found == value, settings)
        return comparison._replace(is_declined=self.is_declined(key))

    def is_declined(self, key: Key) -> bool:
        record = self._ledger.records.get(key)
        was_there = record is not None and UNWRITTEN not in record.digests and grants_access(key)
        return was_there and self.look(key).digest is None and not self.document(key).is_blank

    def has_users_settings(self, key: Key) -> bool:
        found = self.document(key).get(key) if is_server(key) else None
        return bool(found) and servers.settings_of(found) != servers.recognise(found, self._ledger.records[key])[1]

    def look(self, key: Key, *, trusts_stamp: bool = False) -> ActualState:
        if key not in self._actual:
            self._actual[key] = self._look(key, trusts_stamp)
        return self._actual[key]

    def is_diverted(self, folder: str) -> bool:
        """Whether a link has replaced a plugin's or skill's folder that we made, here or above.

        It may lead to the very files that we copied, which look like ours and are not.
        """
        if folder not in self._diverted:
            is_ours = folder in self._ledger.folders and not self._is_our_file_or_link(folder)
            self._diverted[folder] = bool(_OF_ONE_ITEM.search(folder)) and (
                (is_ours and os.path.islink(folder)) or self.is_diverted(parent_of(folder))
            )
        return self._diverted[folder]

    def _look(self, key: Key, trusts_stamp: bool) -> ActualState:
        record = self._ledger.records.get(key)
        if key.kind != NODE:
            value = self.document(key).get(key)
            if value is MISSING:
                return ActualState(None)
            return ActualState(servers.recognise(value, record)[0] if is_server(key) else digest_value(value))
        folder = parent_of(key.path)
        if self.is_diverted(folder):
            return ActualState(SPECIAL)
        if self.write_checks.base(folder) != folder:
            return ActualState(None)
        return ActualState(*self._inspector.actual(key.path, record, trusts_stamp=trusts_stamp))

    def _is_our_file_or_link(self, path: str) -> bool:
        record = self._ledger.records.get(Key(NODE, path))
        try:
            return record is not None and self._inspector.actual(path, record)[0] in {*record.digests, EMPTIED} - {
                FOLDER
            }
        except UnreadableError:
            return False

    def _holds_only_ours(self, folder: str) -> bool:
        """Then it makes way for a file of the same name, as when a plugin's update reshapes its tree."""
        return folder in self._ledger.folders and all(
            self._is_our_file_or_link(entry.path)
            or (
                entry.is_dir(follow_symlinks=False)
                and (entry.name in (BYTECODE, STAGING) or self._holds_only_ours(entry.path))
            )
            for entry in list_folder(folder)
        )
