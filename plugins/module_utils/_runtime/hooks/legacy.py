"""The two programs that release 1.0.0 named in hooks.json. A home whose source is gone keeps those entries."""

from __future__ import annotations

import os

from ..rules import fastjson
from ..rules.tools import HOOK_PREFIX
from .dispatch import respond
from .handlers import Hooks

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def adapter(config_path: str, agy_event: str) -> None:
    """The config holds one file's handlers, by event, and the settings that they share."""

    def hooks_in(shared: dict[str, Any], payload: dict[str, Any]) -> Hooks:
        listed = [{**shared, **it, "event": event} for event, handlers in shared["hooks"].items() for it in handlers]
        # A plugin's own hooks.json starts this, so agy has already decided that it is on.
        return Hooks({"hooks": dict(enumerate(listed))}, payload, scope=config_path)

    if not _is_replaced(config_path, agy_event):
        respond(config_path, agy_event, hooks_in)


def guard(config_path: str) -> None:
    """The config holds each settings file's deny and ask lists."""

    def hooks_in(config: dict[str, Any], payload: dict[str, Any]) -> Hooks:
        listed = [
            {**source, "kind": kind, "rule": text}
            for source in config.get("sources", {}).values()
            for kind in ("deny", "ask")
            for text in source.get(kind) or ()
        ]
        return Hooks({"rules": dict(enumerate(listed))}, payload)

    respond(config_path, "PreToolUse", hooks_in)


def _is_replaced(config_path: str, agy_event: str) -> bool:
    """Whether the dispatcher runs these handlers by now. An update writes several files, and may stop between two."""
    folder, name = os.path.split(config_path)
    state = os.path.dirname(folder)
    try:
        handlers = fastjson.load(f"{state}/dispatch.json").get("hooks", {})
        hook = fastjson.load(f"{os.path.dirname(state)}/config/hooks.json").get(HOOK_PREFIX + agy_event)
    except (OSError, ValueError):
        return False
    is_started = bool(hook) and hook.get("enabled") is not False
    return is_started and any(key.startswith(name.removesuffix(".json") + ":") for key in handlers)
