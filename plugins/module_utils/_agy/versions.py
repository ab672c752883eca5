"""What differs between versions of agy. No other file compares a version."""

from __future__ import annotations

import re
from typing import NamedTuple

# What a report has in place of a version.
NO_AGY, UNKNOWN_AGY = "not installed", "version unknown"

Version = tuple[int, ...]
_VERSION = re.compile(r"(?<!\d)(\d+)\.(\d+)(?:\.(\d+))?")


def parse_version(text: str) -> Version | None:
    found = _VERSION.search(text)
    return tuple(int(number or 0) for number in found.groups()) if found else None


def shortfall(program: str | None, version: Version | None, least: str) -> str | None:
    """Why the host's agy does not meet a policy's `min_agy_version`."""
    if version and version >= (parse_version(least) or ()):
        return None
    found = f"is {'.'.join(map(str, version))}" if version else "gives no version" if program else "is not installed"
    return f"The policy needs agy {least} or newer, and agy {found}. Install it, or set agy_path."


# The file tools were renamed, unannounced, between 1.2 and 1.5.
OLD_NAMES, EITHER_NAMES, NEW_NAMES = "old", "either", "new"


class Features(NamedTuple):
    tool_names: str
    loads_markdown_agents: bool
    lists_servers: bool
    lets_hooks_approve: bool
    # In hooks.json and settings.json.
    accepts_byte_order_mark: bool
    # In print mode.
    prints_json: bool
    takes_base_models: bool


def features(version: Version | None) -> Features:
    """With no version, those of the newest known."""

    def since(*first: int) -> bool:
        return version is None or version >= first

    return Features(
        tool_names=NEW_NAMES if since(1, 5) else EITHER_NAMES if since(1, 3) else OLD_NAMES,
        loads_markdown_agents=since(1, 1, 6),
        lists_servers=since(1, 1, 16),
        lets_hooks_approve=since(1, 5, 4),
        accepts_byte_order_mark=since(1, 5, 8),
        prints_json=since(1, 1, 12),
        takes_base_models=since(1, 3, 4),
    )
