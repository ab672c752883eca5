"""Allow rules under review on the controller. We only create files in proposed/, and only read those in approved/."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote

import yaml

from ...module_utils._base.errors import UnreadableError
from ...module_utils._formats.values import printable


class Approval(NamedTuple):
    allow: list[str]
    # Every rule that the reviewer saw. One that is here and not allowed was refused.
    offered: list[str]


class Review:
    """The two files of one user on one host."""

    def __init__(self, folder: str, host: str, user: str) -> None:
        name = "@".join(quote(part, safe="") for part in (host, user) if part) + ".yml"
        self.proposed = Path(folder, "proposed", name)
        self.approved = Path(folder, "approved", name)

    def approval(self) -> Approval | None:
        try:
            content = yaml.safe_load(self.approved.read_bytes())
        except FileNotFoundError:
            return None
        except OSError as error:
            raise UnreadableError(str(self.approved), str(error.strerror)) from error
        except yaml.YAMLError as error:
            where = f" at line {mark.line + 1}" if (mark := getattr(error, "problem_mark", None)) else ""
            raise UnreadableError(str(self.approved), f"it is not valid YAML{where}") from error
        if not isinstance(content, dict) or "allow" not in content:
            raise UnreadableError(str(self.approved), "it has no allow list")
        return Approval(self._rules(content, "allow"), self._rules(content, "offered"))

    def arguments(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """A module's arguments under this review."""
        arguments = {**given, "return_proposal": True}
        if approval := self.approval():
            return {**arguments, "approved_permissions": approval.allow}
        # Nothing is added without an approved file. Only the user's own `false` withdraws earlier approvals.
        return {name: it for name, it in arguments.items() if not (name == "apply_permissions" and it)}

    def summary(self, proposal: Mapping[str, Any]) -> dict[str, Any]:
        """Collects the proposal, and says what became of it without naming a rule."""
        try:
            undecided = self.collect(proposal)
        except (UnreadableError, OSError) as error:
            return {"error": f"The proposal could not be collected for review: {error}"}
        files = {"proposed": self.proposed, "approved": self.approved}
        return {"undecided": undecided, **{name: str(it) if it.exists() else None for name, it in files.items()}}

    def collect(self, proposal: Mapping[str, Any]) -> int:
        """Offer the rules that no reviewer has decided on, and count them."""
        approval = self.approval() or Approval([], [])
        decided = {*approval.allow, *approval.offered}
        offers = proposal["rules"].items()
        new = {rule: about for rule, about in offers if decided.isdisjoint([rule, *about.get("formerly", ())])}
        # A file that exists may be open in an editor, or read and about to be moved: it must not gain a rule.
        if new and not self.proposed.exists():
            for path in (self.proposed, self.approved):
                path.parent.mkdir(parents=True, exist_ok=True)
            # A rule can hold a password.
            self.proposed.touch(0o600)
            self.proposed.write_text("\n".join(_lines(approval, new)) + "\n", encoding="utf-8")
        return len(new)

    def _rules(self, content: Mapping[str, Any], key: str) -> list[str]:
        rules = [] if content.get(key) is None else content[key]
        if not (isinstance(rules, list) and all(isinstance(rule, str) for rule in rules)):
            raise UnreadableError(str(self.approved), f"{key} is not a list of quoted rules")
        return rules


def _lines(approval: Approval, new: Mapping[str, Mapping[str, str]]) -> Iterator[str]:
    yield "# agy will do these things without asking. Delete the rules that you refuse, then move this file"
    yield "# to ../approved/. Nothing is applied from this folder, and no run changes this file."
    yield "allow:"
    for rule, details in new.items():
        relation = "same as" if details["match"] == "equal" else f"{details['match'].upper()} than"
        yield f"  - {_quoted(rule)}  # new; " + printable(f"{relation} {details['from']}")
    yield from (f"  - {_quoted(rule)}  # approved earlier" for rule in approval.allow)
    yield ""
    yield "# Leave this list as it is: it keeps a rule that you refused from being proposed again."
    yield "offered:"
    yield from (f"  - {_quoted(rule)}" for rule in sorted({*new, *approval.allow, *approval.offered}))


def _quoted(rule: str) -> str:
    """In ASCII, so that a look-alike letter shows."""
    # As a node, because safe_dump refuses Ansible's subclasses of str.
    return str(yaml.serialize(yaml.ScalarNode("tag:yaml.org,2002:str", rule, style='"'), width=float("inf"))).strip()
