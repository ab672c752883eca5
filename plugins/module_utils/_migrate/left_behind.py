"""What could still move from each source, and so would be lost with its folder."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace

from .._agy.paths import Paths
from .._base.errors import MigrationError
from .._base.files import is_within
from .._base.text import some
from .._model.findings import CONFLICT, HELD, OTHER, PROJECT_REFUSED, UNREADABLE, Finding
from .._model.options import OPT_INS, Options
from .._reconcile.decide import DECLINED, EDITED, KEPT
from .._reconcile.ledger import Ledger
from .._resources.common.context import Resource
from .run import Run, plan_run
from .withdrawals import things_among

_NAMES_SHOWN = 5


def left_behind(options: Options, recorded: Ledger, resources: Mapping[str, Resource], tool: str) -> list[str]:
    """A sentence for each kind. It comes from plans that follow this one source, each resource in the state it has."""
    detached = {resource for (name, resource), it in recorded.sources.items() if name == tool and it.is_detached}
    followed = {key: it._replace(is_detached=False) for key, it in recorded.sources.items()}
    # The path leads to no agy, so none is started, and agents keep the tool names that they have.
    policy = replace(options.policy, fail_on_lost_guardrail=False, min_agy_version=None)
    options = replace(options, agy_path=os.devnull, policy=policy)
    findings: list[Finding] = []
    changed: Counter[str] = Counter()
    for state in ("detached", "present"):
        if chosen := {name: it for name, it in resources.items() if (name in detached) == (state == "detached")}:
            ledger = replace(recorded, records=dict(recorded.records), sources=followed)
            try:
                run = plan_run(replace(options, state=state), ledger, chosen)
            except MigrationError as error:
                return [f"What is left in it could not be checked. {error}"]
            findings += run.plan.findings
            changed += _not_current(run, tool)
    others = [os.path.realpath(it.folder) for name, it in run.context.options.locations.items() if name != tool]
    groups: dict[str, list[str]] = {}
    for finding in dict.fromkeys(findings):
        if _could_move(finding, options) and not any(is_within(finding.subject.source, it) for it in others):
            groups.setdefault(finding.reason.option or finding.reason.code, []).append(finding.subject.name)
    stale = [f"{resource} ({count})" for resource, count in changed.items()]
    return [
        *([f"Not migrated, or changed since: {', '.join(stale)}."] if stale else []),
        *(f"Left behind ({cause}): {some(names, _NAMES_SHOWN)}." for cause, names in groups.items()),
    ]


def _could_move(finding: Finding, options: Options) -> bool:
    """An opt-in that is false is a decision, and so is what the user changed in agy."""
    reason = finding.reason
    if reason.outcome == HELD:
        # What is not looked for lies in a repository, and no folder's deletion takes it.
        is_an_item = finding.subject.resource != OTHER
        return is_an_item and reason.option in OPT_INS and not options.withdraws(reason.option)
    if reason.outcome == CONFLICT:
        return reason.code not in (EDITED.code, KEPT.code, DECLINED.code)
    return reason.code in (UNREADABLE.code, PROJECT_REFUSED.code)


def _not_current(run: Run, tool: str) -> Counter[str]:
    before, after, paths = run.plan.before.records, run.plan.after.records, Paths(run.context.options.home)
    changed = [key for key, it in after.items() if key not in before or not it.digests <= before[key].digests]
    return Counter(
        claim.resource
        for claim, keys in things_among(changed, after, paths)
        # Beside scripts, the source's logs and data go on changing for as long as the tool is used.
        if claim.tool == tool and (claim.resource == "skills" or not is_within(keys[0].path, paths.detached))
    )
