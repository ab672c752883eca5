"""Which of agy's files still lead into the folder of a source tool."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from typing import Any

from .._base.files import is_within
from .._model.options import Options
from .._reconcile.ledger import Ledger
from .._sources.mentions import Mentions

_MOST_HOPS = 40


class SourceFolders:
    def __init__(self, options: Options) -> None:
        self._folders = {tool: os.path.realpath(options.locations[tool].folder) for tool in options.sources}
        self._mentions = {folder: Mentions(options, tool) for tool, folder in self._folders.items()}
        self.needed_by: dict[str, set[str]] = {folder: set() for folder in self._folders.values()}
        # Detaching leaves these as they are.
        self.users_scripts: set[str] = set()

    def holding(self, path: str) -> list[str]:
        """The folders that the path leads into, or through: a link in one is lost with it."""
        stops = [os.path.realpath(path)]
        for _hop in range(_MOST_HOPS):
            if not os.path.islink(path):
                break
            path = os.path.join(os.path.dirname(path), os.readlink(path)).rstrip("/")
            stops.append(os.path.join(os.path.realpath(os.path.dirname(path)), os.path.basename(path)))
        return [
            folder
            for folder, mention in self._mentions.items()
            if mention.pattern.match(path) or any(is_within(stop, folder) for stop in stops)
        ]

    def named_in(self, texts: Iterable[str]) -> list[str]:
        text = "\n".join(texts)
        return [
            folder
            for folder, mention in self._mentions.items()
            if mention.may_be_in(text) and mention.pattern.search(text)
        ]

    def existing(self) -> list[str]:
        return [tool for tool, folder in self._folders.items() if os.path.isdir(folder)]

    def as_result(
        self, recorded: Ledger, left_behind: Mapping[str, list[str]], *, is_healthy: bool
    ) -> dict[str, dict[str, Any]]:
        result = {}
        for tool, folder in self._folders.items():
            scripts = sorted(self.needed_by[folder] & self.users_scripts)
            count = len(self.needed_by[folder]) - len(scripts)
            # A file that could not be checked may lead there too.
            reasons = [] if is_healthy and recorded.records else ["This home is not yet migrated and healthy."]
            reasons += [f"It is used by {count} of agy's files: set the state to detached."] if count else []
            reasons += [f"agy runs {script}, which names it: change that script." for script in scripts]
            reasons += left_behind.get(tool, ())
            result[tool] = {
                "path": folder,
                "exists": os.path.isdir(folder),
                "detached": tool in recorded.detached_tools(),
                "needed_by": sorted(self.needed_by[folder]),
                "keep_because": reasons,
                "can_be_deleted": not reasons,
            }
        return result
