"""Permission rules: what blocked still blocks, and what allowed is proposed."""

from __future__ import annotations

from .context import Context, Wishes
from .guardrails import company_rules, guardrails
from .proposal import allow_rules


def wishes(context: Context) -> Wishes:
    yield from company_rules(context)
    for rules in context.setup.rules:
        yield from guardrails(context, rules)
    yield from allow_rules(context)
