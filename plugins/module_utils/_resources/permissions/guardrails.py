"""Deny and ask rules only tighten, so they are applied by default: by the guard, and by agy too where it can."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence

from ..._agy import permissions as agy
from ..._agy import runtime
from ..._base.errors import MigrationError
from ..._convert.permission import EQUAL, Form, Surroundings, holds_secret, label, translate
from ..._model.artifacts import ENTRY, Claim, Item, Key, entry, member
from ..._model.findings import ADAPTED, CONFLICT, MALFORMED, MOVED, UNSUPPORTED, Finding, Reason, Subject
from ..._model.options import LISTS_DENY_RULES
from ..._model.setup import Rules
from ..._runtime.rules import permissions as claude
from ..common.context import Context
from ..common.server_names import claude_names
from .entries import dispatched, rule_entry, rule_subject, source_folders, surroundings

BY_GUARD = Reason(
    "enforced_by_guard", ADAPTED, "agy cannot express it, so the guard hook enforces it.", is_harmless=True
)
STRICTER = Reason("stricter", ADAPTED, "As {rule} it also covers subdomains.", is_harmless=True)
SEARCHED = Reason(
    "search_unfiltered",
    ADAPTED,
    "It is enforced, but a search such as grep -r can show these files. Claude Code's search tool skipped them.",
)
NO_SUCH_TOOL = Reason(
    "no_such_tool",
    UNSUPPORTED,
    "agy has no tool or parameter that this rule could be about. Write a rule on the command or path instead.",
)
NEVER_ASKS = Reason(
    "agy_never_asks",
    CONFLICT,
    "toolPermission is always-proceed in {path}, so agy asks nothing. Choose request-review.",
)
INVALID_RULE = MALFORMED.saying(problem="it is not a valid rule")

POLICY = "policy"
# Only a run that has a list of company rules, if an empty one, takes any back.
_COMPANY_CLAIM = Claim("permissions", POLICY, "", (LISTS_DENY_RULES,))


def company_rules(context: Context) -> Iterator[Item | Finding]:
    """A policy's deny rules, in agy's syntax or Claude Code's. One that would not block is the operator's mistake."""
    in_claudes_syntax = []
    for text in context.options.policy.deny_rules or ():
        if agy.parse(text) and agy.can_match(text):
            finding = Finding(
                Subject("permissions", "deny rule", label(text), POLICY, True), MOVED, context.paths.settings
            )
            yield Item(_COMPANY_CLAIM, [finding], [member(context.paths.settings, ("permissions", "deny"), text)])
        elif (rule := claude.parse(text)) and claude.enforceable(rule):
            in_claudes_syntax.append(text)
        else:
            raise MigrationError(
                f"The policy's deny rule {label(text)} would block nothing. Write it as Claude Code does."
            )
    yield from guardrails(context, Rules(POLICY, None, "", deny=in_claudes_syntax), never_asks=False)


def claim_of(rules: Rules) -> Claim:
    project = rules.project.path if rules.project else ""
    return _COMPANY_CLAIM if rules.origin == POLICY else Claim("permissions", rules.origin, project, (), rules.tool)


def guardrails(context: Context, rules: Rules, *, never_asks: bool) -> Iterator[Item | Finding]:
    """For rules that are stored on the host."""
    places = {"deny": _places(rules.deny), "ask": _places(rules.ask)}
    for kind, rule, finding in _judged(context, rules, never_asks):
        if rule is None:
            yield finding
            continue
        stored = rule_entry(context, rules, kind, rule.text, position=places[kind].get(rule.text))
        item = Item(claim_of(rules), [finding], [stored], replaces=[_of_release_one(context, rules)])
        if not rules.project and (form := _native(rule, surroundings(context, rules))):
            is_same = form.match == EQUAL or form.rules == ["read_url(*)"]
            reason = MOVED if is_same else STRICTER.saying(rule=form.rules[0])
            item.findings = [finding if finding.reason == SEARCHED else finding.stopped_by(reason)]
            item.supports = [member(context.paths.settings, ("permissions", kind), each) for each in form.rules]
        # A project outside the roots is only partly read, so what it already has stays.
        if rules.project and not context.options.covers(rules.project.path):
            item.replaces, item.keep_existing = [], context.history.wrote(stored.key)
        yield dispatched(context, item)


def _places(listed: Sequence[object]) -> dict[str, int]:
    """Order matters only in a list with an exemption, and there the last place of a rule is the one that counts."""
    places = {text: position for position, text in enumerate(listed, 1) if isinstance(text, str)}
    return places if any("(!" in text for text in places) else {}


def checkout_rules(context: Context, live: Sequence[Rules], *, never_asks: bool) -> Iterator[Item | Finding]:
    """One entry has the guard read the rules of whichever checkout a session is in."""
    switch = next((rules for rules in live if rules.project is None), None)
    if switch is None:
        return
    servers = context.once(claude_names, None)
    value = {
        "name": "the rules in each checkout",
        "home": context.paths.home,
        "servers": servers,
        **source_folders(context),
    }
    findings = [finding for rules in live for *_, finding in _judged(context, rules, never_asks)]
    stored = entry(context.paths.dispatch_config, runtime.CHECKOUTS, switch.tool, value, secret=True)
    earlier = [_of_release_one(context, rules) for rules in live if rules.project]
    yield dispatched(context, Item(claim_of(switch), findings, [stored], replaces=earlier))


def _judged(context: Context, rules: Rules, never_asks: bool) -> Iterator[tuple[str, claude.Rule | None, Finding]]:
    """Each deny and ask rule with its finding. The rule is None if no agy makes a call that it is about."""
    for kind, listed in (("deny", rules.deny), ("ask", rules.ask)):
        for position, text in enumerate(listed):
            subject = rule_subject(rules, kind, position, text)
            rule = claude.parse(text) if isinstance(text, str) else None
            if rule is None or not claude.enforceable(rule):
                yield kind, None, Finding(subject, NO_SUCH_TOOL if rule else INVALID_RULE)
            elif claude.needs_an_older_agy(rule):
                yield kind, rule, Finding(subject, NO_SUCH_TOOL)
            else:
                reason = NEVER_ASKS.saying(path=context.paths.settings) if kind == "ask" and never_asks else BY_GUARD
                reason = SEARCHED if kind == "deny" and rules.tool and _hides_files(rule) else reason
                yield kind, rule, Finding(subject, reason, context.paths.dispatch_config)


def _hides_files(rule: claude.Rule) -> bool:
    return rule.tool == "Read" and not (rule.specifier or "!").startswith("!")


def _of_release_one(context: Context, rules: Rules) -> Key:
    """Where release 1.0.0 stored all the rules of this file."""
    project = rules.project.path if rules.project else ""
    name = rules.origin if rules.origin.startswith(project + "/") or not project else f"{rules.origin} for {project}"
    return Key(ENTRY, context.paths.guard_config, ("sources",), name)


def _native(rule: claude.Rule, around: Surroundings) -> Form | None:
    """agy's own rule, if it blocks no command or file that the source did not."""
    form = translate(rule, around)
    if form is None or holds_secret(rule):
        return None
    if rule.tool == "WebFetch":
        return None if "*." in (rule.specifier or "") else form
    if rule.tool in claude.PATH_ACCESS:
        # A relative rule follows the working folder, and a later `!` rule may exempt paths from it.
        if not (rule.specifier or "").startswith(("/", "~/")):
            return None
        # agy compares a rule with where a path's links lead.
        action, _, path = form.rules[0][:-1].partition("(")
        real = [f"{action}({os.path.realpath(path)})"] if os.path.exists(path) else []
        return form._replace(rules=list(dict.fromkeys([*form.rules, *real])))
    # How agy names a plugin's server in its rules is unconfirmed.
    return form if form.match == EQUAL and not rule.tool.startswith("mcp__plugin_") else None
