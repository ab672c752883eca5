"""The files that a command line names: redirections, and the arguments of well-known programs."""

from __future__ import annotations

import os

from .syntax import Command, Script, Word
from .variables import filled_in
from .wrappers import program_of, unwrapped

# What is done to a file. CHANGE is anything that an Edit rule is about.
READ, CHANGE = "read", "change"

# Without a limit, each `cd` into a folder that is not there would make the next one costlier.
_LONGEST_GUESS = 256
_READERS = (
    *("cat", "bat", "tac", "nl", "head", "tail", "less", "more", "wc", "sort", "uniq", "cut", "paste", "column"),
    *("diff", "cmp", "comm", "od", "xxd", "hexdump", "strings", "base64", "file", "stat", "rev", "fold", "fmt", "pr"),
    *("expand", "unexpand", "numfmt", "tsort", "md5sum", "sha1sum", "sha256sum", "ls", "find", "cd"),
)
# `export $(cat .env)` loads variables, as `source .env` does, and shows them to nobody.
_LOADERS = ("export", "env", "eval", "source", ".")
_GREP_OPTIONS = "-A -B -C -m -d --include --exclude --exclude-dir --max-count --context"
# Programs whose first operand is a pattern or script, and those of their other options that take a value.
_SEARCHERS = {
    **dict.fromkeys(("grep", "egrep", "fgrep"), _GREP_OPTIONS),
    "rg": "-A -B -C -m -g -t -T -r -j -M --glob --iglob --type --type-not --max-count --max-depth --context",
    **dict.fromkeys(("awk", "gawk"), "-F -v"),
    **dict.fromkeys(("sed", "yq"), ""),
    "jq": "--indent",
    "git grep": "-A -B -C -m --max-depth",
}
_VALUE_OPTIONS = {
    **_SEARCHERS,
    **dict.fromkeys(("head", "tail"), "-n -c"),
    "cut": "-d -f -c -b",
    "diff": "-x --exclude",
    "ls": "-I --ignore",
    "git diff": "-S -G",
    "stat": "-c -f --format",
    "sort": "-k -t",
    "mkdir": "-m",
    "touch": "-d -t -r",
    "truncate": "-s",
}
_ACCESS = {
    **dict.fromkeys((*_READERS, *_SEARCHERS, "git diff", "cp"), READ),
    **dict.fromkeys(("tee", "truncate", "mv", "rm", "rmdir", "unlink", "shred", "touch", "mkdir"), CHANGE),
}
# jq's options that take a name and then a value, and whether that value is a file.
_JQ_PAIRS = {"--arg": False, "--argjson": False, "--rawfile": True, "--slurpfile": True}


def opens_files(program: str) -> bool:
    return program in _ACCESS or program == "git"


def changes_files(program: str) -> bool:
    return _ACCESS.get(program) == CHANGE or program in ("cp", "sed")


def accessed(script: Script, folder: str, home: str) -> list[tuple[str, str]]:
    """Each access and its absolute path, for a command line that starts in the folder."""
    found = []
    folders: dict[tuple[int, ...], list[str]] = {(): [folder]}
    loading = {id(inner) for it in script.commands if it.words and it.words[0].text in _LOADERS for inner in it.inner}
    for written, command in zip(script.commands, filled_in(script)):
        shell = command.shell
        while shell not in folders:
            shell = shell[:-1]
        words = unwrapped(command.words)
        program = program_of(words[0]) if words else ""
        for here in folders[shell]:
            named = [(access, located(word, here, home)) for access, word in _redirected(command)]
            named += _arguments(program, words[1:], here, home)
            found += [(access, path) for access, path in named if access == CHANGE or id(written) not in loading]
        if program == "popd" or [word.text for word in words] == ["cd", "-"]:
            folders[command.shell] = [folders[shell][-1], folder]
        elif program in ("cd", "pushd"):
            folders[command.shell] = _after_cd(_operands(program, words[1:]), folders[shell], home)
    return list(dict.fromkeys(found))


def _after_cd(operands: list[Word], before: list[str], home: str) -> list[str]:
    """Where the shell may be. A folder that is not there yet may be made first, or the `cd` may fail."""
    target = os.path.normpath(located(operands[0], before[-1], home)) if operands else home
    if os.path.isdir(target):
        return [target]
    return [before[0], target] if len(target) <= _LONGEST_GUESS else before[:1]


def _redirected(command: Command) -> list[tuple[str, Word]]:
    return [
        (READ if operator == "<" else CHANGE, target)
        for operator, target in command.redirections
        if not operator.startswith("<<") and not (operator.endswith("&") and target.text.strip("0123456789-") == "")
    ]


def _arguments(program: str, words: list[Word], folder: str, home: str) -> list[tuple[str, str]]:
    if program == "dd":
        sides = {"if=": READ, "of=": CHANGE}
        return [(sides[it.text[:3]], located(_value_in(it), folder, home)) for it in words if it.text[:3] in sides]
    if program == "git":
        program, words, folder = _git_subcommand(words, folder, home)
    if program not in _ACCESS:
        return []
    paths = [located(word, folder, home) for word in _operands(program, words)]
    if program in ("cp", "mv") and paths:
        into = next((n for n, word in enumerate(words[:-1]) if word.text in ("-t", "--target-directory")), None)
        target = paths[-1] if into is None else located(words[into + 1], folder, home)
        paths = [path for path in paths if path != target]
        inside = [os.path.join(target, os.path.basename(path)) for path in paths] if os.path.isdir(target) else []
        changed = [*(inside or [target]), *(paths if program == "mv" else ())]
        return [(READ, path) for path in paths] + [(CHANGE, path) for path in changed]
    in_place = program == "sed" and any(_edits_in_place(word.text) for word in words)
    return [(access, path) for access in ((READ, CHANGE) if in_place else (_ACCESS[program],)) for path in paths]


def _git_subcommand(words: list[Word], folder: str, home: str) -> tuple[str, list[Word], str]:
    """`git <subcommand>`, its arguments, and the folder that it runs in."""
    at = 0
    while at + 1 < len(words) and words[at].text.startswith("-"):
        if words[at].text == "-C" and len(folder) <= _LONGEST_GUESS:
            folder = located(words[at + 1], folder, home)
        at += 2 if words[at].text in ("-C", "-c", "--git-dir", "--work-tree") else 1
    return f"git {words[at].text}" if at < len(words) else "", words[at + 1 :], folder


def _value_in(word: Word) -> Word:
    value = word.text.partition("=")[2]
    return Word(value, value, False)


def _edits_in_place(option: str) -> bool:
    return option.startswith("--in-place") or (option.startswith("-") and option[1:].lstrip("Enrsuz").startswith("i"))


def _operands(program: str, words: list[Word]) -> list[Word]:
    """The arguments that name files."""
    operands: list[Word] = []
    script_files: list[Word] = []
    script_is_operand = program in _SEARCHERS
    value_options = _VALUE_OPTIONS.get(program, "").split()
    remaining = iter(words)
    for word in remaining:
        if word.text == "--":
            operands += remaining
        elif not word.text.startswith("-"):
            operands.append(word)
        elif program == "find" and word.text not in ("-H", "-L", "-P"):
            break
        elif program == "jq" and word.text in _JQ_PAIRS:
            pair = [value for _, value in zip(range(2), remaining)]
            script_files += pair[1:] if _JQ_PAIRS[word.text] else []
        elif program in _SEARCHERS and _gives_script(program, word.text):
            script_is_operand = False
            value = next(remaining, None) if word.text in ("-e", "-f", "--regexp", "--expression", "--file") else None
            script_files += [value] if value and word.text in ("-f", "--file") else []
            script_files += [_value_in(word)] if word.text.startswith("--file=") else []
        elif word.text in value_options:
            next(remaining, None)
    # The empty word is the suffix in macOS's `sed -i ''`.
    if program == "sed":
        operands = [word for word in operands if word.text]
    return script_files + (operands[1:] if script_is_operand else operands)


def _gives_script(program: str, option: str) -> bool:
    if option.startswith("-e"):
        return program not in ("jq", "yq")
    return option.startswith("-f") or option.partition("=")[0] in ("--regexp", "--expression", "--file", "--files")


def located(word: Word, folder: str, home: str) -> str:
    """The word as an absolute path. As in Claude Code, a glob stays as it is written."""
    first, slash, rest = word.text.partition("/")
    known = {"$HOME": home, "${HOME}": home, **dict.fromkeys(("$PWD", "${PWD}", "$(pwd)", "`pwd`"), folder)}
    if word.written.startswith("~"):
        known["~"] = home
    base, relative = (known[first], rest.lstrip("/")) if first in known else (folder, first + slash + rest)
    return os.path.join(base, relative)
