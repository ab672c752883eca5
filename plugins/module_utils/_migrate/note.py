"""The developer's note: what a run that nobody watched leaves for them to do and to know."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from .._base.text import some
from .._formats.values import printable
from .._model.findings import RENAMED, SHADOWED, SWITCHED_OFF, Finding

TO_DO = "To do"
UNBLOCKED = "No longer blocked"
NEW_NAMES = "New names"
DIFFERENT = "Works differently"
LEFT = "Stayed behind"
# With the most lines that each may take, so that the note stays one page.
_SECTIONS = {TO_DO: 20, UNBLOCKED: 30, NEW_NAMES: 15, DIFFERENT: 10, LEFT: 15}

_NAMES_SHOWN = 8
_NOT_APPROVED = "It is not approved in agy, so agy's mode decides whether you are asked."
_NOTHING = "Nothing.\n"
_HEAD = """# Your move to Antigravity

Your setup was migrated to `agy`. Each run of the migration keeps this page current, unless you edit it.
"""


def name_of(finding: Finding) -> str:
    return "/" * (finding.subject.kind in ("command", "skill")) + finding.subject.name


def lines_of(finding: Finding) -> Iterator[tuple[str, str, str]]:
    """The section, name and text of each. They say how things stand, never what one run did."""
    name, reason = name_of(finding), finding.reason
    if finding.loses_guardrail:
        yield UNBLOCKED, name, reason.detail
    elif not finding.arrived and reason.code not in (SWITCHED_OFF.code, SHADOWED.code):
        option = f" ({reason.option})" if reason.option else ""
        # Where a rule stands in the review is the reviewer's business.
        text = _NOT_APPROVED if finding.subject.kind == "allow rule" else reason.detail + option
        yield (TO_DO if reason.is_to_do else LEFT), name, text
    for notice in finding.notices:
        yield (TO_DO if notice.is_to_do else DIFFERENT), name, notice.detail
    yield from ((NEW_NAMES, name, it.detail) for it in reason.parts or [reason] if it.code == RENAMED.code)


def render(lines: Iterable[tuple[str, str, str]]) -> str:
    sections: dict[str, dict[str, list[str]]] = {section: {} for section in _SECTIONS}
    for section, name, text in sorted(set(lines)):
        sections[section].setdefault(text, []).append(name)
    page = [_HEAD]
    for section, most in _SECTIONS.items():
        # What concerns the most items comes first.
        groups = sorted(sections[section].items(), key=lambda group: -len(group[1]))
        listed = [
            f"- {_names(names, is_whole=section == UNBLOCKED)}: {_prose(text)}\n" for text, names in groups[:most]
        ]
        if rest := sum(len(names) for _, names in groups[most:]):
            listed.append(f"- And {rest} more. A dry run of the migration with `-v` lists them all.\n")
        if listed or section == TO_DO:
            page.append(f"## {section}\n\n{''.join(listed) or _NOTHING}")
    return "\n".join(page)


def _names(names: list[str], *, is_whole: bool) -> str:
    quoted = [f"`{printable(name[:100]).replace('`', chr(39))}`" for name in names]
    return some(quoted, _NAMES_SHOWN * (5 if is_whole else 1))


def _prose(text: str) -> str:
    """A name or path in it must not turn into a link or a tag."""
    return re.sub(r"[<\[\\]", r"\\\g<0>", printable(text[:500]))
