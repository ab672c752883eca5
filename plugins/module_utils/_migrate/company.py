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
from .._base.files import object_or_empty
from .._base.secrets import may_hold_secret
from .._convert.endpoint import of_entry
from .._model.artifacts import ENTRY, Claim, Item, Key, Part, entry
from .._model.findings import BY_POLICY, CONFLICT, MOVED, Finding, Reason, Subject
from .._model.options import LISTS_SERVERS, LISTS_SETTINGS, Options
from .._reconcile.comparer import Comparer
from .._reconcile.decide import Decisions
from .._resources.common.context import Context

# The claims that sources keep on an artifact without renewing them.
KeptClaims = Callable[[Key], Sequence[Claim]]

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
    for item in (it for it in yielded if isinstance(it, Item)):
        parts = [it for it in item.artifacts if isinstance(it, Part) and _is_overruled(context, resources, it)]
        if parts:
            aside = [] if item.keep_existing else [_set_aside(context, it.key.name, it.value) for it in parts]
            item.artifacts = [*(it for it in item.artifacts if it not in parts), *aside]
            item.findings = [finding.stopped_by(BY_POLICY.saying(rule="list of settings")) for finding in item.findings]
    return [*yielded, *_company_items(context, resource)]


def _is_overruled(context: Context, resources: Collection[str], part: Part) -> bool:
    if part.key[:3] != (ENTRY, context.paths.settings, ()):
        return False
    settings, history = context.options.policy.settings, context.history
    if settings and part.key.name in settings:
        return bool(settings[part.key.name] != part.value)
    is_renewed = settings is not None and SETTINGS_CLAIM.resource in resources
    is_held = SETTINGS_CLAIM in history.claims_on(part.key) and not is_renewed
    return is_held and not history.wrote_value(part.key, part.value)


def _set_aside(context: Context, name: str, value: Any) -> Part:
    """The source may be gone by the time the policy lets go of the setting."""
    return entry(context.paths.overruled, (), name, value, secret=True)


def placed(items: Sequence[Item], kept: KeptClaims, context: Context, comparer: Comparer) -> Iterator[Item]:
    """A server of the user's keeps its name, with or without its source. A source's setting gives way."""
    for item in items:
        if not is_companys(item.claim) or item.keep_existing:
            yield item
            continue
        (part,) = item.artifacts
        rivals = [it for other in items if other is not item for it in other.artifacts if it.key == part.key]
        claims = [] if rivals or comparer.compare(part).is_as_wanted else kept(part.key)
        if is_server(part.key) and (claims or any(it != part for it in rivals)):
            yield Item(item.claim, [finding.stopped_by(NAME_TAKEN) for finding in item.findings], [])
        elif claims and context.history.wrote_value(part.key, value := comparer.document(part.key).get(part.key)):
            yield from (Item(claim, [], [_set_aside(context, part.key.name, value)]) for claim in claims)
            yield replace(item, replaces=[part.key])
        else:
            yield item


def given_back(items: Sequence[Item], kept: KeptClaims, context: Context, resources: Collection[str]) -> Iterator[Item]:
    """The settings that were set aside and that the policy has let go of, where no source renews them."""
    stored = object_or_empty(context.paths.overruled)
    renewed = {it.key for item in items if not is_companys(item.claim) for it in item.artifacts} if stored else ()
    for name, value in stored.items():
        aside, part = _set_aside(context, name, value).key, entry(context.paths.settings, (), name, value)
        if not (part.key in renewed or _is_overruled(context, resources, part)):
            yield from (Item(claim, [], [part], replaces=[aside]) for claim in kept(aside))


def taken_over(context: Context, decisions: Decisions) -> Iterator[Key]:
    """Where the company's server is written over a blocked one of the user's. That is no mere update."""
    for write in decisions.writes:
        key = write.artifact.key
        if is_server(key) and write.actual.digest and any(map(is_companys, decisions.records[key].claims)):
            earlier = context.history.claims_on(key)
            if earlier and not any(map(is_companys, earlier)):
                yield key
