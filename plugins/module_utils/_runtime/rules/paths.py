"""The paths in Read and Edit rules: gitignore patterns under one of four anchors."""

from __future__ import annotations

import os

from . import wildcards
from .session import below

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .permissions import Rule


class Places:
    """The folders that `~/x`, `/x` and `x` start from."""

    def __init__(self, home: str, anchors: list[str], current: list[str]) -> None:
        self.home = home
        self.anchors = anchors
        self.current = current


class Pattern:
    """One line of a gitignore file. As in Claude Code, case is ignored and `x/**` covers `x` itself."""

    def __init__(self, text: str) -> None:
        self.exempts = text.startswith("!")
        text = text.removeprefix("!").removeprefix("./").lower().removesuffix("/**")
        self._folders_only = text.endswith("/")
        self._segments = [segment for segment in text.split("/") if segment] or ["**"]
        if "/" not in text.rstrip("/"):
            self._segments.insert(0, "**")
        if self._segments[-1] == "**":
            self._segments.append("*")

    def depths(self, parts: list[str], is_folder: bool) -> list[int]:
        """Each n for which the first n parts of a path match, in ascending order."""
        reached = [0]
        for segment in self._segments:
            if not reached:
                break
            if segment == "**":
                reached = list(range(reached[0], len(parts) + 1))
            else:
                reached = [n + 1 for n in reached if n < len(parts) and _segment_matches(segment, parts[n])]
        return [n for n in reached if n < len(parts) or is_folder or not self._folders_only]


class PathRules:
    """The rules of one list that are about one kind of access, in their order."""

    def __init__(self, rules: list[Rule], places: Places) -> None:
        relative: list[tuple[Pattern, Rule]] = []
        self._groups = [(_with_real(places.current), relative)]
        self._whole: list[tuple[list[str], Rule]] = []
        for rule in rules:
            text = (rule.specifier or "").strip()
            if not text.startswith(("/", "~/")) and text != "~":
                relative.append((Pattern(text), rule))
                continue
            starts, pattern = _anchored(text, places)
            if pattern in ("", "**"):
                self._whole.append((starts, rule))
            else:
                self._groups.append((starts, [(Pattern(f"/{pattern}"), rule)]))

    def covering(self, path: str) -> Rule | None:
        """The rule that covers the path, as it is spelled or where its links lead."""
        is_folder = os.path.isdir(path)
        for spelling in _with_real([path]):
            for starts, rule in self._whole:
                if any(below(spelling, start) is not None for start in starts):
                    return rule
            for starts, patterns in self._groups:
                for inner in filter(None, (below(spelling, start) for start in starts)):
                    if deciding := _deciding(patterns, inner.split("/"), is_folder):
                        return deciding
        return None


def _deciding(patterns: list[tuple[Pattern, Rule]], parts: list[str], is_folder: bool) -> Rule | None:
    """At each depth the last match decides, and nothing inside a covered folder can be exempted."""
    decided: dict[int, Rule | None] = {}
    for pattern, rule in patterns:
        decided.update(dict.fromkeys(pattern.depths(parts, is_folder), None if pattern.exempts else rule))
    return next((rule for _depth, rule in sorted(decided.items()) if rule), None)


def _anchored(text: str, places: Places) -> tuple[list[str], str]:
    """Where the literal start of a rule leads, through links too, and the pattern that is left."""
    roots = ["/"] if text.startswith("//") else places.anchors if text.startswith("/") else [places.home]
    segments = text.removeprefix("~").lstrip("/").split("/")
    literal = next((n for n, segment in enumerate(segments) if set(segment) & set("*?[\\")), len(segments))
    targets = _with_real([os.path.join(root, *segments[:literal]) for root in roots])
    return targets, "/".join(segments[literal:])


def _with_real(paths: list[str]) -> list[str]:
    """The paths as spelled and with links followed, in lower case."""
    spellings = []
    for path in paths:
        # normpath keeps two leading slashes, and realpath refuses a null character.
        path = "/" + path.lstrip("/").replace("\0", "")
        spellings += [os.path.normpath(path).lower(), os.path.realpath(path).lower()]
    return list(dict.fromkeys(spellings))


def _segment_matches(segment: str, name: str) -> bool:
    if "?" not in segment and "[" not in segment and "\\" not in segment:
        return wildcards.matches(segment, name)
    from fnmatch import fnmatchcase  # Slow to import, and seldom needed.

    # The exact name counts too: people write app/[id]/page.tsx without escaping it.
    return segment == name or fnmatchcase(name, _for_fnmatch(segment))


def _for_fnmatch(segment: str) -> str:
    """fnmatch has no backslash, and negates a set only with `!`."""
    pieces = []
    characters = iter(segment.replace("[^", "[!"))
    for character in characters:
        literal = next(characters, "\\") if character == "\\" else ""
        pieces.append(f"[{literal}]" if literal in ("*", "?", "[") else literal or character)
    return "".join(pieces)
