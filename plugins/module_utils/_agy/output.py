"""Reads what agy prints and logs. Only names and counts leave here: the rest can hold tokens and e-mail addresses."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from .._base.files import MAX_JSON_BYTES, read_bytes
from .._formats.values import as_text

_COLOUR = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
_FIRST_COLUMN = re.compile(r"\t|  ")


class Model(NamedTuple):
    id: str
    name: str

    @property
    def base_names(self) -> tuple[str, str]:
        """Its id and its name without the effort."""
        return re.sub("-(?:low|medium|high|thinking)$", "", self.id), re.sub(r" \([^()]*\)$", "", self.name)


class Log(NamedTuple):
    # None if the log does not say.
    logged_in: bool | None
    named_hooks: int | None
    rejected_hooks: bool


def _lines(text: str) -> list[str]:
    return [line.strip() for line in _COLOUR.sub("", text).splitlines() if line.strip()]


def models(text: str) -> list[Model]:
    """`agy models` prints a progress line, then `id<tab>name` rows. Old versions print only names."""
    lines = _lines(text)
    rows = [Model(*line.split("\t")[:2]) for line in lines if "\t" in line]
    return rows or [Model(line, line) for line in lines if not line.endswith((".", "…", ":")) and "://" not in line]


def reply(text: str) -> tuple[str, str | None]:
    """The answer and the conversation's id, from `--output-format json`. Anything else is the answer itself."""
    with suppress(ValueError, LookupError, TypeError):
        printed = json.loads(text)
        return as_text(printed["response"]), as_text(printed.get("conversation_id")) or None
    return text, None


def listed(text: str, names: Iterable[str]) -> list[str]:
    """Those of the names that start a row of `agy mcp list` or `agy agents`."""
    rows = [line.removeprefix("- ") for line in _lines(text)]
    starts = {start for row in rows for start in (_FIRST_COLUMN.split(row, 1)[0], row.split()[0].rstrip(":"))}
    return sorted(starts.intersection(names))


def read_log(path: str) -> Log:
    log = read_bytes(path, MAX_JSON_BYTES) or b""
    # Hooks are loaded again as each workspace is added.
    counts = [int(count) for count in re.findall(rb"loaded (\d{1,9}) named hooks from", log)]
    return Log(
        # Every start logs "not logged into Antigravity", so only the absence of the later success tells.
        logged_in=b"OAuth: authenticated successfully" in log if log else None,
        named_hooks=max(counts, default=None),
        rejected_hooks=b"failed to parse hooks.json" in log,
    )
