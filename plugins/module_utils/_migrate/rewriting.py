"""Changes a path wherever an artifact spells it."""

from __future__ import annotations

import json
import os
import re
import shlex
import stat
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from .._base.files import MAX_TEXT_BYTES, encode_json, read_bytes
from .._model.artifacts import MEMBER, PRIVATE_MODE, Artifact, Copy, File, Link, Part, member_name

Rewrite = Callable[[str], str]
_SHELL_WORD = re.compile(r"""(?:'[^']*'|"[^"]*"|[^\s;'"])+""")


def rewritten(artifact: Artifact, rewrite: Rewrite) -> Artifact:
    return with_strings(artifact, partial(_in_string, rewrite))


def with_strings(artifact: Artifact, rewrite: Rewrite) -> Artifact:
    """The same object if nothing in it changes."""
    if isinstance(artifact, Part):
        value = _in_value(artifact.value, rewrite)
        name = member_name(value) if artifact.key.kind == MEMBER else rewrite(artifact.key.name)
        changed = artifact._replace(key=artifact.key._replace(name=name), value=value)
        return artifact if changed == artifact else changed
    if isinstance(artifact, Link):
        return artifact if (target := rewrite(artifact.target)) == artifact.target else Link(artifact.path, target)
    if isinstance(artifact, File):
        content = _in_content(artifact.content, rewrite)
        return artifact if content == artifact.content else replace(artifact, content=content)
    if isinstance(artifact, Copy) and (status := os.stat(artifact.source)).st_size <= MAX_TEXT_BYTES:
        mode = PRIVATE_MODE | status.st_mode & stat.S_IXUSR
        file = File(artifact.path, read_bytes(artifact.source, MAX_TEXT_BYTES) or b"", mode)
        return artifact if (result := with_strings(file, rewrite)) is file else result
    return artifact


def _in_content(content: bytes, rewrite: Rewrite) -> bytes:
    if b"\0" in content:
        return content
    if content.startswith(b"{\n"):
        with suppress(ValueError, RecursionError):
            # In a file that we could have written, each string is taken as what it means.
            if encode_json(value := json.loads(content)) == content:
                return encode_json(_in_value(value, rewrite))
    return rewrite(content.decode(errors="surrogateescape")).encode(errors="surrogateescape")


def _in_value(value: Any, rewrite: Rewrite) -> Any:
    if isinstance(value, dict):
        return {rewrite(name): _in_value(member, rewrite) for name, member in value.items()}
    if isinstance(value, list):
        return [_in_value(member, rewrite) for member in value]
    return rewrite(value) if isinstance(value, str) else value


def _in_string(rewrite: Rewrite, value: str) -> str:
    if value.startswith("test -r ") and "/.agy-migrate/runtime/start" in value:
        # The line that starts our runtime. A new path may need quotes that the old one did not.
        return _SHELL_WORD.sub(lambda word: _in_shell_word(word[0], rewrite), value)
    return rewrite(value)


def _in_shell_word(word: str, rewrite: Rewrite) -> str:
    (text,) = shlex.split(word) or [""]
    return word if (changed := rewrite(text)) == text else shlex.quote(changed)
