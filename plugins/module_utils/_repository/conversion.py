"""Converts one checkout for a commit: the laptop's readers and converters, on a home that has only that checkout."""

from __future__ import annotations

import os
import stat
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from .._agy.paths import WORKSPACE_FOLDER, Paths
from .._base.errors import MigrationError, UnreadableError
from .._base.files import encode_json, is_within, is_within_any, read_object
from .._base.git import GitUnavailableError, Repositories, Repository
from .._migrate.pages import glossary_rule
from .._migrate.terms import explain
from .._model.artifacts import SHARED_MODE, Artifact, Claim, Copy, File, Item, Keep, Link, Part
from .._model.findings import HELD, OTHER, Finding, Reason, Subject
from .._model.history import History
from .._model.options import BRIDGE_REMOTE_MCP, INCLUDE_REPOS, Location, Options
from .._reconcile import manifest, writer
from .._reconcile.checkout import CheckoutPlan, CheckoutPlanner
from .._resources import claudemd, commands, memory, skills, subagents
from .._resources.common.context import Context
from .._sources.listings import Listings
from .._sources.setup import Setup
from .._sources.table import TOOLS
from .._sources.walk import FolderFinder
from . import servers
from .servers import NOT_PORTABLE
from .tracked import TrackedCopy

STAYS = Reason(
    "stays_in_settings",
    HELD,
    "It is not converted, and stays in {path}. The migration on each laptop makes agy follow it there.",
)

_RESOURCES = (skills, commands, subagents, servers, memory, claudemd)
# By its key in the settings, the resource and what a person calls it.
_FOR_LAPTOPS = {
    "hooks": ("hooks", "hooks"),
    "permissions": ("permissions", "permission rules"),
    "enabledPlugins": ("plugins", "plugins"),
}


class Translated(NamedTuple):
    items: list[Item]
    findings: list[Finding]
    # What came from these, or from below them, stays although it could not be converted again.
    kept: set[str]
    read_only: list[str]


def convert_checkout(
    path: str, *, state: str, agy_version: str | None, bridge_remote_mcp: bool, dry_run: bool
) -> CheckoutPlan:
    root = os.path.realpath(path)
    if not os.path.lexists(f"{root}/.git"):
        raise MigrationError(f"{path} is not the top folder of a git checkout. Give the folder that has its .git.")
    repository, earlier = Repository(root), manifest.load(root)
    try:
        wanted = Translated([], [], set(), [])
        if state == "present":
            opt_ins = {INCLUDE_REPOS: True, BRIDGE_REMOTE_MCP: bridge_remote_mcp}
            wanted = _translate(repository, earlier, opt_ins, agy_version)
        planner = CheckoutPlanner(repository, earlier, wanted.read_only)
        plan = planner.plan(wanted.items, lambda source: is_within_any(source, wanted.kept))
    except GitUnavailableError as error:
        raise MigrationError(f"Cannot read {root}: {error}. Check that `git status` works there.") from error
    plan.findings.extend(wanted.findings)
    if not dry_run:
        writer.apply_to_checkout(plan.steps)
    return plan


def _translate(
    repository: Repository, earlier: manifest.Manifest, opt_ins: Mapping[str, bool], agy_version: str | None
) -> Translated:
    ours = {key.path for key in earlier.outputs if f"/{WORKSPACE_FOLDER}/" in key.path.removeprefix(repository.root)}
    with tempfile.TemporaryDirectory(prefix="agy-repository-") as scratch:
        home = os.path.realpath(scratch)
        folder = f"{home}/checkout"
        copy = TrackedCopy(repository, folder, ours)
        finder = FolderFinder(Repositories(home), Listings())
        projects = sorted({folder, *finder.walked(folder, frozenset({".claude", ".mcp.json"}), set())})
        context = _context(home, projects, opt_ins, agy_version)
        yielded = [it for resource in _RESOURCES for it in resource.translate(context)]
        if terms := explain(context, (it for it in yielded if isinstance(it, Item))):
            rule = glossary_rule(
                f"{folder}/{WORKSPACE_FOLDER}/rules/{os.path.basename(context.paths.glossary)}", sorted(terms)
            )
            yielded.append(Item(Claim("memory", folder), [], [rule]))
        # That the empty home lacks an enabled plugin or an output style says nothing about the checkout.
        read = (it for it in context.setup.findings if it.subject.resource not in ("plugins", "preferences"))
        findings = [*(it for it in yielded if isinstance(it, Finding)), *read, *_staying(projects)]

        def back(text: str) -> str:
            return text.replace(folder, repository.root)

        kept = {it.source for it in earlier.outputs.values()}
        kept = {it for it in kept if context.setup.is_unavailable(folder + it.removeprefix(repository.root))}
        return Translated(
            [_in_the_checkout(it, home, folder, back) for it in yielded if isinstance(it, Item)],
            [*(_reworded(it, back) for it in findings), *dict.fromkeys(copy.findings)],
            kept | {back(it.origin) for it in yielded if isinstance(it, Keep)},
            list(map(back, context.setup.read_only_paths)),
        )


def _context(home: str, projects: list[str], opt_ins: Mapping[str, bool], agy_version: str | None) -> Context:
    """The review of the pull request stands in for each user's trust and approval."""
    locations = {name: Location(f"{home}/{tool.folder}", f"{home}/managed") for name, tool in TOOLS.items()}
    files = {
        ".claude.json": {"projects": {path: {"hasTrustDialogAccepted": True} for path in projects}},
        "managed/managed-settings.json": {"enableAllProjectMcpServers": True},
    }
    os.mkdir(f"{home}/managed")
    for name, content in files.items():
        Path(home, name).write_bytes(encode_json(content))
    # The path leads to no agy, so the one on this machine has no say.
    options = Options(
        home, home, locations, opt_ins=opt_ins, agy_path=os.devnull, agy_version=agy_version, agy_admin_dir=home
    )
    repositories = Repositories(home)
    return Context(options, Paths(home), Setup(options, repositories), History({}, ()), repositories)


def _staying(projects: list[str]) -> Iterator[Finding]:
    for path in (f"{project}/.claude/settings.json" for project in projects):
        # The readers have reported one that is broken.
        with suppress(UnreadableError):
            settings = (read_object(path) or {}) if is_within(os.path.realpath(path), projects[0]) else {}
            for key, (resource, name) in _FOR_LAPTOPS.items():
                if settings.get(key):
                    yield Finding(Subject(resource, "settings", name, path), STAYS.saying(path=path))


def _in_the_checkout(item: Item, home: str, folder: str, back: Callable[[str], str]) -> Item:
    artifacts = [_shareable(it) for it in (*item.artifacts, *item.supports)]
    is_portable = all(is_within(it.path, folder) and home not in repr(_content(it)) for it in artifacts)
    moved = Item(
        item.claim._replace(origin=back(item.claim.origin)),
        [_reworded(finding, back) for finding in item.findings],
        [_at(it, back(it.path)) for it in artifacts if is_portable],
        folder=back(item.folder),
        keep_existing=item.keep_existing,
    )
    if not is_portable:
        moved.hold_back(NOT_PORTABLE.saying(cause="it needs a place outside the checkout", remedy="Laptops move it"))
    return moved


def _shareable(artifact: Artifact) -> Artifact:
    if isinstance(artifact, Copy):
        artifact = File(artifact.path, Path(artifact.source).read_bytes())
    if isinstance(artifact, File):
        return replace(artifact, mode=SHARED_MODE | (0o111 if artifact.mode & stat.S_IXUSR else 0))
    return artifact


def _content(artifact: Artifact) -> object:
    if isinstance(artifact, Part):
        return artifact.value
    return artifact.content if isinstance(artifact, File) else artifact.target if isinstance(artifact, Link) else ""


def _at(artifact: Artifact, path: str) -> Artifact:
    if isinstance(artifact, Part):
        return artifact._replace(key=artifact.key._replace(path=path))
    return replace(artifact, path=path)


def _reworded(finding: Finding, back: Callable[[str], str]) -> Finding:
    subject, reason = finding.subject, finding.reason
    name = subject.name.removeprefix("checkout/") if subject.resource in ("claudemd", OTHER) else subject.name
    subject = subject._replace(name=name, source=back(subject.source))
    return Finding(subject, reason._replace(detail=back(reason.detail)), back(finding.target))
