"""Patterns in which `*` stands for any text, matched without compiling or backtracking."""

from __future__ import annotations


def fits(pieces: list[str], text: str) -> bool:
    """Whether the text is these literal pieces with anything between them."""
    if len(pieces) == 1:
        return text == pieces[0]
    position, end = len(pieces[0]), len(text) - len(pieces[-1])
    if position > end or not text.startswith(pieces[0]) or not text.endswith(pieces[-1]):
        return False
    for piece in pieces[1:-1]:
        position = text.find(piece, position, end)
        if position < 0:
            return False
        position += len(piece)
    return True


def matches(pattern: str, text: str) -> bool:
    return fits(pattern.split("*"), text)
