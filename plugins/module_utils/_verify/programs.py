"""Whether the programs and scripts that a server or hook names are there. Nothing is run."""

from __future__ import annotations

import glob
import os
import re
import shutil
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property

from .._agy.binary import program_folders
from .._base.profiles import Profiles
from .._base.secrets import is_credential_file, mask
from .._model.findings import INVALID, Reason
from .._resources.common.scripts import loaded_beside
from .._runtime.rules.syntax import Script, TooDeepError
from .._runtime.rules.wrappers import unwrapped

NOT_ON_PATH = Reason(
    "program_not_found",
    INVALID,
    "The program {name} is not on PATH or in the usual install folders. Install it, or name its folder in extra_path.",
)
NO_SUCH_FILE = Reason("script_missing", INVALID, "It needs {path}, which is gone. Bring it back, or remove the entry.")
NOT_EXECUTABLE = Reason("not_executable", INVALID, "It runs {path}, which is not executable. Use chmod +x.")

# Where version managers and installers put programs, which only an interactive shell has on its PATH.
_IN_HOME = (
    *(".*/bin", ".*/shims", "go/bin", "*conda*/bin", "miniforge*/bin", ".dotnet/tools", "Library/pnpm"),
    *(".nvm/versions/node/*/bin", ".local/share/pnpm", ".local/share/mise/shims", "Library/Python/*/bin"),
    ".local/share/fnm/node-versions/*/installation/bin",
    "Library/Application Support/fnm/node-versions/*/installation/bin",
)
_IN_SYSTEM = ("/usr/bin", "/bin", "/usr/sbin", "/snap/bin", "/usr/local/go/bin", "/home/linuxbrew/.linuxbrew/bin")
_PATH_SETTING = re.compile(r"\bPATH=(.*)")
_VARIABLE = re.compile(r"\$(?:\{(\w+)\}|(\w+))")
_INTERPRETER = re.compile(r"(?:ba|z|da)?sh|node|bun|deno|python[\d.]*|ruby|perl|php")
_SCRIPT = re.compile(r"\.(?:sh|bash|[cm]?js|ts|py|rb|pl|php)$")
_NAMED_PATH = re.compile(r"((?:\bsource|(?<!\S)\.) +)?(?<![\w./}-])((?:~|\$\w+|\$\{\w+\})?/[\w./-]+)")
_SYSTEM = ("/usr/bin/", "/bin/")
_BUILT_IN = frozenset(
    (":", "echo", "printf", "exit", "true", "false", "set", "read", "wait", "trap", "umask", "unset", "pwd", "kill")
)
# After one of these, what the line runs or where it looks is not written in the line.
_BEYOND_US = frozenset(
    ("test", "[", "[[", "command", "which", "type", "hash", "cd", "pushd", ".", "source", "eval", "export", "alias")
)
_SHELL_LOGIC = re.compile(r"\|\||\bPATH=|\(\)|\b(?:if|for|while|until|case|function)\s")


def expand(word: str, variables: Mapping[str, str]) -> str:
    """Variables that we do not know stay as they are."""
    word = "$HOME" + word[1:] if word.startswith("~/") else word
    return _VARIABLE.sub(lambda found: variables.get(found[1] or found[2], found[0]), word)


def commands_in(line: str) -> list[list[str]]:
    try:
        return [[word.text for word in unwrapped(command.words)] for command in Script(line).commands if command.words]
    except TooDeepError:
        return []


def scripts_in(texts: Iterable[str], variables: Mapping[str, str]) -> Iterator[str]:
    """The paths of the programs and scripts that these command lines, or words of one, start."""
    for words in (words for text in texts for words in ([text], *commands_in(text))):
        paths = (expand(word, variables) for word in (*words[:1], *filter(_SCRIPT.search, words[1:])))
        yield from (path for path in paths if os.path.isabs(path) and os.path.isfile(path))


def loaded_by(script: str, text: str, variables: Mapping[str, str]) -> list[str]:
    """The code that a script seems to load or start: beside it, or by a path from the home or another variable."""
    found = loaded_beside(os.path.realpath(script), text)
    for is_sourced, word in _NAMED_PATH.findall(text.replace('"', "")):
        path = os.path.normpath(expand(word, variables))
        is_ours_to_read = os.path.isabs(path) and not path.startswith(_SYSTEM) and not is_credential_file(path)
        if (
            is_ours_to_read
            and os.path.isfile(path)
            and (is_sourced or _SCRIPT.search(path) or os.access(path, os.X_OK))
        ):
            found.append(path)
    return list(dict.fromkeys(found))


class Programs:
    def __init__(self, home: str, extra_path: Iterable[str]) -> None:
        self._home = home
        self._extra_path = list(extra_path)
        self._installed: dict[str, bool] = {}

    def of_line(self, line: str, folder: str, variables: Mapping[str, str]) -> Iterator[Reason]:
        """A line with conditions may be written to cope without its program, so it is not judged."""
        if _SHELL_LOGIC.search(line):
            return
        for words in commands_in(line):
            if words[0] in _BEYOND_US:
                return
            program, *arguments = (expand(word, variables) for word in words[words[0] == "exec" :] or [":"])
            if program not in _BUILT_IN and "=" not in program:
                yield from self.of_words([program, *arguments], folder)

    def of_words(self, words: Sequence[str], folder: str, own_path: str = "") -> Iterator[Reason]:
        """`folder` is where relative paths start, or empty if that is only known at run time."""
        program = words[0]
        if "/" in program:
            yield from _of_file(program, folder, must_execute=True)
        elif _is_literal(program) and not self._is_installed(program) and not shutil.which(program, path=own_path):
            yield NOT_ON_PATH.saying(name=mask(program, "command"))
        if _INTERPRETER.fullmatch(os.path.basename(program)) and words[1:] and _SCRIPT.search(words[1]):
            yield from _of_file(words[1], folder, must_execute=False)

    def _is_installed(self, name: str) -> bool:
        if name not in self._installed:
            # WSL adds Windows' programs to the PATH of a terminal only.
            self._installed[name] = name.endswith(".exe") or bool(shutil.which(name, path=self._path))
        return self._installed[name]

    @cached_property
    def _path(self) -> str:
        """As near to the PATH of the user's terminal as we get without running a profile."""
        folders = [*self._extra_path, *program_folders(self._home), *_IN_SYSTEM]
        folders += [folder for pattern in _IN_HOME for folder in glob.glob(f"{glob.escape(self._home)}/{pattern}")]
        for lines in Profiles(self._home).lines.values():
            for value in _PATH_SETTING.findall("\n".join(lines)):
                folders += [expand(it, {"HOME": self._home}) for it in re.sub("[\"']", "", value).split(":")]
        return os.pathsep.join(folder for folder in dict.fromkeys(folders) if os.path.isabs(folder))


def _is_literal(word: str) -> bool:
    return not re.search(r"[$`*?\0]", word)


def _of_file(word: str, folder: str, *, must_execute: bool) -> Iterator[Reason]:
    path = os.path.join(folder, word)
    if not (_is_literal(word) and os.path.isabs(path)):
        return
    # A whole command line written as the program can hold a token.
    shown = path if _SCRIPT.search(word) and " -" not in word else os.path.join(folder, mask(word, "command"))
    if not os.path.isfile(path):
        yield NO_SUCH_FILE.saying(path=shown)
    elif must_execute and not os.access(path, os.X_OK):
        yield NOT_EXECUTABLE.saying(path=shown)
