"""Asks agy itself, with the commands that need no login.

agy rewrites its files when it starts, so it never sees the real home. It gets a throwaway one with copies of the
files in question.
"""

from __future__ import annotations

import os
import shutil
import tempfile
from collections.abc import Sequence
from typing import Any

from .._agy import binary, output
from .._agy.paths import WORKSPACE_FOLDER, Paths
from .._model.findings import ADAPTED, INVALID, OTHER, Reason, Subject
from .inspection import Inspection, Loadable, file_subject

NO_ANSWER = Reason("agy_no_answer", ADAPTED, "`agy {command}` {problem}, so that check was left out.")
NOT_LISTED = Reason("agy_does_not_list", INVALID, "`agy {command}` does not list it. Run that command to see why.")
REJECTED = Reason("agy_check_failed", INVALID, "`agy {command}` fails on it. Run that command to see why.")
HOOKS_MISSING = Reason(
    "agy_hooks_not_loaded", INVALID, "agy's log {problem}. Run `agy --log-file <file> agents` to see why."
)


class AgyChecks:
    def __init__(self, inspection: Inspection, program: str, timeout: int) -> None:
        self._inspection = inspection
        self._program = program
        self._timeout = timeout
        self._stuck: set[str] = set()

    def facts(self) -> dict[str, Any]:
        return {
            "plugins": self._plugins(),
            "mcp_servers": self._servers(),
            **self._agents_and_hooks(),
            "models": self._models(),
        }

    def _ask(self, home: str, command: str, *arguments: str, before: Sequence[str] = ()) -> binary.Answer | None:
        """None if it ran out of time, now or for an earlier plugin."""
        if command in self._stuck:
            return None
        answer = binary.run_apart([self._program, *before, *command.split(), *arguments], home, self._timeout)
        if answer.status is None:
            self._stuck.add(command)
            self._left_out(command, f"took more than {self._timeout} seconds")
            return None
        return answer

    def _left_out(self, command: str, problem: str) -> None:
        self._inspection.report(file_subject(OTHER, self._program), NO_ANSWER.saying(command=command, problem=problem))

    def _loadable(self, resource: str) -> list[Loadable]:
        return [it for it in self._inspection.loadable if it.subject.resource == resource and not it.scope.is_plugin]

    def _models(self) -> list[dict[str, str]] | None:
        """Some versions list them only after a login, so no list is no fault."""
        with _throwaway_home() as home:
            answer = binary.run_apart([self._program, "models"], home, self._timeout)
        return [model._asdict() for model in output.models(answer.stdout)] if answer.status == 0 else None

    def _plugins(self) -> list[dict[str, Any]]:
        verdicts = []
        with _throwaway_home() as home:
            for plugin in (it.subject for it in self._inspection.loadable if it.subject.kind == "plugin"):
                answer = self._ask(home, "plugin validate", plugin.source)
                verdicts.append({"name": plugin.name, "path": plugin.source, "valid": answer and not answer.status})
                if answer and answer.status:
                    self._inspection.report(plugin, REJECTED.saying(command=f"plugin validate {plugin.source}"))
        return verdicts

    def _servers(self) -> list[str] | None:
        """agy lists the global file only."""
        if not self._inspection.features.lists_servers:
            return None
        file = next((it for it in self._loadable("mcp") if not it.scope.project), None)
        if file is None:
            return []
        with _throwaway_home() as home:
            _copy(file.subject.source, Paths(home).servers)
            answer = self._ask(home, "mcp list")
        if answer is None:
            return None
        if answer.status:
            self._inspection.report(file.subject, REJECTED.saying(command="mcp list"))
            return None
        listed = output.listed(answer.stdout, file.names)
        for name in sorted(file.names.keys() - listed):
            self._inspection.report(
                file.subject._replace(kind="server", name=name), NOT_LISTED.saying(command="mcp list")
            )
        return listed

    def _agents_and_hooks(self) -> dict[str, Any]:
        """This home has no MCP file, so agy can start no server."""
        agents, hooks = self._loadable("subagents"), self._loadable("hooks")
        with _throwaway_home() as home:
            projects = dict.fromkeys(it.scope.project for it in (*agents, *hooks) if it.scope.project)
            workspaces = {project: f"{home}/workspaces/{number}" for number, project in enumerate(projects)}
            for scope, subject, _names in (*agents, *hooks):
                folder = f"{workspaces[scope.project]}/{WORKSPACE_FOLDER}" if scope.project else Paths(home).config
                name = "hooks.json" if subject.resource == "hooks" else f"agents/{_agent_file(subject.source)}"
                _copy(subject.source, f"{folder}/{name}")
            flags = [word for folder in workspaces.values() for word in ("--add-dir", folder)]
            answer = self._ask(home, "agents", before=[*flags, "--log-file", f"{home}/agy.log"])
            log = output.read_log(f"{home}/agy.log")
        if answer and answer.status:
            self._left_out("agents", f"ended with status {answer.status}")
        if answer is None or answer.status:
            return {"agents": None, "hooks_loaded": None}
        self._judge_hooks(hooks, log)
        return {"agents": self._judge_agents(agents, answer.stdout), "hooks_loaded": log.named_hooks}

    def _judge_agents(self, agents: list[Loadable], listing: str) -> list[str] | None:
        # Some versions list nothing unless they print to a terminal.
        if agents and (not listing.strip() or not self._inspection.features.loads_markdown_agents):
            return None
        named = [(it.subject, name, fields) for it in agents for name, fields in it.names.items()]
        listed = set(output.listed(listing, [name for _, name, _ in named]))
        # Whether agy lists an agent that is only a subagent is not known, unless it lists one.
        lists_subagents = any(fields.get("mainAgent") is False and name in listed for _, name, fields in named)
        for subject, name, fields in named:
            if (
                name not in listed
                and not fields.get("hidden")
                and (lists_subagents or fields.get("mainAgent") is not False)
            ):
                self._inspection.report(subject, NOT_LISTED.saying(command="agents"))
        return sorted(listed)

    def _judge_hooks(self, hooks: list[Loadable], log: output.Log) -> None:
        expected = len({name for file in hooks for name in file.names})
        subject = Subject("hooks", "file", "hooks.json", hooks[0].subject.source if hooks else self._program)
        if log.rejected_hooks:
            self._inspection.report(subject, HOOKS_MISSING.saying(problem="says that it failed to parse a hooks.json"))
        elif log.named_hooks is not None and log.named_hooks < expected:
            problem = f"counts {log.named_hooks} named hooks, and the files have {expected}"
            self._inspection.report(subject, HOOKS_MISSING.saying(problem=problem))


def _throwaway_home() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix="agy-doctor-")


def _copy(source: str, target: str) -> None:
    os.makedirs(os.path.dirname(target), exist_ok=True)
    shutil.copyfile(source, target)
    os.chmod(target, 0o600)


def _agent_file(path: str) -> str:
    """An agent is `<name>.md` or `<name>/agent.md`."""
    return "/".join(path.split("/")[-2 if path.endswith("/agent.md") else -1 :])
