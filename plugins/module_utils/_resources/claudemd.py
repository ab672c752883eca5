"""agy reads AGENTS.md, so each CLAUDE.md in a repository gets a link of that name."""

from __future__ import annotations

import os

from .._model.artifacts import Item, Link
from .._model.findings import ADAPTED, ALREADY_THERE, MOVED, Finding, Reason, Subject
from .common.context import Context, Translation
from .common.destination import Destination
from .common.instructions import is_too_long_to_link

AS_RULE = Reason(
    "carried_as_rule",
    ADAPTED,
    "It is too long for a link, or another AGENTS.md is beside it, so memory makes it rules.",
)


def translate(context: Context) -> Translation:
    for file in context.setup.instruction_files:
        destination = Destination(context, file.project)
        subject = Subject(
            "claudemd", "instruction", file.path[len(os.path.dirname(file.project.path)) + 1 :], file.path
        )
        link = Link(f"{os.path.dirname(file.path)}/AGENTS.md", os.path.basename(file.path))
        if file.neighbour == "same":
            yield Finding(subject, ALREADY_THERE, link.path)
        elif refusal := destination.refusal(context.history.wrote(link.key) or destination.has("memory", file.path)):
            yield Finding(subject, refusal)
        elif file.neighbour == "different" or is_too_long_to_link(file):
            yield Finding(subject, AS_RULE)
        else:
            yield Item(
                destination.claim("claudemd", file.path, file.tool), [Finding(subject, MOVED, link.path)], [link]
            )
