"""Reading the disk, within limits."""

from __future__ import annotations

import json
import os
import re
import stat
from collections.abc import Container
from typing import Any

from .._formats import jsonc
from .errors import UnreadableError

MIB = 1024 * 1024
MAX_TEXT_BYTES = 4 * MIB
MAX_JSON_BYTES = 128 * MIB


def is_within(path: str, folder: str) -> bool:
    return path.startswith(folder) and (path == folder or path.startswith(folder.rstrip("/") + "/"))


def parent_of(path: str) -> str:
    """Of a normalised absolute path. Faster than os.path.dirname, for hot paths."""
    return path.rpartition("/")[0] or "/"


def ancestry(path: str) -> list[str]:
    """The path and every folder above it, nearest first. Twice as fast as os.path.dirname, on a hot path."""
    chain = [path]
    while "/" in path[1:]:
        path = path.rpartition("/")[0]
        chain.append(path)
    return [*chain, "/"] if path.startswith("/") and path != "/" else chain


def is_within_any(path: str, folders: Container[str]) -> bool:
    return bool(folders) and any(map(folders.__contains__, ancestry(path)))


class RealPaths(dict[str, str]):
    """By path, as os.path.realpath gives it. Each folder is resolved once."""

    def __missing__(self, path: str) -> str:
        folder, _, name = path.rpartition("/")
        is_plain = folder and name not in ("", ".", "..") and not os.path.islink(path)
        real = self[path] = f"{self[folder].rstrip('/')}/{name}" if is_plain else os.path.realpath(path)
        return real


def is_absent(path: str) -> bool:
    """Surely so, and not just out of our sight."""
    try:
        os.lstat(path)
    except OSError as error:
        return isinstance(error, (FileNotFoundError, NotADirectoryError))
    except ValueError:
        return True
    return False


def has_no_modes(status: os.stat_result) -> bool:
    """On a Windows drive under WSL, everything reads as 0777 whatever we set."""
    return stat.S_IMODE(status.st_mode) == 0o777


def is_open_to_others(path: str, mode: int, bits: int) -> bool:
    return bool(mode & bits) and not (mode == 0o777 and has_no_modes(os.stat(os.path.dirname(path))))


def is_refused(folder: str) -> bool:
    """It may well be there. macOS refuses the listing of a protected folder, or even a look at what lies in one."""
    try:
        os.stat(folder)
        os.scandir(folder).close()
    except OSError as error:
        return isinstance(error, PermissionError)
    return False


def describe(error: OSError) -> str:
    return (error.strerror or type(error).__name__).lower()


def read_bytes(path: str, limit: int) -> bytes | None:
    """None if nothing is there. A FIFO or a device is refused without being opened."""
    try:
        status = os.stat(path)
        if not stat.S_ISREG(status.st_mode):
            raise UnreadableError(path, "it is not a regular file")
        if status.st_size > limit:
            raise UnreadableError(path, f"it is larger than the limit of {limit // MIB} MiB")
        with open(path, "rb", buffering=0) as stream:
            return stream.readall()
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise UnreadableError(path, describe(error)) from error


def decode(path: str, data: bytes, encoding: str = "utf-8-sig") -> str:
    try:
        return data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise UnreadableError(path, f"line {line} is not UTF-8 text") from None


def read_text(path: str, limit: int = MAX_TEXT_BYTES) -> str | None:
    """Source text with Unix line ends. A dangling link is unreadable, not absent: its target may come back."""
    data = read_bytes(path, limit)
    if data is not None:
        return decode(path, data).replace("\r\n", "\n").replace("\r", "\n")
    if os.path.islink(path):
        raise UnreadableError(path, "it is a link to nothing")
    return None


def parse_object(path: str, text: str) -> dict[str, Any]:
    try:
        value = jsonc.loads(text)
    except jsonc.JsonSyntaxError as error:
        raise UnreadableError(path, f"line {error.line} is not valid JSON ({error.problem})") from None
    if not isinstance(value, dict):
        raise UnreadableError(path, "line 1 does not start a JSON object")
    return value


def read_object(path: str) -> dict[str, Any] | None:
    text = read_text(path, MAX_JSON_BYTES)
    return None if text is None else parse_object(path, text)


def list_folder(path: str) -> list[os.DirEntry[str]]:
    """Sorted by name; empty if nothing is there."""
    try:
        with os.scandir(path) as entries:
            return sorted(entries, key=lambda entry: entry.name)
    except (FileNotFoundError, NotADirectoryError):
        if os.path.islink(path) and not os.path.exists(path):
            raise UnreadableError(path, "it is a link to nothing") from None
        return []
    except OSError as error:
        raise UnreadableError(path, describe(error)) from error


def encode_text(text: str) -> bytes:
    """File names that are not UTF-8 reach our text as lone surrogates, which must not stop a run."""
    return text.encode("utf-8", "backslashreplace")


def encodable(result: dict[str, Any]) -> dict[str, Any]:
    """Ansible refuses a result that holds a lone surrogate, so each is spelled out."""
    text = json.dumps(result, ensure_ascii=False, check_circular=False)
    if text.isascii():
        return result
    text, count = re.subn("[\ud800-\udfff]", lambda it: rf"\\u{ord(it[0]):x}", text)
    return dict(json.loads(text)) if count else result


def encode_json(value: Any) -> bytes:
    return encode_text(json.dumps(value, indent=2, ensure_ascii=False) + "\n")


def from_home(home: str, path: str) -> str:
    """In an option, `~` and relative paths start from the home that the module works on."""
    return os.path.join(home, path[2:] if path == "~" or path.startswith("~/") else path)


MAX_FOLDER_DEPTH = 32
# Links let a small repository show one folder, or one large file, any number of times.
MAX_FOLDER_ENTRIES = 20_000
MAX_FOLDER_LINKS = 1000


def too_many(entries: int, links_to_folders: int) -> str:
    """The limit that a walk has passed, if any."""
    if entries > MAX_FOLDER_ENTRIES:
        return f"it is past the limit of {MAX_FOLDER_ENTRIES:,} files and folders"
    return f"it is past the limit of {MAX_FOLDER_LINKS:,} linked folders" if links_to_folders > MAX_FOLDER_LINKS else ""


def is_folder(entry: os.DirEntry[str]) -> bool:
    """A link that loops, or leads where we may not look, is no folder."""
    return os.path.isdir(entry.path) if entry.is_symlink() else entry.is_dir()


def object_or_empty(path: str) -> dict[str, Any]:
    """For a glance at a file whose faults something else reports."""
    try:
        return read_object(path) or {}
    except UnreadableError:
        return {}
