"""Instructions and auto-memory become rules: the user's among the global ones, a repository's in its .agents folder."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from .._agy.limits import BY_GLOB_BYTES_PER_PROJECT
from .._agy.names import MEMORY_PLUGIN, distinct_slugs, fingerprint, slug
from .._base.files import ancestry, encode_json
from .._convert.notes import Scope, lay_out
from .._convert.rule_file import ALWAYS_ON, Trigger, on_paths, rule_files
from .._model.artifacts import Claim, File, Item, Keep
from .._model.findings import ADAPTED, HELD, MIGRATED, MOVED, Finding, Reason, Subject, with_differences
from .._model.options import INCLUDE_ORPHAN_MEMORY
from .._model.setup import Instruction, Memory, Note, Project
from .common.budget import Budget, within_budget
from .common.context import Context, Translation
from .common.destination import Destination, by_project
from .common.instructions import has_instructions, instructions_as_rules

EMPTY = Reason("empty", MIGRATED, "It has no text, so there is nothing to write.")
ORPHAN = Reason(
    "orphan_memory", HELD, "The folder that it belongs to is gone. It can be made global.", INCLUDE_ORPHAN_MEMORY
)
BY_GLOB = Reason("scoped_by_glob", ADAPTED, "It loads once agy touches a file in its project.", is_harmless=True)
ON_DEMAND = Reason(
    "on_demand", ADAPTED, "agy's budget for rules is spent, so it loads on demand, through an index.", is_harmless=True
)
EVERYWHERE = Reason(
    "home_memory", ADAPTED, "Claude Code loaded it only in the home folder. agy has no such scope, and loads it in all."
)

_MAX_FOLDERS_IN_A_GLOB = 20


def translate(context: Context) -> Translation:
    found = list(_Memory(context).translate())
    return [*found, *_unreached(context, found)]


def _unreached(context: Context, found: Translation) -> Iterator[Keep]:
    """A file that is still there stays migrated while the one that led to it cannot be read."""
    findings = [
        *context.setup.findings,
        *(it for it in found if isinstance(it, Finding)),
        *(finding for it in found if isinstance(it, Item) for finding in it.findings),
    ]
    earlier = {it.origin for it in context.history.claims_of("memory") if context.setup.is_half_read(it.project)}
    return map(Keep, filter(os.path.isfile, earlier - {finding.subject.source for finding in findings}))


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
        # Old versions of agy load global rules only from a plugin, and an administrator can disable those.
        self._is_in_plugin = not context.plugins_disabled
        self._global_rules = f"{self._plugin}/rules" if self._is_in_plugin else context.paths.rules
        self._budget = context.once(Budget)
        # By the notes that load in every project.
        self._spent = 0
        claims = context.history.claims_of("memory")
        self._with_notes = {it.repository for it in claims if not it.origin.startswith(it.repository + "/")}

    def translate(self) -> Translation:
        setup = self._context.setup
        groups: dict[tuple[Project | None, str], list[Instruction]] = defaultdict(list)
        for instruction in self._context.once(instructions_as_rules):
            groups[instruction.project, "" if instruction.project else instruction.folder].append(instruction)
        for (project, folder), instructions in groups.items():
            yield from self._instructions(Destination(self._context, project), folder, instructions)
        yield from self._budget.findings()
        memories = by_project(memory for memory in setup.memories if not memory.is_orphan)
        if everywhere := memories.pop(None, []):
            scope = Scope(self._global_rules, "memory", ALWAYS_ON, self._global_room())
            yield from self._notes(scope, everywhere, Claim("memory", ""), [])
        yield from self._orphans([memory for memory in setup.memories if memory.is_orphan])
        for project, own in memories.items():
            yield from self._of_project(project, own) if project else ()

    def _global_room(self) -> int:
        """Half of what is left: a project's own notes matter more there."""
        return self._budget.room("") // 2 - self._spent

    def _rules_folder(self, destination: Destination) -> str:
        return f"{destination.folder}/rules" if destination.project else self._global_rules

    def _global_item(self, claim: Claim, findings: list[Finding], files: Sequence[File]) -> Item:
        if self._is_in_plugin:
            return Item(claim, findings, files, [self._manifest], private=[self._plugin])
        return Item(claim, findings, files, private=[file.path for file in files])

    def _instructions(
        self, destination: Destination, folder: str, instructions: list[Instruction]
    ) -> Iterator[Item | Finding]:
        prefix = f"instructions-{_label(folder)}-" if folder else "instructions-"
        names = distinct_slugs([instruction.name.removesuffix(".md") for instruction in instructions], "rule")
        stems = [prefix + name for name in names]
        taken = set(stems)
        refusal = destination.refusal(has_instructions(self._context, destination.project))
        for instruction, stem in zip(instructions, stems):
            subject = Subject("memory", "instruction", instruction.name, instruction.origin)
            if refusal or not instruction.text.strip():
                yield Finding(subject, refusal or EMPTY)
                continue
            base = instruction.folder and destination.reference(
                instruction.folder, destination.project.path if destination.project else ""
            )
            trigger = on_paths(base, instruction.globs) if base or instruction.globs else ALWAYS_ON
            description = f"Instructions from {instruction.name}"
            files = rule_files(self._rules_folder(destination), stem, trigger, description, instruction.text, taken)
            finding = Finding(subject, BY_GLOB if folder else MOVED, files[0].path, instruction.text)
            finding = within_budget(self._context, finding)
            if destination.project:
                yield destination.converted(finding, instruction.tool, files, is_personal=instruction.is_personal)
            else:
                yield self._global_item(
                    Claim("memory", instruction.origin, folder, (), instruction.tool), [finding], files
                )

    def _of_project(self, project: Project, memories: list[Memory]) -> Iterator[Item | Finding]:
        destination = Destination(self._context, project)
        room = self._budget.room(project.path) - self._spent
        notes = [note.origin for memory in memories for note in memory.notes if note.text.strip()]
        is_shut_out = self._context.refused_notes.issuperset(notes) and not any(
            destination.has("memory", it) for it in notes
        )
        worktrees = [folder for memory in memories for folder in memory.worktrees]
        if not (destination.refusal(project.path in self._with_notes) or is_shut_out):
            scope = Scope(self._rules_folder(destination), "memory", ALWAYS_ON, room, project.path)
            yield from self._notes(scope, memories, destination.claim("memory", "", ""), [])
        else:
            yield from self._by_glob(project, [project.path, *worktrees], memories)
            return
        if worktrees:
            # They share the memory, but not the files that git ignores.
            items = self._by_glob(project, worktrees, memories)
            yield from (replace(item, findings=[]) for item in items if isinstance(item, Item))

    def _by_glob(self, project: Project, folders: list[str], memories: list[Memory]) -> Iterator[Item | Finding]:
        trigger = Trigger("glob", ", ".join(on_paths(folder, ()).globs for folder in folders[:_MAX_FOLDERS_IN_A_GLOB]))
        scope = Scope(self._global_rules, _label(project.path), trigger, BY_GLOB_BYTES_PER_PROJECT)
        return self._notes(scope, memories, Claim("memory", "", project.path), [BY_GLOB])

    def _orphans(self, memories: list[Memory]) -> Translation:
        options, claims = self._context.options, self._context.history.claims_of("memory")
        earlier = {it for claim in claims if INCLUDE_ORPHAN_MEMORY in claim.opt_ins for it in ancestry(claim.origin)}
        included = [memory for memory in memories if options.allows(INCLUDE_ORPHAN_MEMORY, memory.path in earlier)]
        scope = Scope(self._global_rules, "orphan", ALWAYS_ON, self._global_room())
        yield from self._notes(scope, included, Claim("memory", "", "", (INCLUDE_ORPHAN_MEMORY,)), [])
        for memory in (memory for memory in memories if memory not in included):
            # The folder may only be unplugged, so what it got while it was there stays.
            yield Keep(memory.path)
            yield from (Finding(_subject(note), ORPHAN) for note in memory.notes)

    def _notes(
        self, scope: Scope, memories: list[Memory], claim: Claim, differences: list[Reason]
    ) -> Iterator[Item | Finding]:
        yield from (
            Finding(_subject(note), EMPTY) for memory in memories for note in memory.notes if not note.text.strip()
        )
        tools = {path: it.tool for it in memories for path in (it.path, *(note.origin for note in it.notes))}
        of_home = {note.origin for memory in memories if memory.is_of_home for note in memory.notes}
        for origin, note, files, is_loaded in lay_out(scope, memories):
            claim = claim._replace(origin=origin, tool=tools[origin])
            reason = with_differences(
                [*(differences if is_loaded else [ON_DEMAND]), *[EVERYWHERE] * (origin in of_home)]
            )
            findings = [Finding(_subject(note), reason, files[0].path, note.text)] if note else []
            if is_loaded and not claim.project:
                self._spent += sum(len(file.content) for file in files)
            if claim.repository:
                yield Item(claim, findings, files, private=[file.path for file in files])
            else:
                yield self._global_item(claim, findings, files)
