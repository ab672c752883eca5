"""Turns one MCP server into an entry of agy's mcp_config.json."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from .._agy import runtime
from .._agy.limits import CONNECT_SECONDS
from .._formats.values import as_map, as_strings
from .._model.findings import ADAPTED, HELD, UNSUPPORTED, Reason
from .._model.options import BRIDGE_REMOTE_MCP
from .._model.setup import Server
from .variables import fill

# It sees the server's token, so a new version gets to run only with a new release of ours.
BRIDGE = "mcp-remote@0.18.3"

NEEDS_BRIDGE = Reason(
    "needs_bridge", HELD, "agy cannot {need}. A local bridge (npx mcp-remote) can, on request.", BRIDGE_REMOTE_MCP
)
BRIDGED = Reason("bridged", ADAPTED, "It is reached through `npx mcp-remote`, which needs Node.js.")
VARIABLES = Reason(
    "needs_variables", ADAPTED, "It takes {names} from the environment that agy starts in.", is_to_do=True
)
CALLS_AGY = Reason("wraps_agy", HELD, "It only runs agy, so agy would be calling itself. Nothing to do.")
WEBSOCKET = Reason(
    "websocket", UNSUPPORTED, "agy has no WebSocket transport. Use the server's HTTP address, if it has one."
)

_VARIABLE = re.compile(r"\$\{([A-Za-z_]\w*)(?::-[^{}]*)?\}")
_AGY_WRAPPER = re.compile(r"(?:agy|antigravity)(?:[-_]cli)?[-_]mcp(?:[-_]server)?(?:[@=].*)?")
_RUNNER = re.compile(r"npx|npm|pnpm|pnpx|yarn|bunx?|deno|node|uvx?|pipx|python[\d.]*|env|run|exec|dlx|tool|x")
_TAKES_A_VALUE = ("--directory", "--project", "--cwd", "--prefix", "--dir", "-C", "--python", "--from", "--with")
_ASSIGNMENT = re.compile(r"\w+=(?!=)")
# Claude Code never sends these to a remote server, whatever its configuration asks for.
_WITHHELD = re.compile(
    r"ANTHROPIC_\w*(?:KEY|TOKEN)|CLAUDE_CODE_OAUTH_TOKEN|NPM_TOKEN|AWS_(?:SECRET_ACCESS_KEY|SESSION_TOKEN)"
)


class Entry(NamedTuple):
    value: dict[str, Any]
    differences: list[Reason]
    needs_launcher: bool = False
    opt_ins: tuple[str, ...] = ()


def convert(
    server: Server, runtime_folder: str, may_bridge: bool, placeholders: Mapping[str, str] | None = None
) -> Entry | Reason:
    if placeholders is not None:
        server = _filled(server, placeholders)
    if server.transport == "ws":
        return WEBSOCKET
    program = os.path.basename(_program([server.command, *server.args]))
    if program == "agy" or _AGY_WRAPPER.fullmatch(program):
        return CALLS_AGY
    entry = (
        _local(server, runtime_folder) if server.transport == "stdio" else _remote(server, runtime_folder, may_bridge)
    )
    if isinstance(entry, Reason):
        return entry
    settings = _settings(server, is_remote="serverUrl" in entry.value)
    value = {key: value for key, value in {**entry.value, **settings}.items() if value not in ([], {})}
    return entry._replace(value=value, differences=[*entry.differences, *server.differences])


def _program(words: Sequence[str]) -> str:
    """What a command line runs, behind any package runner or interpreter. Later words are only that one's data."""
    for before, word in zip(("", *words), words):
        is_setting = word.startswith("-") or before in _TAKES_A_VALUE or _ASSIGNMENT.match(word)
        if not (is_setting or _RUNNER.fullmatch(os.path.basename(word))):
            return word
    return ""


def is_bridged(entry: Any) -> bool:
    return any(arg.partition("@")[0] == "mcp-remote" for arg in as_strings(as_map(entry).get("args")))


def _settings(server: Server, *, is_remote: bool) -> dict[str, Any]:
    needs_limit = server.call_seconds or server.start_seconds > CONNECT_SECONDS
    enabled = [tool for tool in server.enabled_tools or () if tool not in server.disabled_tools]
    settings = {
        "timeoutSeconds": needs_limit and max(server.call_seconds, server.start_seconds),
        "oauth": is_remote and server.oauth_client and {"clientId": server.oauth_client},
        "cwd": server.cwd,
        "disabledTools": list(server.disabled_tools),
        "enabledTools": enabled,
        # To agy, an empty list of enabled tools would be no limit.
        "disabled": server.is_disabled or (server.enabled_tools is not None and not enabled),
    }
    return {key: value for key, value in settings.items() if value}


def _filled(server: Server, placeholders: Mapping[str, str]) -> Server:
    return server._replace(
        command=fill(server.command, placeholders),
        args=[fill(arg, placeholders) for arg in server.args],
        env={name: fill(value, placeholders) for name, value in server.env.items()},
        url=fill(server.url, placeholders),
        headers={name: fill(value, placeholders) for name, value in server.headers.items()},
        cwd=fill(server.cwd, placeholders),
    )


def _variables(server: Server) -> list[str]:
    texts = (server.command, *server.args, *server.env.values(), server.url, *server.headers.values())
    return sorted({name for text in texts for name in _VARIABLE.findall(text)}) if server.expands_variables else []


def _needing(names: list[str]) -> list[Reason]:
    return [VARIABLES.saying(names=", ".join(names))] if names else []


def _local(server: Server, runtime_folder: str) -> Entry:
    differences = _needing(_variables(server))
    if server.expands_variables:
        # A server inherits agy's environment, so passing a variable on under its own name takes no launcher.
        server = server._replace(env={name: value for name, value in server.env.items() if value != f"${{{name}}}"})
    if server.inherits is not None:
        # PATH keeps the value from being empty, which might get it dropped.
        server = server._replace(env={**server.env, runtime.INHERITS: " ".join(["PATH", *server.inherits])})
    if server.starts_in_workspace:
        entry = runtime.launched(runtime_folder, server.command, server.args, server.env)
        return Entry({**entry, "env": {**entry["env"], runtime.IN_WORKSPACE: "1"}}, differences, True)
    if _variables(server) or server.inherits is not None:
        return Entry(runtime.launched(runtime_folder, server.command, server.args, server.env), differences, True)
    return Entry({"command": server.command, "args": list(server.args), "env": dict(server.env)}, differences)


def _remote(server: Server, runtime_folder: str, may_bridge: bool) -> Entry | Reason:
    names = _variables(server)
    if server.transport == "http" and not names:
        return Entry({"serverUrl": server.url, "headers": dict(server.headers)}, [])
    if not may_bridge:
        return NEEDS_BRIDGE.saying(
            need="use SSE" if server.transport == "sse" else "expand variables in a remote server"
        )
    url = _without_withheld(server, server.url)
    args = ["-y", BRIDGE, url, "--transport", f"{server.transport}-only"]
    if url.startswith("http://"):
        args.append("--allow-http")
    env = {}
    for number, (name, value) in enumerate(server.headers.items(), 1):
        # The bridge reads a header's value from its environment, which keeps it out of the process list.
        env[f"AGY_BRIDGE_HEADER_{number}"] = _without_withheld(server, value)
        args += ["--header", f"{name}:${{AGY_BRIDGE_HEADER_{number}}}"]
    local = (
        runtime.launched(runtime_folder, "npx", args, env) if names else {"command": "npx", "args": args, "env": env}
    )
    return Entry(local, [BRIDGED, *_needing(names)], bool(names), (BRIDGE_REMOTE_MCP,))


def _without_withheld(server: Server, text: str) -> str:
    if not server.withholds_keys:
        return text
    return _VARIABLE.sub(lambda found: "" if _WITHHELD.fullmatch(found[1]) else found[0], text)
