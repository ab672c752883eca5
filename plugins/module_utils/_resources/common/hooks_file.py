"""agy drops a whole hooks.json, silently, for what other JSON readers forgive."""

from __future__ import annotations

from ..._base.errors import UnreadableError
from ..._base.files import parse_object, read_text
from ..._formats.jsonc import beyond_plain_json
from ..._model.artifacts import Item
from ..._model.findings import CONFLICT, Reason
from .context import Context

IGNORED = Reason("hooks_file_ignored", CONFLICT, "agy ignores all of {path}, as {flaw}. Take that out, then run again.")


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
    has_other_keys = not all(isinstance(hook, dict) for hook in hooks.values())
    return beyond_plain_json(text) or ("a top-level key is not a hook" if has_other_keys else None)
