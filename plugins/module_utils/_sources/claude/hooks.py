"""Hooks, from settings files and plugins."""

from __future__ import annotations

import os
from collections.abc import Iterator
from typing import Any

from ..._formats.values import as_list, as_map, as_text
from ..._model.findings import MALFORMED, SHADOWED, SWITCHED_OFF, Reason, Subject
from ..._model.setup import Handler, Hooks, Project
from ..reader import SourceReader
from ..reasons import HANDLER_TYPE
from .config import Config, Settings, last_value

_OTHER_TYPES = ("http", "mcp_tool", "prompt", "agent")
_MAX_SECONDS = 10**6


def parse_handlers(
    reader: SourceReader, resource: str, origin: str, events: Any, prefix: str = ""
) -> Iterator[Handler]:
    """A handler is named by its place, since its command line may hold a secret."""
    if events and not isinstance(events, dict):
        reader.unreadable(Subject(resource, "hook", f"{prefix}hooks", origin, guardrail=True), "hooks is not an object")
    for event, groups in as_map(events).items():
        listed = [
            (as_map(group), raw) for group in as_list(groups) for raw in as_list(as_map(group).get("hooks", [None]))
        ]
        for number, (group, raw) in enumerate(listed, 1):
            handler = Handler(f"{prefix}{event} #{number}", event, _fields(group, as_map(raw)))
            if reason := _refusal(as_map(raw)):
                reader.report(handler.subject(resource, origin), reason)
            else:
                yield handler


def _refusal(raw: dict[str, Any]) -> Reason | None:
    kind = raw.get("type", "command")
    if kind in _OTHER_TYPES:
        return HANDLER_TYPE.saying(kind=f"of type {kind}")
    if kind != "command" or not isinstance(raw.get("command"), str) or not raw["command"].strip():
        return MALFORMED.saying(problem="it has no command")
    return HANDLER_TYPE.saying(kind="for PowerShell") if raw.get("shell") == "powershell" else None


def _fields(group: dict[str, Any], raw: dict[str, Any]) -> dict[str, Any]:
    texts = {key: as_text(raw.get(key)) for key in ("if", "command", "shell", "onFailure")}
    matcher = "|".join(map(as_text, as_list(group.get("matcher"))))
    fields: dict[str, Any] = {key: text for key, text in {"matcher": matcher, **texts}.items() if text}
    if isinstance(raw.get("args"), list):
        fields["args"] = [as_text(arg) for arg in raw["args"]]
    if seconds := _seconds(as_text(raw.get("timeout"))):
        fields["timeout"] = seconds
    if raw.get("async") is True or raw.get("asyncRewake") is True:
        fields["async"] = True
    return fields


def _seconds(text: str) -> float | None:
    if not text.replace(".", "", 1).isdecimal() or float(text) >= _MAX_SECONDS:
        return None
    return float(text) if "." in text else int(text)


def switch_that_stops(config: Config, project: Project | None, layer: str = "") -> str | None:
    """The setting that keeps hooks from running there, if any. Only an administrator can stop managed ones."""
    if last_value(config.managed if layer == "managed" else config.layers(project), "disableAllHooks") is True:
        return "disableAllHooks"
    if layer != "managed" and last_value(config.managed, "allowManagedHooksOnly") is True:
        return "allowManagedHooksOnly"
    return None


def projects_without_hooks(config: Config) -> list[str]:
    return [project.path for project in config.unscoped.projects if switch_that_stops(config.unscoped, project)]


def read_hooks(config: Config) -> list[Hooks]:
    found = []
    seen: dict[tuple[Project | None, str], str] = {}
    for settings in config.every_file:
        handlers = []
        switch = switch_that_stops(config, settings.project, settings.layer)
        for handler in parse_handlers(config.reader, "hooks", settings.path, settings.values.get("hooks")):
            identity = repr((handler.event, handler.fields))
            subject = handler.subject("hooks", settings.path)
            if switch:
                config.reader.report(subject, SWITCHED_OFF.saying(setting=switch))
            elif winner := seen.get((None, identity)) or seen.get((settings.project, identity)):
                detail = f"The same handler is in {winner}, and it runs once. Nothing to do."
                config.reader.report(subject, SHADOWED._replace(detail=detail))
            else:
                seen[settings.project, identity] = settings.path
                handlers.append(handler)
        if handlers:
            off_in = projects_without_hooks(config) if settings.layer == "user" else []
            found.append(Hooks(_name(settings), settings.path, settings.project, handlers, {"not_in": off_in}))
    return found


def _name(settings: Settings) -> str:
    is_drop_in = os.path.dirname(settings.path).endswith(".d")
    suffix = "-" + os.path.basename(settings.path).removesuffix(".json") if is_drop_in else ""
    return f"claude-code-{settings.layer}{'-main' if settings.is_inherited else suffix}"
