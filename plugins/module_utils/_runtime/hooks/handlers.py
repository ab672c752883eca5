"""One of agy's events: whose it is, and which handlers Claude Code would pick for it."""

from __future__ import annotations

import os

from ..programs import folder_of_agy
from ..rules import fastjson, names
from ..rules.calls import translate
from ..rules.session import Session
from . import codex, conditions, plugins
from .codex import is_from_codex
from .pending import Pending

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
        return self.launch().get("session", self.conversation)

    @property
    def session_transcript(self) -> str:
        return self.launch().get("transcript", self.agy_transcript)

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
        return self.of(event, self.launch().get("type", "")) if self._in_force(event) else []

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
        if not jobs:
            return []
        from . import running

        return running.run(self, event, jobs)

    def run_for_tool(
        self, event: str, payload: dict[str, Any], chosen: list[tuple[Handler, Call, dict[str, Any]]]
    ) -> list[tuple[Handler, Call, Verdict]]:
        use_id = payload["toolCall"].get("id") or f"{self.conversation}-{payload.get('stepIdx', 0)}"
        jobs = []
        for handler, call, more in chosen:
            fields = {"tool_name": call.tool, "tool_input": call.input, **more, "tool_use_id": use_id}
            jobs.append((handler, {**fields, **({"mcp_server": {"name": call.mcp[0][0]}} if call.mcp else {})}))
        return [(handler, call, verdict) for (handler, call, _more), verdict in zip(chosen, self.run(event, jobs))]

    def launch(self) -> dict[str, str]:
        if self.is_subagent and self._known_launch is None:
            from . import subagents

            self._known_launch = subagents.launch_of(self.conversation, self.agy_transcript, self.session.start)
        return self._known_launch or {}

    def _in_force(self, event: str) -> list[Handler]:
        handlers = (it for it in self.config.get("hooks", {}).values() if it["event"] == event)
        return [it for it in handlers if self.project_dir(it) and not self._is_off_here(it)]

    def _is_off_here(self, handler: Handler) -> bool:
        is_at_one = any(map(self.session.starts_at, handler.get("not_at") or ()))
        return is_at_one or any(map(self.session.starts_in, handler.get("not_in") or ()))

    def project_dir(self, handler: Handler) -> str:
        """Empty for a handler of a project that the session is not in."""
        project = handler.get("project")
        return next(iter(self.session.roots_of(project).values()), "") if project else self.session.start

    def _holds(self, handler: Handler, call: Call) -> bool:
        return not handler.get("if") or conditions.holds(handler["if"], call, self.project_dir(handler), self.session)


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
