"""Checks a hooks.json, and the user's own scripts behind the adapter."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping
from typing import Any

from .._agy.paths import Paths
from .._files import read_object
from .._findings import INVALID, Reason, Subject
from .._formats.values import as_list, as_map, as_strings, as_text
from . import shapes
from .exposure import as_settings, check_private, holds_secret
from .programs import commands_in, expand
from .visit import Loadable, Scope, Visit, file_subject

RUNTIME_GONE = Reason(
    "runtime_missing", INVALID, "It needs {path}, which is gone, and does nothing without it. Run the migration again."
)

_STARTER = f"{Paths('').runtime}/start"


def is_starter(word: str) -> bool:
    """Whatever home it names: one that was moved or renamed is just what we look for."""
    return word.endswith(_STARTER)


def check_runtime(visit: Visit, subject: Subject, *paths: str) -> None:
    for path in paths:
        if not os.path.isfile(path):
            visit.report(subject, RUNTIME_GONE.saying(path=path))


def settings_in_use(env: Mapping[str, str]) -> list[str]:
    """Every plugin is told of a data folder, and few ever make it."""
    return [value for name, value in env.items() if not name.endswith("PLUGIN_DATA") or os.path.exists(value)]


def check_hooks(visit: Visit, scope: Scope) -> None:
    file = file_subject("hooks", f"{scope.folder}/hooks.json")
    hooks = visit.document(file, shapes.HOOKS, strict=True)
    active = {
        name: lines
        for name, hook in hooks.items()
        if hook and hook.get("enabled") is not False and (lines := list(_command_lines(hook)))
    }
    for name, lines in active.items():
        for line in lines:
            _check_line(visit, scope, Subject("hooks", "hook", name, file.source), line)
    if active:
        visit.loadable.append(Loadable(scope, file, active))


def _command_lines(hook: dict[str, Any]) -> Iterator[str]:
    for event in (*shapes.TOOL_EVENTS, *shapes.FLAT_EVENTS):
        for member in hook.get(event) or ():
            yield from (
                handler["command"] for handler in (member["hooks"] if event in shapes.TOOL_EVENTS else [member])
            )


def _check_line(visit: Visit, scope: Scope, subject: Subject, line: str) -> None:
    ours = next((words for words in commands_in(line) if len(words) > 3 and is_starter(words[1])), None)
    if ours:
        _shell, starter, program, config, *_event = ours
        check_runtime(visit, subject, starter, config)
        with visit.reading(subject):
            settings = read_object(config) or {}
            if program == "adapter":
                _check_adapted(visit, subject, settings)
        return
    variables = {"HOME": visit.paths.home, **({"PLUGIN_ROOT": scope.folder} if scope.is_plugin else {})}
    visit.depends(subject, visit.sources.named_in([line]))
    for reason in visit.programs.of_line(line, scope.folder, variables):
        visit.report(subject, reason)
    if holds_secret(as_settings([word.strip("\"'") for word in line.split()])):
        check_private(visit, file_subject("hooks", subject.source))


def _check_adapted(visit: Visit, subject: Subject, settings: dict[str, Any]) -> None:
    env = {name: as_text(value) for name, value in as_map(settings.get("env")).items()}
    # A hook of the user's scope runs in whichever project is open.
    project = as_text(settings.get("project"))
    variables = {"HOME": visit.paths.home, **({"CLAUDE_PROJECT_DIR": project} if project else {}), **env}
    for handler in (as_map(it) for handlers in as_map(settings.get("hooks")).values() for it in as_list(handlers)):
        words = [as_text(handler.get("command")), *as_strings(handler.get("args"))]
        visit.depends(subject, visit.sources.named_in([*words, *settings_in_use(env)]))
        if handler.get("args") is not None:
            reasons = visit.programs.of_words([expand(word, variables) for word in words], project)
        elif handler.get("shell") == "powershell":
            reasons = visit.programs.of_words(["pwsh"], project)
        else:
            reasons = visit.programs.of_line(words[0], project, variables)
        for reason in reasons:
            visit.report(subject, reason)
