"""Permission rules: what blocked still blocks, and what allowed is proposed."""

from __future__ import annotations

from ..common.context import Context, Translation
from .guardrails import company_rules, guardrails
from .proposal import allow_rules


def translate(context: Context) -> Translation:
    yield from company_rules(context)
    for rules in context.setup.rules:
        yield from guardrails(context, rules)
    if context.setup.sources:
        yield from allow_rules(context)
