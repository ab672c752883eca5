"""What agy loads of a repository's instruction files by itself, and what must become rules."""

from __future__ import annotations

import os

from ..._agy.limits import MAX_LOADED_RULE_BYTES
from ..._formats import markdown
from ..._formats.split import split_text
from ..._model.setup import Instruction, InstructionFile, Project
from .context import Context
from .destination import Destination


def is_too_long_to_link(file: InstructionFile) -> bool:
    return file.neighbour == "nothing" and file.size > MAX_LOADED_RULE_BYTES


def is_nested(file: InstructionFile) -> bool:
    """agy loads the AGENTS.md of the folder that it starts in and of those above, and none below."""
    return bool(file.as_rule and file.as_rule.folder)


def is_cut_off(path: str) -> bool:
    return os.path.isfile(path) and os.path.getsize(path) > MAX_LOADED_RULE_BYTES


def instructions_as_rules(context: Context) -> list[Instruction]:
    setup = context.setup
    unlinked = [
        file.as_rule._replace(tool=file.tool)
        for file in setup.instruction_files
        if file.as_rule and file.neighbour == "nothing" and (is_too_long_to_link(file) or is_nested(file))
    ]
    agents_files = {it.origin: it for it in setup.instructions if it.is_agents_file}.values()
    return [
        *unlinked,
        *(it for it in setup.instructions if not it.is_agents_file),
        *(it._replace(text=markdown.without_comments(it.text)) for it in agents_files if it.folder),
        *(_rest_of(it) for it in agents_files if not it.folder and is_cut_off(it.origin)),
    ]


def _rest_of(instruction: Instruction) -> Instruction:
    """It starts a little early, as each line may have had a second byte at its end."""
    text = instruction.text
    loaded = MAX_LOADED_RULE_BYTES - text.count("\n", 0, MAX_LOADED_RULE_BYTES) - len(b"\xef\xbb\xbf")
    return instruction._replace(text="".join(split_text(text, max(loaded, MAX_LOADED_RULE_BYTES // 2))[1:]))


def has_instructions(context: Context, project: Project | None) -> bool:
    """Text moves between a repository's instruction files, and between links and rules, so they count as one."""
    return project is not None and project.path in context.once(_with_instructions)


def _with_instructions(context: Context) -> set[str]:
    claims = [*context.history.claims_of("memory"), *context.history.claims_of("claudemd")]
    return {it.repository for it in claims if it.origin.startswith(it.repository + "/")}


def takes_instructions(context: Context, project: Project | None) -> bool:
    return not Destination(context, project).refusal(has_instructions(context, project))
