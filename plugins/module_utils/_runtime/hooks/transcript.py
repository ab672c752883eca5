"""The end of agy's transcript, which holds what a Stop hook needs and its payload lacks."""

from __future__ import annotations

import os

from ..rules import fastjson

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_TAIL_BYTES = 512 * 1024


def last_responses(path: str, count: int) -> list[dict[str, Any]]:
    """Up to `count` of the model's responses, newest first; none if the file is missing or in another format."""
    try:
        with open(path, "rb") as file:
            file.seek(max(0, os.path.getsize(path) - _TAIL_BYTES))
            lines = file.read().split(b"\n")
    except OSError:
        return []
    responses: list[dict[str, Any]] = []
    for line in reversed(lines):
        if len(responses) < count and line.startswith(b"{") and b'"PLANNER_RESPONSE"' in line:
            try:
                step = fastjson.loads(line.decode(errors="replace"))
            except ValueError:
                continue
            if step.get("type") == "PLANNER_RESPONSE":
                responses.append(step)
    return responses
