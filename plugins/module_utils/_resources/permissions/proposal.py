"""Allow rules widen access, so they are only proposed. What is applied is the proposal as its reviewer left it."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

from ..._agy import permissions as agy
from ..._base.errors import UnreadableError
from ..._base.files import MAX_TEXT_BYTES, decode, encode_json, parse_object, read_bytes
from ..._convert.permission import EQUAL, Form, holds_secret, label, translate
from ..._formats.values import as_list, as_map
from ..._model.artifacts import Claim, File, Item, Keep, Output, Part, member
from ..._model.findings import ADAPTED, BY_POLICY, HELD, MOVED, UNSUPPORTED, Finding, Reason, Subject
from ..._model.options import APPLY_PERMISSIONS, APPROVED_PERMISSIONS
from ..._model.setup import Rules
from ..._runtime.rules import permissions as claude
from ..common.context import Context, Translation
from .guardrails import INVALID_RULE, NO_SUCH_TOOL, rule_subject, surroundings

PROPOSED = Reason("proposed", HELD, "Review {path}: only what is left in its allow list is applied.", APPLY_PERMISSIONS)
NOT_REVIEWED = Reason("not_in_review", HELD, "The reviewed proposal does not have it. Add it to {path} to apply it.")
NOT_EQUAL = Reason("rule_differs", ADAPTED, "agy's closest rule is {match}.")
PROJECT_RULE = Reason(
    "project_rule", UNSUPPORTED, "agy has no rules for one repository, and it never becomes global. agy will ask."
)
INEXPRESSIBLE = Reason(
    "inexpressible", UNSUPPORTED, "No rule of agy's comes close without allowing far more. agy will ask."
)
HAS_SECRET = Reason(
    "rule_holds_secret", UNSUPPORTED, "It sets a variable or may hold a secret, so it is not copied. agy will ask."
)

# Alone, these do little. With any arguments, which is all that agy can say, they do anything.
_OPEN_ENDED = {
    *("sh", "bash", "zsh", "fish", "python", "python3", "node", "deno", "bun", "ruby", "perl"),
    *("php", "sudo", "su", "rm", "find", "git", "npm", "npx", "pnpm", "yarn", "uv"),
    *("docker", "ssh", "curl"),
}


class _Candidate(NamedTuple):
    subject: Subject
    form: Form
    tool: str


def allow_rules(context: Context) -> Translation:
    candidates = []
    for rules in context.setup.rules:
        for position, text in enumerate(rules.allow):
            subject, form = rule_subject(rules, "allow", position, text), _translate(context, rules, text)
            if isinstance(form, Form):
                candidates.append(_Candidate(subject, form, rules.tool))
            else:
                yield Finding(subject, form)
    yield from _Proposal(context, _absorbed(candidates)).translate()


def _translate(context: Context, rules: Rules, text: object) -> Form | Reason:
    rule = claude.parse(text) if isinstance(text, str) else None
    # Claude Code skips these too, or loads them without their ever matching.
    if rule is None or rule.tool in ("*", "mcp__*") or (rule.specifier and rule.tool.startswith(("Write", "mcp__"))):
        return INVALID_RULE
    if rules.project:
        return PROJECT_RULE
    if holds_secret(rule):
        return HAS_SECRET
    if not claude.enforceable(rule) or rule.tool.startswith("mcp__claude_ai_"):
        return NO_SUCH_TOOL
    form = translate(rule, surroundings(context, rules))
    if form is None or (rule.tool == "Bash" and (rule.specifier or "").strip().rpartition("/")[2] in _OPEN_ENDED):
        return INEXPRESSIBLE
    return BY_POLICY.saying(rule="never_allow_rules") if any(_is_banned(context, it) for it in form.rules) else form


def _allowed(context: Context, rule: str) -> Part:
    return member(context.paths.settings, ("permissions", "allow"), rule)


def _is_banned(context: Context, rule: str) -> bool:
    return any(agy.overlap(rule, pattern) for pattern in context.options.policy.never_allow_rules)


def _identity(rule: str) -> tuple[str, ...]:
    action, steps = agy.parse(rule) or (rule, [])
    return (action, *steps)


def _absorbed(candidates: list[_Candidate]) -> list[_Candidate]:
    """A rule gives way to a shorter one that covers it. Never to one that a reviewer is likely to strike out:
    a wider rule, or one that allows everything."""
    solid = {_identity(rule): rule for _, form, _ in candidates if form.match == EQUAL for rule in form.rules}

    def covering(rule: str) -> str | None:
        steps = _identity(rule)
        return next((solid[steps[:length]] for length in range(2, len(steps) + 1) if steps[:length] in solid), None)

    absorbed = []
    for subject, form, tool in candidates:
        covers = [cover for cover in map(covering, form.rules) if cover]
        absorbed.append(_Candidate(subject, Form(covers, EQUAL) if len(covers) == len(form.rules) else form, tool))
    return absorbed


class _Proposal:
    def __init__(self, context: Context, candidates: list[_Candidate]) -> None:
        self._context = context
        self._candidates = candidates
        self._path = context.paths.proposal
        self._details: dict[str, dict[str, str]] = {}
        for subject, form, _ in candidates:
            for rule in form.rules:
                self._details.setdefault(rule, {"origin": subject.source, "from": subject.name, "match": form.match})

    def translate(self) -> Translation:
        context, options = self._context, self._context.options
        proposal = {"allow": sorted(self._details), "rules": dict(sorted(self._details.items()))}
        yield Output("proposal", proposal)
        on_disk = read_bytes(self._path, MAX_TEXT_BYTES)
        is_edited = on_disk is not None and not context.history.wrote_exactly(File(self._path, on_disk))
        # agy-migrate's proposal has no `rules`, and is far wider than ours. Unless it was reviewed, ours replaces it.
        if on_disk is not None and not is_edited and b'"rules"' not in on_disk:
            on_disk = None
        # Once the file is edited or applied it counts as reviewed, and no run may slip a new rule into it.
        is_applied = options.allows(APPLY_PERMISSIONS, any(map(self._claims_on, self._details)))
        is_frozen = is_edited or (on_disk is not None and is_applied)
        if self._details or is_frozen:
            # It stays for as long as the settings that most rules come from cannot be read.
            claim = Claim("permissions", f"{context.setup.real_path(options.locations['claude'].folder)}/settings.json")
            yield Item(claim, [], [File(self._path, encode_json(proposal))], keep_existing=is_frozen)
        where = self._path if options.approved_permissions is None else "the approved file"
        try:
            listed = self._listed(on_disk if is_frozen else None, where)
        except UnreadableError:
            # A damaged file stops only a run that would add from it.
            if options.allows(APPLY_PERMISSIONS):
                raise
            yield Keep(self._path)
            listed = list(self._details)
        yield from self._applied(dict.fromkeys(listed), where)

    def _listed(self, reviewed: bytes | None, where: str) -> list[str]:
        """The rules that may be applied."""
        approved = self._context.options.approved_permissions
        rules = (
            list(approved)
            if approved is not None
            else self._reviewed(reviewed)
            if reviewed is not None
            else list(self._details)
        )
        for position, rule in enumerate(rules, 1):
            if not agy.parse(rule):
                raise UnreadableError(
                    where, f"entry {position} of its allow list is not a rule such as command(git diff)"
                )
        return rules

    def _arrived(self, candidate: _Candidate) -> Finding:
        match = candidate.form.match
        reason = MOVED if match == EQUAL else NOT_EQUAL.saying(match=match)
        return Finding(candidate.subject, reason, self._context.paths.settings)

    def _reviewed(self, content: bytes) -> list[Any]:
        """The file's allow list, less the rules that we proposed once and the source has since withdrawn."""
        stored = parse_object(self._path, decode(self._path, content))
        if not isinstance(stored.get("allow"), list):
            raise UnreadableError(self._path, "it has no allow list")
        withdrawn = as_map(stored.get("rules")).keys() - self._details.keys()
        return [rule for rule in as_list(stored["allow"]) if not (isinstance(rule, str) and rule in withdrawn)]

    def _applied(self, listed: Collection[str], where: str) -> Iterator[Item | Finding]:
        for candidate in self._candidates:
            rules = [rule for rule in candidate.form.rules if rule in listed or self._was_approved(rule)]
            if allowed := list(filter(self._may_apply, rules)):
                yield self._item(self._arrived(candidate), allowed, candidate.tool)
            elif rules:
                yield Finding(candidate.subject, PROPOSED.saying(path=self._path), self._path)
            else:
                yield Finding(candidate.subject, NOT_REVIEWED.saying(path=where))
        for rule in (rule for rule in listed if rule not in self._details and self._may_apply(rule)):
            subject = Subject("permissions", "allow rule", label(rule), self._path)
            if _is_banned(self._context, rule):
                yield Finding(subject, BY_POLICY.saying(rule="never_allow_rules"))
            else:
                yield self._item(Finding(subject, MOVED, self._context.paths.settings), [rule])

    def _claims_on(self, rule: str) -> frozenset[Claim]:
        return self._context.history.claims_on(_allowed(self._context, rule).key)

    def _may_apply(self, rule: str) -> bool:
        return self._context.options.allows(APPLY_PERMISSIONS, bool(self._claims_on(rule)))

    def _was_approved(self, rule: str) -> bool:
        """A fleet's approval holds until a run brings a new one."""
        is_current = self._context.options.approved_permissions is None
        return is_current and any(APPROVED_PERMISSIONS in claim.opt_ins for claim in self._claims_on(rule))

    def _item(self, finding: Finding, rules: list[str], tool: str = "") -> Item:
        is_approved = self._context.options.approved_permissions is not None or all(map(self._was_approved, rules))
        conditions = (APPLY_PERMISSIONS, APPROVED_PERMISSIONS) if is_approved else (APPLY_PERMISSIONS,)
        claim = Claim("permissions", finding.subject.source, "", conditions, tool)
        return Item(claim, [finding], [_allowed(self._context, rule) for rule in rules])
