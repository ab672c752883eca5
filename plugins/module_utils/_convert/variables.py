"""The placeholders that Claude Code fills in as text, and that agy would leave standing."""

from __future__ import annotations

import re
from collections.abc import Mapping

_PLACEHOLDER = re.compile(r"\$\{(CLAUDE_[A-Z_]+|user_config\.[\w-]+)(?::-[^${}]*)?\}")
USER_CONFIG = "user_config."


def option_variable(key: str) -> str:
    """The environment variable for a plugin's option."""
    return "CLAUDE_PLUGIN_OPTION_" + re.sub(r"\W", "_", key).upper()


def fill(text: str, values: Mapping[str, str]) -> str:
    """An option without a value is a secret one. It becomes a variable, for the user to export."""

    def value(found: re.Match[str]) -> str:
        name = found[1]
        is_secret_option = name.startswith(USER_CONFIG) and name not in values
        return f"${{{option_variable(name[len(USER_CONFIG) :])}}}" if is_secret_option else values.get(name, found[0])

    return _PLACEHOLDER.sub(value, text) if "${" in text else text
