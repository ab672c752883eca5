"""Hooks, from settings files and plugins."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from typing import Any

from ..._formats.values import as_list, as_map, as_strings, as_text
from ..._model.findings import MALFORMED, SHADOWED, SWITCHED_OFF, Reason, Subject
from ..._model.setup import Handler, Hooks, Project
from ..reader import SourceReader
from ..reasons import HANDLER_TYPE
from .config import Config, Settings, last_value, merged_map
from .http_hooks import problem_of, within_limits
from .managed import PLUGINS_ONLY, is_left_to_plugins

_OTHER_TYPES = ("mcp_tool", "prompt", "agent")
_MAX_SECONDS = 10**6
# These sign Claude Code in, and credentials are never copied.
_CREDENTIALS = (
    "ANTHROPIC_API_KEY",
    "ANTHROPIC_AUTH_TOKEN",
    "ANTHROPIC_CUSTOM_HEADERS",
    "ANTHROPIC_FOUNDRY_API_KEY",
    "CLAUDE_CODE_OAUTH_TOKEN",
    "AWS_BEARER_TOKEN_BEDROCK",
)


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
            wakes = as_map(raw).get("asyncRewake") is True
            handler = Handler(f"{prefix}{event} #{number}", event, _fields(group, as_map(raw)), wakes)
            if reason := _refusal(event, as_map(raw)):
                reader.report(handler.subject(resource, origin), reason)
            else:
                yield handler


def _refusal(event: str, raw: dict[str, Any]) -> Reason | None:
    kind = raw.get("type", "command")
    if kind in _OTHER_TYPES:
        return HANDLER_TYPE.saying(kind=f"of type {kind}")
    if kind == "http":
        return MALFORMED.saying(problem=problem) if (problem := problem_of(event, raw.get("url"))) else None
    if kind != "command" or not isinstance(raw.get("command"), str) or not raw["command"].strip():
        return MALFORMED.saying(problem="it has no command")
    return HANDLER_TYPE.saying(kind="for PowerShell") if raw.get("shell") == "powershell" else None


def _fields(group: dict[str, Any], raw: dict[str, Any]) -> dict[str, Any]:
    is_http = raw.get("type") == "http"
    texts = {
        key: as_text(raw.get(key)) for key in ("if", *(("url",) if is_http else ("command", "shell")), "onFailure")
    }
    matcher = "|".join(map(as_text, as_list(group.get("matcher"))))
    fields: dict[str, Any] = {key: text for key, text in {"matcher": matcher, **texts}.items() if text}
    if is_http:
        fields["headers"] = {name: as_text(value) for name, value in as_map(raw.get("headers")).items()}
        fields["allowedEnvVars"] = [it for it in as_strings(raw.get("allowedEnvVars")) if it not in _CREDENTIALS]
    elif isinstance(raw.get("args"), list):
        fields["args"] = [as_text(arg) for arg in raw["args"]]
    if seconds := _seconds(as_text(raw.get("timeout"))):
        fields["timeout"] = seconds
    if not is_http and (raw.get("async") is True or raw.get("asyncRewake") is True):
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
    return PLUGINS_ONLY if layer not in ("", "managed") and is_left_to_plugins(config, "hooks") else None


def variables(config: Config, project: Project | None) -> dict[str, Any]:
    """What the settings give a scope's hooks. A global hook gets a project's `env` too, in that project."""
    own = _env(config, project)
    overrides = [] if project else config.once(_env_of_projects)
    return {"settings_env": own, "project_env": overrides, "idle_seconds": config.state.idle_seconds}


def _env_of_projects(config: Config) -> list[dict[str, Any]]:
    own = _env(config, None)
    others = ((it.path, _env(config.unscoped, it)) for it in config.unscoped.projects_and_home)
    return [{"project": path, "env": env} for path, env in others if env != own]


def _projects_by_path(config: Config) -> dict[str, Project]:
    return {it.path: it for it in config.unscoped.projects}


def _env(config: Config, project: Project | None) -> dict[str, str]:
    values = {name: as_text(it) for name, it in merged_map(config.layers(project), "env").items()}
    is_usable = {name: name and "=" not in name and "\0" not in name + value for name, value in values.items()}
    return {name: value for name, value in values.items() if is_usable[name] and name not in _CREDENTIALS}


def projects_without_hooks(config: Config) -> list[str]:
    return [project.path for project in config.unscoped.projects if switch_that_stops(config.unscoped, project)]


def switches(config: Config, off_in: Iterable[str], plugin_id: str = "") -> dict[str, list[str]]:
    """Where a global hook is off. A project's shared file is read only at its top, so below it the hook still runs."""
    projects = config.once(_projects_by_path)
    top_only: list[str] = []
    whole: list[str] = []
    for path in sorted(set(off_in)):
        below = [it for it in config.unscoped.layers(projects[path]) if it.layer != "project"]
        is_off = (
            last_value(below, "disableAllHooks") is True or merged_map(below, "enabledPlugins").get(plugin_id) is False
        )
        (whole if is_off else top_only).append(path)
    return {"not_in": whole, "not_at": top_only}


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
            elif limited := within_limits(config, settings.project, handler, subject):
                seen[settings.project, identity] = settings.path
                handlers.append(limited)
        if handlers:
            shared = {**_off_in(config, settings), **variables(config, settings.project)}
            found.append(Hooks(_name(settings), settings.path, settings.project, handlers, shared))
    return found


def _off_in(config: Config, settings: Settings) -> dict[str, list[str]]:
    """A project's hooks reach its worktrees, apart from those that are read for themselves."""
    if settings.project:
        main = settings.project.path
        return {"not_in": [it.path for it in config.projects if config.main_checkouts.get(it.path) == main]}
    return switches(config, config.once(projects_without_hooks) if settings.layer == "user" else [])


def _name(settings: Settings) -> str:
    is_drop_in = os.path.dirname(settings.path).endswith(".d")
    suffix = "-" + os.path.basename(settings.path).removesuffix(".json") if is_drop_in else ""
    return f"claude-code-{settings.layer}{'-main' if settings.is_inherited else suffix}"
