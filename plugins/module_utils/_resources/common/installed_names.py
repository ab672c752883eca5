"""What a policy may call the plugins and servers in agy's folders, with no source to ask."""

from __future__ import annotations

import os

from ..._agy.names import slug
from ..._model.options import Policy


def plugin_names(policy: Policy, folder: str, origin: str) -> list[str]:
    """Its folder's name is a slug, so a name in the policy that has the same slug is its own."""
    name, last_step = os.path.basename(folder), os.path.basename(origin)
    plugin_id = last_step if "@" in last_step else f"{name}@skills-dir"
    listed = (*(policy.allow_plugins or ()), *policy.block_plugins)
    spellings = [it for it in listed if slug(it) == name and not set(it) & set("*?")]
    return [name, plugin_id, plugin_id.rpartition("@")[0], *spellings]


def plugin_server_names(name: str, plugin: list[str]) -> list[str]:
    return [name, *(f"{it}:{name}" for it in plugin)]
