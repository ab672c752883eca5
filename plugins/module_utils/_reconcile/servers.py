"""A server's entry is ours field by field: the user may switch it off or limit its tools, and still get new tokens."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from .._agy.entries import SERVER_IDENTITY, SERVER_SWITCHES
from .._formats.values import as_map, as_strings
from .._model.artifacts import digest_value
from .._model.history import Record


def identity_of(value: Any) -> str:
    return digest_value({name: value[name] for name in SERVER_IDENTITY if name in value} if as_map(value) else value)


def settings_of(value: Any) -> dict[str, str]:
    return {name: digest_value(it) for name, it in sorted(as_map(value).items()) if name not in SERVER_IDENTITY}


def recognise(value: Any, record: Record | None) -> tuple[str, dict[str, str]]:
    """The digest by which the record may know this entry, and the settings that we gave it."""
    if record and identity_of(value) not in record.digests:
        # Format 1 of the ledger has one digest for the whole entry.
        for form in (value, {name: it for name, it in as_map(value).items() if name not in SERVER_SWITCHES}):
            if digest_value(form) in record.digests:
                return digest_value(form), settings_of(form)
    return identity_of(value), dict(record.settings if record else ())


def with_users_settings(wanted: dict[str, Any], actual: Any, written: Mapping[str, str]) -> dict[str, Any]:
    found = settings_of(actual)
    theirs = {name for name in (*found, *written) if found.get(name) != written.get(name)}
    merged = {name: it for name, it in wanted.items() if name not in theirs}
    merged.update({name: it for name, it in as_map(actual).items() if name in theirs})
    barred = "disabledTools"
    if barred in theirs and barred in wanted and digest_value(wanted[barred]) != written.get(barred):
        merged[barred] = list(dict.fromkeys([*as_strings(merged.get(barred)), *wanted[barred]]))
    return merged
