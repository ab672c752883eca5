"""With no saved mode agy starts in Auto, so an approved mode is never just removed."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence

from .._model.artifacts import Claim, Item, Key, entry
from .._model.options import APPLY_PERMISSIONS
from .._resources.common.context import Context


def with_asking_mode(context: Context, items: Sequence[Item], kept: Callable[[Key], Collection[Claim]]) -> list[Item]:
    """The mode that asks takes the place of one whose approval ends, where no source can say which it should be."""
    asking = entry(context.paths.settings, (), "agentMode", "")
    approved = [it for it in context.history.claims_on(asking.key) if APPLY_PERMISSIONS in it.opt_ins]
    rivals = [item for item in items if any(it.key == asking.key for it in item.artifacts)] if approved else []
    if not approved or kept(asking.key) or not all(item.keep_existing for item in rivals):
        return list(items)
    # An item that is held back would keep the approved mode.
    others = [Item(item.claim, item.findings, []) if item in rivals else item for item in items]
    return [*others, Item(min(approved)._replace(opt_ins=()), [], [asking])]
