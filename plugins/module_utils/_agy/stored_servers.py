"""A server whose settings are in our private state, so that no token is in its repository."""

from __future__ import annotations

import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any
from urllib.parse import parse_qsl

from .._base.errors import UnreadableError
from .._base.files import encode_json, encode_text, read_object
from .._base.secrets import may_hold_secret
from .._formats.values import as_map, as_strings, as_text
from .._model.artifacts import File, digest_bytes
from . import runtime
from .names import slug
from .paths import Paths

_REMOTE = ("serverUrl", "headers")
# As in `/tenants/<id>` or `?project_ref=<id>`. Such an id looks like a token, but the server wants a sign-in.
_NAMES_AN_ID = re.compile(
    r"(?i)(?:x-)?(?:tenant|org|organi[sz]ation|account|team|workspace|project)s?(?:[-_]?(?:id|ref))?"
)
_ID = re.compile(r"[A-Za-z0-9]{1,32}|[0-9A-Fa-f-]{36}")


def has_settings(entry: Mapping[str, Any]) -> bool:
    """Any argument or variable may be a token, and guessing which would sometimes be wrong."""
    if "command" in entry:
        return bool(entry.get("args") or entry.get("env")) and not file_of(entry)
    # A remote server is stored only if it seems to have a token, since the relay cannot sign in to one.
    address, _, query = as_text(entry.get("serverUrl")).partition("://")[2].partition("?")
    host, *steps = address.split("/")
    named = [*as_map(entry.get("headers")).items()]
    if "oauth" not in entry:
        steps = [step for before, step in zip(["", *steps], steps) if not _is_id(before, step)]
        named += [*parse_qsl(query, keep_blank_values=True), *(("", step) for step in steps)]
    named = [(name, value) for name, value in named if not _is_id(name, as_text(value))]
    words = (word for name, value in named for word in (f"--{name}={value}", name, *as_text(value).split()))
    return "@" in host or any(may_hold_secret([word]) for word in words)


def _is_id(name: str, value: str) -> bool:
    return bool(_NAMES_AN_ID.fullmatch(name) and _ID.fullmatch(value))


def split(entry: Mapping[str, Any], paths: Paths, project: str, name: str) -> tuple[dict[str, Any], File]:
    """The entry for the repository, and the file that the launcher or the relay completes it from."""
    if "command" in entry:
        expanding = runtime.unlaunched(entry)
        start = expanding or entry
        settings = {"args": start.get("args", []), "env": start.get("env", {}), "expands": bool(expanding)}
        started = runtime.launched(paths.runtime, start["command"], [], {})
    else:
        settings = {"serverUrl": entry["serverUrl"], "headers": entry.get("headers", {})}
        started = {"command": "/bin/sh", "args": [paths.starter, "relay"]}
    identity = digest_bytes(encode_text(f"{project.removeprefix(paths.home)}\0{name}"))[:12]
    file = File(f"{paths.stored}/{slug(name, 'server')}-{identity}.json", encode_json(settings))
    others = {field: value for field, value in entry.items() if field not in _REMOTE}
    return {**others, **started, "env": {runtime.STORE: file.path}}, file


def server_of(path: str) -> str:
    """The slug of the server that a stored file is for."""
    return path.rpartition("/")[2].rpartition("-")[0]


def file_of(entry: Any) -> str:
    return as_text(as_map(as_map(entry).get("env")).get(runtime.STORE))


def whole(entry: Any) -> Any:
    """The entry as it would be with nothing stored apart. Any other entry comes back as it is."""
    words = as_strings(as_map(entry).get("args"))
    with suppress(UnreadableError):
        stored = read_object(file_of(entry)) if file_of(entry) else None
        if stored and words[1:] == ["relay"]:
            others = {name: value for name, value in entry.items() if name not in ("command", "args", "env")}
            return {**{name: stored[name] for name in _REMOTE if stored.get(name)}, **others}
        if stored and len(words) > 2:
            args, env = [*as_strings(stored.get("args")), *words[3:]], as_map(stored.get("env"))
            start: dict[str, Any] = {"command": words[2], "args": args, "env": env}
            if stored.get("expands"):
                start = runtime.launched(words[0].rpartition("/")[0], **start)
            added = {name: value for name, value in entry["env"].items() if name != runtime.STORE}
            merged = {**entry, **start, "env": {**added, **start["env"]}}
            return {name: value for name, value in merged.items() if value not in ([], {})}
    return entry
