"""What git tracks is the team's. Where the team has its own version of an item, ours gives way."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress

from .._agy.entries import is_server
from .._base.errors import MigrationError, UnreadableError
from .._base.files import is_within
from .._base.git import GitUnavailableError
from .._model.artifacts import NODE, Artifact, Item, Key
from .._model.findings import ADAPTED, ALREADY_THERE, MOVED, Finding, Reason
from .._reconcile import manifest
from .._reconcile.comparer import Comparer
from .._reconcile.write_checks import NO_ANSWER, TRACKED
from .._resources.common.context import Context
from .._resources.common.destination import NEEDS_INCLUDE_REPOS, left_to_the_team

TEAMS_VERSION = Reason("teams_version", ADAPTED, "git tracks {path}, so agy uses the team's version.")

_LOADED = (".md", ".json")


def give_way(context: Context, comparer: Comparer, items: Iterable[Item]) -> None:
    for item in (item for item in items if item.claim.repository and not item.keep_existing):
        project = f"{item.claim.repository}/"
        inside = [it for it in item.artifacts if it.path.startswith(project)]
        try:
            converted = _converted(context, item.claim.origin, item.claim.resource)
            if not (inside and (path := _teams_path(context, comparer, item, inside, converted))):
                continue
            reason = _reason(context, comparer, item, inside, path)
        except GitUnavailableError as error:
            item.hold_back(NO_ANSWER.saying(problem=error))
            continue
        findings = (
            it if reason == ALREADY_THERE and it.reason != MOVED else it.stopped_by(reason) for it in item.findings
        )
        # The team's conversion has a glossary of its own.
        item.findings = [finding._replace(text="") if converted else finding for finding in findings]
        # Nothing is lost, so what goes of ours is no withdrawal.
        item.replaces = [*item.replaces, *(artifact.key for artifact in item.artifacts)]
        item.supports = [it for it in item.supports if is_within(it.path, context.paths.projects)]
        item.supports = [*item.supports, left_to_the_team(context, inside[0].key)]
        item.artifacts, item.private, item.needs_runtime = [], [], False


def unless_converted(context: Context, finding: Finding) -> Finding:
    """What the team has converted is there, whether or not this run may write in the repository."""
    subject = finding.subject
    with suppress(GitUnavailableError):
        if finding.reason.code == NEEDS_INCLUDE_REPOS.code:
            # A skill that needs no repair is converted with its folder, and a CLAUDE.md by either of two resources.
            sources = (subject.source, *[os.path.dirname(os.path.dirname(subject.source))] * (subject.kind == "skill"))
            for key in (key for source in sources for key in _converted(context, source)):
                if (not is_server(key) or key.name == subject.name) and context.repositories.tracks(subject.source):
                    return Finding(subject, TEAMS_VERSION.saying(path=key.path), key.path)
    return finding


def _teams_path(
    context: Context, comparer: Comparer, item: Item, inside: list[Artifact], converted: list[Key]
) -> str | None:
    """The tracked file that agy loads in the item's place or, failing that, anything tracked in its way."""
    paths = sorted((comparer.place_written(it.key) for it in inside), key=lambda path: not path.endswith(_LOADED))
    if all(artifact.key.kind == NODE for artifact in inside):
        # Another release, or an older source, may have given the same item other files.
        paths += [key.path for key in converted]
    paths += [f"{item.folder}/agent.md", item.folder] if item.folder else []
    return next(filter(context.repositories.tracks, paths), None)


def _converted(context: Context, source: str, resource: str = "") -> list[Key]:
    """What git tracks of the team's conversion of this source."""
    repository = context.repositories.around(os.path.dirname(source))
    outputs = context.once(_by_source, repository.root).get(source, ()) if repository else ()
    return [key for key, it in outputs if resource in ("", it.resource) and context.repositories.tracks(key.path)]


def _by_source(_context: Context, root: str) -> dict[str, list[tuple[Key, manifest.Output]]]:
    outputs = defaultdict(list)
    # A manifest in the middle of a merge tells nothing. The paths themselves still do.
    with suppress(MigrationError):
        for key, output in manifest.load(root).outputs.items():
            outputs[output.source].append((key, output))
    return outputs


def _reason(context: Context, comparer: Comparer, item: Item, inside: list[Artifact], path: str) -> Reason:
    with suppress(UnreadableError):
        comparisons = list(map(comparer.compare, inside))
        if all(
            it.is_as_wanted and context.repositories.tracks(comparer.place_written(it.artifact.key))
            for it in comparisons
        ):
            return ALREADY_THERE
        has_entries = all(it.actual.digest for it in comparisons if it.artifact.key.kind != NODE)
        # Under the name of something personal, the team has something else.
        if has_entries and path.endswith(_LOADED) and os.path.exists(path) and not (item.private or item.is_personal):
            return TEAMS_VERSION.saying(path=path)
    return TRACKED.saying(path=path)
