"""agy reads AGENTS.md, so each CLAUDE.md in a repository gets a link of that name."""

from __future__ import annotations

import os

from .._findings import ADAPTED, MOVED, Finding, Reason, Subject
from .._reconcile.artifacts import Item, Link
from .._reconcile.decide import ALREADY_THERE
from .context import Context, Wishes
from .place import Place

AS_RULE = Reason(
    "carried_as_rule",
    ADAPTED,
    "It is too long for a link, or another AGENTS.md is beside it, so memory makes it rules.",
)


def wishes(context: Context) -> Wishes:
    for file in context.setup.instruction_files:
        place = Place(context, file.project)
        subject = Subject(
            "claudemd", "instruction", file.path[len(os.path.dirname(file.project.path)) + 1 :], file.path
        )
        link = Link(f"{os.path.dirname(file.path)}/AGENTS.md", os.path.basename(file.path))
        if file.neighbour == "same":
            yield Finding(subject, ALREADY_THERE, link.path)
        elif place.refusal:
            yield place.refused(subject)
        elif file.neighbour == "different":
            yield Finding(subject, AS_RULE)
        else:
            yield Item(place.claim("claudemd", file.path), [Finding(subject, MOVED, link.path)], [link])
