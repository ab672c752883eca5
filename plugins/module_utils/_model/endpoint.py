"""What an MCP server really is, whatever it is called, and the policy's patterns for that."""

from __future__ import annotations

import os
import posixpath
import re
from collections.abc import Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple
from urllib.parse import unquote

URL, COMMAND = "url:", "command:"

_ADDRESS = re.compile(
    r"(?:(?P<scheme>[^:/]+)://)?(?:[^/#]*@)?(?P<host>\[[^\]]*\]|[^:/#]*)(?::(?P<port>[^/#]*))?(?P<path>[^#]*)"
)
_DEFAULT_PORTS = {"http": "80", "https": "443"}
_DEFAULT_VALUE = re.compile(r"\$\{\w+:-([^{}]*)\}")
# Not `name@npm:other` or `name@github:other`, which are other packages.
_VERSION = re.compile(r"(?<=.)(?:@|==)[\w.^~+-]+$")
# Of npx and Python. They do not change what runs.
_PLAIN_FLAGS = ("-y", "--yes", "-m")
_FILE = re.compile(r"[/.~$].*|[^@].*\.(?:[cm]?js|ts|py|rb|php|sh)")


class Endpoint(NamedTuple):
    """A remote server has an address, and a local one a command line."""

    url: str = ""
    words: Sequence[str] = ()

    def is_surely(self, pattern: str) -> bool:
        """For an allow list. A variable could stand for any host."""
        if pattern.startswith(COMMAND):
            return bool(self.words) and _starts_with(self.words, pattern.removeprefix(COMMAND).split())
        is_known = "$" not in self.url.split("://", 1)[-1].partition("/")[0]
        return bool(self.url) and _is_at(self.url if is_known else "$", pattern.removeprefix(URL))

    def may_be(self, pattern: str) -> bool:
        """For a block list. Any program can wrap another, or be a proxy for an address."""
        url, line = (_DEFAULT_VALUE.sub(r"\1", text) for text in (self.url, " ".join(self.words)))
        words = re.findall(r"""[^\s"';&|()]+""", line)
        if pattern.startswith(COMMAND):
            wanted = pattern.removeprefix(COMMAND).split()
            return self.is_surely(pattern) or any(_starts_with(words[start:], wanted) for start in range(len(words)))
        addresses = [url, *re.findall(r"""https?://[^\s"']+""", line, re.IGNORECASE)]
        return any(_is_at(address, pattern.removeprefix(URL)) for address in addresses if address)


def package(word: str) -> str:
    return _VERSION.sub("", word)


def without_flags(words: Sequence[str]) -> list[str]:
    return [word for word in words if word not in _PLAIN_FLAGS]


def _starts_with(words: Sequence[str], pattern: Sequence[str]) -> bool:
    """Word by word. A `*` on its own stands for any number of words."""
    words, positions = without_flags(words), {0}
    for wanted in without_flags(pattern):
        if wanted == "*":
            positions = set(range(min(positions, default=len(words) + 1), len(words) + 1))
        else:
            positions = {at + 1 for at in positions if at < len(words) and _is_word(words[at], wanted, at == 0)}
    return bool(positions)


def _is_word(word: str, pattern: str, is_program: bool) -> bool:
    """To npx, `owner/name` is a repository and no file."""
    is_file = _FILE.fullmatch(word) or (is_program and not word.startswith("@"))
    forms = (os.path.normpath(word), os.path.basename(word)) if is_file else (word,)
    return any(fnmatchcase(it.lower(), pattern.lower()) for form in forms for it in (form, package(form)))


def _is_at(url: str, pattern: str) -> bool:
    """Part by part, so that a wildcard for the host never reaches into the path. A part left out may be anything."""
    actual, wanted = _parts(url.replace("\\", "/").partition("?")[0]), _parts(pattern)
    actual["port"] = actual["port"] or _DEFAULT_PORTS.get(actual["scheme"], "")
    path, above = (posixpath.normpath("/" + unquote(it["path"]).lstrip("/")).rstrip("/") for it in (actual, wanted))
    return fnmatchcase(f"{path}/", f"{above.removesuffix('/*')}/*") and all(
        actual[part] == wanted[part] or fnmatchcase(actual[part], wanted[part] or "*")
        for part in ("scheme", "host", "port")
    )


def _parts(address: str) -> dict[str, str]:
    found = _ADDRESS.match(address.strip().lower())
    parts = found.groupdict("") if found else dict.fromkeys(_ADDRESS.groupindex, "")
    return {**parts, "host": parts["host"].rstrip(".")}
