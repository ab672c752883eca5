"""One MCP server's entry, wherever it stands."""

from __future__ import annotations

import math
from typing import Any

from ..._formats.values import as_map, as_text
from ..._model.findings import ADAPTED, MALFORMED, Reason
from ..._model.setup import Project, Server
from ..reasons import HEADERS_HELPER, SIGN_IN

DISABLED = Reason("arrives_disabled", ADAPTED, "It says `disabled`, which Claude Code ignores and agy obeys.")
MAY_NEED_SIGN_IN = SIGN_IN._replace(
    detail="If it needs an account, sign in to it with /mcp: sign-ins are never copied."
)

_TRANSPORTS = {"stdio": "stdio", "http": "http", "streamable-http": "http", "sse": "sse", "ws": "ws"}


def _problem(raw: Any) -> str | None:
    if not isinstance(raw, dict):
        return "the entry is not an object"
    if as_text(raw.get("type")).lower() not in (*_TRANSPORTS, ""):
        return "its type is unknown"
    for key, kind in (("args", list), ("env", dict), ("headers", dict)):
        value = raw.get(key) or kind()
        members = value.values() if isinstance(value, dict) else value
        if not isinstance(value, kind) or any(isinstance(member, (dict, list)) for member in members):
            return f"{key} is not a {'list' if kind is list else 'map'} of strings"
    return None


def parse_server(name: str, origin: str, project: Project | None, raw: Any) -> Server | Reason:
    if problem := _problem(raw):
        return MALFORMED.saying(problem=problem)
    command, url = as_text(raw.get("command")), as_text(raw.get("url") or raw.get("httpUrl")).strip()
    transport = _TRANSPORTS.get(as_text(raw.get("type")).lower(), "http" if url and not command else "stdio")
    if not (command.strip() if transport == "stdio" else url):
        return MALFORMED.saying(problem="it has no command" if transport == "stdio" else "it has no url")
    if transport == "stdio" and command.startswith(("http://", "https://")):
        return MALFORMED.saying(problem="its command is a URL, so it was added without --transport")
    if raw.get("headersHelper"):
        return HEADERS_HELPER
    differences = [reason for key, reason in (("disabled", DISABLED), ("oauth", SIGN_IN)) if raw.get(key)]
    server = Server(name, origin, project, transport, **_settings(raw), differences=differences)
    if transport == "stdio":
        args = [as_text(arg) for arg in raw.get("args") or ()]
        return server._replace(command=command, args=args, env=_strings(raw.get("env")))
    # Whether Claude Code is signed in stands among its credentials, which we do not read.
    if url.startswith("https://") and not (raw.get("headers") or raw.get("oauth") or "?" in url or "@" in url):
        server = server._replace(differences=[*differences, MAY_NEED_SIGN_IN])
    return server._replace(url=url, headers=_strings(raw.get("headers")))


def _strings(value: Any) -> dict[str, str]:
    return {name: as_text(member) for name, member in as_map(value).items() if member is not None}


def _settings(raw: dict[str, Any]) -> dict[str, Any]:
    timeout = as_text(raw.get("timeout")).strip()
    is_usable = timeout.replace(".", "", 1).isdecimal() and 1000 <= float(timeout) < 2**40
    return {
        "call_seconds": math.ceil(float(timeout) / 1000) if is_usable else 0,
        "oauth_client": as_text(as_map(raw.get("oauth")).get("clientId")),
        "is_disabled": bool(raw.get("disabled")),
    }
