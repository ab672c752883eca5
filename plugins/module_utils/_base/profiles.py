"""What a user's shell profiles set. SSH, sudo and timers do not load them. They are read here, and never run."""

from __future__ import annotations

import glob
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from .errors import UnreadableError
from .files import MIB, read_bytes

ALWAYS, SOMETIMES, FOR_ANOTHER_COMMAND = "always", "sometimes", "for another command"

_FILES = (
    *(".profile", ".bash_profile", ".bash_login", ".bashrc", ".bash_aliases", ".bashrc.d/*", ".exports"),
    *(f"{folder}.z{name}" for folder in ("", ".config/zsh/") for name in ("shenv", "profile", "shrc", "login")),
    *(".zshrc.d/*", ".zsh/*.zsh", ".oh-my-zsh/custom/*.zsh", ".config/fish/config.fish", ".config/fish/conf.d/*.fish"),
    *(".cshrc", ".tcshrc", ".config/environment.d/*.conf"),
)
_MOST_FILES, _LONGEST_LINE, _MOST_VARIABLES = 200, 2000, 4
_WORD = r"""((?:"[^"]*"|'[^']*'|[^\s;&|"'])+)"""
_LOADS = re.compile(rf"(?:^|[\s;&\\])(?:source|\.) +{_WORD}")
_VARIABLE = re.compile(r"\$(\w+)|\$\{(\w+)(?::?[-=]((?:[^{}]|\{\w+\})*))?\}")
_EXPORT = re.compile(r"(?:(?:export|declare|typeset) +(?:-\w+ +|\w+=\S* +)*)?")
_ALIAS = re.compile(r"(?:[^#=]*&&)?\s*(?:alias|abbr) +(?:-\S+ +)*([\w.:-]+)")
_FUNCTION = re.compile(r"(\s*)(?:function +([\w.:-]+)|([\w.:-]+) *\(\))")
_WHOLE_FUNCTION = re.compile(r"; *end\b|\(\) *(?:\w|\(.*\))")
# The shell calls these by itself, as fish does a function that has `--on-`.
_SHELL_HOOKS = ("cd", "chpwd", "precmd", "preexec", "fish_prompt")


class Setting(NamedTuple):
    # "" if only running the profile would tell.
    path: str
    profile: str
    when: str


class Profiles:
    def __init__(self, home: str) -> None:
        self._home = home
        # By file, without comments.
        self.lines: dict[str, list[str]] = {}
        for pattern in _FILES:
            for path in sorted(glob.glob(f"{glob.escape(home)}/{pattern}")):
                self._read(path)

    def _read(self, path: str) -> None:
        if not path or path in self.lines or len(self.lines) >= _MOST_FILES:
            return
        with suppress(UnreadableError):
            lines = (read_bytes(path, MIB) or b"").decode("utf-8-sig", "surrogateescape").splitlines()
            self.lines[path] = [it[:_LONGEST_LINE] for it in lines if not it.lstrip().startswith("#")]
            for line in (it for it in self.lines[path] if ". " in it or "source " in it):
                for word in _LOADS.findall(line):
                    self._read(self._path(word))

    def settings(self, variable: str, command: str) -> Iterator[Setting]:
        """Each place where a variable that the command reads is given a path."""
        for profile, owner, found in self._assignments(variable):
            before, after = found.string[: found.start()], found.string[found.end() :]
            starts_a_command = "export" not in before and re.match(r" +(?!\w+=\S*$)[\w/~$\\]", after)
            if owner or starts_a_command:
                # What is set for one command is gone by the time that the user types theirs.
                starts = {command} if starts_a_command else {command, "", *_SHELL_HOOKS}
                when = SOMETIMES if starts & self._callers(owner) else FOR_ANOTHER_COMMAND
            else:
                # An indented line is in a condition.
                when = ALWAYS if _EXPORT.fullmatch(before) else SOMETIMES
            yield Setting(self._path(found[1], (variable,)), profile, when)

    def _callers(self, name: str) -> set[str]:
        """An alias or function, and all that lead to it. The empty name is that of a profile itself."""
        names = [name]
        for each in filter(None, names):
            call = re.compile(rf"(?<![\w/.$-]){re.escape(each)}(?![\w/.=-])")
            names += {owner for _, owner, line in self._lines_with(each) if call.search(line)}.difference(names)
        return set(names)

    def _lines_with(self, text: str) -> Iterator[tuple[str, str, str]]:
        """Each with its profile, and the alias or function that it is in."""
        for profile, lines in self.lines.items():
            if any(text in line for line in lines):
                yield from ((profile, owner, line) for owner, line in _with_owners(lines) if text in line)

    def _assignments(self, name: str) -> list[tuple[str, str, re.Match[str]]]:
        pattern = rf"(?:\b{name}=|\bset(?:env|(?: +-[\w-]+)+) +{name} +){_WORD}"
        named = self._lines_with(name)
        return [(profile, owner, found) for profile, owner, line in named if (found := re.search(pattern, line))]

    def _path(self, word: str, within: tuple[str, ...] = ()) -> str:
        path = self._expanded(word, within)
        return os.path.normpath(path) if os.path.isabs(path) and "\0" not in path else ""

    def _expanded(self, word: str, within: tuple[str, ...]) -> str:
        """A NUL stands for what is not known. `within` are the variables whose value is being worked out."""

        def value(found: re.Match[str]) -> str:
            name, default = found[1] or found[2], found[3]
            if name == "HOME":
                return self._home
            is_open = name not in within and len(within) < _MOST_VARIABLES
            words = {it[1] for _, _, it in self._assignments(name)} if is_open else set()
            if not words and default:
                return self._expanded(default, within)
            return self._expanded(words.pop(), (*within, name)) if len(words) == 1 else "\0"

        text = re.sub("^~(?=/|$)", "$HOME", re.sub("[\"']", "", word))
        return "\0" if re.search(r"[$`\\(]", _VARIABLE.sub("", text)) else _VARIABLE.sub(value, text)


def _with_owners(lines: list[str]) -> Iterator[tuple[str, str]]:
    """A function ends where its braces close, or with the `}` or `end` that is indented as its first line is."""
    function, indent, depth = "", "", 0
    for line in lines:
        is_last = line.startswith((f"{indent}}}", f"{indent}end", f"{indent})"))
        if not function and (found := _FUNCTION.match(line)):
            function, indent, depth = _SHELL_HOOKS[0] if " --on-" in line else found[2] or found[3], found[1], 0
            is_last = bool(_WHOLE_FUNCTION.search(line))
        depth += line.count("{") - line.count("}")
        alias = _ALIAS.match(line)
        yield alias[1] if alias else function, line
        function = "" if is_last or ("}" in line and depth <= 0) else function
