"""Lists of globs, as people write them in frontmatter and settings."""

from __future__ import annotations

import re

MAX_EXPANSIONS = 1000
MAX_GLOB_CHARACTERS = 1000
_INNERMOST_BRACES = re.compile(r"\{([^{}]*)\}")


def split_list(text: str, separators: str = ",", brackets: str = "{}") -> list[str]:
    """Split at the separators that stand outside brackets."""
    parts, start, depth = [], 0, 0
    for position, character in enumerate(text):
        depth = max(0, depth + (character == brackets[0]) - (character == brackets[1]))
        if character in separators and not depth:
            parts.append(text[start:position])
            start = position + 1
    return [part.strip() for part in (*parts, text[start:]) if part.strip()]


def expand_braces(pattern: str) -> list[str]:
    """`*.{a,b}` is `*.a` and `*.b`. Past a limit, each remaining group becomes `*`."""
    patterns = [pattern]
    room = MAX_EXPANSIONS if len(pattern) <= MAX_GLOB_CHARACTERS else 0
    while len(patterns) < room and _INNERMOST_BRACES.search("\n".join(patterns)):
        expanded = list(dict.fromkeys(choice for each in patterns for choice in _expand_once(each)))
        if expanded == patterns:
            break
        patterns = expanded
    return [_INNERMOST_BRACES.sub("*", each) for each in patterns]


def _expand_once(pattern: str) -> list[str]:
    group = _INNERMOST_BRACES.search(pattern)
    if not group:
        return [pattern]
    return [pattern[: group.start()] + choice.strip() + pattern[group.end() :] for choice in group[1].split(",")]
