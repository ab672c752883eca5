"""Starts handlers with the input and the variables that Claude Code gives them, and reads their answers."""

from __future__ import annotations

import os

from ..rules import fastjson, tools
from . import processes, scratch, verdicts
from .answers import messages
from .codex import is_from_codex
from .pending import shortened
from .timeouts import time_limit

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .handlers import Handler, Hooks, Job
    from .verdicts import Verdict

_PLACEHOLDERS = ("CLAUDE_PROJECT_DIR", "CLAUDE_PLUGIN_ROOT", "CLAUDE_PLUGIN_DATA")


def run(hooks: Hooks, event: str, jobs: list[Job]) -> list[Verdict]:
    for job in jobs:
        if job[0].get("async") and processes.detach():
            try:
                hooks.pending.add(messages(_finish(hooks, event, [job]), ("context", "notice")))
            finally:
                os._exit(0)
    awaited = iter(_finish(hooks, event, [job for job in jobs if not job[0].get("async")]))
    return [verdicts.Verdict() if handler.get("async") else next(awaited) for handler, _fields in jobs]


def _finish(hooks: Hooks, event: str, jobs: list[Job]) -> list[Verdict]:
    started = [_start(hooks, event, handler, fields) for handler, fields in jobs]
    processes.wait(started)
    found = [verdicts.read(event, job[0], it.status, *it.output()) for job, it in zip(jobs, started)]
    for verdict in found:
        verdict.context = shortened(verdict.context)
    return found


def _start(hooks: Hooks, event: str, handler: Handler, fields: dict[str, Any]) -> processes.Process:
    folder = next(filter(os.path.isdir, (hooks.session.cwd, hooks.project_dir(handler), "/")))
    environment = {**_environment(hooks, event, handler), "PWD": folder}
    stdin = fastjson.line({**_common_fields(hooks, event, handler), **fields})
    seconds = time_limit(event, handler)
    if "url" in handler:
        from . import web

        limits: Handler = next(
            (it for it in handler.get("project_limits", ()) if hooks.session.starts_in(it["project"])), {}
        )
        inherited = {**_inherited(hooks, handler), **(handler.get("env") or {})}
        return processes.Process(lambda: web.post({**handler, **limits}, inherited, stdin), folder, b"", seconds)
    arguments = _arguments(handler, environment)
    return processes.Process(lambda: processes.execute(arguments, environment), folder, stdin, seconds)


def _inherited(hooks: Hooks, handler: Handler) -> dict[str, str]:
    environment = {**os.environ, **(handler.get("settings_env") or {})}
    for override in handler.get("project_env") or ():
        environment.update(override["env"] if hooks.session.starts_in(override["project"]) else {})
    return environment


def _environment(hooks: Hooks, event: str, handler: Handler) -> dict[str, str]:
    environment = _inherited(hooks, handler)
    if not is_from_codex(handler):
        environment.update(CLAUDECODE="1", CLAUDE_CODE_SESSION_ID=hooks.session_id)
        environment["CLAUDE_PROJECT_DIR"] = hooks.project_dir(handler)
        if event == "SessionStart":
            # Nothing can set variables for agy's commands, but a script that tries should not fail.
            environment["CLAUDE_ENV_FILE"] = os.devnull
    return {**environment, **(handler.get("env") or {})}


def _common_fields(hooks: Hooks, event: str, handler: Handler) -> dict[str, Any]:
    # A handler from an earlier release has no `reads`, and must not slow each tool call.
    reads = handler.get("reads", () if event in tools.TOOL_EVENTS else (tools.TRANSCRIPT,))
    is_made = tools.TRANSCRIPT in reads and not is_from_codex(handler)

    def path_for(source: str, agent_id: str = "") -> str:
        if not is_made:
            return source
        from . import transcript

        return transcript.made_from(source, hooks.session_id, hooks.session.cwd, agent_id)

    fields = {
        "session_id": hooks.session_id,
        "transcript_path": path_for(hooks.session_transcript),
        "cwd": hooks.session.cwd,
        "permission_mode": "default",
        "hook_event_name": event,
    }
    if hooks.is_subagent and event != "SessionStart":
        fields.update(agent_id=hooks.conversation, agent_type=hooks.launch().get("type", ""))
    if event == "SubagentStop":
        fields["agent_transcript_path"] = path_for(hooks.agy_transcript, hooks.conversation)
    if is_from_codex(handler):
        fields.update(model=hooks.payload.get("modelName", ""), turn_id=hooks.conversation)
        return fields
    if event != "SessionStart":
        # agy does not number prompts, so one is known by its text.
        fields["prompt_id"] = f"{hooks.conversation}-{scratch.digest(str(hooks.payload.get('lastUserInput', '')))}"
    if event in (*tools.TOOL_EVENTS, "Stop", "SubagentStop"):
        fields["model"] = hooks.payload.get("modelName", "")
    if event.endswith("Start"):
        del fields["permission_mode"]
    return fields


def _arguments(handler: dict[str, Any], environment: dict[str, str]) -> list[str]:
    command = handler["command"]
    if handler.get("args") is not None:
        words = [command, *handler["args"]]
        for name in _PLACEHOLDERS:
            if name in environment:
                words = [word.replace("${" + name + "}", environment[name]) for word in words]
        return words
    return ["bash" if handler.get("shell") == "bash" else "/bin/sh", "-c", command]
