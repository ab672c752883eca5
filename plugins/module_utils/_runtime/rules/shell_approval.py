"""Whether allow rules cover a command line. Where Claude Code might ask, the answer is no."""

from __future__ import annotations

import os

from . import names, plain, shell_files, wildcards, wrappers
from .shell import patterns
from .syntax import Script

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from .plain import PlainCommand
    from .syntax import Word
    from .workspace import Workspace

# No rule approves these: they run their arguments, or change what the shell's later commands mean.
_NEVER = (
    "source . eval exec trap alias unalias hash enable bind complete compgen fc let mapfile readarray coproc declare"
    " typeset local readonly export unset set shopt read getopts pushd popd builtin command noglob nocorrect emulate"
    " zmodload autoload watch setsid flock ionice taskset chrt strace ltrace unshare nsenter script jobs"
)
# With one of these in an argument, a program runs others or opens files that its operands do not name.
_DANGERS = {
    "find": ("-exec", "-ok", "-delete", "-fprint", "-fls", "-files0"),
    **dict.fromkeys(
        ("awk", "gawk", "mawk", "nawk"), ("system", "getline", "|", ">", "@", "-e", "-f", "-i", "-l", "-E", "--source")
    ),
    "jq": ("-f", "-L", "file", "system", "include", "import", "env", "ENV", "--run-tests", "--library-path"),
    "printf": ("-v", "%n"),
    "test": ("-v", "-R", "-t", "[", "-eq", "-ne", "-lt", "-le", "-gt", "-ge"),
}
_HARMLESS_VARIABLES = ("CI", "NODE_ENV", "LANG", "LC_ALL", "TZ", "NO_COLOR", "RUST_BACKTRACE", "PYTHONUNBUFFERED")
# Claude Code needs no rule for these, with just these options, so they may stand beside an approved command.
_FILTERS = {
    "head": "-n -c",
    "tail": "-n -c -f",
    "wc": "-l -w -c",
    "sort": "-n -r -u",
    "uniq": "-c",
    "grep": "-i -v -n -c -E -F -w -o -q",
    "cut": "-d -f -c",
    "ls": "-l -a -la",
    **dict.fromkeys(("cat", "tac", "nl", "rev", "fold", "md5sum", "sha256sum", "pwd", "true", "echo"), ""),
}


def approves(
    specifiers: list[str | None],
    line: str,
    folder: str,
    home: str,
    workspace: Workspace,
    may_edit: Callable[[str], bool],
) -> bool:
    """A specifier of None is the blanket rule. Under any other, a file that is written needs an Edit rule too."""
    if None in specifiers:
        return _is_readable(line) and not changes_protected(line, folder, home, workspace)
    commands = plain.commands(line)
    if commands is None or not all(_is_literal(it.words) for it in commands):
        return False
    if changes_protected(line, folder, home, workspace) or not _stays_in_bounds(commands, folder, home, workspace):
        return False
    if not all(may_edit(shell_files.located(file, folder, home)) for it in commands for file in it.outputs):
        return False
    ways = [pieces for specifier in specifiers for pieces in patterns(specifier or "")]
    if any(patterns(specifier or "") == [[line.strip()]] for specifier in specifiers):
        return True
    covered = [_is_covered(command, ways) for command in commands]
    is_bare = all(_is_bare(command.words) and not command.is_in_loop for command in commands)
    if not (is_bare and line.isascii()) or set(line.strip()) & set("\n~\\"):
        # In such a line Claude Code wants a rule even for a harmless command.
        return all(covered)
    return any(covered) and all(yes or _needs_no_rule(it.words) for yes, it in zip(covered, commands))


def _is_readable(line: str) -> bool:
    """Whether we can tell which programs the line runs, and so which deny rules and protected files it touches."""
    script = Script(line)
    runs = [it.words for it in script.commands if not all(map(wrappers.assigned, it.words))]
    for words in runs:
        program, *arguments = wrappers.unwrapped(words)
        if set(program.written) & set("$`{*?") or wrappers.inner_lines(words) or program.text == "eval":
            return False
        removes = wrappers.program_of(program) in ("rm", "rmdir")
        if any((it.is_glob and ".." in it.text) or (removes and not it.text.strip("./")) for it in arguments):
            return False
        if wrappers.program_of(program).endswith("sh") and any("rm " in it.text for it in arguments):
            return False
    return script.complete and bool(runs) and not script.defers and "".join(line.split()).isprintable()


def changes_protected(line: str, folder: str, home: str, workspace: Workspace) -> bool:
    """Claude Code asks about this even when a hook or the blanket rule allows it."""
    script = Script(line)
    # To Claude Code any sed may write.
    has_sed = any(wrappers.program_of(word) == "sed" for command in script.commands for word in command.words)
    accesses = shell_files.accessed(script, folder, home)
    changed = [path for access, path in accesses if has_sed or access == shell_files.CHANGE]
    return any(path != os.devnull and workspace.is_protected(path) for path in changed)


def _is_covered(command: PlainCommand, ways: list[list[str]]) -> bool:
    texts = [" ".join(word.written for word in words) for words in (command.words, _stripped(command.words))]
    return command.is_evenly_spaced and any(wildcards.fits(pieces, text) for pieces in ways for text in texts)


def _stripped(words: list[Word]) -> list[Word]:
    """Without the variables and wrappers that an allow rule looks through."""
    while words and wrappers.assigned(words[0]) in _HARMLESS_VARIABLES and _has_plain_value(words[0]):
        words = words[1:]
    written = [word.written for word in words[:2]]
    if len(words) > 2 and written[0] == "timeout" and written[1].removesuffix("s").removesuffix("m").isdecimal():
        return words[2:]
    if len(words) > 2 and written[0] == "stdbuf" and written[1] in ("-oL", "-o0"):
        return words[2:]
    return words[1:] if len(words) > 1 and written[0] in ("time", "nice", "nohup") else words


def _is_bare(words: list[Word]) -> bool:
    layers = len(wrappers.starts(words))
    return layers == 1 or (layers == 2 and words[0].written in ("timeout", "nice", "nohup"))


def _has_plain_value(assignment: Word) -> bool:
    value = assignment.written.partition("=")[2]
    return bool(value) and names.is_plain(value, also=".")


def _needs_no_rule(words: list[Word]) -> bool:
    program, *arguments = (word.text for word in words)
    options = {it for it in arguments if it.startswith("-")}
    if program in ("head", "tail"):
        options = {it for it in options if not it[1:].isdecimal()}
    elif program == "cut":
        options = {it[:2] for it in options}
    takes_operands = program not in ("pwd", "true", "uniq") or len(options) == len(arguments)
    is_known = program in _FILTERS and options <= set(_FILTERS[program].split()) and takes_operands
    is_literal = words[0].written == program and not any(word.is_glob or "\n" in word.text for word in words)
    return is_literal and (is_known or program == "cd")


def _stays_in_bounds(commands: list[PlainCommand], folder: str, home: str, workspace: Workspace) -> bool:
    """Claude Code makes these checks under any rule but the blanket one."""
    folders = [folder]
    for position, command in enumerate(commands):
        first, *arguments = wrappers.unwrapped(command.words)
        program = wrappers.program_of(first)
        files = [*command.inputs, *command.outputs]
        if any("/proc/" in word.text or _looks_like_zsh(word.text) for word in (*command.words, *files)):
            return False
        if any(map(_looks_like_code, command.documents)) or not _are_in_the_workspace(files, folder, home, workspace):
            return False
        if any(danger in word.text for danger in _DANGERS.get(program, ()) for word in arguments):
            return False
        if not all(_names_only_the_workspace(program, arguments, here, home, workspace) for here in folders):
            return False
        if program == "cd":
            if not all(it.is_only_words for it in commands):
                return False
            if position or len(arguments) != 1 or arguments[0].is_glob or arguments[0].text.startswith("-"):
                return False
            # The `cd` may fail, so what follows has to be harmless in both folders.
            folders.append(shell_files.located(arguments[0], folder, home))
        # Another folder may be another repository, with hooks of its own.
        elif len(folders) > 1 and (program == "git" or shell_files.changes_files(program)):
            return False
    return workspace.holds(folder) and not _forges_a_repository(commands)


def _looks_like_zsh(text: str) -> bool:
    """A named folder, or a range of numbers such as `<1-9>`. Claude Code asks even if it is quoted."""
    return "~[" in text or "<->" in "".join(it for it in text if not it.isdecimal())


def _looks_like_code(document: str) -> bool:
    """Claude Code asks about these wherever they stand in a line."""
    quotes_in_braces = any(set(part.partition("}")[0]) & set("'\"") for part in document.split("{")[1:])
    is_escaped = any(not after[:1].strip() for after in document.split("\\")[1:])
    words = document.replace(";", " ").replace("&", " ").replace("|", " ").split()
    names_a_program = any(word[0] == "=" and word[1:2].isidentifier() for word in words)
    return quotes_in_braces or is_escaped or names_a_program or _looks_like_zsh(document)


def _forges_a_repository(commands: list[PlainCommand]) -> bool:
    """git takes a folder with these names for a repository, and runs its hooks."""
    calls = [wrappers.unwrapped(command.words) for command in commands]
    programs = [wrappers.program_of(words[0]) for words in calls]
    changing = [words for it, words in zip(programs, calls) if it == "ln" or shell_files.changes_files(it)]
    changing += [command.outputs for command in commands]
    parts = {part for words in changing for word in words for part in word.text.lower().split("/")}
    return "git" in programs and not parts.isdisjoint(("head", "objects", "refs", "hooks"))


def _is_literal(words: list[Word]) -> bool:
    """Whether it is plain which program runs, and in what environment."""
    layers = [words[start:] for start in wrappers.starts(words)]
    if any(wrappers.program_of(it[0]) in _NEVER.split() for it in layers):
        return False
    if wrappers.inner_lines(words) or wrappers.assigned(layers[-1][0]) or any(it[0].is_glob for it in layers):
        return False
    looked_through = _stripped(words)
    is_run_elsewhere = any(it.text.startswith("-") for it in looked_through[: -len(layers[-1])])
    sets_others = any(wrappers.assigned(it[0]) not in ("", *_HARMLESS_VARIABLES) for it in layers)
    return not (is_run_elsewhere or sets_others)


def _names_only_the_workspace(program: str, arguments: list[Word], folder: str, home: str, area: Workspace) -> bool:
    """Any argument of a program that opens files may be a path, so each is checked as one."""
    if not shell_files.opens_files(program):
        return True
    changes = shell_files.changes_files(program)
    for word in arguments:
        is_option = word.text.startswith("-")
        if is_option and ("/" in word.text or ".." in word.text or "~" in word.text or program in ("cp", "mv")):
            return False
        if changes and (word.is_glob or (is_option and "=" in word.text)):
            return False
    return _are_in_the_workspace(arguments, folder, home, area)


def _are_in_the_workspace(files: list[Word], folder: str, home: str, area: Workspace) -> bool:
    for word in files:
        is_in_another_home = word.written.startswith("~") and not word.written.startswith("~/")
        # Where a `..` leads depends on the links before it.
        climbs_back = ".." in word.text.lstrip("./").split("/") or (word.is_glob and ".." in word.text)
        if is_in_another_home or climbs_back or not area.holds(shell_files.located(word, folder, home)):
            return False
    return True
