"""Values out of JSON and frontmatter, where anything may stand in any place."""

from __future__ import annotations

from typing import Any


def as_map(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def as_list(value: Any) -> list[Any]:
    """A lone value is a list of one."""
    return value if isinstance(value, list) else [] if value is None else [value]


def as_strings(value: Any) -> list[str]:
    return [item for item in as_list(value) if isinstance(item, str)]


def as_text(value: Any) -> str:
    """A scalar as JSON spells it; "" for anything else."""
    if isinstance(value, bool):
        return "true" if value else "false"
    return str(value) if isinstance(value, (str, int, float)) else ""


def printable(text: str) -> str:
    """One line, with control and direction characters spelt out, so that a name cannot drive a terminal."""
    return text if text.isprintable() else "".join(it if it.isprintable() else ascii(it)[1:-1] for it in text)


def as_flag(value: Any) -> bool | None:
    spelling = as_text(value).strip().lower()
    return (
        True if spelling in ("true", "yes", "on", "1") else False if spelling in ("false", "no", "off", "0") else None
    )
