"""MCP servers in a form that works in every clone: no launcher of ours, no path of one machine, and no secret."""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Mapping
from typing import Any

from .._agy import runtime
from .._agy.paths import SERVERS_FILE, SERVERS_KEY
from .._convert.server import convert
from .._model.artifacts import Item, entry
from .._model.findings import ADAPTED, UNSUPPORTED, Finding, Reason, Subject, with_differences
from .._model.options import BRIDGE_REMOTE_MCP
from .._model.setup import Server
from .._resources.common.context import Context, Translation
from .._resources.common.destination import Destination
from .._verify.exposure import as_settings, holds_secret

NOT_PORTABLE = Reason("not_portable", UNSUPPORTED, "It cannot be the same in every clone: {cause}. {remedy}.")
FOR_EVERYONE = Reason(
    "starts_for_everyone",
    ADAPTED,
    "Claude Code asks each user to approve it. agy starts it for all who trust the folder, so review it now.",
)

_VARIABLE = re.compile(r"\$\{([A-Za-z_]\w*)(?::-([^{}]*))?\}", re.ASCII)
_ABSOLUTE = re.compile(r"(?:^|[\s=,\"']|:(?!//))(?:/[\w.]|[A-Za-z]:\\)|file:///")
_ON_EVERY_PATH = ("/bin", "/usr/bin")
_LEFT_TO_LAPTOPS = "Until then, include_repos moves it on each laptop"


def translate(context: Context) -> Translation:
    for server in context.setup.servers:
        # agy merges the .agents folders above the one that it starts in, as Claude Code does each .mcp.json.
        if server.project and os.path.dirname(server.origin) == server.project.path:
            yield _translate(context, server)


def _translate(context: Context, server: Server) -> Item | Finding:
    subject = Subject("mcp", "server", server.name, server.origin)
    if os.path.dirname(server.command) in _ON_EVERY_PATH:
        server = server._replace(command=os.path.basename(server.command))
    converted = _obstacle(server) or convert(server, "", context.options.allows(BRIDGE_REMOTE_MCP))
    if isinstance(converted, Reason):
        return Finding(subject, converted)
    value = converted.value
    if start := runtime.unlaunched(value) if converted.needs_launcher else None:
        value = {**{name: it for name, it in value.items() if name != "env"}, **_through_a_shell(start)}
    destination = Destination(context, server.project)
    target = f"{destination.folder}/{SERVERS_FILE}"
    finding = Finding(subject, with_differences([FOR_EVERYONE, *converted.differences]), target)
    part = entry(target, (SERVERS_KEY,), server.name, value)
    return Item(destination.claim("mcp", server.origin, server.tool), [finding], [part])


def _obstacle(server: Server) -> Reason | None:
    named = [*server.env.items(), *server.headers.items(), ("", server.url), *as_settings(list(server.args))]
    if holds_secret(setting for name, value in named for setting in _spelled_out(name, value)):
        remedy = f"Put a ${{VARIABLE}} in its place. {_LEFT_TO_LAPTOPS}"
        return NOT_PORTABLE.saying(cause="it seems to hold a secret", remedy=remedy)
    texts = (server.command, *server.args, *server.env.values())
    if any(_ABSOLUTE.search(_VARIABLE.sub(lambda found: found[2] or "x", text)) for text in texts):
        remedy = f"Make that relative, or start it with ${{HOME}}. {_LEFT_TO_LAPTOPS}"
        return NOT_PORTABLE.saying(cause="it names an absolute path", remedy=remedy)
    return None


def _spelled_out(name: str, value: str) -> list[tuple[str, str]]:
    """The text in a setting that is no variable. Around one, as in `Bearer ${TOKEN}`, the name tells nothing."""
    parts = _VARIABLE.split(value)
    if len(parts) == 1:
        # A shell takes `$NAME` for a variable. In any other place the sign is part of the value.
        return [(name, re.sub(r"\$(?![A-Z_][A-Z0-9_]*\b)", "x", value))]
    around = [("", re.sub(r"[?&][\w-]+=$", "", text)) for text in parts[::3]]
    return [*around, *((variable, default) for variable, default in zip(parts[1::3], parts[2::3]) if default)]


def _through_a_shell(start: Mapping[str, Any]) -> dict[str, Any]:
    """agy expands no variable. As in Claude Code, an empty one beats its default, and an unset one stays as written."""
    values: dict[str, str] = {}

    def word(text: str) -> str:
        pieces, position = [], 0
        for found in _VARIABLE.finditer(text):
            otherwise = shlex.quote(found[0] if found[2] is None else found[2])
            name = values.setdefault(f"${{{found[1]}-{otherwise}}}", f"agy_{len(values) + 1}")
            pieces += [_quoted(text[position : found.start()]), f'"${name}"']
            position = found.end()
        return "".join([*pieces, _quoted(text[position:])]) or "''"

    # A shell can export only a plain name. `env` takes the rest, at the price of showing them as arguments.
    plain = {name: it for name, it in start["env"].items() if name.isascii() and name.isidentifier()}
    others = [f"{shlex.quote(name)}={word(it)}" for name, it in start["env"].items() if name not in plain]
    exports = ['CLAUDE_PROJECT_DIR="$PWD"', *(f"{name}={word(it)}" for name, it in plain.items())]
    words = [*(["env", *others] if others else []), *map(word, (start["command"], *start["args"]))]
    lines = [*(f"{name}={it}" for it, name in values.items()), f"export {' '.join(exports)}", f"exec {' '.join(words)}"]
    return {"command": "sh", "args": ["-c", "; ".join(lines)]}


def _quoted(text: str) -> str:
    return shlex.quote(text) if text else ""
