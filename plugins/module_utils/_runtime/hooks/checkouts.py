"""A project's deny and ask rules, read from its checkout at each call: they differ by branch, and come with a pull."""

from __future__ import annotations

import os

from ..rules import fastjson

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ..rules.session import Checkout, Session

_SHARED, _LOCAL = ".claude/settings.json", ".claude/settings.local.json"
_MOST_BYTES = 4 * 1024 * 1024
# The rules are only as firm as their files, and Claude Code asks before it changes those.
_OWN_FILES = "Edit(/.claude/settings*.json)"


class UnreadableError(Exception):
    """A file that may hold rules."""


def files(session: Session) -> list[tuple[str, str]]:
    """Each settings file that holds for the session, with the folder that it is for."""
    found = [pair for checkout in session.checkouts.values() for pair in _files_of(checkout, session.home)]
    return [pair for pair in dict.fromkeys(found) if os.path.isfile(pair[0])]


def _files_of(checkout: Checkout, home: str) -> list[tuple[str, str]]:
    folders = [checkout.folder]
    while checkout.top and folders[-1] != checkout.top:
        folders.append(os.path.dirname(folders[-1]))
    # The home's are the user's own, which the migration has stored.
    found = [(f"{folder}/{name}", folder) for folder in folders if folder != home for name in (_SHARED, _LOCAL)]
    return found + ([(f"{checkout.main}/{_LOCAL}", checkout.top)] if checkout.main else [])


def rules_in(path: str, folder: str, shared: dict[str, Any]) -> list[dict[str, Any]]:
    """As entries of the config's `rules`."""
    text = None
    try:
        with open(path, encoding="utf-8", errors="replace") as file:
            text = file.read(_MOST_BYTES).removeprefix("\ufeff")
        permissions = fastjson.loads(text).get("permissions") or {}
        lists = {kind: permissions.get(kind) or [] for kind in ("deny", "ask")}
    except (OSError, ValueError, AttributeError, RecursionError):
        if text is None or '"deny"' in text or '"ask"' in text:
            raise UnreadableError(path) from None
        return []
    listed = [(kind, it) for kind, texts in lists.items() for it in (texts if isinstance(texts, list) else [texts])]
    place = {**shared, "origin": path, "anchor": folder, "project": folder}
    return [
        {**place, "kind": kind, "rule": it} for kind, it in (*listed, *([("protect", _OWN_FILES)] if listed else []))
    ]
