"""The command to type next, made from the one that was typed."""

from __future__ import annotations

import json
import os
import re
import shlex
from collections.abc import Sequence
from contextlib import suppress

PREFIX = "agy_migrate_"
DATA, PAGE, INVENTORY = "report.json", "report.html", "inventory.csv"
RETRY, DRIFT = "retry.hosts", "drifted.hosts"

_CHECK_AMONG_FLAGS = re.compile(r"-[bCDkKv]+")
_LIMIT = ("-l", "--limit")
_OWN_ASSIGNMENT = re.compile(r"(?:-e|--extra-vars=)?agy_migrate_\w+=\S*")
_PLAIN_OPTION = re.compile(r"--(?:inventory|limit|tags|skip-tags|user|forks|become-user)=\S*")


def command_line(argv: Sequence[str], *added: str) -> str:
    """Without --check. Other variables than ours may be passwords, so they are not repeated."""
    words = [_shown(word) for word in map(_without_check, argv[1:]) if word]
    return " ".join([os.path.basename(argv[0]), *words, *map(shlex.quote, added)])


def retry_command(argv: Sequence[str], folder: str | None, *, check_mode: bool) -> str:
    """The retry of a dry run is a dry run."""
    check = ["--check"] if check_mode else []
    if not folder:
        return command_line(argv, *check)
    kept = [word for before, word in zip(["", *argv], argv) if before not in _LIMIT and not word.startswith(_LIMIT)]
    return command_line(kept, *check, "--limit", f"@{folder}/{RETRY}")


def _without_check(word: str) -> str:
    if _CHECK_AMONG_FLAGS.fullmatch(word):
        return word.replace("C", "").removesuffix("-")
    return "" if word == "--check" else word


def _shown(word: str) -> str:
    with suppress(ValueError):
        if isinstance(values := json.loads(word), dict) and all(name.startswith(PREFIX) for name in values):
            return shlex.quote(word)
    is_harmless = all(_OWN_ASSIGNMENT.fullmatch(part) or _PLAIN_OPTION.fullmatch(part) for part in word.split())
    return shlex.quote(word) if is_harmless or not re.search(r"[={\[]", word) else "<as before>"
