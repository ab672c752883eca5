"""Picks the handlers of one adapter config that an event is for, and runs them as Claude Code would."""

from __future__ import annotations

import os

from ..rules import fastjson, names, permissions, wildcards
from ..rules.matching import Matcher, has_path
from ..rules.paths import PathRules, Places
from ..rules.session import Session
from ..rules.syntax import TooDeepError
from . import codex, processes, verdicts
from .pending import Pending
from .timeouts import time_limit

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ..rules.calls import Call
    from .verdicts import Verdict

    # A handler, and the fields that the event adds to its input.
    Job = tuple[dict[str, Any], dict[str, Any]]

_PLACEHOLDERS = ("CLAUDE_PROJECT_DIR", "CLAUDE_PLUGIN_ROOT", "CLAUDE_PLUGIN_DATA")


class Hooks:
    def __init__(self, config_path: str, payload: dict[str, Any]) -> None:
        self.config = config = fastjson.load(config_path)
        self.payload = payload
        self.from_codex = config.get("dialect") == "codex"
        self.conversation = payload.get("conversationId") or os.environ.get("ANTIGRAVITY_CONVERSATION_ID", "")
        self.pending = Pending(config_path, self.conversation)
        project = config.get("project")
        self.session = session = Session(payload, project or os.path.expanduser("~"))
        self.project_dir = next(iter(session.roots_of(project).values()), "") if project else session.start
        switched_off = any(session.root_of(other, session.start) for other in config.get("not_in") or ())
        self.apply_here = bool(self.project_dir) and not switched_off

    def missing(self) -> str | None:
        """A file in the source tool's folder that the scripts need, and that has gone since the migration."""
        return next((path for path in self.config.get("needs") or () if not os.path.exists(path)), None)

    def of(self, event: str, source: str | None = None) -> list[dict[str, Any]]:
        """The handlers of an event that is not about a tool. One with an `if` never runs there."""
        chosen = {
            _identity(handler): handler
            for handler in self.config["hooks"].get(event, ())
            if not handler.get("if") and (source is None or self._matches(handler, [source]))
        }
        return list(chosen.values())

    def about(self, event: str, call: Call) -> list[tuple[dict[str, Any], Call]]:
        """The handlers of a tool event, each with the call in the form that it expects."""
        shown = codex.as_patch(call) if self.from_codex else call
        forms = [(shown, codex.PATCH_NAMES if shown is not call else call.names())]
        if shown.tool == "MultiEdit":
            forms.insert(0, (call.as_edit(), ["Edit"]))
        chosen = {}
        for handler in self.config["hooks"].get(event, ()):
            form = next((form for form, known_as in forms if self._matches(handler, known_as)), None)
            if form and (not handler.get("if") or self._holds(handler["if"], call)):
                chosen[_identity(handler)] = (handler, form)
        return list(chosen.values())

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

    def _finish(self, event: str, jobs: list[Job]) -> list[Verdict]:
        environment = self._environment(event)
        folder = next(filter(os.path.isdir, (self.session.cwd, self.project_dir, "/")))
        started = [
            processes.Process(
                _arguments(handler, environment),
                {**environment, "PWD": folder},
                folder,
                fastjson.line({**self._common_fields(event), **fields}),
                time_limit(event, handler),
            )
            for handler, fields in jobs
        ]
        processes.wait(started)
        return [
            verdicts.read(event, handler, process.status, *process.output())
            for (handler, _fields), process in zip(jobs, started)
        ]

    def _environment(self, event: str) -> dict[str, str]:
        added = {"CLAUDECODE": "1", "CLAUDE_CODE_SESSION_ID": self.conversation, "CLAUDE_PROJECT_DIR": self.project_dir}
        if event == "SessionStart":
            # Nothing can set variables for agy's commands, but a script that tries should not fail.
            added["CLAUDE_ENV_FILE"] = os.devnull
        return {**os.environ, **({} if self.from_codex else added), **(self.config.get("env") or {})}

    def _common_fields(self, event: str) -> dict[str, Any]:
        fields = {
            "session_id": self.conversation,
            "transcript_path": self.payload.get("transcriptPath", ""),
            "cwd": self.session.cwd,
            "permission_mode": "default",
            "hook_event_name": event,
        }
        if self.from_codex:
            fields.update(model=self.payload.get("modelName", ""), turn_id=self.conversation)
        return fields

    def _matches(self, handler: dict[str, Any], known_as: list[str]) -> bool:
        matcher = handler.get("matcher") or "*"
        if matcher == "*":
            return True
        listed = None if self.from_codex else names.listed_in(matcher)
        return any(name in listed if listed is not None else found_in(matcher, name) for name in known_as)

    def _holds(self, condition: str, call: Call) -> bool:
        """A command that cannot be read counts as a match, so that a guarding hook gets to see it."""
        rule = permissions.parse(condition)
        if rule is None:
            return False
        try:
            matcher = Matcher(call)
        except TooDeepError:
            return rule.tool == "Bash"
        if not matcher.is_about_tool(rule):
            return False
        if has_path(rule):
            places = Places(os.path.expanduser("~"), [self.project_dir], [self.project_dir, *self.session.folders])
            return PathRules([rule], places).covering(call.path) is not None
        return matcher.matches(rule) or bool(matcher.script and not matcher.script.complete)


def found_in(expression: str, name: str) -> bool:
    """Whether a JavaScript regular expression matches anywhere in the name. An invalid one never does."""
    branches = [f".*{branch}.*".removeprefix(".*^").removesuffix("$.*") for branch in expression.split("|")]
    # Nearly all matchers are names joined by `.*`, and those are spared the slow import of `re`.
    if all(names.is_plain(piece) for branch in branches for piece in branch.split(".*")):
        return any(wildcards.fits(branch.split(".*"), name) for branch in branches)
    import re

    try:
        return re.search(re.sub(r"\(\?<(?![=!])", "(?P<", expression), name) is not None
    except re.error:
        return False


def _identity(handler: dict[str, Any]) -> str:
    """Handlers that would run the same command run once."""
    return fastjson.dumps([handler.get(field) for field in ("command", "args", "shell", "async")])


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
