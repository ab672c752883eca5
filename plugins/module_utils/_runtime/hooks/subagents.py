"""Whose subagent a conversation is, and of which type. agy's payloads do not say, so each launch is noted."""

from __future__ import annotations

import time

from ..rules import fastjson
from . import scratch, steps

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ..rules.calls import Call

_LAUNCH = "launch-"
_RECENT_SECONDS, _TOGETHER_SECONDS = 600, 2
_PROMPT_START = 500
_FIRST_STEPS = 4
_FACTS = ("session", "transcript", "type")


def note_launch(calls: list[Call], session: str, transcript: str, folder: str) -> None:
    shared = {"session": session, "transcript": transcript, "folder": folder, "time": time.time()}
    for position, call in enumerate(calls):
        prompt = str(call.input.get("prompt", "")).strip()[:_PROMPT_START]
        launch = {**shared, "type": call.input.get("subagent_type", ""), "prompt": prompt}
        scratch.save(scratch.NOTES, f"{_LAUNCH}{time.time_ns()}-{position}", fastjson.line(launch))


def launch_of(conversation: str, transcript: str, folder: str) -> dict[str, str]:
    """The parent's `session` and `transcript`, and the `type`. What could be one of several is left out."""
    note = f"agent-{scratch.digest(conversation)}"
    if known := scratch.load(scratch.NOTES, note):
        return dict(known)
    names = (name for name in scratch.sweep(scratch.NOTES) if name.startswith(_LAUNCH))
    launches = {name: launch for name in names if (launch := scratch.load(scratch.NOTES, name))}
    task = "\n".join(map(steps.text_of, steps.first(transcript, _FIRST_STEPS)))
    named = {name: it for name, it in launches.items() if it["prompt"] and it["prompt"] in task}
    if not named:
        # A subagent's transcript is not there yet when it starts, so it is one of those that were launched last.
        here = [it for it in launches.values() if it["folder"] == folder and time.time() - it["time"] < _RECENT_SECONDS]
        return _agreed([it for it in here if here[-1]["time"] - it["time"] < _TOGETHER_SECONDS])
    # The task names its sender, and one prompt may be part of another.
    fit = {name: (it["session"] in task, len(it["prompt"])) for name, it in named.items()}
    best = [name for name in named if fit[name] == max(fit.values())]
    facts = _agreed([named[name] for name in best])
    if scratch.save(scratch.NOTES, note, fastjson.line(facts)) and len(best) == 1:
        scratch.load(scratch.NOTES, best[0], remove=True)
    return facts


def _agreed(launches: list[dict[str, Any]]) -> dict[str, str]:
    return {fact: launches[0][fact] for fact in _FACTS if len({str(it[fact]) for it in launches}) == 1}
