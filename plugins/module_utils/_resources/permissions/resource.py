"""Permission rules and modes: what blocked still blocks, and what allowed is proposed."""

from __future__ import annotations

from ..._agy.permissions import never_asks
from ..._model.artifacts import ENTRY, Item, Key, Part
from ..common.context import Context, Translation
from ..common.dispatcher import agy_settings
from ..common.team_servers import rules_on_their_tools
from .guardrails import checkout_rules, company_rules, guardrails
from .modes import tightened
from .proposal import allow_rules


def translate(context: Context) -> Translation:
    allowed = list(allow_rules(context)) if context.setup.sources else []
    written = [it for item in allowed if isinstance(item, Item) and not item.keep_existing for it in item.artifacts]
    loosened = {it.key: it.value for it in written if isinstance(it, Part)}
    paths, history = context.paths, context.history
    present, companys = agy_settings(context), context.options.policy.settings or {}
    # The policy's value is written unless the user has their own.
    users = {
        name: it for name, it in present.items() if not history.wrote_value(Key(ENTRY, paths.settings, (), name), it)
    }
    is_silent = never_asks({**present, **{key.name: it for key, it in loosened.items()}, **companys, **users})
    yield from company_rules(context)
    yield from checkout_rules(context, [it for it in context.setup.rules if it.is_read_live], never_asks=is_silent)
    for rules in context.setup.rules:
        if not rules.is_read_live:
            yield from guardrails(context, rules, never_asks=is_silent)
        yield from tightened(context, rules, loosened)
    for rules in rules_on_their_tools(context):
        yield from guardrails(context, rules, never_asks=is_silent)
    yield from allowed
