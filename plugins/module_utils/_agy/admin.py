"""What an administrator has set for agy on this machine."""

from __future__ import annotations

import os

from .._base.files import object_or_empty
from .._formats.values import as_map


def usual_folder() -> str:
    return "/Library/Application Support/Antigravity" if os.uname().sysname == "Darwin" else "/etc/antigravity"


def plugins_disabled(folder: str) -> bool:
    settings = object_or_empty(f"{folder}/admin_settings.json")
    return as_map(settings.get("pluginControls")).get("pluginsDisabled") is True
