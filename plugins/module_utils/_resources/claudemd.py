"""agy reads AGENTS.md, so each CLAUDE.md in a repository gets a link of that name."""

from __future__ import annotations

import os

from .._model.artifacts import Item, Link
from .._model.findings import ADAPTED, ALREADY_THERE, MOVED, Finding, Reason, Subject
from .common.budget import SHRUNK, shrunk_origins, within_budget
from .common.context import Context, Translation
from .common.destination import Destination
from .common.instructions import has_instructions, is_cut_off, is_nested, is_too_long_to_link

AS_RULE = Reason(
    "carried_as_rule",
    ADAPTED,
    "It is too long for an AGENTS.md, is in a subfolder, or has a different AGENTS.md beside it. The memory resource "
    "migrates its text as rules.",
    is_harmless=True,
)


def translate(context: Context) -> Translation:
    for file in context.setup.instruction_files:
        destination = Destination(context, file.project)
        subject = Subject(
            "claudemd", "instruction", file.path[len(os.path.dirname(file.project.path)) + 1 :], file.path
        )
        link = Link(f"{os.path.dirname(file.path)}/AGENTS.md", os.path.basename(file.path))
        if file.neighbour == "same" and not (is_nested(file) or is_cut_off(link.path)):
            is_shrunk = link.path in context.once(shrunk_origins)
            yield Finding(subject, SHRUNK if is_shrunk else ALREADY_THERE, link.path)
        elif refusal := destination.refusal(has_instructions(context, file.project)):
            yield Finding(subject, refusal)
        elif file.neighbour != "nothing" or is_too_long_to_link(file):
            yield Finding(subject, AS_RULE)
        else:
            # In a subfolder, the link serves a session that starts there, and the rule one that starts above.
            finding = Finding(
                subject, AS_RULE if is_nested(file) else MOVED, link.path, file.as_rule.text if file.as_rule else ""
            )
            yield Item(destination.claim("claudemd", file.path, file.tool), [within_budget(context, finding)], [link])
