"""The folders that a session works in, and the files that Claude Code asks about whatever the rules allow."""

from __future__ import annotations

import os

from .session import below

# These configure tools that run code. So do many names that start with a dot, so few of those are approved.
_PROTECTED = ("bunfig.toml", "lefthook", "pyrightconfig.json", "gradle-wrapper.properties", "maven-wrapper.properties")


class Workspace:
    def __init__(self, folders: list[str]) -> None:
        self._folders = list({spelling for folder in folders for spelling in _spellings(folder)})

    def holds(self, path: str) -> bool:
        """Both as it is spelled and where its links lead."""
        return all(self._inner(spelling) is not None for spelling in _spellings(path))

    def is_protected(self, path: str) -> bool:
        return any(map(self._is_protected, _spellings(path)))

    def _is_protected(self, path: str) -> bool:
        if path.count("/") < 2 or any(below(folder, path) is not None for folder in self._folders):
            return True
        names = (self._inner(path) or path).lower().split("/")
        # These can stand for another name: to the shell, or on some disks.
        is_uncertain = any(name.endswith((".", " ")) or set(name) & set("~$`*?[{") for name in names)
        is_hidden = any(name.startswith(".") and not _is_ordinary(name) for name in names)
        is_in_a_tool = not {".git", ".claude"}.isdisjoint(path.lower().split("/"))
        return is_uncertain or is_hidden or is_in_a_tool or names[-1].startswith(_PROTECTED)

    def _inner(self, path: str) -> str | None:
        found = [inner for folder in self._folders if (inner := below(path, folder)) is not None]
        return max(found, key=len, default=None)


def _is_ordinary(name: str) -> bool:
    return name in (".env", ".gitignore", ".github") or name.startswith(".env.")


def _spellings(path: str) -> tuple[str, str]:
    path = path.replace("\0", "")
    return os.path.normpath(path), os.path.realpath(path)
