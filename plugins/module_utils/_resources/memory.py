"""Instructions and auto-memory become rules: the user's in one plugin, a repository's in its .agents folder."""

from __future__ import annotations

import os
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from .._agy.markdown import ALWAYS_ON_BYTES_PER_SCOPE, BY_GLOB_BYTES_PER_PROJECT
from .._agy.names import MEMORY_PLUGIN, distinct_slugs, fingerprint, slug
from .._files import encode_json
from .._findings import ADAPTED, HELD, MIGRATED, MOVED, Finding, Reason, Subject, with_differences
from .._options import INCLUDE_ORPHAN_MEMORY
from .._reconcile.artifacts import Claim, File, Item
from .._sources.model import Instruction, Memory, Note, Project
from .context import Context, Wishes
from .notes import Scope, lay_out
from .place import NEEDS_INCLUDE_REPOS, Place, by_project
from .rule_text import ALWAYS_ON, Trigger, on_paths, rule_files

EMPTY = Reason("empty", MIGRATED, "It has no text, so there is nothing to write.")
ORPHAN = Reason(
    "orphan_memory", HELD, "The folder that it belongs to is gone. It can be made global.", INCLUDE_ORPHAN_MEMORY
)
BY_GLOB = Reason("scoped_by_glob", ADAPTED, "It loads once agy touches a file in its project.")
ON_DEMAND = Reason("on_demand", ADAPTED, "agy's budget for rules is spent, so it loads on demand, through an index.")

_MAX_FOLDERS_IN_A_GLOB = 20


def wishes(context: Context) -> Wishes:
    found = list(_Memory(context).wishes())
    _keep_unreached(context, found)
    return found


def _keep_unreached(context: Context, found: Sequence[Item | Finding]) -> None:
    """A file that is still there stays migrated while the one that led to it cannot be read."""
    log = context.setup.log
    findings = [*log.findings, *(it for wish in found for it in (wish.findings if isinstance(wish, Item) else [wish]))]
    earlier = {
        claim.origin
        for claim in context.ledger.claims()
        if claim.resource == "memory" and (claim.project in log.half_read or claim.project in log.unavailable)
    }
    log.unavailable.update(filter(os.path.isfile, earlier - {finding.subject.source for finding in findings}))


def _subject(note: Note) -> Subject:
    return Subject("memory", "note", note.name, note.origin)


def _label(folder: str) -> str:
    """Tells one folder's rules from another's in the plugin, whichever projects a run covers."""
    return f"{slug(os.path.basename(folder), 'project')[-32:].lstrip('-')}-{fingerprint(folder)}"


class _Memory:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._plugin = f"{context.paths.config}/plugins/{MEMORY_PLUGIN}"
        manifest = {"name": MEMORY_PLUGIN, "description": "Instructions and memory migrated from other coding agents."}
        self._manifest = File(f"{self._plugin}/plugin.json", encode_json(manifest))
        self._spent: Counter[Project | None] = Counter()
        self._in_repository_already = {
            claim.repository
            for claim in context.ledger.claims()
            if claim.resource == "memory" and not claim.origin.startswith(claim.repository + "/")
        }

    def wishes(self) -> Wishes:
        setup = self._context.setup
        groups: dict[tuple[Project | None, str], list[Instruction]] = defaultdict(list)
        for instruction in setup.instructions:
            groups[instruction.project, "" if instruction.project else instruction.folder].append(instruction)
        for (project, folder), instructions in groups.items():
            yield from self._instructions(Place(self._context, project), folder, instructions)
        for project, memories in by_project(memory for memory in setup.memories if not memory.is_orphan).items():
            yield from self._of_project(project, memories)
        yield from self._orphans([memory for memory in setup.memories if memory.is_orphan])

    def _rules_folder(self, place: Place) -> str:
        return f"{place.folder if place.project else self._plugin}/rules"

    def _global_item(self, claim: Claim, findings: list[Finding], files: Sequence[File]) -> Item:
        return Item(claim, findings, files, [self._manifest], private=[self._plugin])

    def _instructions(self, place: Place, folder: str, instructions: list[Instruction]) -> Iterator[Item | Finding]:
        prefix = f"instructions-{_label(folder)}-" if folder else "instructions-"
        names = distinct_slugs([instruction.name.removesuffix(".md") for instruction in instructions], "rule")
        stems = [prefix + name for name in names]
        taken = set(stems)
        for instruction, stem in zip(instructions, stems):
            subject = Subject("memory", "instruction", instruction.name, instruction.origin)
            if place.refusal or not instruction.text.strip():
                yield place.refused(subject) if place.refusal else Finding(subject, EMPTY)
                continue
            base = instruction.folder and place.reference(
                instruction.folder, place.project.path if place.project else ""
            )
            trigger = on_paths(base, instruction.globs) if base or instruction.globs else ALWAYS_ON
            description = f"Instructions from {instruction.name}"
            files = rule_files(self._rules_folder(place), stem, trigger, description, instruction.text, taken)
            if trigger == ALWAYS_ON:
                self._spent[place.project] += sum(len(file.content) for file in files)
            finding = Finding(subject, BY_GLOB if folder else MOVED, files[0].path)
            if place.project:
                yield place.converted(finding, files, is_personal=instruction.is_personal)
            else:
                yield self._global_item(Claim("memory", instruction.origin, folder), [finding], files)

    def _of_project(self, project: Project | None, memories: list[Memory]) -> Iterator[Item | Finding]:
        place = Place(self._context, project)
        room = ALWAYS_ON_BYTES_PER_SCOPE - self._spent[project]
        notes = [note.origin for memory in memories for note in memory.notes if note.text.strip()]
        is_shut_out = self._context.refused_notes.issuperset(notes) and not any(place.has("memory", it) for it in notes)
        worktrees = [folder for memory in memories for folder in memory.worktrees]
        if project is None or not (place.refusal or is_shut_out):
            scope = Scope(self._rules_folder(place), "memory", ALWAYS_ON, room, project.path if project else "")
            yield from self._notes(scope, memories, place.claim("memory", ""), [])
        elif place.refusal == NEEDS_INCLUDE_REPOS and project.path in self._in_repository_already:
            # An earlier run put it in the repository. A global copy would have agy load it twice.
            yield from (place.refused(_subject(note)) for memory in memories for note in memory.notes)
        else:
            yield from self._by_glob(project, [project.path, *worktrees], memories)
            return
        if project and worktrees:
            # They share the memory, but not the files that git ignores.
            items = self._by_glob(project, worktrees, memories)
            yield from (replace(item, findings=[]) for item in items if isinstance(item, Item))

    def _by_glob(self, project: Project, folders: list[str], memories: list[Memory]) -> Iterator[Item | Finding]:
        trigger = Trigger("glob", ", ".join(on_paths(folder, ()).globs for folder in folders[:_MAX_FOLDERS_IN_A_GLOB]))
        scope = Scope(f"{self._plugin}/rules", _label(project.path), trigger, BY_GLOB_BYTES_PER_PROJECT)
        return self._notes(scope, memories, Claim("memory", "", project.path), [BY_GLOB])

    def _orphans(self, memories: list[Memory]) -> Iterator[Item | Finding]:
        if self._context.options.include_orphan_memory:
            scope = Scope(f"{self._plugin}/rules", "orphan", ALWAYS_ON, ALWAYS_ON_BYTES_PER_SCOPE - self._spent[None])
            yield from self._notes(scope, memories, Claim("memory", "", "", (INCLUDE_ORPHAN_MEMORY,)), [])
            return
        for memory in memories:
            # The folder may only be unplugged, so what it got while it was there stays.
            self._context.setup.log.unavailable.add(memory.path)
            yield from (Finding(_subject(note), ORPHAN) for note in memory.notes)

    def _notes(
        self, scope: Scope, memories: list[Memory], claim: Claim, differences: list[Reason]
    ) -> Iterator[Item | Finding]:
        yield from (
            Finding(_subject(note), EMPTY) for memory in memories for note in memory.notes if not note.text.strip()
        )
        for origin, note, files, is_loaded in lay_out(scope, memories):
            reason = with_differences(differences if is_loaded else [ON_DEMAND])
            findings = [Finding(_subject(note), reason, files[0].path)] if note else []
            if is_loaded and not claim.project:
                self._spent[None] += sum(len(file.content) for file in files)
            if claim.repository:
                yield Item(claim._replace(origin=origin), findings, files, private=[file.path for file in files])
            else:
                yield self._global_item(claim._replace(origin=origin), findings, files)
