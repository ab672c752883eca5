"""`git stash --all` takes our files too, and git refuses to pop a stash over files that are there again."""

from __future__ import annotations

import os
from collections import defaultdict
from contextlib import suppress

from .._base.git import GitUnavailableError, Repositories
from .._model.findings import HELD, Reason
from .._reconcile.ledger import Ledger

STASHED = Reason(
    "stashed",
    HELD,
    "A git stash holds our files of {project}, so nothing is changed there. Pop or drop it, then run again.",
)


def stashed_projects(ledger: Ledger, repositories: Repositories) -> set[str]:
    """Those with a stash that holds files of ours, none of which is back."""
    projects = {claim.repository for claim in ledger.claims()} - {""}
    suspects = {project: it for project in projects if (it := repositories.around(project)) and it.may_have_stashes}
    ours = defaultdict(set)
    for key, record in ledger.records.items() if suspects else ():
        for claim in record.claims:
            if claim.repository in suspects and key.path.startswith(f"{claim.repository}/"):
                ours[claim.repository].add(key.path)
    stashed = set()
    for project, paths in ours.items():
        if os.path.isdir(project) and (missing := {path for path in paths if not os.path.lexists(path)}):
            with suppress(GitUnavailableError):
                taken = (paths & stash for stash in suspects[project].untracked_in_stashes())
                stashed |= {project} if any(it and it <= missing for it in taken) else set()
    return stashed
