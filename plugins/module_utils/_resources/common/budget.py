"""Shares out agy's budget for always-on rules: first what is there, then instructions, and the rest to notes."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import NamedTuple

from ..._agy import stored_rules
from ..._agy.limits import MAX_LOADED_RULE_BYTES, MAX_RULE_BYTES, RULE_BUDGET_BYTES
from ..._agy.paths import PLAIN_RULES, WORKSPACE_FOLDER, Paths
from ..._base.errors import UnreadableError
from ..._base.files import encode_text, list_folder, read_text
from ..._convert import glossary
from ..._formats import frontmatter
from ..._model.artifacts import MARKER, NODE, Key
from ..._model.findings import ADAPTED, INVALID, Finding, Reason, Subject
from .context import Context
from .instructions import instructions_as_rules, is_nested, is_too_long_to_link, takes_instructions

OVER_BUDGET = Reason(
    "rules_over_budget",
    INVALID,
    "The always-on rules here, with the global ones, come to about {size:,} bytes. agy loads 60,000, and gives the "
    "model only the path of the largest. Shorten some, or limit them to the files that they are about.",
    is_to_do=True,
)
SHRUNK = Reason("not_loaded_whole", ADAPTED, "agy's budget for rules is spent, so the model may get only its path.")

# The marker, and agy's rounding up to whole tokens.
_EXTRA_BYTES_PER_FILE = len(MARKER) + 8
_GLOBAL = ""


class _Rule(NamedTuple):
    size: int
    origin: str


def over_budget(totals: Mapping[str, int], paths: Paths) -> list[Finding]:
    """Takes the bytes that load in each project and, under "", anywhere. If those are too many, one finding does."""
    places = [_GLOBAL] if totals[_GLOBAL] > RULE_BUDGET_BYTES else totals
    return [
        Finding(Subject("memory", "rules", "always-on rules", it or paths.config), OVER_BUDGET.saying(size=totals[it]))
        for it in places
        if totals[it] > RULE_BUDGET_BYTES
    ]


class Budget:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._read = {"", *(source.name for source in context.setup.sources)}
        # By project, without the notes.
        self._rules: dict[str, list[_Rule]] = defaultdict(list)
        self._count_what_is_there()
        self._count_instructions()
        sizes = {place: sum(rule.size for rule in rules) for place, rules in self._rules.items()}
        self._totals = {place: size + (sizes[_GLOBAL] if place else 0) for place, size in sizes.items()}

    def room(self, project: str) -> int:
        """What is left for notes in one project or, with "", in all at once."""
        total = self._totals.get(project, self._totals[_GLOBAL]) if project else max(self._totals.values())
        return RULE_BUDGET_BYTES - glossary.MAX_BYTES - total

    def findings(self) -> list[Finding]:
        return over_budget(self._totals, self._context.paths)

    def shrunk(self) -> set[str]:
        """The sources of the rules that agy gives up first."""
        origins = set()
        for place, total in self._totals.items():
            rules = [*self._rules[place], *(self._rules[_GLOBAL] if place else ())]
            for rule in sorted(rules, reverse=True):
                if total <= RULE_BUDGET_BYTES:
                    break
                origins.add(rule.origin)
                total -= rule.size
        return origins

    def _count_what_is_there(self) -> None:
        paths, options = self._context.paths, self._context.options
        self._rules[_GLOBAL] = [*self._plain_in(paths.gemini), *self._in(paths.config)]
        self._rules[_GLOBAL] += self._triggered_in(f"{os.path.dirname(paths.settings)}/rules")
        for folder in {it.path for it in self._context.setup.trusted_folders if options.covers(it.path)}:
            self._rules[folder] = [*self._plain_in(folder), *self._in(f"{folder}/{WORKSPACE_FOLDER}")]
        setup = self._context.setup
        for project in {it.project for it in setup.instruction_files} | {it.project for it in setup.instructions}:
            if project and takes_instructions(self._context, project):
                self._rules[project.path] = [it for it in self._rules[project.path] if not _is_converted(it.origin)]

    def _in(self, folder: str) -> Iterator[_Rule]:
        if os.path.isdir(folder):
            yield from self._plain_in(folder)
            yield from self._triggered_in(f"{folder}/rules")
            with suppress(UnreadableError):
                for plugin in list_folder(f"{folder}/plugins"):
                    yield from self._plain_in(f"{plugin.path}/rules")
                    yield from self._triggered_in(f"{plugin.path}/rules")

    def _is_counted_later(self, path: str) -> bool:
        return any(claim.tool in self._read for claim in self._context.history.claims_on(Key(NODE, path)))

    def _plain_in(self, folder: str) -> Iterator[_Rule]:
        for path in (f"{folder}/{name}" for name in PLAIN_RULES):
            if os.path.isfile(path) and not self._is_counted_later(path):
                yield _Rule(min(os.path.getsize(path), MAX_LOADED_RULE_BYTES), path)

    def _triggered_in(self, folder: str) -> Iterator[_Rule]:
        with suppress(UnreadableError):
            for file in list_folder(folder):
                if file.name.endswith(".md") and not self._is_counted_later(file.path):
                    with suppress(UnreadableError):
                        rule = frontmatter.parse(read_text(file.path) or "")
                        if rule.fields.get("trigger") == "always_on":
                            body = stored_rules.whole(rule.body, self._context.paths)
                            yield _Rule(min(len(encode_text(body)), MAX_LOADED_RULE_BYTES), file.path)

    def _count_instructions(self) -> None:
        context = self._context
        for file in context.setup.instruction_files:
            is_linked = file.neighbour == "nothing" and not (is_too_long_to_link(file) or is_nested(file))
            if is_linked and takes_instructions(context, file.project):
                self._rules[file.project.path].append(_Rule(file.size, file.path))
        for it in (*context.once(instructions_as_rules), *context.setup.output_styles):
            if not (it.folder or it.globs) and takes_instructions(context, it.project):
                size = len(encode_text(it.text))
                count = size // (MAX_RULE_BYTES - 1000) + 1
                part = _Rule(size // count + _EXTRA_BYTES_PER_FILE, it.origin)
                self._rules[it.project.path if it.project else _GLOBAL] += [part] * count


def _is_converted(path: str) -> bool:
    """A team's conversion stands for the instructions, which are counted as such."""
    if os.path.islink(path):
        return os.readlink(path) == "CLAUDE.md"
    return f"/{WORKSPACE_FOLDER}/rules/instructions-" in path and MARKER in (read_text(path) or "")


def shrunk_origins(context: Context) -> set[str]:
    return context.once(Budget).shrunk()


def within_budget(context: Context, finding: Finding) -> Finding:
    return finding.differing(SHRUNK) if finding.subject.source in context.once(shrunk_origins) else finding
