"""Claude Code's names for tools."""

from __future__ import annotations

READING_TOOLS = ("Read", "Grep", "Glob", "LS")
WRITING_TOOLS = ("Edit", "Write", "MultiEdit")

_PLAIN = frozenset("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-")


def canonical(tool: str) -> str:
    return "Agent" if tool == "Task" else tool


def is_plain(text: str, also: str = "") -> bool:
    """Whether the text has only the characters of a tool name, and those in `also`."""
    return set(text) - _PLAIN <= set(also)


def sanitised(name: str, filler: str = "_") -> str:
    """A server's or tool's name as it appears in `mcp__<server>__<tool>`."""
    return "".join(character if character in _PLAIN else filler for character in name)


def listed_in(matcher: str) -> list[str] | None:
    """The exact names that a Claude hook matcher lists, or None if it is a regular expression."""
    if not is_plain(matcher, also=" ,|"):
        return None
    return [canonical(name.strip()) for name in matcher.replace(",", "|").split("|") if name.strip()]
