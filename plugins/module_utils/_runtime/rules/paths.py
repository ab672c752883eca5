"""The paths in Read and Edit rules: gitignore patterns under one of four anchors."""

from __future__ import annotations

import os

from . import wildcards
from .session import below, folded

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
        text = folded(text.removeprefix("!").removeprefix("./")).removesuffix("/**")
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
        # Where a name in a relative rule leads, if it is a link, and that name's own path.
        self._links: list[tuple[str, str]] = []
        for rule in rules:
            text = (rule.specifier or "").strip()
            if not text.startswith(("/", "~/")) and text != "~":
                relative.append((Pattern(text), rule))
                if literal := _split(text)[0]:
                    named = (os.path.normpath(f"{folder}/{literal}") for folder in places.current)
                    self._links += [(_with_real([it])[-1], folded(it)) for it in named if os.path.islink(it)]
                continue
            starts, pattern = _anchored(text, places)
            if pattern in ("", "**"):
                self._whole.append((starts, rule))
            else:
                self._groups.append((starts, [(Pattern(f"/{pattern}"), rule)]))

    def covering(self, path: str) -> Rule | None:
        """The rule that covers the path, as it is spelled or where its links lead."""
        is_folder = os.path.isdir(path)
        spellings = _with_real([path])
        inners = ((name, below(spellings[-1], target)) for target, name in self._links)
        for spelling in (*spellings, *(f"{name}/{inner}".rstrip("/") for name, inner in inners if inner is not None)):
            for starts, rule in self._whole:
                if any(below(spelling, start) is not None for start in starts):
                    return rule
            for starts, patterns in self._groups:
                for inner in filter(None, (below(spelling, start) for start in starts)):
                    if deciding := _deciding(patterns, inner.split("/"), is_folder):
                        return deciding
        return None


def allows(rule: Rule, path: str, places: Places) -> bool:
    """An allow rule has to cover the path both as it is spelled and where its links lead."""
    text = (rule.specifier or "").strip()
    if text.startswith(("/", "~/")):
        roots, text = _roots(text, places), "/" + text.removeprefix("~").lstrip("/")
    else:
        # Unlike in a deny rule, `x/**` is the x at the top only.
        roots, text = places.current, "/" + text.removeprefix("./") if "/" in text.rstrip("/") else text
    pattern = Pattern("**" if text == "/**" else text)
    # Nor does it cover x itself.
    least = len(text.strip("/").split("/")) if text.endswith("/**") else 1

    def covers(spelling: str) -> bool:
        inners = (inner.split("/") for root in _with_real(roots) if (inner := below(spelling, root)))
        return any(len(parts) >= least and pattern.depths(parts, False) for parts in inners)

    return not pattern.exempts and text != "/" and all(map(covers, _with_real([path])))


def _deciding(patterns: list[tuple[Pattern, Rule]], parts: list[str], is_folder: bool) -> Rule | None:
    """At each depth the last match decides, and nothing inside a covered folder can be exempted."""
    decided: dict[int, Rule | None] = {}
    for pattern, rule in patterns:
        decided.update(dict.fromkeys(pattern.depths(parts, is_folder), None if pattern.exempts else rule))
    return next((rule for _depth, rule in sorted(decided.items()) if rule), None)


def _anchored(text: str, places: Places) -> tuple[list[str], str]:
    """Where the literal start of a rule leads, through links too, and the pattern that is left."""
    literal, pattern = _split(text.removeprefix("~").lstrip("/"))
    return _with_real([os.path.join(root, literal) for root in _roots(text, places)]), pattern


def _roots(text: str, places: Places) -> list[str]:
    return ["/"] if text.startswith("//") else places.anchors if text.startswith("/") else [places.home]


def _split(text: str) -> tuple[str, str]:
    """The literal segments at the start of a pattern, and the rest."""
    segments = text.replace("\0", "").split("/")
    literal = next((n for n, segment in enumerate(segments) if set(segment) & set("*?[\\")), len(segments))
    return "/".join(segments[:literal]), "/".join(segments[literal:])


def _with_real(paths: list[str]) -> list[str]:
    """The paths as spelled and with links followed, folded."""
    spellings = []
    for path in paths:
        # normpath keeps two leading slashes, and realpath refuses a null character.
        path = "/" + path.lstrip("/").replace("\0", "")
        spellings += [folded(os.path.normpath(path)), folded(os.path.realpath(path))]
    return list(dict.fromkeys(spellings))


def _segment_matches(segment: str, name: str) -> bool:
    if "?" not in segment and "[" not in segment and "\\" not in segment:
        return wildcards.matches(segment, name)
    import re
    from fnmatch import fnmatchcase  # Slow to import, and seldom needed.

    # The exact name counts too: people write app/[id]/page.tsx without escaping it.
    try:
        return segment == name or fnmatchcase(name, _for_fnmatch(segment))
    except re.error:  # Python 3.9 refuses a backward range, as in [user-id].
        return False


def _for_fnmatch(segment: str) -> str:
    """fnmatch has no backslash, and negates a set only with `!`."""
    pieces = []
    characters = iter(segment.replace("[^", "[!"))
    for character in characters:
        literal = next(characters, "\\") if character == "\\" else ""
        pieces.append(f"[{literal}]" if literal in ("*", "?", "[") else literal or character)
    return "".join(pieces)
