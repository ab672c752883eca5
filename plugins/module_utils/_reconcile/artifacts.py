"""What a resource can wish for. Resources say what should exist; only the reconciler makes it so."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Union

from .._findings import Finding, Reason
from .._options import INCLUDE_REPOS

PRIVATE_MODE = 0o600
SHARED_MODE = 0o644

NODE = "node"
ENTRY = "entry"
MEMBER = "member"
LINE = "line"


class Key(NamedTuple):
    """Where an artifact stands: a whole node of the file system, or one part of a file that others own."""

    kind: str
    path: str
    pointer: tuple[str, ...] = ()
    name: str = ""


def digest_bytes(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:32]


def digest_value(value: Any) -> str:
    """By value, because agy reformats its files."""
    return digest_bytes(json.dumps(value, sort_keys=True).encode())


def member_name(value: Any) -> str:
    """agy's manifests list objects that are told apart by `path`; any other member is its own identity."""
    return digest_value(value.get("path", value) if isinstance(value, dict) else value)


@dataclass
class Node:
    path: str

    def __post_init__(self) -> None:
        self.key = Key(NODE, self.path)


@dataclass
class File(Node):
    content: bytes
    mode: int = PRIVATE_MODE


@dataclass
class Copy(Node):
    """A file that is read only when its source has changed."""

    source: str


@dataclass
class Link(Node):
    target: str


@dataclass
class Scratch(Node):
    """A folder that our scripts fill at run time. It goes with everything in it."""


class Part(NamedTuple):
    key: Key
    value: Any
    secret: bool = False

    @property
    def path(self) -> str:
        return self.key.path


def entry(path: str, pointer: tuple[str, ...], name: str, value: Any, *, secret: bool = False) -> Part:
    return Part(Key(ENTRY, path, pointer, name), value, secret)


def member(path: str, pointer: tuple[str, ...], value: Any) -> Part:
    return Part(Key(MEMBER, path, pointer, member_name(value)), value)


def exclude_line(path: str, text: str) -> Part:
    return Part(Key(LINE, path, (), text), text)


Artifact = Union[Node, Part]


class Claim(NamedTuple):
    """Why an artifact exists. A run withdraws a claim only if it could have made that claim again."""

    resource: str
    origin: str
    project: str = ""
    opt_ins: tuple[str, ...] = ()
    # The source that it came from; "" for what came from the options.
    tool: str = "claude"

    @property
    def repository(self) -> str:
        """The project, if the claim is on files inside it."""
        return self.project if INCLUDE_REPOS in self.opt_ins else ""


@dataclass
class Item:
    """Artifacts that arrive together or not at all, and the findings that depend on them."""

    claim: Claim
    findings: list[Finding]
    artifacts: Sequence[Artifact]
    # Needed alongside, and shared with other items: scripts, exclude lines. The user's own version will do.
    supports: Sequence[Artifact] = ()
    # A folder that is the item's identity, such as a plugin's. We never add to one that the user made.
    folder: str = ""
    # The files or folders that may hold secrets or private notes, and so must stay out of git.
    private: Sequence[str] = ()
    # Keep what an earlier run wrote, but write nothing.
    dormant: bool = False

    def hold_back(self, reason: Reason) -> None:
        self.dormant = True
        self.findings = [finding.stopped_by(reason) for finding in self.findings]
