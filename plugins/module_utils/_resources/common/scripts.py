"""Reads the code that a handler runs, to see what it asks for. Nothing is executed."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from contextlib import suppress

from ..._base.errors import UnreadableError
from ..._base.files import MIB, read_bytes
from ..._base.secrets import is_credential_file
from ..._convert.hook_needs import Code
from ..._model.setup import Handler, Hooks
from ..._runtime.rules.syntax import Script, TooDeepError
from ..._runtime.rules.wrappers import unwrapped
from ..._sources.mentions import Mentions
from .context import Context

_MOST_FILES, _MOST_SHELLS = 40, 10
_SUFFIXES = ("", ".sh", ".bash", ".zsh", ".cmd", ".py", ".js", ".mjs", ".cjs", ".ts", ".rb", ".pl", ".jq")
_VARIABLE = re.compile(r"\$(?:\{(\w+)(?::?-[^}]*)?\}|(\w+))")
_SHELL = re.compile(r"(?:ba|z|da)?sh")
_INTERPRETER = re.compile(rf"{_SHELL.pattern}|node|bun|deno|tsx|uv|python[\d.]*|ruby|perl")
# These do with their input only what their arguments say.
_PLAIN = frozenset(
    (
        *(":", "[", "[[", "test", "true", "false", "exit", "echo", "printf", "cd", "set", "export", "read", "command"),
        *("jq", "grep", "sed", "awk", "cut", "tr", "head", "tail", "basename", "dirname", "date", "mkdir", "touch"),
        *("git", "sleep", "which", "osascript", "afplay", "say", "notify-send", "terminal-notifier"),
    )
)
# Through these, a script can hand its input to code that is somewhere else.
_HANDS_ON = re.compile(r"\b(?:npx|bunx|uvx|pipx|dlx|curl)\b|\bexec +[^\d<>]")
# A file beside a script: by its name, in a relative import of JavaScript's, or in an import of Python's.
_ENDING = r"(?:sh|bash|py|[cm]?js|ts|rb|jq)\b"
_FILE = re.compile(rf"""(?<![\w./-])[\w./-]{{1,200}}\.{_ENDING}|(?<=["'])\.\.?/[\w./-]+""")
_HAS_FILE = re.compile(rf"\.(?:/|{_ENDING})")
_MODULE = re.compile(r"^[ \t]*(?:from|import) +\.*([\w.]*)(?: +import +([\w, ]+))?", re.MULTILINE)


def code_of(context: Context, hooks: Hooks, handler: Handler) -> Code:
    if "command" not in handler.fields:
        return Code("", is_partial=True)
    mentions = context.once(_mentions, hooks.tool or ("codex" if hooks.is_from_codex else "claude"))
    given = [handler.fields["command"], *handler.fields.get("args", ())]
    commands = _opened(given) if "args" in handler.fields else _commands(given[0])
    named: list[str] = []
    gone: list[str] = []
    is_partial = not commands
    for words in commands:
        paths = [_located(context, hooks, mentions, word) for word in words]
        # A wrapper may be told the name of a script beside it.
        paths += [os.path.join(os.path.dirname(paths[0]), word) for word in words[1:]] if "/" in words[0] else []
        scripts = [path for path in paths if context.once(_text, path)]
        named += scripts
        # Once the folder is deleted, a hook that named a script in it still needs that.
        gone += [] if os.path.isdir(mentions.folder) else paths[: min(len(words), 2)]
        is_interpreter = bool(_INTERPRETER.fullmatch(os.path.basename(words[0])))
        is_inline = is_interpreter and not {"-c", "-e"}.isdisjoint(words) and not any(map(_FILE.search, words))
        is_partial |= not (words[0] in _PLAIN or paths[0] in scripts or is_inline or (is_interpreter and scripts))
    files = list(dict.fromkeys(named))
    for path in files:
        files += [it for it in context.once(_neighbours, path) if it not in files and len(files) < _MOST_FILES]
    text = "\n".join([*given, *(context.once(_text, path) for path in files)])
    is_partial = is_partial or len(files) >= _MOST_FILES or bool(_HANDS_ON.search(text))
    return Code(text, is_partial, sorted({path for path in (*named, *gone) if mentions.pattern.match(path)}))


def _mentions(context: Context, tool: str) -> Mentions:
    return Mentions(context.options, tool)


def _commands(line: str) -> list[list[str]]:
    try:
        commands = [unwrapped(command.words) for command in Script(line).commands if command.words]
    except TooDeepError:
        return [[line]]
    return [inner for words in commands if words for inner in _opened([word.text for word in words])]


def _opened(words: list[str]) -> list[list[str]]:
    is_shell = _SHELL.fullmatch(os.path.basename(words[0])) and words[1:2] in (["-c"], ["-lc"]) and words[2:]
    return _commands(words[2]) if is_shell and words[2].count(" -c ") < _MOST_SHELLS else [words]


def _located(context: Context, hooks: Hooks, mentions: Mentions, word: str) -> str:
    """A relative path stays so for a global hook, which runs in whichever project is open."""
    project = hooks.project.path if hooks.project else ""
    known = {**hooks.settings.get("env", {}), "HOME": context.options.home, "CLAUDE_PROJECT_DIR": project}
    word = mentions.pattern.sub(lambda found: mentions.folder if found["variable"] else found[0], word)
    word = _VARIABLE.sub(lambda found: known.get(found[1] or found[2]) or found[0], re.sub("^~/", "$HOME/", word))
    # A plugin's copy is not written yet.
    root = known.get("CLAUDE_PLUGIN_ROOT")
    return os.path.normpath(os.path.join(project, word.replace(root, hooks.origin) if root else word))


def _text(_context: Context, path: str) -> str:
    """Empty for anything but a script."""
    if os.path.isabs(path) and os.path.splitext(path)[1] in _SUFFIXES and not is_credential_file(path):
        with suppress(UnreadableError, ValueError):
            content = read_bytes(path, MIB) or b""
            return "" if b"\0" in content else content.decode(errors="replace")
    return ""


def _neighbours(context: Context, path: str) -> list[str]:
    return [it for it in loaded_beside(path, context.once(_text, path)) if context.once(_text, it)]


def loaded_beside(path: str, text: str) -> list[str]:
    """The files near a script that its text seems to load."""
    folder = os.path.dirname(path)
    starts = (folder, os.path.dirname(folder))
    names = dict.fromkeys(_names_in(text))
    candidates = dict.fromkeys(os.path.normpath(f"{start}/{name}") for name in names for start in starts)
    return list(filter(os.path.isfile, candidates))


def _names_in(text: str) -> Iterator[str]:
    # Trying each word of a script takes many times as long.
    lines = "\n".join(filter(_HAS_FILE.search, text.split("\n"))) if _HAS_FILE.search(text) else ""
    for name in _FILE.findall(lines):
        # What comes before its last steps may be a variable, or the home.
        yield from (name, "/".join(name.split("/")[-2:]), os.path.basename(name), f"{name}.js", f"{name}.ts")
    for module, members in _MODULE.findall(text) if "import " in text or "from " in text else ():
        # The top package may be the folder above the script.
        for path in (it.replace(".", "/") or "." for it in (module, module.partition(".")[2])):
            yield from (f"{path}.py", *(f"{path}/{it}.py" for it in ("__init__", *re.findall(r"\w+", members))))
