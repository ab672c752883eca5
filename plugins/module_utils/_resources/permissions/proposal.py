"""Allow rules widen access, so they are only proposed. What is applied is the proposal as its reviewer left it."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from typing import Any

from ..._base.errors import UnreadableError
from ..._base.files import MAX_TEXT_BYTES, decode, encode_json, object_or_empty, parse_object, read_bytes
from ..._convert.permission import WIDER, Form, label
from ..._formats.values import as_list, as_map, as_text
from ..._model.artifacts import Claim, File, Item, Keep, Output
from ..._model.findings import HELD, MOVED, Finding, Reason, Subject
from ..._model.options import APPLY_PERMISSIONS, APPROVED_PERMISSIONS, LISTS_ALLOW_RULES
from ..common.context import Context, Translation
from . import offers
from .approvals import applied, approved_by_policy, reason_of
from .offers import Candidate

PROPOSED = Reason("proposed", HELD, "Review {path}: only what is left in its allow list is applied.", APPLY_PERMISSIONS)
NOT_REVIEWED = Reason("not_in_review", HELD, "The reviewed proposal does not have it. Add it to {path} to apply it.")
NEEDS_REVIEW = Reason(
    "wider_unreviewed", HELD, 'Under agy it allows more than it did. To keep it, add "reviewed": true to {path}.'
)


def allow_rules(context: Context) -> Translation:
    found = [(isinstance(it, Candidate) and approved_by_policy(context, it)) or it for it in offers.candidates(context)]
    yield from (it for it in found if not isinstance(it, Candidate))
    yield from _Proposal(context, offers.absorbed([it for it in found if isinstance(it, Candidate)])).translate()


def _names(candidate: Candidate) -> list[str]:
    return [*candidate.form.rules, *(candidate.former.rules if candidate.former else ())]


class _Proposal:
    def __init__(self, context: Context, candidates: list[Candidate]) -> None:
        self._context = context
        self._candidates = candidates
        self._path = context.paths.proposal
        self._is_reviewed = context.options.approved_permissions is not None
        self._details: dict[str, dict[str, Any]] = {}
        for subject, _rules, form, former, _scoped in candidates:
            details = {"origin": subject.source, "from": subject.name, "match": form.match}
            for rule in form.rules:
                self._details.setdefault(rule, {**details, **({"formerly": former.rules} if former else {})})
        self._known = {rule for candidate in candidates for rule in _names(candidate)}

    def translate(self) -> Translation:
        context, options = self._context, self._context.options
        details = dict(sorted({**self._of_projects_not_read(), **self._details}.items()))
        proposal = {"allow": list(details), "rules": details}
        yield Output("proposal", proposal)
        on_disk = read_bytes(self._path, MAX_TEXT_BYTES)
        is_edited = on_disk is not None and not context.history.wrote_exactly(File(self._path, on_disk))
        self._is_reviewed |= is_edited
        # agy-migrate's proposal has no `rules`, and is far wider than ours. Unless it was reviewed, ours replaces it.
        if on_disk is not None and not is_edited and b'"rules"' not in on_disk:
            on_disk = None
        # Once the file is edited or applied, no run may slip a new rule into it.
        is_applied = self._may_apply([claim for it in self._candidates for claim in self._claims_on(_names(it), it)])
        is_frozen = is_edited or (on_disk is not None and is_applied)
        if details or is_frozen:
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

    def _of_projects_not_read(self) -> dict[str, Any]:
        """What was proposed for a project stays so while a run cannot, or may not, look at it."""
        options, setup = self._context.options, self._context.setup
        stored = as_map(object_or_empty(self._path).get("rules"))
        origins = {
            rule: as_text(as_map(it).get("origin")) for rule, it in stored.items() if offers.is_for_a_project(rule)
        }
        return {
            rule: stored[rule] for rule, it in origins.items() if setup.is_unavailable(it) or not options.covers(it)
        }

    def _listed(self, reviewed: bytes | None, where: str) -> list[str]:
        """The rules that may be applied."""
        rules = self._context.options.approved_permissions
        if rules is None:
            rules = list(self._details) if reviewed is None else self._reviewed(reviewed)
        for position, rule in enumerate(rules, 1):
            if not offers.is_name(rule):
                raise UnreadableError(
                    where, f"entry {position} of its allow list is not a rule such as command(git diff)"
                )
        return list(rules)

    def _reviewed(self, content: bytes) -> list[Any]:
        """The file's allow list, less the rules that we proposed once and the source has since withdrawn."""
        stored = parse_object(self._path, decode(self._path, content))
        if not isinstance(stored.get("allow"), list):
            raise UnreadableError(self._path, "it has no allow list")
        withdrawn = as_map(stored.get("rules")).keys() - self._known
        return [rule for rule in as_list(stored["allow"]) if not (isinstance(rule, str) and rule in withdrawn)]

    def _applied(self, listed: Collection[str], where: str) -> Iterator[Item | Finding]:
        yield from (self._of_source(candidate, listed, where) for candidate in self._candidates)
        for rule in (it for it in listed if it not in self._known and offers.stands_alone(it)):
            subject = Subject("permissions", "allow rule", label(rule), self._path)
            if not self._may_apply(self._claims_on([rule], None)):
                continue
            if offers.is_banned(self._context, rule):
                yield Finding(subject, offers.BANNED)
            else:
                yield self._item(subject, MOVED, [rule], [rule], None)

    def _of_source(self, candidate: Candidate, listed: Collection[str], where: str) -> Item | Finding:
        subject, form = candidate.subject, candidate.form
        former = candidate.former.rules if candidate.former else []

        def is_kept(rule: str) -> bool:
            return rule in listed or self._was_approved(self._claims_on([rule], candidate))

        rules, earlier = list(filter(is_kept, form.rules)), list(filter(is_kept, former))
        is_vouched_for = self._is_reviewed or self._was_approved(self._claims_on([*rules, *earlier], candidate))
        if earlier and not rules:
            # A reviewer's wider rule stays as they kept it. Any other gives way to the source's own.
            is_wider = candidate.former and candidate.former.match == WIDER
            keeps_wider = is_wider and is_vouched_for and not any(offers.is_banned(self._context, it) for it in earlier)
            form, rules = (Form(earlier, WIDER), earlier) if keeps_wider else (form, form.rules)
        if not rules:
            return Finding(subject, NOT_REVIEWED.saying(path=where))
        if not self._may_apply(self._claims_on([*rules, *earlier], candidate)):
            return Finding(subject, PROPOSED.saying(path=self._path), self._path)
        if form.match == WIDER and not is_vouched_for:
            return Finding(subject, NEEDS_REVIEW.saying(path=self._path), self._path)
        return self._item(subject, reason_of(form), rules, [*rules, *earlier], candidate)

    def _claims_on(self, rules: list[str], candidate: Candidate | None) -> list[Claim]:
        """In either form: an earlier release, or a run under an older agy, wrote agy's own rules."""
        context = self._context
        parts = [
            it for rule in rules for it in (offers.granted(context, rule, candidate), offers.as_agys_own(context, rule))
        ]
        claims = [claim for it in parts for claim in context.history.claims_on(it.key)]
        # What only the policy approved is no reviewer's choice.
        claims = [claim for claim in claims if LISTS_ALLOW_RULES not in claim.opt_ins]
        # The mode that asks is written under the same key as one that was approved.
        return (
            [it for it in claims if APPLY_PERMISSIONS in it.opt_ins] if any(map(offers.setting_in, rules)) else claims
        )

    def _may_apply(self, claims: list[Claim]) -> bool:
        return self._context.options.allows(APPLY_PERMISSIONS, bool(claims))

    def _was_approved(self, claims: list[Claim]) -> bool:
        """A fleet's approval holds until a run brings a new one."""
        is_current = self._context.options.approved_permissions is None
        return is_current and any(APPROVED_PERMISSIONS in claim.opt_ins for claim in claims)

    def _item(
        self, subject: Subject, reason: Reason, rules: list[str], known_as: list[str], candidate: Candidate | None
    ) -> Item:
        context = self._context
        is_approved = context.options.approved_permissions is not None or self._was_approved(
            self._claims_on(known_as, candidate)
        )
        conditions = (APPLY_PERMISSIONS, APPROVED_PERMISSIONS) if is_approved else (APPLY_PERMISSIONS,)
        project, tool = (candidate.rules.project, candidate.rules.tool) if candidate else (None, "")
        claim = Claim("permissions", subject.source, project.path if project else "", conditions, tool)
        return applied(context, claim, Finding(subject, reason), rules, known_as, candidate)
