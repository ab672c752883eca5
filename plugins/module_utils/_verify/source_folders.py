"""Which of agy's files still lead into the folder of a source tool."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from typing import Any

from .._base.files import is_within
from .._model.options import Options
from .._sources.table import TOOLS

_MOST_HOPS = 40


class SourceFolders:
    def __init__(self, options: Options) -> None:
        self._folders = {tool: os.path.realpath(options.locations[tool].folder) for tool in options.sources}
        self._mentions = {folder: _mention(options, tool, folder) for tool, folder in self._folders.items()}
        self.needed_by: dict[str, set[str]] = {folder: set() for folder in self._folders.values()}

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
            if mention.match(path) or any(is_within(stop, folder) for stop in stops)
        ]

    def named_in(self, texts: Iterable[str]) -> list[str]:
        text = "\n".join(texts)
        return [folder for folder, mention in self._mentions.items() if mention.search(text)]

    def as_result(self, *, is_sound: bool) -> dict[str, dict[str, Any]]:
        """A file that could not be checked may lead there too, so only a sound migration frees a folder."""
        return {
            tool: {
                "path": folder,
                "exists": os.path.isdir(folder),
                "needed_by": sorted(self.needed_by[folder]),
                "can_be_deleted": is_sound and not self.needed_by[folder],
            }
            for tool, folder in self._folders.items()
        }


def _mention(options: Options, tool: str, folder: str) -> re.Pattern[str]:
    """The folder as a command line or a text would spell it."""
    variable = TOOLS[tool].variable
    spellings = [folder, f"${variable}", f"${{{variable}}}"]
    homes = (options.home, options.home_as_given, "~", "$HOME", "${HOME}", '$HOME"', '${HOME}"')
    for path in (folder, f"{options.home}/{TOOLS[tool].folder}"):
        if is_within(path, options.home) and os.path.realpath(path) == folder:
            spellings += [home + path[len(options.home) :] for home in homes]
    return re.compile(f"(?:{'|'.join(map(re.escape, spellings))})(?![\\w.-])")
