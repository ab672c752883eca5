"""What the policy gives everyone: agy settings and MCP servers. They need no source."""

from __future__ import annotations

import json
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from typing import Any

from .._agy.binary import find_agy, installed_version
from .._agy.entries import is_server
from .._agy.paths import SERVERS_KEY
from .._agy.versions import shortfall
from .._base.errors import MigrationError
from .._base.secrets import may_hold_secret
from .._convert.endpoint import of_entry
from .._model.artifacts import ENTRY, Artifact, Claim, Item, Key, Part, entry
from .._model.findings import BY_POLICY, CONFLICT, MOVED, Finding, Reason, Subject
from .._model.options import LISTS_SERVERS, LISTS_SETTINGS, Options
from .._reconcile.comparer import Comparer
from .._reconcile.decide import Decisions
from .._resources.common.context import Context

POLICY = "policy"
SETTINGS_CLAIM = Claim("permissions", POLICY, "", (LISTS_SETTINGS,))
SERVERS_CLAIM = Claim("mcp", POLICY, "", (LISTS_SERVERS,))

NAME_TAKEN = Reason(
    "name_taken",
    CONFLICT,
    "The user's own server of this name stays. Rename or block it, and the policy's takes its place.",
)


def require_agy(options: Options) -> None:
    if least := options.policy.min_agy_version:
        program = find_agy(options.home, options.agy_path)
        if problem := shortfall(program, installed_version(program) if program else None, least):
            raise MigrationError(f"{problem} Nothing was changed.")


def _company_items(context: Context, resource: str) -> Iterator[Item | Finding]:
    policy, paths = context.options.policy, context.paths
    for name, value in (policy.settings or {}).items() if resource == SETTINGS_CLAIM.resource else ():
        is_secret = may_hold_secret([name, *json.dumps(value).replace('"', " ").split()])
        finding = Finding(Subject("permissions", "setting", name, POLICY), MOVED, paths.settings)
        part = entry(paths.settings, (), name, value, secret=is_secret)
        yield Item(SETTINGS_CLAIM, [finding], [part], private=[paths.settings] * is_secret)
    for name, value in (policy.mcp_servers or {}).items() if resource == SERVERS_CLAIM.resource else ():
        subject = Subject("mcp", "server", name, POLICY)
        if ban := policy.against_server([name], of_entry(value), is_companys=True):
            yield Finding(subject, BY_POLICY.saying(rule=ban))
        else:
            part = entry(paths.servers, (SERVERS_KEY,), name, value, secret=True)
            yield Item(SERVERS_CLAIM, [Finding(subject, MOVED, paths.servers)], [part], private=[paths.servers])


def is_companys(claim: Claim) -> bool:
    return claim in (SETTINGS_CLAIM, SERVERS_CLAIM)


def with_company(context: Context, resource: str, resources: Collection[str], yielded: Sequence[Any]) -> list[Any]:
    """What one of the run's resources yields, and what the policy adds. Its value for a setting beats a source's."""
    result = []
    for it in yielded:
        if isinstance(it, Item) and any(_is_overruled(context, resources, part) for part in it.artifacts):
            result += [finding.stopped_by(BY_POLICY.saying(rule="settings")) for finding in it.findings]
        else:
            result.append(it)
    return [*result, *_company_items(context, resource)]


def _is_overruled(context: Context, resources: Collection[str], part: Artifact) -> bool:
    if not isinstance(part, Part) or part.key[:3] != (ENTRY, context.paths.settings, ()):
        return False
    settings, history = context.options.policy.settings, context.history
    if settings and part.key.name in settings:
        return bool(settings[part.key.name] != part.value)
    is_renewed = settings is not None and "permissions" in resources
    return SETTINGS_CLAIM in history.claims_on(part.key) and not (
        is_renewed or history.wrote_value(part.key, part.value)
    )


def placed(items: Sequence[Item], stays: Callable[[Key], bool], comparer: Comparer) -> Iterator[Item]:
    """A server of the user's keeps its name, with or without its source. A source's setting gives way."""
    for item in items:
        if not is_companys(item.claim) or item.keep_existing:
            yield item
            continue
        (part,) = item.artifacts
        rivals = [it for other in items if other is not item for it in other.artifacts if it.key == part.key]
        is_kept = not rivals and stays(part.key) and not comparer.compare(part).is_as_wanted
        if is_server(part.key) and (is_kept or any(it != part for it in rivals)):
            yield Item(item.claim, [finding.stopped_by(NAME_TAKEN) for finding in item.findings], [])
        else:
            yield replace(item, replaces=[part.key] * is_kept)


def taken_over(context: Context, decisions: Decisions) -> Iterator[Key]:
    """Where the company's value is written over a source's. That is no mere update."""
    for write in decisions.writes:
        key = write.artifact.key
        if write.actual.digest and any(map(is_companys, decisions.records[key].claims)):
            earlier = context.history.claims_on(key)
            if earlier and not any(map(is_companys, earlier)):
                yield key
