"""Runs a Claude Code status line under agy, with its input in the shape that it expects."""

from __future__ import annotations

import os
import sys
from contextlib import suppress

from .programs import become
from .rules import fastjson, tools

_NO_COST = ("total_cost_usd", "total_duration_ms", "total_api_duration_ms", "total_lines_added", "total_lines_removed")


def adapted(payload: dict[str, object]) -> dict[str, object]:
    """What agy sends under the same name stays. Scripts do sums with the cost, so that is zero and not missing."""

    def part(name: str) -> dict[str, object]:
        value = payload.get(name)
        return value if isinstance(value, dict) else {}

    cwd = payload.get("cwd") or part("workspace").get("current_dir") or os.getcwd()
    model = part("model").get("display_name") or part("model").get("id") or payload.get("model") or ""
    return {
        "session_id": payload.get("conversation_id", ""),
        "output_style": {"name": "default"},
        "exceeds_200k_tokens": False,
        **payload,
        "cwd": cwd,
        "model": {"id": model, "display_name": model, **part("model")},
        "workspace": {"current_dir": cwd, "project_dir": cwd, "added_dirs": [], **part("workspace")},
        "cost": {**dict.fromkeys(_NO_COST, 0), "total_cost_usd": part("cost").get("total_usd", 0), **part("cost")},
    }


def _transcript(fields: dict[str, object]) -> str:
    from .hooks import transcript

    session, given = str(fields["session_id"]), str(fields.get("transcript_path") or "")
    # agy has been seen to name the desktop app's folder here instead of its own.
    own = os.path.expanduser(f"~/.gemini/antigravity-cli/brain/{session}/.system_generated/logs/transcript.jsonl")
    return transcript.made_from(given if os.path.isfile(given) else own, session, str(fields["cwd"]))


def main(command: str, *reads: str) -> None:
    payload = fastjson.load(0)
    fields = adapted(payload if isinstance(payload, dict) else {})
    data = fastjson.line({**fields, **({"transcript_path": _transcript(fields)} if tools.TRANSCRIPT in reads else {})})
    reader, writer = os.pipe()
    if not os.fork():
        # The script may read little or none of it, and a pipe holds only so much.
        os.close(reader)
        os.close(1)
        with suppress(BrokenPipeError), open(writer, "wb") as pipe:
            pipe.write(data)
        os._exit(0)
    os.dup2(reader, 0)
    cause = become(["/bin/sh", "-c", command], {"CLAUDE_PROJECT_DIR": os.getcwd(), **os.environ})
    sys.exit(f"agy-migrate: cannot start the status line: {cause}")
