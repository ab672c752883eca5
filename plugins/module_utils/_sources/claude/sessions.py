"""Claude Code files each session under a name made from the folder that it was started in."""

from __future__ import annotations

import os
import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from contextlib import suppress

_MAX_NAME_UNITS = 200


def folder_name(path: str) -> str:
    """The name under which Claude Code files a project. Many paths share one, so it is never decoded."""
    units = memoryview(path.encode("utf-16", "surrogatepass")[2:]).cast("H")
    name = re.sub("[^A-Za-z0-9]", "-", "".join(map(chr, units)))
    if len(name) <= _MAX_NAME_UNITS:
        return name
    # JavaScript's usual string hash, in base 36.
    total = sum(unit * pow(31, power, 2**32) for power, unit in enumerate(reversed(units))) % 2**32
    return f"{name[:_MAX_NAME_UNITS]}-{_base36(min(total, 2**32 - total))}"


def _base36(number: int) -> str:
    return (_base36(number // 36) if number >= 36 else "") + "0123456789abcdefghijklmnopqrstuvwxyz"[number % 36]


def started_below(folder: str, names: Sequence[str]) -> Iterator[str]:
    """The subfolders that one of these sorted names may lead to, short of another repository. No other is listed."""
    subfolders = []
    if _starts_any(f"{folder}/", names):
        with suppress(OSError), os.scandir(folder) as entries:
            subfolders = [it.path for it in entries if it.is_dir(follow_symlinks=False)]
    for path in subfolders:
        if _starts_any(path, names) and not os.path.lexists(f"{path}/.git"):
            yield path
            yield from started_below(path, names)


def _starts_any(path: str, names: Sequence[str]) -> bool:
    starts = (folder_name(it)[:_MAX_NAME_UNITS] for it in {path, unicodedata.normalize("NFC", path)})
    return any((at := bisect_left(names, start)) < len(names) and names[at].startswith(start) for start in starts)
