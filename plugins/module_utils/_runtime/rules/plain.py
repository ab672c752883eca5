"""Reads the command lines that are simple enough to approve. Unlike `syntax`, it refuses what it does not know."""

from __future__ import annotations

from .syntax import Word

_BARE = frozenset("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,:/@%^~*?")
_OPERATORS = ("&&", "||", "|", ";", "\n")
# The only redirections that touch no file. Each must stand as a word of its own.
_HARMLESS = ("2>&1", ">&2", "1>&2", *(f"{op}{gap}/dev/null" for op in (">", "1>", "2>") for gap in ("", " ")))
_ENDS = ("", " ", "\n", ";", "|", "&")
_KEYWORDS = ("if", "then", "elif", "else", "fi", "for", "while", "until", "do", "done", "case", "esac", "in")
_MORE_KEYWORDS = ("select", "function", "coproc", "repeat", "foreach", "end")
_LONGEST = 10_000


class PlainCommand:
    def __init__(self) -> None:
        self.words: list[Word] = []
        # False if its words are not written one space apart, which an exact rule can tell.
        self.is_evenly_spaced = True
        # The operator that follows it.
        self.ending = ""


def commands(line: str) -> list[PlainCommand] | None:
    """None for a line with an expansion, a subshell, a keyword, a redirection to a file or anything else."""
    line = line.strip(" \n")
    if len(line) > _LONGEST or not line.replace("\n", "").isprintable():
        return None
    found, at = [PlainCommand()], 0
    while at < len(line):
        command = found[-1]
        if line[at] == " ":
            command.is_evenly_spaced &= not (command.words and line.startswith("  ", at))
            at += 1
        elif not command.words and (length := _comment(line, at)):
            at += length
        elif operator := next((it for it in _OPERATORS if line.startswith(it, at)), ""):
            command.ending = operator
            found.append(PlainCommand())
            at += len(operator)
        elif command.words and (length := _redirection(line, at)):
            at += length
        elif word := _word(line, at):
            command.words.append(word)
            at += len(word.written)
        else:
            return None
    is_whole = all(it.words and it.words[0].text not in (*_KEYWORDS, *_MORE_KEYWORDS) for it in found)
    return found if is_whole else None


def _comment(line: str, at: int) -> int:
    """A whole line, with nothing in it that a shell would act on if it took the `#` for a command."""
    text, ending, _rest = line[at:].partition("\n") if line[at] == "#" else ("", "", "")
    is_whole = ending and line[at - 1 : at] in ("", "\n")
    return len(text) + 1 if is_whole and all(it.isalnum() or it in " _-.,:/" for it in text[1:]) else 0


def _redirection(line: str, at: int) -> int:
    ends = (at + len(it) for it in _HARMLESS if line.startswith(it, at))
    return next((end - at for end in ends if line[end : end + 1] in _ENDS), 0)


def _word(line: str, start: int) -> Word | None:
    text, at, is_glob = "", start, False
    while line[at : at + 1] not in _ENDS:
        character = line[at]
        if character in "'\"":
            end = line.find(character, at + 1)
            quoted = line[at + 1 : end]
            if end < 0 or (character == '"' and set(quoted) & set("$`\\!")):
                return None
            text, at = text + quoted, end + 1
        elif character in _BARE or character.isalnum():
            is_glob |= character in "*?"
            text, at = text + character, at + 1
        else:
            return None
    written = line[start:at]
    # zsh expands `=name`, both shells a `~` after `=` or `:`, and a `#` that starts a line reads as a comment.
    is_odd = written.startswith("=") or "=~" in written or ":~" in written
    hides_comment = any(part.lstrip().startswith("#") for part in text.split("\n")[1:])
    return Word(text, written, is_glob) if written and not (is_odd or hides_comment) else None
