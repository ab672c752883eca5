"""What a run takes out of agy: each thing is named, and a copy of it is kept for a time."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from datetime import datetime, timedelta, timezone
from typing import Any, NamedTuple

from .._agy import stored_servers
from .._agy.entries import is_guardrail, is_server, starts_hook
from .._agy.names import MEMORY_PLUGIN, PERSONAL_PLUGIN, slug
from .._agy.paths import Paths
from .._agy.runtime import CHECKOUTS
from .._base.files import ancestry, encode_json, is_within
from .._convert.permission import label
from .._formats.values import as_map, as_text
from .._model.artifacts import ENTRY, LINE, NODE, Artifact, Claim, Copy, File, Item, Key, Link, digest_value
from .._model.findings import HELD, Finding, Reason, Subject
from .._model.history import Record
from .._model.options import FOLLOWED, PAGE, USERS_SERVER, WITHDRAWN
from .._reconcile.comparer import Comparer
from .._reconcile.ledger import portable
from .._reconcile.nodes import FOLDER, type_of

KEPT_FOR_DAYS = 30

REMOVED = Reason(
    "withdrawn", HELD, "{cause}, so it is removed from agy. A copy is kept for 30 days in {folder}.", is_passing=True
)

_KINDS = {
    "permissions": "rule",
    "hooks": "hook",
    "skills": "skill",
    "commands": "command",
    "subagents": "agent",
    "mcp": "server",
    "plugins": "plugin",
    "memory": "rule file",
    "claudemd": "link",
    "preferences": "setting",
    "trust": "folder",
}


class Thing(NamedTuple):
    """What a person would call one item: an entry in a file, or all the files that came from one origin."""

    claim: Claim
    keys: list[Key]


def things_among(keys: Iterable[Key], records: Mapping[Key, Record], paths: Paths) -> list[Thing]:
    groups: dict[tuple[Claim, Key | None], list[Key]] = defaultdict(list)
    # A source's deny or ask rule is one thing, although agy may have a rule of its own for it too.
    guarded = {
        claim for key, it in records.items() if key.path == paths.dispatch_config for claim in it.claims if claim.tool
    }
    for key in keys:
        claim = min(records[key].claims)
        if claim in guarded and is_guardrail(key):
            continue
        if not (_only_serves_others(key, paths) or {WITHDRAWN, USERS_SERVER, PAGE}.intersection(claim.opt_ins)):
            groups[claim, None if key.kind == NODE else key].append(key)
    return [Thing(claim, members) for (claim, _), members in groups.items()]


def _only_serves_others(key: Key, paths: Paths) -> bool:
    return (
        key.kind == LINE
        or starts_hook(key)
        or (key.path, key.name) == (paths.settings, "agentMode")
        or key.pointer == CHECKOUTS
        or key.path
        in (
            paths.proposal,
            paths.overruled,
            paths.old_manifest,
            paths.team_files,
            f"{paths.config}/plugins/{MEMORY_PLUGIN}/plugin.json",
        )
        or any(is_within(key.path, folder) for folder in (paths.runtime, paths.projects, paths.backups, paths.stored))
        or key.path.endswith(f"/plugins/{PERSONAL_PLUGIN}/plugin.json")
    )


def without_updates(things: Iterable[Thing], items: Collection[Item]) -> list[Thing]:
    """Files go, with no loss, when their origin now yields others. So does an index, while its notes are there."""
    renewed = {
        (it.claim.resource, it.claim.project, path) for it in items if it.findings for path in ancestry(it.claim.origin)
    }
    replaced = {key for item in items for key in item.replaces}
    return [
        Thing(claim, keys)
        for claim, keys in things
        if not replaced.issuperset(keys)
        and (_has_one_name(claim, keys[0]) or (claim.resource, claim.project, claim.origin) not in renewed)
    ]


def lone_settings(
    going: Collection[Key], records: Mapping[Key, Record], items: Collection[Item], comparer: Comparer, paths: Paths
) -> list[Thing]:
    """A server's stored settings are copied with its entry. If the user has changed or deleted that, they go alone."""
    stores = [Thing(min(records[key].claims), [key]) for key in going if is_within(key.path, paths.stored)]
    if not stores:
        return []
    accounted = {stored_servers.file_of(comparer.document(key).get(key)) for key in going if is_server(key)}
    accounted.update(artifact.path for item in items for artifact in item.artifacts)
    renewed = {(it.claim.project, slug(each.subject.name, "server")) for it in items for each in it.findings}
    return [
        thing
        for thing in stores
        if (path := thing.keys[0].path) not in accounted
        and (thing.claim.project, stored_servers.server_of(path)) not in renewed
    ]


def _has_one_name(claim: Claim, key: Key) -> bool:
    """An entry keeps its name, unless that is made from the path of a project that has moved."""
    return key.kind != NODE and (is_server(key) or FOLLOWED not in claim.opt_ins)


def name_of(thing: Thing, comparer: Comparer) -> str:
    key = thing.keys[0]
    if key.kind == NODE and thing.claim.resource == "mcp":
        return stored_servers.server_of(key.path)
    if key.kind == NODE:
        return os.path.basename(thing.claim.origin.removesuffix("/SKILL.md")).removesuffix(".md")
    value = comparer.document(key).get(key)
    if isinstance(value, str):
        return key.name if key.kind == ENTRY else value if thing.claim.resource == "trust" else label(value)
    named = "" if is_server(key) else as_text(as_map(value).get("name") or as_map(value).get("path"))
    return named or (key.name if key.kind == ENTRY else key.pointer[-1])


def withdraw(thing: Thing, cause: str, comparer: Comparer, paths: Paths) -> Item:
    """The item that keeps a copy. Below its folder, each file has the path that it had below the home."""
    claim, name, day = thing.claim, name_of(thing, comparer), today()
    found = {key: comparer.look(key).digest or "" for key in sorted(thing.keys)}
    folder = (
        f"{paths.withdrawn}/{day}-{claim.resource}-{slug(name)[-32:].lstrip('-')}-{digest_value([*found.items()])[:6]}"
    )
    copies = [_copy(key, digest, folder, comparer, paths) for key, digest in found.items() if digest != FOLDER]
    subject = Subject(claim.resource, _KINDS.get(claim.resource, "item"), name, claim.origin)
    finding = Finding(subject, REMOVED.saying(cause=cause, folder=folder), folder)
    return Item(Claim(claim.resource, day, "", (WITHDRAWN,)), [finding], copies)


def _copy(key: Key, digest: str, folder: str, comparer: Comparer, paths: Paths) -> Artifact:
    if key.kind == NODE:
        place = portable(key.path, paths.home)
        path = folder + (place[1:] if place.startswith("~") else f"/outside-the-home{place}")
        return Link(path, os.readlink(key.path)) if type_of(digest) == "link" else Copy(path, key.path)
    value = comparer.document(key).get(key)
    value = stored_servers.whole(value) if is_server(key) else value
    content: Any = {key.name: value} if key.kind == ENTRY else [value]
    for step in reversed(key.pointer):
        content = {step: content}
    return File(f"{folder}/entry.json", encode_json({"file": key.path, "content": content}))


def today() -> str:
    return _now().date().isoformat()


def has_expired(claim: Claim) -> bool:
    """The origin of a copy's claim is the day on which it was made."""
    return claim.origin < (_now() - timedelta(days=KEPT_FOR_DAYS)).date().isoformat()


def _now() -> datetime:
    return datetime.now(timezone.utc)
