"""Deny and ask rules only tighten, so they are applied by default: by agy where it can, else by the guard."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ..._agy import permissions as agy
from ..._agy import runtime
from ..._agy.names import slug, unreserved
from ..._base.errors import MigrationError
from ..._convert.permission import EQUAL, Form, Surroundings, holds_secret, label, translate
from ..._model.artifacts import Claim, Item, entry, member
from ..._model.findings import ADAPTED, MALFORMED, MOVED, UNSUPPORTED, Finding, Reason, Subject
from ..._model.options import LISTS_DENY_RULES
from ..._model.setup import Rules
from ..._runtime.rules import permissions as claude
from ..common.context import Context
from ..common.hooks_file import unless_ignored
from ..common.server_names import claude_names

BY_GUARD = Reason("enforced_by_guard", ADAPTED, "agy cannot express it, so the guard hook enforces it.")
STRICTER = Reason("stricter", ADAPTED, "As {rule} it also covers subdomains.")
NO_SUCH_TOOL = Reason("no_such_tool", UNSUPPORTED, "agy has no tool or parameter that this rule could be about.")
INVALID_RULE = MALFORMED.saying(problem="it is not a valid rule")

GUARD_HOOK = "agy-migrate-guard"
POLICY = "policy"
# Only a run that has a list of company rules, if an empty one, takes any back.
_COMPANY_CLAIM = Claim("permissions", POLICY, "", (LISTS_DENY_RULES,))


def surroundings(context: Context, rules: Rules) -> Surroundings:
    homes = tuple(dict.fromkeys((context.options.home, context.options.home_as_given)))
    return Surroundings(homes, rules.anchor, context.once(claude_names, rules.project))


def rule_subject(rules: Rules, kind: str, position: int, text: object) -> Subject:
    """A shortened rule is found again by its place in the list."""
    shown = label(text)
    name = shown if shown == text else f"{shown} #{position + 1}"
    return Subject("permissions", f"{kind} rule", name, rules.origin, guardrail=kind != "allow")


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
    yield from guardrails(context, Rules(POLICY, None, "", deny=in_claudes_syntax))


def guardrails(context: Context, rules: Rules) -> Iterator[Item | Finding]:
    if not (rules.deny or rules.ask):
        return
    around = surroundings(context, rules)
    settings = context.paths.settings
    claim = Claim("permissions", rules.origin, rules.project.path if rules.project else "", (), rules.tool)
    claim = _COMPANY_CLAIM if rules.origin == POLICY else claim
    guarded: dict[str, list[str]] = {}
    by_guard, denied_natively = [], []
    for kind, listed in (("deny", rules.deny), ("ask", rules.ask)):
        for position, text in enumerate(listed):
            subject = rule_subject(rules, kind, position, text)
            rule = claude.parse(text) if isinstance(text, str) else None
            if rule is None or not claude.enforceable(rule):
                yield Finding(subject, NO_SUCH_TOOL if rule else INVALID_RULE)
            elif not rules.project and (form := _native(rule, around)):
                reason = (
                    MOVED
                    if form.match == EQUAL or form.rules == ["read_url(*)"]
                    else STRICTER.saying(rule=form.rules[0])
                )
                members = [member(settings, ("permissions", kind), each) for each in form.rules]
                yield Item(claim, [Finding(subject, reason, settings)], members)
                denied_natively += [text] if kind == "deny" else []
            else:
                guarded.setdefault(kind, []).extend(_spellings(rule))
                by_guard.append(Finding(subject, BY_GUARD, context.paths.guard_config))
    if guarded:
        # It runs anyway, and sees what agy's own rules may miss: `cat` on a denied file, `X=1 sudo`.
        guarded["deny"] = [*guarded.get("deny", ()), *denied_natively]
        yield _guard(context, claim, by_guard, around, guarded)


def _spellings(rule: claude.Rule) -> list[str]:
    """A rule on an agent follows it to the name that it has under agy."""
    name = rule.specifier or ""
    if rule.tool != "Agent" or not name:
        return [rule.text]
    short = name.split(":", 1)[-1]
    renamed = re.sub("[^a-z0-9*]+", "-", short.lower()) if "*" in short else slug(unreserved(short), "agent")
    return [rule.text] if renamed in (name, "*") else [rule.text, f"Agent({renamed})"]


def _native(rule: claude.Rule, around: Surroundings) -> Form | None:
    """agy's own rule, if it blocks all that the source did and no command or file besides."""
    form = translate(rule, around)
    if form is None or holds_secret(rule):
        return None
    if rule.tool == "WebFetch":
        return None if "*." in (rule.specifier or "") else form
    if rule.tool in claude.PATH_ACCESS:
        # A relative rule follows the working folder, and a later `!` rule may exempt paths from it.
        return form if (rule.specifier or "").startswith(("/", "~/")) else None
    # How agy names a plugin's server in its rules is unconfirmed.
    return form if form.match == EQUAL and not rule.tool.startswith("mcp__plugin_") else None


def _guard(
    context: Context, claim: Claim, findings: list[Finding], around: Surroundings, lists: dict[str, list[str]]
) -> Item:
    paths = context.paths
    names_servers = any(text.lstrip().startswith(("mcp__", "*")) for listed in lists.values() for text in listed)
    source = {
        "origin": claim.origin,
        "home": paths.home,
        "anchor": around.anchor or "/",
        "project": claim.project or None,
        "servers": around.servers if names_servers else {},
        **lists,
    }
    name = (
        claim.origin
        if claim.origin.startswith(claim.project + "/") or not claim.project
        else f"{claim.origin} for {claim.project}"
    )
    hook = entry(paths.hooks, (), GUARD_HOOK, runtime.guard_hook(paths.runtime, paths.guard_config))
    listed = entry(paths.guard_config, ("sources",), name, source, secret=True)
    # A project outside the roots is only partly read, so what it already has is the better version.
    is_left_alone = (
        bool(claim.project) and not context.options.covers(claim.project) and context.history.wrote(listed.key)
    )
    item = Item(claim, findings, [listed, hook], needs_runtime=True, keep_existing=is_left_alone)
    return unless_ignored(context, item, hook.path)
