"""A transcript in Claude Code's shape, made from agy's. Each call adds only the steps that are new."""

from __future__ import annotations

import fcntl
import os
import zlib

from ..rules import calls, fastjson, names
from . import scratch, steps
from .results import Result

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import IO, Any

    from .steps import Step

# Progress is saved this often, since agy kills a status line that takes long.
_BATCH_BYTES = 4 * 1024 * 1024
_SAMPLE_BYTES = 1024
_TOKENS = {
    "input_tokens": "input_tokens",
    "output_tokens": "output_tokens",
    "cache_read_input_tokens": "cache_read_tokens",
    "cache_creation_input_tokens": "cache_write_tokens",
}


def made_from(source: str, session_id: str, cwd: str, agent_id: str = "") -> str:
    """Returns its path, or agy's if it cannot be written. Until agy has written a step, it is empty."""
    name = names.sanitised(f"agent-{agent_id}" if agent_id else session_id)[:100] or "none"
    common = {"isSidechain": bool(agent_id), "userType": "external", "cwd": cwd, "sessionId": session_id}
    try:
        path = f"{scratch.folder(scratch.TRANSCRIPTS)}/{name}.jsonl"
        if not os.path.exists(path):
            scratch.sweep(scratch.TRANSCRIPTS)
        with open(path, "r+b", opener=scratch.private) as target:
            fcntl.flock(target, fcntl.LOCK_EX)
            if os.path.isfile(source := steps.fullest(source)):
                _update(source, target, f".{name}", {**common, **({"agentId": agent_id} if agent_id else {})})
    except OSError:
        return source
    return path


def _update(source: str, target: IO[bytes], state_name: str, common: dict[str, Any]) -> None:
    with open(source, "rb") as file:
        state = scratch.load(scratch.TRANSCRIPTS, state_name)
        # agy may rewrite its file, after /rewind or a compaction.
        if not state or state["sample"] != _sample(file, state["read"]) or state["written"] > target.seek(0, 2):
            state = {"read": 0, "written": 0, "rows": 0, "unanswered": []}
        target.truncate(target.seek(state["written"]))
        file.seek(state["read"])
        rows = _Rows(state, common, steps.is_compact(source))

        def save() -> None:
            target.flush()
            state.update(read=file.tell(), written=target.tell(), sample=_sample(file, file.tell()))
            scratch.save(scratch.TRANSCRIPTS, state_name, fastjson.line(state))

        for step in steps.forwards(file):
            try:
                target.writelines([fastjson.line(row) for row in rows.of(step)])
            except (AttributeError, LookupError, TypeError, ValueError):  # A step in a form that we do not know.
                continue
            if file.tell() - state["read"] > _BATCH_BYTES:
                save()
        if file.tell() != state["read"] or "sample" not in state:
            save()


def _sample(file: IO[bytes], end: int) -> int:
    """Of the start and the end of what was read."""
    length = min(end, _SAMPLE_BYTES)
    return zlib.crc32(os.pread(file.fileno(), length, 0) + os.pread(file.fileno(), length, end - length))


class _Rows:
    """As in Claude Code, each block of a message is a row of its own."""

    def __init__(self, state: dict[str, Any], common: dict[str, Any], is_compact: bool) -> None:
        self._state = state
        self._common = common
        self._is_compact = is_compact
        self._conversation = common.get("agentId") or common["sessionId"]
        self._uuid = f"{scratch.digest(self._conversation)}-0000-4000-8000-{{:012x}}".format

    def of(self, step: Step) -> Iterator[dict[str, Any]]:
        kind, state = step.get("type"), self._state
        if kind in (steps.PROMPT, steps.MESSAGE):
            # A subagent's task comes as a message.
            is_prompt = kind == steps.PROMPT or (self._common["isSidechain"] and not state["rows"])
            yield self._row(step, "user", {"content": steps.said_in(step)}, {} if is_prompt else {"isMeta": True})
        elif kind == steps.RESPONSE:
            yield from self._response(step)
        elif steps.is_result(step) and state["unanswered"]:
            # A result names no call, so they are paired in order.
            for use_id, call in self._calls(*state["unanswered"].pop(0)):
                result = Result(call, step)
                block = {"tool_use_id": use_id, "type": "tool_result", "content": result.error or result.text}
                details = {"toolUseResult": f"Error: {result.error}" if result.error else result.response()}
                yield self._row(step, "user", {"content": [{**block, "is_error": bool(result.error)}]}, details)

    def _response(self, step: Step) -> Iterator[dict[str, Any]]:
        number = steps.number_of(step)
        asked = self._state["unanswered"] = [
            [it.get("id") or f"{self._conversation}-{index}", {"name": it["name"], "args": self._arguments(it)}]
            for index, it in enumerate(step.get("tool_calls") or (), number + 1)
        ]
        blocks: list[dict[str, Any]] = [
            {"type": kind, kind: text}
            for kind, field in (("thinking", "thinking"), ("text", "content"))
            if (text := steps.text_of(step, field))
        ]
        blocks += [
            {"type": "tool_use", "id": use_id, "name": call.tool, "input": call.input}
            for pair in asked
            for use_id, call in self._calls(*pair)
        ]
        head = {"id": f"msg_{self._conversation}-{number}", "type": "message", "model": steps.text_of(step, "model")}
        usage = {name: step.get(field) or 0 for name, field in _TOKENS.items()}
        for block in blocks:
            message = {**head, "content": [block], "usage": usage, "stop_reason": "tool_use" if asked else "end_turn"}
            yield self._row(step, "assistant", message, {})

    def _arguments(self, tool_call: dict[str, Any]) -> dict[str, Any]:
        """The compact file has each one as JSON text."""
        arguments = dict(tool_call.get("args") or {})
        for name, value in arguments.items() if self._is_compact else ():
            if isinstance(value, str) and value.startswith(('"', "[", "{")):
                decoded = calls.decoded(value)
                arguments[name] = value if decoded is None else decoded
        return arguments

    def _calls(self, use_id: str, tool_call: dict[str, Any]) -> list[tuple[str, calls.Call]]:
        translated = calls.translate(tool_call, self._common["cwd"], {})
        return [(f"{use_id}-{position}" if position else use_id, call) for position, call in enumerate(translated)]

    def _row(self, step: Step, role: str, message: dict[str, Any], more: dict[str, Any]) -> dict[str, Any]:
        number = self._state["rows"] = self._state["rows"] + 1
        return {
            "parentUuid": self._uuid(number - 1) if number > 1 else None,
            "type": role,
            "message": {"role": role, **message},
            "uuid": self._uuid(number),
            "timestamp": steps.text_of(step, "created_at"),
            **more,
            **self._common,
        }
