"""A plan: the steps that the writer takes, and the same steps as a person reads them."""

from __future__ import annotations

import json
from dataclasses import dataclass, field
from stat import S_IMODE
from typing import Any, NamedTuple, Union

from .._base.secrets import mask
from .._convert.permission import label
from .._formats.values import printable
from .._model.artifacts import ENTRY, LINE, SHARED_MODE, Copy, File, Key, Link, Node
from .._model.findings import Finding
from .documents import MISSING, Document
from .ledger import Ledger


class Put(NamedTuple):
    node: Node
    # What the plan saw at the path. If that has changed, the plan is stale.
    stamp: str | None
    content: bytes | None = None
    # Someone else's data is in it, or a guardrail needs it, so it must survive a power cut.
    durable: bool = False
    # For a copy, what the plan saw at its source.
    source_stamp: str = ""

    @property
    def path(self) -> str:
        return self.node.path


class Remove(NamedTuple):
    path: str
    stamp: str | None
    content: bytes | None = None


class MakeFolder(NamedTuple):
    path: str
    mode: int


class RemoveFolder(NamedTuple):
    path: str
    with_contents: bool = False


Step = Union[Put, Remove, MakeFolder, RemoveFolder]


class Change(NamedTuple):
    action: str
    path: str
    type: str
    # What the diff is made from, when one is asked for.
    about: Node | Document | None = None
    earlier: bytes = b""

    def as_result(self) -> dict[str, str]:
        return {"action": self.action, "path": self.path, "type": self.type}

    def as_diff(self) -> dict[str, str]:
        """Any text of the user's can hold a token. So a diff shows only the shape of an entry, and the text of a file
        only if it is made from one that git shares with the team."""
        if isinstance(self.about, Document):
            before, after = _show_parts(self.about)
        elif isinstance(self.about, File) and is_shared_text(self.about.path, self.about.mode):
            before, after = (text.decode(errors="replace") for text in (self.earlier, self.about.content))
        else:
            before = "" if self.action == "create" else f"{self.type} from an earlier run\n"
            after = _describe(self.about)
        # Ansible prints a diff as it is.
        before, after = ("\n".join(map(printable, text.split("\n"))) for text in (before, after))
        header = printable(self.path)
        return {"before_header": header, "after_header": header, "before": before, "after": after}


@dataclass
class Plan:
    before: Ledger
    after: Ledger
    steps: list[Step] = field(default_factory=list)
    changes: list[Change] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    # Staging folders of a run that was killed.
    leftovers: list[str] = field(default_factory=list)
    # The resources that have something to change.
    busy: set[str] = field(default_factory=set)


def is_shared_text(path: str, mode: int) -> bool:
    return S_IMODE(mode) == SHARED_MODE and path.endswith(".md")


def _describe(node: Node | None) -> str:
    if isinstance(node, File):
        return f"generated file, {len(node.content)} bytes, mode {node.mode:04o}\n"
    if isinstance(node, Copy):
        return f"copy of {node.source}\n"
    return f"link to {node.target}\n" if isinstance(node, Link) else ""


def _show_parts(document: Document) -> tuple[str, str]:
    before, after = [], []
    for key in sorted([*document.puts, *document.drops]):
        old = document.get(key)
        if old is not MISSING:
            before.append(_show(key, old, None))
        if key in document.puts:
            after.append(_show(key, document.puts[key], None if old is MISSING else old))
    if document.needs_tightening:
        before.append(f"mode {document.mode:04o}\n")
        after.append("mode 0600\n")
    return "".join(before), "".join(after)


def _show(key: Key, value: Any, old: Any) -> str:
    if key.kind == LINE:
        return f"{value}\n"
    if isinstance(value, str):
        shown = label(value) if value.startswith(("command(", "unsandboxed(")) else value
    else:
        shown = mask(value, before=old)
    place = ".".join((*key.pointer, key.name)) if key.kind == ENTRY else ".".join(key.pointer) + "[]"
    return f"{place}: {json.dumps(shown, indent=2, ensure_ascii=False)}\n"
