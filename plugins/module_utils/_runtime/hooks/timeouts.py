"""How long a hook may run. The dispatcher enforces it, and agy is told to wait longer."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

ONE_DAY = 86400


def time_limit(event: str, handler: Mapping[str, Any]) -> float:
    """In seconds. The cap keeps a value meant as milliseconds within what agy and the system can count."""
    if handler.get("async"):
        return ONE_DAY
    seconds = handler.get("timeout")
    if isinstance(seconds, (int, float)) and seconds > 0:
        return min(seconds, ONE_DAY)
    return 30 if event == "UserPromptSubmit" else 600
