"""Shell command lines, as Claude Code's deny and ask rules for Bash see them."""

from __future__ import annotations

from . import wildcards, wrappers
from .syntax import Command, Script, TooDeepError, Word
from .variables import filled_in

# A rule may name a wrapper too, so each is a place to start matching. The limit keeps the work linear.
_MOST_STARTS = 8
_DEEPEST_LINE = 8


class Spellings:
    """Every text that a rule is compared with, worked out once for all rules."""

    def __init__(self, script: Script, depth: int = 0) -> None:
        if depth > _DEEPEST_LINE:
            raise TooDeepError
        self._simple: set[str] = set()
        self._compound = {script.line.strip()}
        for command, filled in zip(script.commands, filled_in(script)):
            # What an unquoted expansion gives may be nothing at all.
            certain = [word for word in filled.words if not word.written.startswith(("$", "`"))]
            variants = [command.words] if certain == command.words else [command.words, filled.words, certain]
            self._simple.update(text for words in variants for text in _spellings(words, filled))
            for line in wrappers.inner_lines(filled.words):
                self._simple |= Spellings(Script(line), depth + 1)._simple
        for pipeline in script.pipelines:
            parts = [" ".join(word.text for word in wrappers.unwrapped(command.words)) for command in pipeline]
            self._compound.update(separator.join(parts) for separator in (" | ", "|"))

    def match(self, specifier: str) -> bool:
        # A star reaches from one command into the next only in a rule that itself spans commands.
        spans_commands = any(operator in specifier for operator in "|;&\n(")
        texts = self._simple | self._compound if spans_commands else self._simple
        return any(wildcards.fits(pieces, text) for pieces in patterns(specifier) for text in texts)


def patterns(specifier: str) -> list[list[str]]:
    """The literal pieces between the stars, for each way that the specifier can match."""
    specifier = specifier.strip()
    if specifier.endswith(":*"):
        specifier = specifier[:-2].rstrip() + " *"
    pieces = [piece.replace("\0", "*") for piece in specifier.replace("\\*", "\0").split("*")]
    if len(pieces) == 2 and pieces[0].endswith(" ") and not pieces[1]:
        return [pieces, [pieces[0][:-1]]]
    return [pieces]


def _spellings(words: list[Word], command: Command) -> set[str]:
    """The command with and without its redirections, wrappers, quotes and the folder of its program."""
    forms = (
        [word.written for word in words],
        [word.text if len(word.text.split()) == 1 else word.written for word in words],
        [word.text for word in words],
    )
    redirected = ("".join(f" {op}{gap}{target.text}" for op, target in command.redirections) for gap in (" ", ""))
    tails = {"", *redirected}
    *outer, last = wrappers.starts(words)
    lines = {""} if not words else set()
    for start in (*outer[:_MOST_STARTS], last) if words else ():
        program = words[start].text if wrappers.assigned(words[start]) else wrappers.program_of(words[start])
        lines.update(" ".join([first, *form[start + 1 :]]) for form in forms for first in (form[start], program))
    return {(line + tail).strip() for line in lines for tail in tails}
