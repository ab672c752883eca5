"""The variables that a command line sets for itself, as in `f=.env; cat $f`."""

from __future__ import annotations

from .syntax import Command, Script, Word
from .wrappers import assigned

_DECLARING = ("export", "declare", "local", "readonly", "typeset")
# Each assignment can double a value.
_LONGEST_VALUE = 4096


def filled_in(script: Script) -> list[Command]:
    """Each command of the script, with the values that were set before it."""
    known: dict[str, str] = {}
    commands = []
    for command in script.commands:
        filled = Command(command.shell)
        filled.words = [each for word in command.words for each in _split(_filled(word, known), word)]
        filled.redirections = [(operator, _filled(target, known)) for operator, target in command.redirections]
        commands.append(filled)
        words = filled.words[1:] if filled.words and filled.words[0].text in _DECLARING else filled.words
        if all(map(assigned, words)):
            known.update({assigned(word): word.text.partition("=")[2] for word in words})
    return commands


def _filled(word: Word, known: dict[str, str]) -> Word:
    if not known or "$" not in word.text or word.written.startswith("'"):
        return word
    text, *references = word.text.split("$")
    for reference in references:
        name, rest = _name_and_rest(reference)
        text += known[name] + rest if name in known and len(text) < _LONGEST_VALUE else f"${reference}"
    return word if text == word.text else Word(text, text, word.is_glob)


def _split(filled: Word, original: Word) -> list[Word]:
    if filled is original or '"' in original.written or assigned(original):
        return [filled]
    return [Word(text, text, filled.is_glob) for text in filled.text.split()]


def _name_and_rest(reference: str) -> tuple[str, str]:
    if reference.startswith("{"):
        name, _, rest = reference[1:].partition("}")
        return name, rest
    length = next((n for n, character in enumerate(reference) if not f"_{character}".isidentifier()), len(reference))
    return reference[:length], reference[length:]
