"""What an administrator has set for agy on this machine."""

from __future__ import annotations

import os

from .._base.errors import UnreadableError
from .._base.files import read_object
from .._formats.values import as_map

SETTINGS_FILE = "admin_settings.json"


def usual_folder() -> str:
    return "/Library/Application Support/Antigravity" if os.uname().sysname == "Darwin" else "/etc/antigravity"


def plugins_disabled(folder: str) -> bool:
    """What agy makes of a malformed file is not known, and a wrong guess would cost the user their instructions."""
    path = f"{folder}/{SETTINGS_FILE}"
    controls = (read_object(path) or {}).get("pluginControls")
    switch = as_map(controls).get("pluginsDisabled")
    if not (isinstance(controls, (dict, type(None))) and isinstance(switch, (bool, type(None)))):
        raise UnreadableError(path, "pluginControls.pluginsDisabled is not true or false")
    return bool(switch)
