"""What happened to each source item, and why."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from .._base.files import is_refused

MIGRATED = "migrated"
ADAPTED = "adapted"
HELD = "held"
CONFLICT = "conflict"
UNSUPPORTED = "unsupported"
INVALID = "invalid"
OUTCOMES = (MIGRATED, ADAPTED, HELD, CONFLICT, UNSUPPORTED, INVALID)

# Stands in for the resource in a finding that belongs to none.
OTHER = "other"
LOST = "Under agy it no longer blocks what it did."


class Reason(NamedTuple):
    """Declared as a constant beside the code that gives it. The reference page is generated from these constants."""

    code: str
    outcome: str
    detail: str
    option: str = ""
    # The differences that it stands for, if there are several.
    parts: tuple[Reason, ...] = ()
    # An adaptation after which the item does all that it did. Any other is shown by default.
    is_harmless: bool = False
    # The developer has to act on it.
    is_to_do: bool = False
    # It tells what one run did, and not how things stand.
    is_passing: bool = False

    def saying(self, **facts: object) -> Reason:
        """Fill in the detail. A fact is a name, path or count, never a value that could be a secret."""
        return self._replace(detail=self.detail.format(**facts))


class Subject(NamedTuple):
    """One source item."""

    resource: str
    kind: str
    name: str
    source: str
    # It can stop the agent from doing something.
    guardrail: bool = False


class Finding(NamedTuple):
    subject: Subject
    reason: Reason
    target: str = ""
    # What the model will read of the item, which may use the source tool's names for things.
    text: str = ""

    @property
    def arrived(self) -> bool:
        return self.reason.outcome in (MIGRATED, ADAPTED)

    @property
    def loses_guardrail(self) -> bool:
        was_in_force = self.reason.code not in (SWITCHED_OFF.code, SHADOWED.code, UNTRUSTED.code, MALFORMED.code)
        return self.subject.guardrail and was_in_force and not self.arrived

    @property
    def notices(self) -> list[Reason]:
        """The differences that cost the user something, or ask something of them."""
        differences = (self.reason.parts or [self.reason]) if self.reason.outcome == ADAPTED else []
        return [it for it in differences if not it.is_harmless]

    def differing(self, *differences: Reason) -> Finding:
        """What is not migrated keeps its own reason."""
        earlier = (self.reason.parts or [self.reason]) if self.reason.outcome == ADAPTED else []
        is_amended = self.arrived and differences
        return self._replace(reason=with_differences([*earlier, *differences])) if is_amended else self

    def stopped_by(self, reason: Reason) -> Finding:
        """What would not have arrived anyway keeps its own reason."""
        return self._replace(reason=reason) if self.arrived else self

    def as_result(self) -> dict[str, Any]:
        return {
            "resource": self.subject.resource,
            "kind": self.subject.kind,
            "name": self.subject.name,
            "source": self.subject.source,
            "target": self.target,
            "outcome": self.reason.outcome,
            "reason": self.reason.code,
            "detail": f"{LOST} {self.reason.detail}" if self.loses_guardrail else self.reason.detail,
            "option": self.reason.option,
            "lost_guardrail": self.loses_guardrail,
        }


MOVED = Reason("migrated", MIGRATED, "Nothing to do.")
SWITCHED_OFF = Reason("switched_off", HELD, "It is off in the source tool ({setting}). Switch it on there to move it.")
SHADOWED = Reason("shadowed", HELD, "The source tool uses {winner} instead. Rename one of them to move both.")
UNTRUSTED = Reason("untrusted_project", HELD, "The source tool does not trust {project}. Trust it there to move this.")
NOT_APPROVED = Reason(
    "not_approved", HELD, "It is not approved for this project. Approve it in Claude Code, then run again."
)
BY_POLICY = Reason("blocked_by_policy", HELD, "Your policy's {rule} keeps it out.", "policy")
PROJECT_GONE = Reason("project_missing", UNSUPPORTED, "The folder {project} is gone. Bring it back to move this.")
PROJECT_REFUSED = Reason(
    "project_unreadable",
    INVALID,
    "This user may not look into the project, so nothing in it is read, and what was migrated earlier stays. On macOS, "
    "give Full Disk Access to Remote Login or to the program that runs the migration.",
)
MALFORMED = Reason("malformed", INVALID, "The source tool does not load it: {problem}. Fix it there.")
UNREADABLE = Reason("unreadable", INVALID, "{problem}. Fix it; what was migrated from it earlier stays.")
NO_COUNTERPART = Reason("no_counterpart", UNSUPPORTED, "agy has no counterpart. Set up a replacement if you need one.")
IGNORED_FIELDS = Reason("ignored_fields", ADAPTED, "agy has nothing for {fields}; the rest works.")
PAUSED = Reason("paused", HELD, "No run migrates this home while this file is in it. Delete it to go on.")
RENAMED = Reason("renamed", ADAPTED, "Under agy it is called {name}.", is_harmless=True)


def by_policy(key: str | None) -> Reason | None:
    return BY_POLICY.saying(rule=key) if key else None


def missing_project(path: str) -> Reason:
    return PROJECT_REFUSED if is_refused(path) else PROJECT_GONE.saying(project=path)


def with_differences(differences: Sequence[Reason]) -> Reason:
    """An item has one finding, so its differences share one: the first code, and every detail."""
    if not differences:
        return MOVED
    parts = tuple(part for difference in differences for part in difference.parts or [difference])
    return parts[0]._replace(detail=" ".join(part.detail for part in parts), parts=parts if parts[1:] else ())


ALREADY_THERE = Reason("already_there", MIGRATED, "agy already has the same. It stays the user's own.")
EXISTS = Reason("exists", CONFLICT, "The user's own {place} stays. Rename or remove it to move this one.")
