"""A rule that the user has edited or committed stays, and so must the text that it includes from our state."""

from __future__ import annotations

import os
from contextlib import suppress

from .._agy import stored_rules
from .._agy.paths import WORKSPACE_FOLDER
from .._base.errors import UnreadableError
from .._base.files import is_within, read_text
from .._model.artifacts import NODE, Claim, Item, Key
from .._model.findings import ADAPTED, Finding, Reason, Subject
from .._model.options import USERS_SERVER
from .._reconcile.decide import Decisions
from .._reconcile.plan import Reconciler
from .installed import read_back
from .runtime import kept_for_users_servers

TEXT_KEPT = Reason("text_kept", ADAPTED, "This rule is the user's now, and includes {path}. That stays until it goes.")


def kept_for_the_user(reconciler: Reconciler, decisions: Decisions) -> list[Item]:
    """What would go, and a server or rule that is now the user's still needs."""
    return [*kept_for_users_servers(reconciler, decisions), *_kept_for_users_rules(reconciler, decisions)]


def _kept_for_users_rules(reconciler: Reconciler, decisions: Decisions) -> list[Item]:
    paths, records = reconciler.paths, reconciler.ledger.records
    going = [key for key in decisions.removals if is_within(key.path, paths.stored_rules)]
    changing = {*decisions.removals, *(write.artifact.key for write in decisions.writes)} if going else ()
    items = []
    for key in going:
        claim, name = min(records[key].claims), os.path.basename(key.path)
        rule = f"{claim.repository}/{WORKSPACE_FOLDER}/rules/{name}" if claim.repository else claim.origin
        with suppress(UnreadableError):
            is_needed = Key(NODE, rule) not in changing and stored_rules.include(key.path, paths) in (
                read_text(rule) or ""
            )
            if is_needed and (text := read_back(reconciler, key, records[key])):
                finding = Finding(
                    Subject(claim.resource, "leftover", name, rule), TEXT_KEPT.saying(path=key.path), key.path
                )
                # A rule that only waits for its removal is still ours, and has its finding.
                findings = [] if rule in decisions.postponed else [finding]
                items.append(Item(Claim(claim.resource, rule, "", (USERS_SERVER,)), findings, [text]))
    return items
