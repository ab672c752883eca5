"""Codex's hooks see every change to a file as a call of `apply_patch`."""

from __future__ import annotations

from ..rules import names
from ..rules.calls import Call

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .handlers import Handler

PATCH_NAMES = ["apply_patch", "Edit", "Write"]


def is_from_codex(handler: Handler) -> bool:
    return handler.get("dialect") == "codex"


def as_patch(call: Call) -> Call:
    """The call as a patch if it writes a file, and otherwise as it is."""
    if call.tool not in names.WRITING_TOOLS:
        return call
    path = call.input["file_path"]
    if call.tool == "Write":
        lines = [f"*** Add File: {path}", *_marked("+", call.input["content"])]
    else:
        lines = [f"*** Update File: {path}"]
        for edit in call.input.get("edits", [call.input]):
            lines += ["@@", *_marked("-", edit["old_string"]), *_marked("+", edit["new_string"])]
    return Call("apply_patch", {"command": "\n".join(["*** Begin Patch", *lines, "*** End Patch"])}, {})


def _marked(mark: str, text: str) -> list[str]:
    return [mark + line for line in text.splitlines()]
