"""Whether agy has a plugin switched on. Our process holds the plugins' hooks, so agy cannot leave them out."""

from __future__ import annotations

import os

from ..rules import fastjson

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

ADMIN_FOLDERS = ("/etc/antigravity", "/Library/Application Support/Antigravity")
_CONFIG = os.path.normpath(f"{__file__}/../../../../../config/config.json")


def is_on(folder: str) -> bool:
    manifest = f"{folder}/plugin.json"
    if any(_at(f"{it}/admin_settings.json", "pluginControls", "pluginsDisabled") is True for it in ADMIN_FOLDERS):
        return False
    switch = _at(_CONFIG, "plugins", os.path.basename(folder), "enabled")
    # The user's switch beats the manifest.
    return os.path.isfile(manifest) and (switch if isinstance(switch, bool) else _at(manifest, "disabled") is not True)


def _at(path: str, *keys: str) -> Any:
    try:
        value = fastjson.load(path)
    except (OSError, ValueError):
        return None
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value
