"""Picks the handlers that an event is for, and runs them as Claude Code would."""

from __future__ import annotations

import os

from ..programs import folder_of_agy
from ..rules import fastjson, names, tools
from ..rules.calls import translate
from ..rules.session import Session
from . import codex, conditions, plugins, processes, scratch, verdicts
from .answers import messages
from .pending import Pending, shortened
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

_IDENTITY = ("command", "url", "args", "shell", "async", "plugin", "dialect")
_PLACEHOLDERS = ("CLAUDE_PROJECT_DIR", "CLAUDE_PLUGIN_ROOT", "CLAUDE_PLUGIN_DATA")


def is_from_codex(handler: Handler) -> bool:
    return handler.get("dialect") == "codex"


def missing(handler: Handler) -> str | None:
    """A file in the source tool's folder that the script needs, and that has gone since the migration."""
    return next((path for path in handler.get("needs") or () if not os.path.exists(path)), None)


class Hooks:
    def __init__(self, config: dict[str, Any], payload: dict[str, Any], scope: str = "", agy_pid: str = "") -> None:
        """Release 1.0.0 starts one process for each file of hooks, and `scope` keeps their notes apart."""
        self.config = config
        self.payload = payload
        self.conversation = payload.get("conversationId") or os.environ.get("ANTIGRAVITY_CONVERSATION_ID", "")
        self.pending = Pending(self.conversation)
        self.session, self.knows_folder = _session(payload)
        self.scope = scope
        self.agy_pid = agy_pid
        # Events that wait for the next model call. Only the dispatcher is sure to be started for it.
        self.later = None if scope else Pending(f"later {self.conversation}")
        # The payload proves agy 1.5.4 or later, which takes every answer that we know.
        self.is_recent = "hookEventName" in payload
        self.is_subagent = self.is_recent and not payload.get("lastUserInput")
        self.agy_transcript = payload.get("transcriptPath") or ""
        self._known_launch: dict[str, str] | None = None

    @property
    def session_id(self) -> str:
        """In Claude Code, a subagent is part of the session that started it."""
        return self._launch().get("session", self.conversation)

    @property
    def session_transcript(self) -> str:
        return self._launch().get("transcript", self.agy_transcript)

    def put_off(self, job: dict[str, Any]) -> bool:
        return self.later is not None and self.later.add([job])

    def of(self, event: str, source: str | None = None) -> list[Handler]:
        """The handlers of an event that is not about a tool. One with an `if` never runs there."""
        chosen = {
            _identity(handler): handler
            for handler in self._in_force(event)
            if not handler.get("if") and (source is None or _matches(handler, [source])) and _is_on(handler)
        }
        return list(chosen.values())

    def of_subagent(self, event: str) -> list[Handler]:
        return self.of(event, self._launch().get("type", "")) if self._in_force(event) else []

    def about(self, event: str, tool_call: dict[str, Any]) -> list[tuple[Handler, Call]]:
        """The handlers of a tool event, each with a call in the form that it expects."""
        chosen = {}
        for handler in self._in_force(event):
            calls = translate(tool_call, self.session.cwd, handler.get("servers") or {})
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
                    self.pending.add(messages(self._finish(event, [job]), ("context", "notice")))
                finally:
                    os._exit(0)
        awaited = iter(self._finish(event, [job for job in jobs if not job[0].get("async")]))
        return [verdicts.Verdict() if handler.get("async") else next(awaited) for handler, _fields in jobs]

    def run_for_tool(
        self, event: str, payload: dict[str, Any], chosen: list[tuple[Handler, Call, dict[str, Any]]]
    ) -> list[tuple[Handler, Call, Verdict]]:
        use_id = payload["toolCall"].get("id") or f"{self.conversation}-{payload.get('stepIdx', 0)}"
        jobs = []
        for handler, call, more in chosen:
            fields = {"tool_name": call.tool, "tool_input": call.input, **more, "tool_use_id": use_id}
            jobs.append((handler, {**fields, **({"mcp_server": {"name": call.mcp[0][0]}} if call.mcp else {})}))
        return [(handler, call, verdict) for (handler, call, _more), verdict in zip(chosen, self.run(event, jobs))]

    def _launch(self) -> dict[str, str]:
        if self.is_subagent and self._known_launch is None:
            from . import subagents

            self._known_launch = subagents.launch_of(self.conversation, self.agy_transcript, self.session.start)
        return self._known_launch or {}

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
            verdict.context = shortened(verdict.context)
        return found

    def _start(self, event: str, handler: Handler, fields: dict[str, Any]) -> processes.Process:
        folder = next(filter(os.path.isdir, (self.session.cwd, self._project_dir(handler), "/")))
        environment = {**self._environment(event, handler), "PWD": folder}
        stdin = fastjson.line({**self._common_fields(event, handler), **fields})
        seconds = time_limit(event, handler)
        if "url" in handler:
            from . import web

            limits: Handler = next((it for it in handler.get("project_limits", ()) if self._is_in(it["project"])), {})
            inherited = {**self._inherited(handler), **(handler.get("env") or {})}
            return processes.Process(lambda: web.post({**handler, **limits}, inherited, stdin), folder, b"", seconds)
        arguments = _arguments(handler, environment)
        return processes.Process(lambda: processes.execute(arguments, environment), folder, stdin, seconds)

    def _inherited(self, handler: Handler) -> dict[str, str]:
        environment = {**os.environ, **(handler.get("settings_env") or {})}
        for override in handler.get("project_env") or ():
            environment.update(override["env"] if self._is_in(override["project"]) else {})
        return environment

    def _environment(self, event: str, handler: Handler) -> dict[str, str]:
        environment = self._inherited(handler)
        if not is_from_codex(handler):
            environment.update(CLAUDECODE="1", CLAUDE_CODE_SESSION_ID=self.session_id)
            environment["CLAUDE_PROJECT_DIR"] = self._project_dir(handler)
            if event == "SessionStart":
                # Nothing can set variables for agy's commands, but a script that tries should not fail.
                environment["CLAUDE_ENV_FILE"] = os.devnull
        return {**environment, **(handler.get("env") or {})}

    def _common_fields(self, event: str, handler: Handler) -> dict[str, Any]:
        # A handler from an earlier release has no `reads`, and must not slow each tool call.
        reads = handler.get("reads", () if event in tools.TOOL_EVENTS else (tools.TRANSCRIPT,))
        is_made = tools.TRANSCRIPT in reads and not is_from_codex(handler)

        def path_for(source: str, agent_id: str = "") -> str:
            if not is_made:
                return source
            from . import transcript

            return transcript.made_from(source, self.session_id, self.session.cwd, agent_id)

        fields = {
            "session_id": self.session_id,
            "transcript_path": path_for(self.session_transcript),
            "cwd": self.session.cwd,
            "permission_mode": "default",
            "hook_event_name": event,
        }
        if self.is_subagent and event != "SessionStart":
            fields.update(agent_id=self.conversation, agent_type=self._launch().get("type", ""))
        if event == "SubagentStop":
            fields["agent_transcript_path"] = path_for(self.agy_transcript, self.conversation)
        if is_from_codex(handler):
            fields.update(model=self.payload.get("modelName", ""), turn_id=self.conversation)
            return fields
        if event != "SessionStart":
            # agy does not number prompts, so one is known by its text.
            fields["prompt_id"] = f"{self.conversation}-{scratch.digest(str(self.payload.get('lastUserInput', '')))}"
        if event in (*tools.TOOL_EVENTS, "Stop", "SubagentStop"):
            fields["model"] = self.payload.get("modelName", "")
        if event.endswith("Start"):
            del fields["permission_mode"]
        return fields


def _session(payload: dict[str, Any]) -> tuple[Session, bool]:
    """The session, and whether its folder is known. Before 1.5.4 a payload may name none."""
    cwd = payload.get("cwd") or ""
    if named := list(filter(None, payload.get("workspacePaths") or [cwd])):
        return Session(named, cwd), True
    folder, arguments = folder_of_agy(), (payload.get("toolCall") or {}).get("args") or {}
    # A desktop app runs in the root folder, which is no workspace.
    return Session([folder] if folder.strip("/") else [], arguments.get("Cwd") or ""), bool(folder)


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
    return fastjson.dumps([handler.get(field) for field in _IDENTITY])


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
