"""agy drops a whole hooks.json, silently, for what other JSON readers forgive."""

from __future__ import annotations

import json

from .._errors import UnreadableError
from .._files import parse_object, read_text
from .._findings import CONFLICT, Reason
from .._reconcile.artifacts import Item
from .context import Context

IGNORED = Reason(
    "hooks_file_ignored", CONFLICT, "agy ignores all of {path}, as it has {flaw}. Take that out, then run again."
)


def unless_ignored(context: Context, item: Item, path: str) -> Item:
    """A hook that joined such a file would be reported as working, and never run."""
    if flaw := context.once(_flaw, path):
        item.hold_back(IGNORED.saying(path=path, flaw=flaw))
    return item


def _flaw(_context: Context, path: str) -> str | None:
    try:
        text = read_text(path) or ""
        hooks = parse_object(path, text)
    except UnreadableError:
        # The reconciler reports that, with its line.
        return None
    try:
        json.loads(text.strip() or "{}")
    except ValueError:
        return "a comment or a trailing comma"
    return None if all(isinstance(hook, dict) for hook in hooks.values()) else "a top-level key that is not a hook"
