"""Finds the simple commands in a shell command line, in one pass. It runs and expands nothing."""

from __future__ import annotations

_BLANKS = " \t"
_WORD_ENDS = frozenset(" \t\n;&|()<>")
_REDIRECTIONS = ("&>>", "<<<", "<<-", "&>", ">>", ">|", ">&", "<<", "<&", "<>", "<", ">")
_KEYWORDS = frozenset({"!", "{", "}", "if", "then", "elif", "else", "fi", "while", "until", "do", "done", "esac"})
_DEEPEST = 40


class TooDeepError(Exception):
    """More nesting than any real command has."""


class Word:
    def __init__(self, text: str, written: str, is_glob: bool) -> None:
        self.text = text  # without its quotes
        self.written = written
        self.is_glob = is_glob


class Command:
    def __init__(self, shell: tuple[int, ...]) -> None:
        self.words: list[Word] = []
        self.redirections: list[tuple[str, Word]] = []
        # The subshells around the command, outermost first. A `cd` lasts only as long as its own.
        self.shell = shell
        # The commands of the substitutions in its words.
        self.inner: list[Command] = []


class Script:
    def __init__(self, line: str) -> None:
        self.line = line
        self.commands: list[Command] = []
        self.pipelines: list[list[Command]] = []
        # False where a quote or bracket is left open. What could be read is still listed.
        self.complete = True
        # It starts a job in the background, or defines a function.
        self.defers = False
        self.subshells = 0
        _Reader(self, line, ()).commands()


class _Reader:
    def __init__(self, script: Script, text: str, shell: tuple[int, ...]) -> None:
        self.script = script
        self.text = text
        self.shell = shell
        self.at = 0
        self.heredocs: list[tuple[str, Word]] = []
        self.in_arithmetic = False

    def commands(self, bracketed: bool = False) -> None:
        """Reads to the end of the text, or past the bracket that closes the present subshell."""
        pipeline: list[Command] = []
        open_cases = 0
        while self.at < len(self.text):
            known = len(self.script.commands)
            command, ending = self.command()
            command.inner = self.script.commands[known:]
            open_cases = max(0, open_cases + _without_keywords(command))
            self.script.defers |= ending == "&" or (ending == "(" and bool(command.words))
            is_case_pattern = ending == ")" and open_cases > 0
            if (command.words or command.redirections) and not is_case_pattern:
                self.script.commands.append(command)
                pipeline.append(command)
                if ending != "|":
                    self.script.pipelines.append(pipeline)
                    pipeline = []
            if ending == "(":
                self.subshell()
            elif ending == "\n":
                self.skip_heredocs()
            elif ending == ")" and not is_case_pattern:
                if bracketed:
                    return
                self.script.complete = False
        if bracketed:
            self.script.complete = False

    def command(self) -> tuple[Command, str]:
        """The next simple command, and the operator that ends it."""
        command, text = Command(self.shell), self.text
        while self.skip_blanks():
            if text[self.at] == "#":
                self.at = self.find("\n")
            elif text[self.at] not in _WORD_ENDS or text.startswith(("<(", ">("), self.at):
                word = self.word()
                is_descriptor = word.written.isdigit() and text.startswith(("<", ">"), self.at)
                if not is_descriptor:
                    command.words.append(word)
            elif text.startswith(_REDIRECTIONS, self.at):
                command.redirections.append(self.redirection())
            else:
                ending = text[self.at] * (2 if text.startswith(("||", "&&"), self.at) else 1)
                self.at += len(ending)
                return command, ending
        return command, ""

    def skip_blanks(self) -> bool:
        """Whether any text is left after them."""
        while self.at < len(self.text):
            if self.text.startswith("\\\n", self.at):
                self.at += 1
            elif self.text[self.at] not in _BLANKS:
                return True
            self.at += 1
        return False

    def find(self, character: str) -> int:
        index = self.text.find(character, self.at)
        return len(self.text) if index < 0 else index

    def redirection(self) -> tuple[str, Word]:
        operator = next(operator for operator in _REDIRECTIONS if self.text.startswith(operator, self.at))
        self.at += len(operator)
        self.skip_blanks()
        target = self.word()
        if operator in ("<<", "<<-") and not self.in_arithmetic:
            self.heredocs.append((operator, target))
        return operator, target

    def skip_heredocs(self) -> None:
        """A here-document is text, but the substitutions in it run unless its delimiter is quoted."""
        pending, self.heredocs = self.heredocs, []
        for operator, delimiter in pending:
            body = []
            while self.at < len(self.text):
                line = self.text[self.at : self.find("\n")]
                self.at += len(line) + 1
                if (line.lstrip("\t") if operator == "<<-" else line) == delimiter.text:
                    break
                body.append(line)
            if delimiter.text == delimiter.written:
                _Reader(self.script, "\n".join(body), self.inner_shell()).expanding(until="")

    def word(self) -> Word:
        text, start, pieces, is_glob = self.text, self.at, [], False
        if text.startswith(("<(", ">("), start):
            self.at += 2
            self.subshell()
            pieces.append(text[start : self.at])
        while self.at < len(text) and text[self.at] not in _WORD_ENDS:
            is_glob = is_glob or text[self.at] in "*?["
            pieces.append(self.piece())
        return Word("".join(pieces), text[start : self.at], is_glob)

    def piece(self) -> str:
        """The next character, quoted string or expansion of a word."""
        character = self.text[self.at]
        self.at += 1
        if character == "\\":
            self.at += 1
            return self.text[self.at - 1 : self.at].strip("\n")
        if character == "'":
            return self.literal("'", has_escapes=False)
        if character == '"':
            return self.expanding(until='"')
        if character == "$" and self.text.startswith("'", self.at):
            self.at += 1
            return _unescaped(self.literal("'", has_escapes=True))
        return self.expansion(character) if character in "$`" else character

    def literal(self, closing: str, has_escapes: bool) -> str:
        text, start = self.text, self.at
        while self.at < len(text) and text[self.at] != closing:
            self.at += 2 if has_escapes and text[self.at] == "\\" else 1
        self.script.complete &= self.at < len(text)
        self.at += 1
        return text[start : self.at - 1]

    def expanding(self, until: str) -> str:
        """Text in which only backslashes and expansions are special, as between double quotes."""
        text = self.text
        pieces: list[str] = []
        while self.at < len(text):
            character = text[self.at]
            self.at += 1
            if character == until:
                return "".join(pieces)
            if character == "\\" and text.startswith(("$", "`", '"', "\\", "\n"), self.at):
                pieces.append(text[self.at].strip("\n"))
                self.at += 1
            else:
                pieces.append(self.expansion(character) if character in "$`" else character)
        self.script.complete &= not until
        return "".join(pieces)

    def expansion(self, opening: str) -> str:
        """Lists the commands in what a `$` or backtick opens, and returns it as written."""
        start = self.at - 1
        if opening == "`":
            inner = self.literal("`", has_escapes=True).replace("\\`", "`")
            _Reader(self.script, inner, self.inner_shell()).commands()
        elif self.text.startswith("(", self.at):
            self.at += 1
            self.subshell()
        elif self.text.startswith("{", self.at):
            outer, self.shell = self.shell, self.inner_shell()
            self.expanding(until="}")
            self.shell = outer
        return self.text[start : self.at]

    def subshell(self) -> None:
        outer = self.shell, self.in_arithmetic
        self.shell = self.inner_shell()
        # Between double brackets, << shifts a number and opens no here-document.
        self.in_arithmetic |= self.text.startswith("(", self.at)
        self.commands(bracketed=True)
        self.shell, self.in_arithmetic = outer

    def inner_shell(self) -> tuple[int, ...]:
        if len(self.shell) >= _DEEPEST:
            raise TooDeepError
        self.script.subshells += 1
        return (*self.shell, self.script.subshells)


def _without_keywords(command: Command) -> int:
    """Drops the shell's own words from the front. Returns 1 if a `case` opens here, and -1 if one closes."""
    written = [word.written for word in command.words]
    first = 2 if written[:1] == ["function"] else 0
    while first < len(written) and written[first] in _KEYWORDS:
        first += 1
    del command.words[:first]
    return written[first : first + 1].count("case") - written[:first].count("esac")


def _unescaped(text: str) -> str:
    """The value of `$'text'`."""
    try:
        return text.encode("latin-1", "backslashreplace").decode("unicode_escape")
    except UnicodeError:
        return text
