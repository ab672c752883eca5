"""What a server runs or connects to, seen through our launcher and the mcp-remote bridge."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from typing import Any

from .._agy import stored_servers
from .._agy.paths import Paths
from .._formats.values import as_map, as_strings, as_text
from .._model.endpoint import Endpoint, package, without_flags
from .._model.setup import Server
from .variables import fill


def of_source(server: Server, placeholders: Mapping[str, str] | None = None) -> Endpoint:
    url, *words = (
        text if placeholders is None else fill(text, placeholders)
        for text in (server.url, server.command, *server.args)
    )
    return _local(words) if server.transport == "stdio" else Endpoint(url)


def of_entry(entry: Any) -> Endpoint:
    """For an entry of agy's mcp_config.json, where an address beats a command."""
    fields = as_map(stored_servers.whole(entry))
    if url := as_text(fields.get("serverUrl")) or as_text(fields.get("url")):
        return Endpoint(url)
    words = [as_text(fields.get("command")), *as_strings(fields.get("args"))]
    is_launched = words[:3:2] == ["/bin/sh", "launcher"] and words[1].endswith(Paths("").starter)
    return _local(words[3:] if is_launched else words)


def _local(words: Sequence[str]) -> Endpoint:
    runner, name, address = [*without_flags(words), "", "", ""][:3]
    is_bridge = os.path.basename(runner) == "npx" and package(name) == "mcp-remote" and address[:1] not in ("", "-")
    return Endpoint(address) if is_bridge else Endpoint(words=words)
