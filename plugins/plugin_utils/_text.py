"""Words for people, made from text that a host may have chosen."""

from __future__ import annotations

from collections.abc import Sequence


def printable(text: str) -> str:
    """One line, with control and direction characters spelt out, so that a name cannot drive a terminal."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def some(names: Sequence[str], limit: int) -> str:
    rest = len(names) - limit
    return ", ".join(names[:limit]) + (f" and {rest} more" if rest > 0 else "")
