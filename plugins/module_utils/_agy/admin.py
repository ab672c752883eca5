"""What an administrator has set for agy on this machine."""

from __future__ import annotations

import os
from contextlib import suppress

from .._base.errors import UnreadableError
from .._base.files import read_object
from .._formats.values import as_map


def usual_folder() -> str:
    return "/Library/Application Support/Antigravity" if os.uname().sysname == "Darwin" else "/etc/antigravity"


def plugins_disabled(folder: str) -> bool:
    with suppress(UnreadableError):
        settings = as_map(read_object(f"{folder}/admin_settings.json"))
        return as_map(settings.get("pluginControls")).get("pluginsDisabled") is True
    return False
