"""Turns one MCP server into an entry of agy's mcp_config.json."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from .._agy import runtime
from .._findings import ADAPTED, HELD, UNSUPPORTED, Reason
from .._options import BRIDGE_REMOTE_MCP
from .._sources.model import Server
from .context import Context
from .variables import fill

NEEDS_BRIDGE = Reason(
    "needs_bridge", HELD, "agy cannot {need}. A local bridge (npx mcp-remote) can, on request.", BRIDGE_REMOTE_MCP
)
BRIDGED = Reason("bridged", ADAPTED, "It is reached through `npx mcp-remote`, which needs Node.js.")
VARIABLES = Reason("needs_variables", ADAPTED, "It takes {names} from the environment that agy starts in.")
CALLS_AGY = Reason("wraps_agy", HELD, "It only runs agy, so agy would be calling itself. Nothing to do.")
WEBSOCKET = Reason(
    "websocket", UNSUPPORTED, "agy has no WebSocket transport. Use the server's HTTP address, if it has one."
)

_VARIABLE = re.compile(r"\$\{([A-Za-z_]\w*)(?::-[^{}]*)?\}")
_AGY_WRAPPER = re.compile(r"(?:agy|antigravity)(?:[-_]cli)?[-_]mcp(?:[-_]server)?(?:[@=].*)?")
# Claude Code never sends these to a remote server, whatever its configuration asks for.
_WITHHELD = re.compile(
    r"ANTHROPIC_\w*(?:KEY|TOKEN)|CLAUDE_CODE_OAUTH_TOKEN|NPM_TOKEN|AWS_(?:SECRET_ACCESS_KEY|SESSION_TOKEN)"
)


class Entry(NamedTuple):
    value: dict[str, Any]
    differences: list[Reason]
    needs_launcher: bool = False
    opt_ins: tuple[str, ...] = ()


def convert(context: Context, server: Server, placeholders: Mapping[str, str] | None = None) -> Entry | Reason:
    if placeholders is not None:
        server = _filled(server, placeholders)
    if server.transport == "ws":
        return WEBSOCKET
    words = [os.path.basename(word) for word in (server.command, *server.args)]
    if words[0] == "agy" or any(map(_AGY_WRAPPER.fullmatch, words)):
        return CALLS_AGY
    entry = _local(context, server) if server.transport == "stdio" else _remote(context, server)
    if isinstance(entry, Reason):
        return entry
    settings = {key: value for key, value in server.settings.items() if key != "oauth" or "serverUrl" in entry.value}
    value = {key: value for key, value in {**entry.value, **settings}.items() if value not in ([], {})}
    return entry._replace(value=value, differences=[*entry.differences, *server.differences])


def _filled(server: Server, placeholders: Mapping[str, str]) -> Server:
    return server._replace(
        command=fill(server.command, placeholders),
        args=[fill(arg, placeholders) for arg in server.args],
        env={name: fill(value, placeholders) for name, value in server.env.items()},
        url=fill(server.url, placeholders),
        headers={name: fill(value, placeholders) for name, value in server.headers.items()},
        settings={key: fill(value, placeholders) if key == "cwd" else value for key, value in server.settings.items()},
    )


def _variables(server: Server) -> list[str]:
    texts = (server.command, *server.args, *server.env.values(), server.url, *server.headers.values())
    return sorted({name for text in texts for name in _VARIABLE.findall(text)}) if server.expands_variables else []


def _needing(names: list[str]) -> list[Reason]:
    return [VARIABLES.saying(names=", ".join(names))] if names else []


def _local(context: Context, server: Server) -> Entry:
    differences = _needing(_variables(server))
    if server.expands_variables:
        # A server inherits agy's environment, so passing a variable on under its own name takes no launcher.
        server = server._replace(env={name: value for name, value in server.env.items() if value != f"${{{name}}}"})
    if _variables(server):
        return Entry(
            runtime.launched(context.paths.runtime, server.command, server.args, server.env), differences, True
        )
    return Entry({"command": server.command, "args": list(server.args), "env": dict(server.env)}, differences)


def _remote(context: Context, server: Server) -> Entry | Reason:
    names = _variables(server)
    if server.transport == "http" and not names:
        return Entry({"serverUrl": server.url, "headers": dict(server.headers)}, [])
    if not context.options.bridge_remote_mcp:
        return NEEDS_BRIDGE.saying(
            need="use SSE" if server.transport == "sse" else "expand variables in a remote server"
        )
    url = _without_withheld(server, server.url)
    args = ["-y", "mcp-remote", url, "--transport", f"{server.transport}-only"]
    if url.startswith("http://"):
        args.append("--allow-http")
    env = {}
    for number, (name, value) in enumerate(server.headers.items(), 1):
        # The bridge reads a header's value from its environment, which keeps it out of the process list.
        env[f"AGY_BRIDGE_HEADER_{number}"] = _without_withheld(server, value)
        args += ["--header", f"{name}:${{AGY_BRIDGE_HEADER_{number}}}"]
    local = (
        runtime.launched(context.paths.runtime, "npx", args, env)
        if names
        else {"command": "npx", "args": args, "env": env}
    )
    return Entry(local, [BRIDGED, *_needing(names)], bool(names), (BRIDGE_REMOTE_MCP,))


def _without_withheld(server: Server, text: str) -> str:
    if not server.withholds_keys:
        return text
    return _VARIABLE.sub(lambda found: "" if _WITHHELD.fullmatch(found[1]) else found[0], text)
