"""An administrator's limits on where skills, agents, hooks, servers and plugins may come from."""

from __future__ import annotations

import re
from typing import Any

from ..._formats.values import as_list, as_map, as_text
from .config import Config, last_value

PLUGINS_ONLY = "strictPluginOnlyCustomization"
KINDS = ("skills", "agents", "hooks", "mcp")


def is_left_to_plugins(config: Config, kind: str) -> bool:
    """Whether the user's and the projects' own items of one of the kinds are off."""
    setting = last_value(config.managed, PLUGINS_ONLY)
    return setting is True or (isinstance(setting, list) and kind in setting)


def setting_against(config: Config, source: dict[str, Any]) -> str | None:
    """The setting that keeps a marketplace's plugins from loading, even those that are installed."""
    if any(_names(it, source) for layer in config.managed for it in as_list(layer.values.get("blockedMarketplaces"))):
        return "blockedMarketplaces"
    lists = [it for layer in config.managed if isinstance(it := layer.values.get("strictKnownMarketplaces"), list)]
    is_allowed = not lists or any(_names(entry, source) for entries in lists for entry in entries)
    return None if is_allowed else "strictKnownMarketplaces"


def _names(raw: Any, source: dict[str, Any]) -> bool:
    entry = as_map(raw)
    kind = entry.get("source")
    if kind == "hostPattern":
        return _found(as_text(entry.get(kind)), _address(source).partition("/")[0])
    if kind == "pathPattern":
        return source.get("source") in ("directory", "file") and _found(
            as_text(entry.get(kind)), as_text(source.get("path"))
        )
    if address := _address(entry):
        is_same = address == _address(source) or (address.endswith("/*") and _address(source).startswith(address[:-1]))
        return is_same and all(entry[key] == source.get(key) for key in ("ref", "path") if key in entry)
    return bool(entry) and entry.items() <= source.items()


def _address(source: dict[str, Any]) -> str:
    """`host/path`, the same for a repository's short name, its web address and its SSH address."""
    if source.get("source") == "github":
        return f"github.com/{as_text(source.get('repo'))}".lower()
    address = re.sub(r"^(?:\w+://)?(?:[^/@]*@)?", "", as_text(source.get("url")))
    return re.sub(r"^([^/:]+):(?:\d+/)?", r"\1/", address).rstrip("/").removesuffix(".git").lower()


def _found(expression: str, text: str) -> bool:
    try:
        return bool(text and re.search(expression, text))
    except re.error:
        return False
