"""The hashes under which Codex records that the user has reviewed a hook."""

from __future__ import annotations

import hashlib
import json
import os
import re
from collections.abc import Iterator
from typing import Any

from ..._base.errors import UnreadableError
from ..._base.files import MAX_FOLDER_DEPTH, MAX_JSON_BYTES, list_folder, read_bytes

_WITHOUT_MATCHER = ("UserPromptSubmit", "Stop", "Interrupt", "PreModelRequest", "PostModelRequest")
_WITH_CONTEXT = ("PreToolUse", "PostToolUse", "SessionStart", "UserPromptSubmit", "SubagentStart")
_DEFAULT_CONTEXT_LIMIT = 2500


def snake_case(event: str) -> str:
    return re.sub("(?<=[a-z])(?=[A-Z])", "_", event).lower()


def normalised(event: str, matcher: Any, raw: dict[str, Any]) -> tuple[Any, dict[str, Any]]:
    """A command handler's matcher and fields as Codex runs it: defaults filled in, and what it ignores left out."""
    is_brief = event in ("SessionEnd", "Interrupt")
    timeout = max(1, raw["timeout"]) if isinstance(raw.get("timeout"), int) else 1 if is_brief else 600
    limit = raw.get("additionalContextLimit") if event in _WITH_CONTEXT else None
    fields = {
        **{key: raw.get(key) for key in ("type", "command", "statusMessage", "onFailure")},
        "timeout": min(timeout, 3) if is_brief else timeout,
        "async": raw.get("async", False),
        "additionalContextLimit": None if limit == _DEFAULT_CONTEXT_LIMIT else limit,
    }
    return None if event in _WITHOUT_MATCHER else matcher, {key: it for key, it in fields.items() if it is not None}


def handler_hash(event: str, matcher: Any, fields: dict[str, Any]) -> str:
    identity = {"event_name": snake_case(event), "hooks": [fields], **({} if matcher is None else {"matcher": matcher})}
    text = json.dumps(identity, sort_keys=True, separators=(",", ":"), ensure_ascii=False, default=str)
    return "sha256:" + hashlib.sha256(text.encode("utf-8", "surrogatepass")).hexdigest()


def plugin_hash(root: str) -> str | None:
    """A plugin's hooks are trusted together with its files. None if it holds a link: Codex then runs none of them."""
    digest = hashlib.sha256(b"codex-plugin-bundle-v1" + _sized(b"") + b"directory")
    for entry in _entries(root):
        digest.update(_sized(os.fsencode(entry.path[len(root) + 1 :])))
        if entry.is_dir(follow_symlinks=False):
            digest.update(b"directory")
        elif entry.is_file(follow_symlinks=False):
            digest.update(b"file" + _sized(read_bytes(entry.path, MAX_JSON_BYTES) or b""))
        else:
            return None
    return "sha256:" + digest.hexdigest()


def _sized(data: bytes) -> bytes:
    return len(data).to_bytes(8, "little") + data


def _entries(folder: str, depth: int = 0) -> Iterator[os.DirEntry[str]]:
    if depth >= MAX_FOLDER_DEPTH:
        raise UnreadableError(folder, f"it is nested deeper than the limit of {MAX_FOLDER_DEPTH} folders")
    for entry in list_folder(folder):
        if entry.name not in ("__pycache__", ".venv") and not entry.name.endswith((".pyc", ".egg-info")):
            yield entry
            if entry.is_dir(follow_symlinks=False):
                yield from _entries(entry.path, depth + 1)
