"""Keeps up what earlier runs wrote and this one cannot renew from a source: paths follow, and guardrails come back."""

from __future__ import annotations

import os
import re
import stat
from collections.abc import Callable, Container, Iterator
from contextlib import suppress

from .._agy.entries import is_server
from .._agy.paths import HOOKS_FILE, Paths
from .._agy.runtime import asking_on_failure
from .._base.errors import UnreadableError
from .._base.files import MAX_JSON_BYTES, MAX_TEXT_BYTES, is_within, read_bytes
from .._model.artifacts import LINE, NODE, Artifact, Claim, File, Item, Key, Link, Part
from .._model.history import Record
from .._reconcile.ledger import Ledger
from .._reconcile.nodes import FOLDER, type_of
from .._reconcile.plan import Reconciler
from .._resources.common.context import Context
from .pages import is_page
from .privacy import may_be_stored_apart, stored_apart
from .rewriting import Rewrite, with_strings

_HOME_OF_THE_STARTER = re.compile(rf"""(?:test -r '?|")(/[^"]*?){re.escape(Paths("").starter)}""")


def earlier_home(ledger: Ledger, paths: Paths) -> str:
    """A ledger of format 1 does not say, but whatever starts our runtime does."""
    for path in () if ledger.home or not ledger.records else (paths.hooks, paths.servers):
        with suppress(UnreadableError):
            if found := _HOME_OF_THE_STARTER.search(os.fsdecode(read_bytes(path, MAX_JSON_BYTES) or b"")):
                return found[1]
    return ledger.home or paths.home


def moving(old: str, new: str) -> Rewrite:
    # The new home may lie below the old one.
    pattern = re.compile(
        rf"(?<![\w.-])(?:{'|'.join(map(re.escape, sorted((old, new), key=len, reverse=True)))})(?![\w.-])"
    )
    return lambda text: pattern.sub(lambda _: new, text)


def kept_up(
    context: Context,
    reconciler: Reconciler,
    renewed: Container[Key],
    held_back: Container[Key],
    is_kept: Callable[[Claim], bool],
    is_in_scope: Callable[[Claim], bool],
    change: Callable[[Artifact, Claim], Artifact] | None,
) -> Iterator[Item]:
    """Without a `change`, only guardrails are looked at, and what an earlier release may have left exposed."""
    paths = reconciler.paths
    for key, record in reconciler.ledger.records.items():
        starts_hooks = key.path.endswith(f"/{HOOKS_FILE}")
        if (
            not (change or record.value or starts_hooks or may_be_stored_apart(key))
            or key.kind == LINE
            or key in renewed
        ):
            continue
        is_ours_alone = is_within(key.path, paths.runtime) or is_within(key.path, paths.withdrawn)
        if is_ours_alone or any(map(is_page, record.claims)):
            continue
        claims = sorted(it for it in record.claims if is_kept(it) and (change or is_in_scope(it)))
        if not claims or (claims[0].repository and not os.path.isdir(claims[0].repository)):
            continue
        with suppress(UnreadableError):
            is_missing = reconciler.comparer.look(key).digest is None
            artifact = Part(key, record.value) if is_missing and record.value else read_back(reconciler, key, record)
            changed = change(artifact, claims[0]) if artifact and change else artifact
            if not changed:
                continue
            if starts_hooks and any(map(is_in_scope, claims)):
                changed = with_strings(changed, asking_on_failure)
            parts = [changed] if key in held_back else stored_apart(context, changed, claims[0])
            if is_missing or parts[0] is not artifact:
                replaces = [key] if parts[0].key != key else []
                needs_runtime = is_server(key) and len(parts) > 1
                yield from (Item(it, [], parts, replaces=replaces, needs_runtime=needs_runtime) for it in claims)


def read_back(reconciler: Reconciler, key: Key, record: Record) -> Artifact | None:
    """None unless it is as we wrote it."""
    digest = reconciler.comparer.look(key).digest
    if digest is None or digest == FOLDER or digest not in record.digests:
        return None
    if key.kind != NODE:
        return Part(key, reconciler.comparer.document(key).get(key), is_server(key), is_read_back=True)
    if type_of(digest) == "link":
        return Link(key.path, os.readlink(key.path))
    return File(key.path, read_bytes(key.path, MAX_TEXT_BYTES) or b"", stat.S_IMODE(os.stat(key.path).st_mode))
