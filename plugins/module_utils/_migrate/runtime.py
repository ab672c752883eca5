"""The scripts that we install on the host, for the items that need them."""

from __future__ import annotations

import os
import sys
from contextlib import suppress

from .._agy import runtime, stored_servers
from .._agy.paths import SERVERS_FILE, SERVERS_KEY, Paths
from .._base.errors import UnreadableError
from .._base.files import is_within, read_text
from .._formats.values import as_map, as_strings
from .._model.artifacts import ENTRY, NODE, Artifact, Claim, File, Item, Key, Scratch
from .._model.findings import ADAPTED, Finding, Reason, Subject
from .._model.options import USERS_SERVER
from .._reconcile.decide import Decisions
from .._reconcile.plan import Reconciler
from .._resources.common.server_names import installed_servers
from .installed import read_back

LAUNCHER_KEPT = Reason(
    "launcher_kept",
    ADAPTED,
    "This server is the user's now, and starts through our launcher. That stays until it goes.",
)


def runtime_files(paths: Paths) -> list[Artifact]:
    files = [File(f"{paths.runtime}/{name}", content) for name, content in runtime.files(_python_hint(paths)).items()]
    return [Scratch(f"{paths.runtime}/{runtime.SCRATCH}"), *files]


def _python_hint(paths: Paths) -> str:
    """Any Python will do, so a run under another one has nothing to change."""
    with suppress(UnreadableError):
        earlier = (read_text(f"{paths.runtime}/{runtime.HINT}") or "").removesuffix("\n")
        if os.path.isabs(earlier) and os.path.isfile(earlier):
            return earlier
    return sys.executable


def kept_for_users_servers(reconciler: Reconciler, decisions: Decisions) -> list[Item]:
    """A server that the user has edited or committed stays, and so must the launcher and the settings that it needs."""
    paths, records = reconciler.paths, reconciler.ledger.records
    going = {it.path: it for it in decisions.removals if it.path == paths.starter or is_within(it.path, paths.stored)}
    earlier = (it.origin for key in going.values() for it in records[key].claims if USERS_SERVER in it.opt_ins)
    files = {paths.servers, *decisions.abandoned, *decisions.committed, *earlier} if going else ()
    changing = {*decisions.removals, *(write.artifact.key for write in decisions.writes)} if going else ()
    items = []
    for path in sorted(it for it in files if it.endswith(SERVERS_FILE) and Key(NODE, it) not in changing):
        for name, server in installed_servers(path).items():
            store = going.get(stored_servers.file_of(server))
            needed = store or going.get(paths.starter)
            stays = Key(ENTRY, path, (SERVERS_KEY,), name) not in changing
            if needed and stays and paths.starter in as_strings(as_map(server).get("args")):
                claim = Claim(min(records[needed].claims).resource, path, "", (USERS_SERVER,))
                finding = Finding(Subject(claim.resource, "leftover", name, path), LAUNCHER_KEPT, paths.runtime)
                settings = read_back(reconciler, store, records[store]) if store else None
                items.append(Item(claim, [finding], [settings] if settings else [], needs_runtime=True))
    return items
