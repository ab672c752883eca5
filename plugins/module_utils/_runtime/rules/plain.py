"""Reads the command lines that are simple enough to approve. Unlike `syntax`, it refuses what it does not know."""

from __future__ import annotations

from .syntax import Word

_BARE = frozenset("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,:/@%^~*?")
_OPERATORS = ("&&", "||", "|", ";", "\n")
# The redirections that touch no file. Each must stand as a word of its own.
_HARMLESS = ("2>&1", ">&2", "1>&2", *(f"{op}{gap}/dev/null" for op in (">", "1>", "2>", "<") for gap in ("", " ")))
_TO_A_FILE = ("2>>", "2>", ">>", ">", "<")
_ENDS = ("", " ", "\n", ";", "|", "&")
_KEYWORDS = (
    *("if", "then", "elif", "else", "fi", "for", "while", "until", "do", "done", "case", "esac", "in"),
    *("select", "function", "coproc", "repeat", "foreach", "end"),
)
# The programs, subcommands and options that take a message, and what stands around its here-document.
_TAKING_TEXT = (("git", "commit", "-m"), ("gh", "pr", "--body"), ("gh", "issue", "--body"))
_TEXT_OPENS, _TEXT_CLOSES = '"$(cat ', '\n)"'
_LONGEST = 10_000


class PlainCommand:
    def __init__(self) -> None:
        self.words: list[Word] = []
        # False if its words are not written one space apart, which an exact rule can tell.
        self.is_evenly_spaced = True
        # The operator that follows it.
        self.ending = ""
        # The files that its redirections read and write, and the text of its here-documents.
        self.inputs: list[Word] = []
        self.outputs: list[Word] = []
        self.documents: list[str] = []
        self.is_in_loop = False

    @property
    def is_only_words(self) -> bool:
        return not (self.inputs or self.outputs or self.documents or self.is_in_loop)


def commands(line: str) -> list[PlainCommand] | None:
    """None for a line with a variable, a subshell, a condition or anything else that is not read here."""
    line = line.strip(" \n")
    if len(line) > _LONGEST or not line.replace("\n", "").isprintable():
        return None
    found, at, is_redirected = [PlainCommand()], 0, False
    while at < len(line):
        command = found[-1]
        if command.words and line.startswith(" \\\n", at):
            at = len(line) - len(line[at + 3 :].lstrip(" "))
        elif line[at] == " ":
            command.is_evenly_spaced &= not (command.words and line.startswith("  ", at))
            at += 1
        elif not command.words and (length := _comment(line, at)):
            at += length
        elif operator := next((it for it in _OPERATORS if line.startswith(it, at)), ""):
            command.ending, is_redirected = operator, False
            found.append(PlainCommand())
            at += len(operator)
        elif is_redirected and found[1:] and line.startswith("<<", at):
            return None  # Claude Code cannot read that either.
        elif command.words and (length := _redirection(line, at, command)):
            at, is_redirected = at + length, True
        elif not is_redirected and (word := _text(line, at, command) or _word(line, at)):
            command.words.append(word)
            at += len(word.written)
        else:
            return None
    found = _without_loop(found)
    return found if all(it.words and it.words[0].text not in _KEYWORDS for it in found) else None


def _without_loop(found: list[PlainCommand]) -> list[PlainCommand]:
    """The body in place of a loop such as `for i in 1 2; do make; done`. A name such as PATH will not do."""
    written = [[word.written for word in it.words] for it in found]
    head = next((n for n, words in enumerate(written) if words[:1] == ["for"] and words[2:3] == ["in"]), None)
    if head is None or ["done"] not in written[head:]:
        return found
    name, end = written[head][1], written.index(["done"], head)
    is_counter = len(name) == 1 and "a" <= name <= "z" and all(map(str.isalnum, written[head][3:]))
    is_whole = all(found[n].ending in (";", "\n") for n in (head, end - 1)) and written[head + 1][:1] == ["do"]
    if not (is_counter and is_whole and all(it.is_only_words and it.ending != "|" for it in found)):
        return found
    body = found[head + 1 : end]
    del body[0].words[0]
    for command in body:
        command.is_in_loop = True
    is_on_its_own_line = body[1:] and not body[0].words and body[0].ending == "\n"
    return [*found[:head], *body[bool(is_on_its_own_line) :], *found[end + 1 :]]


def _comment(line: str, at: int) -> int:
    """A whole line, with nothing in it that a shell would act on if it took the `#` for a command."""
    text, ending, _rest = line[at:].partition("\n") if line[at] == "#" else ("", "", "")
    is_whole = ending and line[at - 1 : at] in ("", "\n")
    return len(text) + 1 if is_whole and all(it.isalnum() or it in " _-.,:/" for it in text[1:]) else 0


def _redirection(line: str, at: int, command: PlainCommand) -> int:
    """Adds it to the command, and returns its length."""
    ends = (at + len(it) for it in _HARMLESS if line.startswith(it, at))
    if end := next((end for end in ends if line[end : end + 1] in _ENDS), 0) or _document(line, at, command):
        return end - at
    operator = next((it for it in _TO_A_FILE if line.startswith(it, at)), "")
    start = at + len(operator) + line.startswith(" ", at + len(operator))
    if not (operator and (file := _word(line, start))) or file.is_glob or "~" in file.text:
        return 0
    (command.inputs if operator == "<" else command.outputs).append(file)
    return start + len(file.written) - at


def _document(line: str, at: int, command: PlainCommand) -> int:
    """Adds a here-document whose quoted delimiter ends its line, and returns where it ends. Nothing expands in it."""
    if not line.startswith("<<", at):
        return 0
    opening, _, rest = line[at + 2 :].partition("\n")
    name = opening.removeprefix(" ")[1:-1]
    if not (name.isascii() and name.isidentifier() and opening.removeprefix(" ") in (f"'{name}'", f'"{name}"')):
        return 0
    text, is_closed, after = f"\n{rest}".partition(f"\n{name}")
    if not is_closed or after[:1] not in ("", "\n") or name in text:
        return 0
    command.documents.append(text[1:])
    return len(line) - len(after)


def _text(line: str, start: int, command: PlainCommand) -> Word | None:
    """A message for git or gh, given as `"$(cat <<'EOF' ... EOF)"`."""
    before = [word.written for word in command.words] if line.startswith(_TEXT_OPENS, start) else []
    if (*before[:2], *before[-1:]) not in _TAKING_TEXT:
        return None
    end = _document(line, start + len(_TEXT_OPENS), command)
    if not (end and line.startswith(_TEXT_CLOSES, end)):
        return None
    text, end = command.documents[-1], end + len(_TEXT_CLOSES)
    # A Mac's bash looks for the closing bracket without knowing of the document, so no other may look like it.
    bracketed = [part.rpartition("(") for part in text.split(")")[:-1]]
    is_paired = all(opened and not set(inner) & set("'\"`\n") for _, opened, inner in bracketed)
    is_clear = is_paired and ")" not in line[end:] and line[end : end + 1] in _ENDS
    return Word(text, line[start:end], False) if is_clear and _is_prose(text) else None


def _is_prose(text: str) -> bool:
    """Claude Code asks about a message that could be read as an option, or as part of the command line."""
    is_quoting_code = '"' in text and set(text) & set("|;&<>")
    is_code = is_quoting_code or set(text) & set("\\${") or "system(" in text.replace(" ", "")
    return text[:1] not in ("", "-") and not is_code


def _word(line: str, start: int) -> Word | None:
    text, at, is_glob = "", start, False
    while line[at : at + 1] not in _ENDS:
        character = line[at]
        if character in "'\"":
            end = line.find(character, at + 1)
            quoted = line[at + 1 : end]
            if end < 0 or (character == '"' and not _means_itself(quoted)):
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


def _means_itself(quoted: str) -> bool:
    """Between double quotes. A backslash stays as it is before most characters."""
    return not set(quoted) & set("$`!") and all(after[:1].strip() for after in quoted.split("\\")[1:])
