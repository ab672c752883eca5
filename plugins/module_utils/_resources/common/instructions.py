"""Which CLAUDE.md files get a link, and which become rules."""

from __future__ import annotations

from ..._agy.limits import MAX_LOADED_RULE_BYTES
from ..._model.setup import InstructionFile


def is_too_long_to_link(file: InstructionFile) -> bool:
    return file.neighbour == "nothing" and file.size > MAX_LOADED_RULE_BYTES
