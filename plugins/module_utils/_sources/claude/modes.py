"""The permission mode, the sandbox, and the folders that a session may use."""

from __future__ import annotations

from typing import Any

from ..._formats.values import as_map
from .config import Config, Settings

# agy has one mode and one sandbox for all projects.
GLOBAL_KEYS = ("permissions.defaultMode", "sandbox.enabled", "sandbox.autoAllowBashIfSandboxed")
SANDBOX_LISTS = ("sandbox.network.allowedDomains", "sandbox.filesystem.allowRead", "sandbox.filesystem.allowWrite")
LIMITS = ("permissions.blockReadsOutsideWorkingDirectories", "permissions.blockWritesOutsideWorkingDirectories")
FOLDERS = "permissions.additionalDirectories"

_TABLES = ("permissions", "sandbox", "sandbox.network", "sandbox.filesystem")
_FORBIDDING = {"bypassPermissions": "disableBypassPermissionsMode", "auto": "disableAutoMode"}


def flattened(values: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    """By dotted names, such as `sandbox.enabled`."""
    found = {}
    for key, value in values.items():
        is_table = prefix + key in _TABLES and isinstance(value, dict)
        found.update(flattened(value, f"{prefix}{key}.") if is_table else {prefix + key: value})
    return found


def in_force(config: Config, key: str) -> Any:
    """Outside any project."""
    return next((it[key] for layer in config.layers(None)[::-1] if key in (it := flattened(layer.values))), None)


def carried_keys(settings: Settings) -> tuple[str, ...]:
    return (*LIMITS, FOLDERS, *(() if settings.project else (*GLOBAL_KEYS, *SANDBOX_LISTS)))


def modes_of(config: Config, settings: Settings) -> dict[str, Any]:
    """What this file decides. Of two files that set one value, only the stronger has it."""
    layers = config.layers(None)
    stronger = [] if settings.project else layers[layers.index(settings) + 1 :]
    overruled = {key for layer in stronger for key in flattened(layer.values) if key in (*GLOBAL_KEYS, *LIMITS)}
    modes = {key: it for key, it in flattened(settings.values).items() if key in {*carried_keys(settings)} - overruled}
    if in_force(config, "sandbox.enabled") is not True:
        modes = {key: value for key, value in modes.items() if not key.startswith("sandbox.")}
    elif "sandbox.enabled" in modes and in_force(config, "sandbox.autoAllowBashIfSandboxed") is None:
        modes["sandbox.autoAllowBashIfSandboxed"] = True
    is_unset = settings.layer == "user" and in_force(config, "permissions.defaultMode") is None
    if is_unset or _is_forbidden(config, modes.get("permissions.defaultMode")):
        modes["permissions.defaultMode"] = "default"
    return modes


def _is_forbidden(config: Config, mode: Any) -> bool:
    key = _FORBIDDING.get(mode) if isinstance(mode, str) else None
    places = [it for layer in config.layers(None) for it in (layer.values, as_map(layer.values.get("permissions")))]
    return any(place.get(key) for place in places) if key else False
