"""Picks the handlers that an event is for, and runs them as Claude Code would."""

from __future__ import annotations

import os
import zlib

from ..rules import fastjson, names
from ..rules.calls import translate
from ..rules.session import Session
from . import codex, conditions, plugins, processes, verdicts
from .pending import Pending
from .timeouts import time_limit

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ..rules.calls import Call
    from .verdicts import Verdict

    # An entry of the config's `hooks`.
    Handler = dict[str, Any]
    # A handler, and the fields that the event adds to its input.
    Job = tuple[Handler, dict[str, Any]]

_PLACEHOLDERS = ("CLAUDE_PROJECT_DIR", "CLAUDE_PLUGIN_ROOT", "CLAUDE_PLUGIN_DATA")


def is_from_codex(handler: Handler) -> bool:
    return handler.get("dialect") == "codex"


def missing(handler: Handler) -> str | None:
    """A file in the source tool's folder that the script needs, and that has gone since the migration."""
    return next((path for path in handler.get("needs") or () if not os.path.exists(path)), None)


class Hooks:
    def __init__(self, config: dict[str, Any], payload: dict[str, Any]) -> None:
        self.config = config
        self.payload = payload
        self.conversation = payload.get("conversationId") or os.environ.get("ANTIGRAVITY_CONVERSATION_ID", "")
        self.pending = Pending(self.conversation)
        self.session = Session(payload)

    def of(self, event: str, source: str | None = None) -> list[Handler]:
        """The handlers of an event that is not about a tool. One with an `if` never runs there."""
        chosen = {
            _identity(handler): handler
            for handler in self._in_force(event)
            if not handler.get("if") and (source is None or _matches(handler, [source])) and _is_on(handler)
        }
        return list(chosen.values())

    def about(self, event: str) -> list[tuple[Handler, Call]]:
        """The handlers of a tool event, each with a call in the form that it expects."""
        chosen = {}
        for handler in self._in_force(event):
            calls = translate(self.payload["toolCall"], self.session.cwd, handler.get("servers") or {})
            for position, call in enumerate(calls):
                form = _form(handler, call)
                if form and self._holds(handler, call) and _is_on(handler):
                    chosen[position, _identity(handler)] = (handler, form)
        return list(chosen.values())

    def may_approve(self, handler: Handler) -> bool:
        """In Codex an approval grants nothing. Below a project's top we run its hooks, and Claude Code may not."""
        return not is_from_codex(handler) and (not handler.get("project") or self.session.starts_at(handler["project"]))

    def run(self, event: str, jobs: list[Job]) -> list[Verdict]:
        """One verdict for each job. An async handler's is empty: what it says is pending when it ends."""
        for job in jobs:
            if job[0].get("async") and processes.detach():
                try:
                    (late,) = self._finish(event, [job])
                    self.pending.add([[kind, text] for kind in ("context", "notice") if (text := getattr(late, kind))])
                finally:
                    os._exit(0)
        awaited = iter(self._finish(event, [job for job in jobs if not job[0].get("async")]))
        return [verdicts.Verdict() if handler.get("async") else next(awaited) for handler, _fields in jobs]

    def _in_force(self, event: str) -> list[Handler]:
        handlers = (it for it in self.config.get("hooks", {}).values() if it["event"] == event)
        return [it for it in handlers if self._project_dir(it) and not self._is_off_here(it)]

    def _is_off_here(self, handler: Handler) -> bool:
        is_at_one = any(map(self.session.starts_at, handler.get("not_at") or ()))
        return is_at_one or any(map(self._is_in, handler.get("not_in") or ()))

    def _is_in(self, project: str) -> bool:
        return self.session.start in self.session.roots_of(project)

    def _project_dir(self, handler: Handler) -> str:
        """Empty for a handler of a project that the session is not in."""
        project = handler.get("project")
        return next(iter(self.session.roots_of(project).values()), "") if project else self.session.start

    def _holds(self, handler: Handler, call: Call) -> bool:
        return not handler.get("if") or conditions.holds(handler["if"], call, self._project_dir(handler), self.session)

    def _finish(self, event: str, jobs: list[Job]) -> list[Verdict]:
        started = [self._start(event, handler, fields) for handler, fields in jobs]
        processes.wait(started)
        found = [verdicts.read(event, job[0], it.status, *it.output()) for job, it in zip(jobs, started)]
        for verdict in found:
            verdict.context = self.pending.shortened(verdict.context)
        return found

    def _start(self, event: str, handler: Handler, fields: dict[str, Any]) -> processes.Process:
        folder = next(filter(os.path.isdir, (self.session.cwd, self._project_dir(handler), "/")))
        environment = {**self._environment(event, handler), "PWD": folder}
        stdin = fastjson.line({**self._common_fields(event, handler), **fields})
        return processes.Process(
            _arguments(handler, environment), environment, folder, stdin, time_limit(event, handler)
        )

    def _environment(self, event: str, handler: Handler) -> dict[str, str]:
        environment = {**os.environ, **(handler.get("settings_env") or {})}
        for override in handler.get("project_env") or ():
            environment.update(override["env"] if self._is_in(override["project"]) else {})
        if not is_from_codex(handler):
            environment.update(CLAUDECODE="1", CLAUDE_CODE_SESSION_ID=self.conversation)
            environment["CLAUDE_PROJECT_DIR"] = self._project_dir(handler)
            if event == "SessionStart":
                # Nothing can set variables for agy's commands, but a script that tries should not fail.
                environment["CLAUDE_ENV_FILE"] = os.devnull
        return {**environment, **(handler.get("env") or {})}

    def _common_fields(self, event: str, handler: Handler) -> dict[str, Any]:
        fields = {
            "session_id": self.conversation,
            "transcript_path": self.payload.get("transcriptPath", ""),
            "cwd": self.session.cwd,
            "permission_mode": "default",
            "hook_event_name": event,
        }
        if is_from_codex(handler):
            fields.update(model=self.payload.get("modelName", ""), turn_id=self.conversation)
        elif event.endswith("ToolUse"):
            # agy does not number prompts, so one is known by its text.
            prompt = zlib.crc32(str(self.payload.get("lastUserInput", "")).encode(errors="replace"))
            fields.update(model=self.payload.get("modelName", ""), prompt_id=f"{self.conversation}-{prompt:08x}")
        return fields


def _is_on(handler: Handler) -> bool:
    return not handler.get("plugin") or plugins.is_on(handler["plugin"])


def _form(handler: Handler, call: Call) -> Call | None:
    """The call as the handler knows it, if its matcher is for it."""
    shown = codex.as_patch(call) if is_from_codex(handler) else call
    if shown.tool == "MultiEdit" and _matches(handler, ["Edit"]):
        return call.as_edit()
    return shown if _matches(handler, codex.PATCH_NAMES if shown is not call else call.names()) else None


def _matches(handler: Handler, known_as: list[str]) -> bool:
    matcher = handler.get("matcher") or "*"
    # To Codex every matcher is a regular expression.
    selects = names.found_in if is_from_codex(handler) and matcher != "*" else names.selects
    return any(selects(matcher, name) for name in known_as)


def _identity(handler: Handler) -> str:
    """Handlers that would run the same command run once."""
    return fastjson.dumps([handler.get(field) for field in ("command", "args", "shell", "async", "plugin", "dialect")])


def _arguments(handler: dict[str, Any], environment: dict[str, str]) -> list[str]:
    command = handler["command"]
    if handler.get("args") is not None:
        words = [command, *handler["args"]]
        for name in _PLACEHOLDERS:
            if name in environment:
                words = [word.replace("${" + name + "}", environment[name]) for word in words]
        return words
    if handler.get("shell") == "powershell":
        return ["pwsh", "-NoProfile", "-NonInteractive", "-Command", command]
    return ["bash" if handler.get("shell") == "bash" else "/bin/sh", "-c", command]
