"""Reads agy's transcript: one JSON object on each line, for each step. Google publishes no schema for it."""

from __future__ import annotations

import os

from ..rules import fastjson

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import IO, Any

    Step = dict[str, Any]

PROMPT, RESPONSE, MESSAGE = "USER_INPUT", "PLANNER_RESPONSE", "SYSTEM_MESSAGE"
_COMPACT, _FULL = "transcript.jsonl", "transcript_full.jsonl"
# Of a longer line only the start is read, which keeps memory low.
_LONGEST_LINE = 2 * 1024 * 1024
_TAILS = (16 * 1024, 256 * 1024, 2 * _LONGEST_LINE)


def fullest(path: str) -> str:
    """The compact file cuts long fields short, and the one beside it does not."""
    full = path.removesuffix(_COMPACT) + _FULL
    return full if is_compact(path) and os.path.isfile(full) else path


def is_compact(path: str) -> bool:
    return os.path.basename(path) == _COMPACT


def forwards(file: IO[bytes]) -> Iterator[Step]:
    """From where the file stands. It ends before a line that agy is still writing, and leaves the file there."""
    while True:
        start = file.tell()
        line = rest = file.readline(_LONGEST_LINE)
        while rest and not rest.endswith(b"\n"):
            rest = file.readline(_LONGEST_LINE)
        if not rest:
            file.seek(start)
            return
        if step := _parsed(line if line is rest else line.partition(b',"content":')[0] + b"}"):
            yield step


def first(path: str, count: int) -> list[Step]:
    try:
        with open(fullest(path), "rb") as file:
            return [step for _number, step in zip(range(count), forwards(file))]
    except OSError:
        return []


def backwards(path: str) -> Iterator[Step]:
    """The last steps, newest first; none if the file is missing or in another format."""
    try:
        with open(fullest(path), "rb") as file:
            end = size = file.seek(0, os.SEEK_END)
            for length in _TAILS:
                start = file.seek(max(0, size - length))
                lines = file.read(max(0, end - start)).split(b"\n")
                # The first line may have begun earlier.
                end = start + len(lines.pop(0)) if start else 0
                yield from filter(None, map(_parsed, reversed(lines)))
    except OSError:
        return


def last_responses(path: str, count: int) -> list[Step]:
    responses = (step for step in backwards(path) if step.get("type") == RESPONSE)
    return [step for _number, step in zip(range(count), responses)]


def at(path: str, index: int) -> Step | None:
    """None if that step has not ended, or is not on the disk yet. Steps may be written out of order."""
    for step in backwards(path):
        if number_of(step) == index and is_result(step):
            return None if step.get("status") == "RUNNING" else step
        if number_of(step) < index and not is_result(step):
            break
    return None


def is_result(step: Step) -> bool:
    """A tool's step has the type GENERIC, or one of its own."""
    return step.get("source") == "MODEL" and step.get("type") != RESPONSE


def number_of(step: Step) -> int:
    return step["step_index"] if isinstance(step.get("step_index"), int) else 0


def text_of(step: Step, field: str = "content") -> str:
    return step[field] if isinstance(step.get(field), str) else ""


def said_in(step: Step) -> str:
    """A prompt or a message, without what agy wraps it in."""
    tag = "USER_REQUEST" if step.get("type") == PROMPT else MESSAGE
    text = text_of(step)
    if f"</{tag}>" in text:
        before = text.rpartition(f"</{tag}>")[0]
        text = before.partition(f"<{tag}>\n")[2] or before.partition(f"<{tag}>")[2]
    return (text.partition(" content=")[2] if tag == MESSAGE and text.startswith("[Message]") else text).strip()


def _parsed(line: bytes) -> Step | None:
    try:
        return fastjson.loads(line.decode(errors="replace")) if line.startswith(b"{") else None
    except (ValueError, RecursionError):
        return None
