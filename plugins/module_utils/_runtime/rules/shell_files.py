"""The files that a command line names: redirections, and the arguments of well-known programs."""

from __future__ import annotations

import os

from .shell import unwrapped
from .syntax import Command, Script, Word

# What is done to a file. WRITE sets its contents; CHANGE is any other change, such as removing it.
READ, WRITE, CHANGE = "read", "write", "change"

# Without a limit, each `cd` into a folder that is not there would make the next one costlier.
_LONGEST_GUESS = 256
_READERS = (
    *("cat", "bat", "tac", "nl", "head", "tail", "less", "more", "wc", "sort", "uniq", "cut", "paste", "column"),
    *("diff", "cmp", "comm", "od", "xxd", "hexdump", "strings", "base64", "file", "source", "."),
)
_LISTERS = ("ls", "tree", "find")
_GREP_OPTIONS = "-A -B -C -m -d --include --exclude --exclude-dir --max-count --context"
# Programs whose first operand is a pattern or script, and those of their other options that take a value.
_SEARCHERS = {
    **dict.fromkeys(("grep", "egrep", "fgrep"), _GREP_OPTIONS),
    "rg": "-A -B -C -m -g -t -T -r -j -M --glob --iglob --type --type-not --max-count --max-depth --context",
    **dict.fromkeys(("awk", "gawk"), "-F -v"),
    **dict.fromkeys(("sed", "jq", "yq"), ""),
}
_VALUE_OPTIONS = {
    **_SEARCHERS,
    **dict.fromkeys(("head", "tail"), "-n -c"),
    "cut": "-d -f -c -b",
    "diff": "-x --exclude",
    "ls": "-I --ignore",
    "tree": "-I -P -L",
    "mkdir": "-m",
    "touch": "-d -t -r",
    "truncate": "-s",
}
_ACCESS = {
    **dict.fromkeys((*_READERS, *_LISTERS, *_SEARCHERS, "cp"), READ),
    **dict.fromkeys(("tee", "truncate", "mv"), WRITE),
    **dict.fromkeys(("rm", "rmdir", "unlink", "shred", "touch", "mkdir"), CHANGE),
}


def accessed(script: Script, folder: str, home: str) -> list[tuple[str, str]]:
    """Each access and its absolute path, for a command line that starts in the folder."""
    found = []
    folders: dict[tuple[int, ...], list[str]] = {(): [folder]}
    for command in script.commands:
        shell = command.shell
        while shell not in folders:
            shell = shell[:-1]
        words = unwrapped(command)
        program = os.path.basename(words[0].text) if words else ""
        for here in folders[shell]:
            for access, word in _redirected(command):
                found += [(access, path) for path in _paths(word, here, home)]
            found += _arguments(program, words[1:], here, home)
        if program == "popd" or [word.text for word in words] == ["cd", "-"]:
            folders[command.shell] = [folders[shell][-1], folder]
        elif program in ("cd", "pushd"):
            folders[command.shell] = _after_cd(_operands(program, words[1:]), folders[shell], home)
    return list(dict.fromkeys(found))


def _after_cd(operands: list[Word], before: list[str], home: str) -> list[str]:
    """Where the shell may be. A folder that is not there yet may be made first, or the `cd` may fail."""
    target = os.path.normpath(_paths(operands[0], before[-1], home)[-1]) if operands else home
    if os.path.isdir(target):
        return [target]
    return [before[0], target] if len(target) <= _LONGEST_GUESS else before[:1]


def _redirected(command: Command) -> list[tuple[str, Word]]:
    return [
        (READ if operator == "<" else WRITE, target)
        for operator, target in command.redirections
        if not operator.startswith("<<") and not (operator.endswith("&") and target.text.strip("0123456789-") == "")
    ]


def _arguments(program: str, words: list[Word], folder: str, home: str) -> list[tuple[str, str]]:
    if program == "dd":
        sides = {"if=": READ, "of=": WRITE}
        named = [(sides[word.text[:3]], word.text[3:]) for word in words if word.text[:3] in sides]
        return [(access, _paths(Word(text, text, False), folder, home)[0]) for access, text in named]
    if program not in _ACCESS:
        return []
    access = WRITE if program == "sed" and any(_edits_in_place(word.text) for word in words) else _ACCESS[program]
    # A listing shows names only, so one file that may not be read does not spoil it.
    most = 1 if program in _LISTERS else None
    paths = [path for word in _operands(program, words) for path in _paths(word, folder, home)[:most]]
    if program not in ("cp", "mv") or not paths:
        return [(access, path) for path in paths]
    *sources, target = paths
    targets = [os.path.join(target, os.path.basename(path)) for path in sources] if os.path.isdir(target) else [target]
    return [(access, path) for path in sources] + [(WRITE, path) for path in targets]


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
        elif program in _SEARCHERS and _gives_script(program, word.text):
            script_is_operand = False
            value = next(remaining, None) if word.text in ("-e", "-f", "--regexp", "--expression", "--file") else None
            script_files += [value] if value and word.text in ("-f", "--file") else []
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


def _paths(word: Word, folder: str, home: str) -> list[str]:
    """The word as an absolute path, followed by the files that it matches if it is a glob."""
    first, slash, rest = word.text.partition("/")
    known = {"$HOME": home, "${HOME}": home, "$PWD": folder, "${PWD}": folder}
    if word.written.startswith("~"):
        known["~"] = home
    base, relative = (known[first], rest.lstrip("/")) if first in known else (folder, first + slash + rest)
    path = os.path.join(base, relative)
    if not word.is_glob:
        return [path]
    import glob  # Slow to import, and seldom needed.

    return [path, *sorted(glob.iglob(os.path.join(glob.escape(base), relative)))]
