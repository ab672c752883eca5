"""Claude Code's names for tools."""

from __future__ import annotations

from . import wildcards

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


def found_in(expression: str, name: str) -> bool:
    """Whether a JavaScript regular expression matches anywhere in the name. An invalid one never does."""
    branches = [f".*{branch}.*".removeprefix(".*^").removesuffix("$.*") for branch in expression.split("|")]
    # Nearly all matchers are names joined by `.*`, and those are spared the slow import of `re`.
    if all(is_plain(piece) for branch in branches for piece in branch.split(".*")):
        return any(wildcards.fits(branch.split(".*"), name) for branch in branches)
    import re

    # Python has flags such as `(?i)`, and to JavaScript they are an error.
    if re.search(r"\(\?[a-zA-Z]+\)", expression):
        return False
    try:
        return re.search(re.sub(r"\(\?<(?![=!])", "(?P<", expression), name) is not None
    except re.error:
        return False


def selects(matcher: str, name: str) -> bool:
    """Whether a Claude hook matcher is for the name."""
    listed = listed_in(matcher)
    return matcher in ("", "*") or (found_in(matcher, name) if listed is None else name in listed)
