"""The scripts that we install on the host, for the items that need them."""

from __future__ import annotations

import os
import sys
from contextlib import suppress

from .._agy import runtime
from .._agy.paths import SERVERS_FILE, SERVERS_KEY, Paths
from .._base.errors import UnreadableError
from .._base.files import read_text
from .._formats.values import as_map, as_strings
from .._model.artifacts import ENTRY, NODE, Artifact, Claim, File, Item, Key, Scratch
from .._model.findings import ADAPTED, Finding, Reason, Subject
from .._model.options import USERS_SERVER
from .._reconcile.decide import Decisions
from .._reconcile.plan import Reconciler
from .._resources.common.server_names import installed_servers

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
    """A server that the user has edited stays, and so must the launcher that it starts through."""
    paths, starter = reconciler.paths, Key(NODE, reconciler.paths.starter)
    if starter not in decisions.removals:
        return []
    claims = reconciler.ledger.records[starter].claims
    going = {*decisions.removals, *(write.artifact.key for write in decisions.writes)}
    files = {paths.servers, *decisions.abandoned, *(it.origin for it in claims if USERS_SERVER in it.opt_ins)}
    return [
        Item(
            Claim(min(claims).resource, path, "", (USERS_SERVER,)),
            [Finding(Subject(min(claims).resource, "leftover", name, path), LAUNCHER_KEPT, paths.runtime)],
            [],
            needs_runtime=True,
        )
        for path in sorted(files)
        if path.endswith(SERVERS_FILE) and Key(NODE, path) not in going
        for name, server in installed_servers(path).items()
        if paths.starter in as_strings(as_map(server).get("args"))
        and Key(ENTRY, path, (SERVERS_KEY,), name) not in going
    ]
