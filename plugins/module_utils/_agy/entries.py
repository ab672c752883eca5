"""What our entries in agy's files mean to the user."""

from __future__ import annotations

from .._model.artifacts import ENTRY, Key
from .paths import HOOKS_FILE, SERVERS_KEY

# These say which server it is. The others are settings, which agy lets the user change.
SERVER_IDENTITY = ("command", "args", "env", "cwd", "serverUrl", "url", "headers")
SERVER_SWITCHES = ("disabled", "disabledTools", "enabledTools")


def is_server(key: Key) -> bool:
    return key.pointer == (SERVERS_KEY,)


def approves(key: Key) -> bool:
    """Whether it is an allow rule of the dispatcher's."""
    return key.pointer == ("rules",) and key.name.startswith("allow:")


def grants_access(key: Key) -> bool:
    return is_server(key) or approves(key) or key.pointer in (("trustedWorkspaces",), ("permissions", "allow"))


def starts_hook(key: Key) -> bool:
    return key.kind == ENTRY and key.path.endswith(f"/{HOOKS_FILE}") and not key.pointer


def is_guardrail(key: Key) -> bool:
    """None of these holds a secret."""
    return starts_hook(key) or key.pointer in (("permissions", "deny"), ("permissions", "ask"))
