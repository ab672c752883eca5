"""Checks a hooks.json, and the user's own scripts behind the adapter."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping
from typing import Any

from .._agy import runtime, shapes
from .._agy.paths import HOOKS_FILE, Paths
from .._base.files import read_object
from .._formats.values import as_list, as_map, as_strings, as_text
from .._model.findings import INVALID, Reason, Subject
from .exposure import as_settings, check_private, holds_secret
from .inspection import Inspection, Loadable, Scope, file_subject
from .programs import commands_in, expand

RUNTIME_GONE = Reason(
    "runtime_missing", INVALID, "It needs {path}, which is gone, and does nothing without it. Run the migration again."
)

_STARTER = Paths("").starter


def is_starter(word: str) -> bool:
    """Whatever home it names: one that was moved or renamed is just what we look for."""
    return word.endswith(_STARTER)


def check_runtime(inspection: Inspection, subject: Subject, *paths: str) -> None:
    for path in paths:
        if not os.path.isfile(path):
            inspection.report(subject, RUNTIME_GONE.saying(path=path))


def settings_in_use(env: Mapping[str, str]) -> list[str]:
    """Every plugin is told of a data folder, and few ever make it."""
    return [value for name, value in env.items() if not name.endswith("PLUGIN_DATA") or os.path.exists(value)]


def check_hooks(inspection: Inspection, scope: Scope) -> None:
    file = file_subject("hooks", f"{scope.folder}/{HOOKS_FILE}")
    hooks = inspection.document(file, shapes.HOOKS, strict=True)
    active = {
        name: lines
        for name, hook in hooks.items()
        if hook and hook.get("enabled") is not False and (lines := list(_command_lines(hook)))
    }
    for name, lines in active.items():
        for line in lines:
            _check_line(inspection, scope, Subject("hooks", "hook", name, file.source), line)
    if active:
        inspection.loadable.append(Loadable(scope, file, active))


def _command_lines(hook: dict[str, Any]) -> Iterator[str]:
    for event in (*shapes.TOOL_EVENTS, *shapes.FLAT_EVENTS):
        for member in hook.get(event) or ():
            yield from (
                handler["command"] for handler in (member["hooks"] if event in shapes.TOOL_EVENTS else [member])
            )


def _check_line(inspection: Inspection, scope: Scope, subject: Subject, line: str) -> None:
    ours = next((words for words in commands_in(line) if len(words) > 3 and is_starter(words[1])), None)
    if ours:
        _shell, starter, program, config, *event = ours
        check_runtime(inspection, subject, starter, config)
        with inspection.reading(subject):
            settings = read_object(config) or {}
            if program == "adapter":
                for handler in (it for listed in as_map(settings.get("hooks")).values() for it in as_list(listed)):
                    _check_handler(inspection, subject, {**settings, **as_map(handler)})
            elif program == "dispatch":
                for handler in map(as_map, as_map(settings.get("hooks")).values()):
                    if tuple(event[:1]) == runtime.EVENTS.get(as_text(handler.get("event")), ())[:1]:
                        _check_handler(inspection, _subject_of(handler, config), handler)
        return
    variables = {"HOME": inspection.paths.home, **({"PLUGIN_ROOT": scope.folder} if scope.is_plugin else {})}
    inspection.runs(subject, [line], variables)
    for reason in inspection.programs.of_line(line, scope.folder, variables):
        inspection.report(subject, reason)
    if holds_secret(as_settings([word.strip("\"'") for word in line.split()])):
        check_private(inspection, file_subject("hooks", subject.source))


def _subject_of(handler: dict[str, Any], config: str) -> Subject:
    blocks = handler.get("event") == "PreToolUse" and not handler.get("async")
    return Subject(
        "plugins" if handler.get("plugin") else "hooks", "hook", as_text(handler.get("name")), config, blocks
    )


def _check_handler(inspection: Inspection, subject: Subject, handler: dict[str, Any]) -> None:
    env = {name: as_text(it) for key in ("settings_env", "env") for name, it in as_map(handler.get(key)).items()}
    # A hook of the user's scope runs in whichever project is open.
    project = as_text(handler.get("project"))
    if "url" in handler or (project and not os.path.isdir(project)):
        return
    variables = {"HOME": inspection.paths.home, **({"CLAUDE_PROJECT_DIR": project} if project else {}), **env}
    words = [as_text(handler.get("command")), *as_strings(handler.get("args"))]
    inspection.runs(subject._replace(guardrail=False), words, variables)
    inspection.depends(subject._replace(guardrail=False), inspection.sources.named_in(settings_in_use(env)))
    if handler.get("args") is not None:
        reasons = inspection.programs.of_words([expand(word, variables) for word in words], project)
    else:
        reasons = inspection.programs.of_line(words[0], project, variables)
    for reason in reasons:
        inspection.report(subject, reason)
