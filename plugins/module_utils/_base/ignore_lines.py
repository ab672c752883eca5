"""A quick guess at which folders git may ignore, so that git is asked about few."""

from __future__ import annotations

import os
import re
from contextlib import suppress
from fnmatch import translate

from .errors import UnreadableError
from .files import MAX_TEXT_BYTES, read_bytes

# Past this, a folder that only a further pattern ignores is walked like any other.
_MOST_GLOBS = 200


class IgnoredNames:
    """The last step of each line in a repository's ignore files, wherever the file stands."""

    def __init__(self) -> None:
        self._names: set[str] = set()
        self._globs: dict[str, None] = {}
        self._pattern = re.compile("(?!)")

    def learn(self, path: str) -> None:
        text = ""
        with suppress(UnreadableError):
            text = os.fsdecode(read_bytes(path, MAX_TEXT_BYTES) or b"").removeprefix("\ufeff")
        lines = (line.strip() for line in text.splitlines())
        names = {it.rstrip("/").rpartition("/")[2] for it in lines if it and not it.startswith(("#", "!"))}
        # Any character stands for a set. Python 3.9 raises an error on a range such as [a-Z], which git takes.
        names = {re.sub(r"\[(?:[^][]*\])?", "?", it) for it in names}
        globs = [it for it in sorted(names - self._globs.keys()) if "*" in it or "?" in it]
        self._names |= names
        if globs and len(self._globs) < _MOST_GLOBS:
            self._globs.update(dict.fromkeys(globs[:_MOST_GLOBS]))
            self._pattern = re.compile("|".join(map(translate, self._globs)))

    def may_hold(self, name: str) -> bool:
        return name in self._names or self._pattern.match(name) is not None
