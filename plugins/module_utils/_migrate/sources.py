"""The sources that a home was migrated from, and whether they are still the same."""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Collection, Container, Mapping

from .._base.files import is_within
from .._model.artifacts import Claim, digest_value
from .._model.findings import HELD, OTHER, Finding, Reason, Subject
from .._model.history import SourceRecord
from .._model.options import Options
from .._reconcile.ledger import Ledger
from .._sources.setup import Setup
from .._sources.table import TOOLS
from .folders import with_folders

GONE, ELSEWHERE, REPLACED, EMPTIED, MOST = "gone", "elsewhere", "replaced", "emptied", "most"

SOURCE_GONE = Reason(
    "source_gone",
    HELD,
    "The folder is gone, so what came from it stays as it is. Skills and hook scripts that were in it no longer work. "
    "Restore it, and detach before you delete it. If it is gone for good, detach now.",
)
SOURCE_CHANGED = Reason(
    "source_changed",
    HELD,
    "{seen}, so what came from it stays as it is. To keep that for good, set the state to detached. To follow the "
    "source as it is now, confirm the removal.",
    "confirm_removal",
)
TOO_MUCH = Reason(
    "removal_stopped",
    HELD,
    "Most of what came from it is no longer there{names}, so nothing is removed. To go ahead, confirm the removal.",
    "confirm_removal",
)
# For an identity: the tool had only files outside its folder, as Claude Desktop has.
_NO_FOLDER = "none"
_SEEN = {
    ELSEWHERE: "This is another folder than {earlier}, which was migrated",
    REPLACED: "The tool has been set up anew since the migration",
    EMPTIED: "Most of the folders and files that were migrated are gone from it",
}
# The files that only a source's own folder has, in a ledger of format 1.
_IN_THE_FOLDER = re.compile(
    r"(.*)/(?:(?:commands|agents|prompts)/.*|skills|settings\.json|config\.toml|\.claude\.json)"
)


class Sources:
    def __init__(self, options: Options, ledger: Ledger, resources: Collection[str]) -> None:
        self._ledger = ledger
        self._resources = resources
        self._claims = ledger.claims()
        self._records = {**self._inferred(options), **ledger.sources}
        self._selected = options.sources
        self.options = with_folders(options, self._records)
        for key, record in self._records.items() if options.state == "detached" else ():
            # Nothing could be copied while it was gone, so detaching is done over once it is back.
            is_back = record.stopped == GONE and os.path.isdir(record.folder) and key[1] in resources
            if is_back and not self._is_emptied(key[0], record.folder):
                self._records[key] = record._replace(is_detached=False, stopped="")

    def _inferred(self, options: Options) -> dict[tuple[str, str], SourceRecord]:
        """A ledger of format 1 does not name the folders, but the user's own items lie in them."""
        records = {}
        for tool in options.locations if not self._ledger.sources else ():
            claims = [claim for claim in self._claims if claim.tool == tool]
            matches = filter(None, (_IN_THE_FOLDER.fullmatch(claim.origin) for claim in claims if not claim.project))
            others = (options.home, f"{options.home}/.agents", options.locations[tool].managed_folder)
            usual = f"{options.home}/{TOOLS[tool].folder}"
            counts = Counter(match[1] for match in matches if match[1] not in others)
            for folder, _ in counts.most_common(1):
                is_usual = _is_same(folder, usual)
                record = SourceRecord(usual if is_usual else folder, "" if is_usual else "option")
                records.update({(tool, claim.resource): record for claim in claims})
        return records

    def is_detached(self, tool: str, resource: str) -> bool:
        return (tool, resource) in self._records and self._records[tool, resource].is_detached

    @property
    def followed(self) -> list[str]:
        """The selected tools that this run reads."""
        return [tool for tool in self._selected if not all(self.is_detached(tool, it) for it in self._resources)]

    def doubts(self, setup: Setup, *, detached: bool = False) -> dict[str, str]:
        """For each source that is not as we left it, in what way. Either those that are followed, or the others."""
        found = {}
        for tool in TOOLS if detached else self._selected:
            names = [name for name in self._resources if self.is_detached(tool, name) == detached]
            records = {self._records[tool, name] for name in names if (tool, name) in self._records}
            if records and (doubt := self._doubt(tool, records, setup)):
                found[tool] = doubt
        return found

    def _doubt(self, tool: str, records: Collection[SourceRecord], setup: Setup) -> str | None:
        folder = self.options.locations[tool].folder
        if not os.path.isdir(folder):
            return GONE if not all(record.identity == _NO_FOLDER for record in records) else None
        if not all(_is_same(record.folder, folder) for record in records):
            return ELSEWHERE
        if any(record.identity not in ("", _NO_FOLDER, self._identity(tool, setup)) for record in records):
            return REPLACED
        return EMPTIED if self._is_emptied(tool, folder) else max({it.stopped for it in records} - {GONE}, default="")

    def _identity(self, tool: str, setup: Setup) -> str:
        if not os.path.isdir(self.options.locations[tool].folder):
            return _NO_FOLDER
        own = next((source.identity() for source in setup.sources if source.name == tool), "")
        return digest_value(own) if own else ""

    def _is_emptied(self, tool: str, folder: str) -> bool:
        """Deleting an item leaves its folder. Starting the tool where there was none brings none of them back."""
        tops = (folder, os.path.realpath(folder))
        origins = {
            it.origin for it in self._claims if it.tool == tool and any(is_within(it.origin, top) for top in tops)
        }
        places = {
            origin if os.path.dirname(origin) in tops else os.path.dirname(origin) for origin in origins - {*tops}
        }
        gone = sum(not os.path.lexists(place) for place in places)
        return gone * 2 > len(places) and (
            gone > 1 or not any(os.path.isfile(f"{folder}/{it}") for it in _names(folder))
        )

    def finding(self, tool: str, cause: str, names: str = "") -> Finding:
        folder = self.options.locations[tool].folder
        earlier = next((it.folder for key, it in self._records.items() if key[0] == tool and it.folder != folder), "")
        if cause == MOST:
            reason = TOO_MUCH.saying(names=f" ({names})" if names else "")
        else:
            reason = SOURCE_GONE if cause == GONE else SOURCE_CHANGED.saying(seen=_SEEN[cause].format(earlier=earlier))
        return Finding(Subject(OTHER, "source", TOOLS[tool].title, folder), reason)

    def after_migration(
        self, setup: Setup, claims: Collection[Claim], stopped: Mapping[str, str], growing: Container[str]
    ) -> dict[tuple[str, str], SourceRecord]:
        in_use = {(claim.tool, claim.resource) for claim in claims}
        records = {key: it for key, it in self._records.items() if key in in_use or it.is_detached}
        present = {source.name for source in setup.sources}
        for tool in self.followed:
            location = self.options.locations[tool]
            current = SourceRecord(location.folder, location.chosen_by, self._identity(tool, setup))
            is_known = tool in present or any(it == tool for it, _ in in_use)
            for key in ((tool, name) for name in self._resources if not self.is_detached(tool, name)):
                earlier = self._records.get(key, current)
                # Naming the same folder in another way changes nothing.
                is_same = _is_same(earlier.folder, current.folder) and earlier.identity == current.identity
                cause = stopped.get(tool, "")
                record = earlier if is_same or cause not in ("", MOST) else current
                is_remembered = cause in (MOST, EMPTIED) and (earlier.stopped or key[1] in growing)
                record = record._replace(stopped=cause if is_remembered else "")
                if self.options.state == "detached" and is_known:
                    records[key] = record._replace(is_detached=True, stopped=GONE if cause == GONE else record.stopped)
                elif key in in_use:
                    records[key] = record
        return records

    def after_rollback(self, claims: Collection[Claim]) -> dict[tuple[str, str], SourceRecord]:
        in_use = {(claim.tool, claim.resource) for claim in claims}
        return {key: it for key, it in self._ledger.sources.items() if key in in_use or key[1] not in self._resources}


def _names(folder: str) -> list[str]:
    return os.listdir(folder) if os.access(folder, os.R_OK) else []


def _is_same(folder: str, other: str) -> bool:
    return folder == other or os.path.realpath(folder) == os.path.realpath(other)
