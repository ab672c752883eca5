"""Fits one scope's notes into agy's budget for rules."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from .._agy.markdown import shortened
from .._agy.names import distinct_slugs, fingerprint
from .._agy.stored_rules import INDEX
from .._base.files import encode_text
from .._model.artifacts import File
from .._model.setup import Memory, Note
from .rule_file import ALWAYS_ON, Trigger, rule_files, with_links_to

_MAX_INDEX_BYTES = 10_000
# An index that only counts its notes.
_SHORTEST_INDEX_BYTES = 500


class Scope(NamedTuple):
    folder: str
    prefix: str
    trigger: Trigger
    # The bytes that may load unasked.
    room: int
    # The repository, if the folder is in one.
    root: str = ""

    @property
    def index_room(self) -> int:
        return min(self.room // 3, _MAX_INDEX_BYTES)


class Laid(NamedTuple):
    origin: str
    # None for the index.
    note: Note | None
    files: list[File]
    is_loaded: bool


class _Rule(NamedTuple):
    note: Note
    stem: str
    text: str
    files: list[File]

    @property
    def size(self) -> int:
        return sum(len(file.content) for file in self.files)


def lay_out(scope: Scope, memories: Sequence[Memory]) -> Iterator[Laid]:
    """Notes load unasked, in order, while they fit. The rest are listed in an index that does."""
    rules = [rule for memory in memories for rule in _rules(scope, memory, is_alone=len(memories) == 1)]
    stems = {rule.stem for rule in rules}
    room = scope.room
    if sum(rule.size for rule in rules) > room:
        # An index of fewer notes can be the longer one, as it has room for their descriptions.
        room -= (
            min(scope.index_room, len(encode_text(_listing(rules, 100))))
            + len(scope.trigger.globs)
            + len(scope.folder)
            + _SHORTEST_INDEX_BYTES
        )
    # agy shows the description of a `model_decision` rule in every folder, which a project's notes must not be.
    on_demand = Trigger("model_decision" if scope.trigger == ALWAYS_ON else "manual")
    demoted = []
    for rule in rules:
        if rule.size <= room:
            room -= rule.size
            yield Laid(rule.note.origin, rule.note, rule.files, True)
        else:
            demoted.append(rule._replace(files=_files(scope, rule.note, rule.stem, rule.text, stems, on_demand)))
            yield Laid(rule.note.origin, rule.note, demoted[-1].files, False)
    if demoted:
        has_room = scope.room >= _SHORTEST_INDEX_BYTES + len(scope.folder)
        # An index that loads on demand has its text in the repository, so there it names no note.
        of_index = scope if has_room else scope._replace(trigger=on_demand, room=0 if scope.root else scope.room)
        yield Laid(memories[0].path, None, _index(of_index, demoted), has_room)


def _files(scope: Scope, note: Note, stem: str, text: str, stems: set[str], trigger: Trigger) -> list[File]:
    return rule_files(scope.folder, stem, trigger, note.description or note.name, text, stems)


def _rules(scope: Scope, memory: Memory, *, is_alone: bool) -> list[_Rule]:
    notes = [note for note in memory.notes if note.text.strip()]
    prefix = scope.prefix if is_alone else f"{scope.prefix}-{fingerprint(memory.path)}"
    stems = [f"{prefix}-{name}" for name in distinct_slugs([note.name for note in notes], "note")]
    taken = set(stems)
    rules = [
        _Rule(note, stem, note.text, _files(scope, note, stem, note.text, taken, scope.trigger))
        for note, stem in zip(notes, stems)
    ]
    # Only now is it known which notes are split, and so which file a link must name.
    targets = {rule.note.name: os.path.basename(rule.files[0].path) for rule in rules}
    linked = (rule._replace(text=with_links_to(targets, rule.text)) for rule in rules)
    return [
        rule
        if rule.text == rule.note.text
        else rule._replace(files=_files(scope, rule.note, rule.stem, rule.text, taken, scope.trigger))
        for rule in linked
    ]


def _listing(rules: Sequence[_Rule], description_length: int) -> str:
    lines = []
    for rule in rules:
        names = ", ".join(os.path.basename(file.path) for file in rule.files)
        about = shortened(" ".join(rule.note.description.split()), description_length) if description_length else ""
        lines.append(f"- {names}: {about}\n" if about else f"- {names}\n")
    return "".join(lines)


def _index(scope: Scope, rules: Sequence[_Rule]) -> list[File]:
    listings = (_listing(rules, length) for length in (100, 40, 0))
    too_many = f"There are {len(rules)} of them, named `{scope.prefix}-*.md`. List or search the folder to find one.\n"
    listing = next((text for text in listings if len(encode_text(text)) <= scope.index_room), too_many)
    folder = os.path.relpath(scope.folder, scope.root) if scope.root else scope.folder
    text = f"More notes from earlier work are in `{folder}`. Read those that bear on the task.\n\n{listing}"
    return rule_files(
        scope.folder, f"{scope.prefix}{INDEX}", scope.trigger, "Index of notes that load on demand", text, ()
    )
