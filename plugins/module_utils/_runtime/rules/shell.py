"""Shell command lines, as Claude Code's deny and ask rules for Bash see them."""

from __future__ import annotations

from . import wildcards
from .syntax import Command, Script, Word

# The programs that only run another one, and those of their options that take the next word as a value.
_WRAPPER_OPTIONS = {
    "timeout": ("-s", "--signal", "-k", "--kill-after"),
    "time": ("-f", "--format", "-o", "--output"),
    "nice": ("-n", "--adjustment"),
    "stdbuf": ("-i", "--input", "-o", "--output", "-e", "--error"),
    **dict.fromkeys(("nohup", "command", "builtin", "noglob", "xargs"), ()),
}
WRAPPERS = frozenset(_WRAPPER_OPTIONS)
# A rule may name a wrapper too, so each is a place to start matching. The limit keeps the work linear.
_MOST_STARTS = 8


class Spellings:
    """Every text that a rule is compared with, worked out once for all rules."""

    def __init__(self, script: Script) -> None:
        spelled = {id(command): _spellings(command) for command in script.commands}
        self._simple = {text for texts in spelled.values() for text in texts}
        self._compound = {script.line.strip()}
        for pipeline in script.pipelines:
            for separator in (" | ", "|"):
                self._compound.add(separator.join(spelled[id(command)][-1] for command in pipeline))

    def match(self, specifier: str) -> bool:
        # A star reaches from one command into the next only in a rule that itself spans commands.
        spans_commands = any(operator in specifier for operator in "|;&\n(")
        texts = self._simple | self._compound if spans_commands else self._simple
        return any(wildcards.fits(pieces, text) for pieces in _patterns(specifier) for text in texts)


def unwrapped(command: Command) -> list[Word]:
    """The program that really runs, and its arguments."""
    return command.words[_starts(command.words)[-1] :]


def _patterns(specifier: str) -> list[list[str]]:
    """The literal pieces between the stars, for each way that the specifier can match."""
    specifier = specifier.strip()
    if specifier.endswith(":*"):
        specifier = specifier[:-2].rstrip() + " *"
    pieces = [piece.replace("\0", "*") for piece in specifier.replace("\\*", "\0").split("*")]
    if len(pieces) == 2 and pieces[0].endswith(" ") and not pieces[1]:
        return [pieces, [pieces[0][:-1]]]
    return [pieces]


def _spellings(command: Command) -> list[str]:
    """The command with and without its redirections, wrappers and needless quotes. The barest is last."""
    written = [word.written for word in command.words]
    # Quotes that hold words together stay, so that the text of a commit message is not taken for options.
    plain = [word.text if len(word.text.split()) == 1 else word.written for word in command.words]
    tails = [
        "".join(f" {operator}{gap}{target.text}" for operator, target in command.redirections) for gap in (" ", "")
    ]
    starts = _starts(command.words)
    return [
        (" ".join(words[start:]) + tail).strip()
        for start in (*starts[:-1][:_MOST_STARTS], starts[-1])
        for words in (written, plain)
        for tail in (*tails, "")
    ]


def _starts(words: list[Word]) -> list[int]:
    """Where the command begins as each leading variable and wrapper is stripped."""
    starts = [0]
    while starts[-1] < len(words):
        following = _after_prefix(words, starts[-1])
        if following == starts[-1] or following >= len(words):
            break
        starts.append(following)
    return starts


def _after_prefix(words: list[Word], start: int) -> int:
    variable, assigns, _value = words[start].written.partition("=")
    if assigns and variable.removesuffix("+").isidentifier():
        return start + 1
    wrapper, index = words[start].text, start + 1
    if wrapper not in WRAPPERS:
        return start
    while index < len(words) and words[index].text.startswith("-"):
        option = words[index].text
        if wrapper == "xargs" or (wrapper == "command" and option in ("-v", "-V")):
            return start
        index += 2 if option in _WRAPPER_OPTIONS[wrapper] else 1
    return index + 1 if wrapper == "timeout" else index
