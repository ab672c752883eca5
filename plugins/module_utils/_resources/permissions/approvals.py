"""Allow rules that the policy approves. A user gets one only if their source has it, and nobody has to review it."""

from __future__ import annotations

from ..._convert.permission import EQUAL, Form
from ..._convert.permission_policy import is_approved
from ..._model.artifacts import Claim, Item
from ..._model.findings import ADAPTED, MOVED, Finding, Reason
from ..._model.options import APPLY_PERMISSIONS, LISTS_ALLOW_RULES
from ..common.context import Context
from . import offers
from .entries import dispatched, surroundings
from .modes import unless_chosen
from .offers import Candidate

NOT_EQUAL = Reason("rule_differs", ADAPTED, "agy has no equal rule, so it gets one that is {match}.")


def approved_by_policy(context: Context, candidate: Candidate) -> Item | None:
    options, rules, names = context.options, candidate.rules, candidate.form.rules
    if options.withdraws(APPLY_PERMISSIONS):
        return None
    if options.policy.allow_rules is None and LISTS_ALLOW_RULES not in context.history.opt_ins:
        return None
    if options.policy.allow_rules is None:
        # An approval holds until a run brings a new list.
        claims = (context.history.claims_on(offers.granted(context, it, candidate).key) for it in names)
        approved = all(any(LISTS_ALLOW_RULES in claim.opt_ins for claim in each) for each in claims)
    else:
        around = surroundings(context, rules)
        approved = all(is_approved(candidate.scoped or it, around, options.policy.allow_rules) for it in names)
    if not approved:
        return None
    project, conditions = rules.project.path if rules.project else "", (APPLY_PERMISSIONS, LISTS_ALLOW_RULES)
    claim = Claim("permissions", candidate.subject.source, project, conditions, rules.tool)
    return applied(context, claim, Finding(candidate.subject, reason_of(candidate.form)), names, names, candidate)


def reason_of(form: Form) -> Reason:
    return MOVED if form.match == EQUAL else NOT_EQUAL.saying(match=form.match)


def applied(
    context: Context, claim: Claim, finding: Finding, rules: list[str], known_as: list[str], candidate: Candidate | None
) -> Item:
    """The item that puts approved rules in force, whoever approved them."""
    parts = [offers.granted(context, rule, candidate) for rule in rules]
    item = Item(claim, [finding._replace(target=parts[0].path)], parts)
    if setting := offers.setting_in(rules[0]):
        return unless_chosen(context, item, *setting)
    if parts[0].path == context.paths.settings:
        return item
    item.replaces = [offers.as_agys_own(context, rule).key for rule in known_as]
    return dispatched(context, item)
