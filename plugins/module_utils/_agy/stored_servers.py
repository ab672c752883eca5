"""A local server whose arguments and variables are in our private state, so that no token is in its repository."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from .._base.errors import UnreadableError
from .._base.files import encode_json, encode_text, read_object
from .._formats.values import as_map, as_strings, as_text
from .._model.artifacts import File, digest_bytes
from . import runtime
from .names import slug
from .paths import Paths


def has_settings(entry: Mapping[str, Any]) -> bool:
    """Any argument or variable may be a token, and guessing which would sometimes be wrong."""
    return "command" in entry and bool(entry.get("args") or entry.get("env"))


def split(entry: Mapping[str, Any], paths: Paths, project: str, name: str) -> tuple[dict[str, Any], File]:
    """The entry for the repository, and the file that the launcher completes it from."""
    expanding = runtime.unlaunched(entry)
    start = expanding or entry
    settings = {"args": start.get("args", []), "env": start.get("env", {}), "expands": bool(expanding)}
    identity = digest_bytes(encode_text(f"{project.removeprefix(paths.home)}\0{name}"))[:12]
    file = File(f"{paths.stored}/{slug(name, 'server')}-{identity}.json", encode_json(settings))
    launched = runtime.launched(paths.runtime, start["command"], [], {})
    return {**entry, **launched, "env": {runtime.STORE: file.path}}, file


def server_of(path: str) -> str:
    """The slug of the server that a stored file is for."""
    return path.rpartition("/")[2].rpartition("-")[0]


def file_of(entry: Any) -> str:
    return as_text(as_map(as_map(entry).get("env")).get(runtime.STORE))


def whole(entry: Any) -> Any:
    """The entry as it would be with nothing stored apart. Any other entry comes back as it is."""
    words = as_strings(as_map(entry).get("args"))
    with suppress(UnreadableError):
        if len(words) > 2 and file_of(entry) and (stored := read_object(file_of(entry))):
            args, env = [*as_strings(stored.get("args")), *words[3:]], as_map(stored.get("env"))
            start: dict[str, Any] = {"command": words[2], "args": args, "env": env}
            if stored.get("expands"):
                start = runtime.launched(words[0].rpartition("/")[0], **start)
            added = {name: value for name, value in entry["env"].items() if name != runtime.STORE}
            merged = {**entry, **start, "env": {**added, **start["env"]}}
            return {name: value for name, value in merged.items() if value not in ([], {})}
    return entry
