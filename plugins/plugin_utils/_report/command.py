"""The command to type next, made from the one that was typed."""

from __future__ import annotations

import json
import os
import re
import shlex
import shutil
from collections.abc import Container, Sequence
from contextlib import suppress

from ...module_utils._report.console import Commands
from ...module_utils._report.names import PREFIX, RETRY

_CHECK_AMONG_FLAGS = re.compile(r"-[bCDkKv]+")
_OUR_PLAYBOOK = re.compile(r"(?<![^/])migrate(?=\.yml$)|(?<=^devfleet\.antigravity\.)migrate$")
# The servers and settings that a policy gives everyone.
_MAY_HOLD_TOKENS = re.compile(r"""\b(?:mcp_servers|settings)\\?["']?\s*:""")
_STATE = re.compile(r"agy_migrate_state=\w+")
_LIMIT = ("-l", "--limit")
_OWN_ASSIGNMENT = re.compile(r"(?:-e|--extra-vars=)?agy_migrate_\w+=\S*")
_PLAIN_OPTION = re.compile(r"--(?:inventory|limit|tags|skip-tags|user|forks|become-user)=\S*")


def next_commands(argv: Sequence[str], unset: Container[str] = ()) -> Commands:
    verify = [_OUR_PLAYBOOK.sub("verify", word) for word in argv]
    is_ours = verify != list(argv)
    # The state means nothing to a health check.
    states = {place for place, word in enumerate(verify) if _STATE.fullmatch(word) and verify[place - 1] == "-e"}
    verify = [word for place, word in enumerate(verify) if not {place, place + 1} & states]
    return Commands(
        apply=command_line(argv),
        undo=command_line(argv, "-e", f"{PREFIX}state=absent"),
        verify=command_line(verify) if is_ours else "verify.yml",
        opt_ins=unset,
        apply_with=lambda names: command_line(argv, *(word for it in names for word in ("-e", f"{PREFIX}{it}=true"))),
    )


def command_line(argv: Sequence[str], *added: str) -> str:
    """Without --check. Other variables than ours may be passwords, so they are not repeated."""
    words = [_shown(word) for word in map(_without_check, argv[1:]) if word]
    command = " ".join([shlex.quote(_program(argv[0])), *words, *map(shlex.quote, added)])
    return f"(cd {shlex.quote(os.getcwd())} && {command})" if _was_started_elsewhere(argv) else command


def _program(path: str) -> str:
    """make puts its own Ansible on a PATH that the user's shell does not have."""
    name = os.path.basename(path)
    found = None if "MAKELEVEL" in os.environ else shutil.which(name)
    return name if found and os.path.realpath(found) == os.path.realpath(path) else path


def _was_started_elsewhere(argv: Sequence[str]) -> bool:
    """As by ansible-pull, which changes to its checkout. Under a timer no shell has set PWD, but its flags tell."""
    if "PWD" not in os.environ:
        return list(argv[1:3]) == ["-c", "local"]
    return os.path.realpath(os.environ["PWD"]) != os.getcwd()


def retry_command(argv: Sequence[str], folder: str | None, *, check_mode: bool) -> str:
    """The retry of a dry run is a dry run."""
    check = ["--check"] if check_mode else []
    if not folder:
        return command_line(argv, *check)
    kept = [word for before, word in zip(["", *argv], argv) if before not in _LIMIT and not word.startswith(_LIMIT)]
    return command_line(kept, *check, "--limit", f"@{folder}/{RETRY}")


def _without_check(word: str) -> str:
    if _CHECK_AMONG_FLAGS.fullmatch(word):
        return word.replace("C", "").removesuffix("-")
    return "" if word == "--check" else word


def _shown(word: str) -> str:
    if _MAY_HOLD_TOKENS.search(word):
        return "<as before>"
    with suppress(ValueError):
        if isinstance(values := json.loads(word), dict) and all(name.startswith(PREFIX) for name in values):
            return shlex.quote(word)
    is_harmless = all(_OWN_ASSIGNMENT.fullmatch(part) or _PLAIN_OPTION.fullmatch(part) for part in word.split())
    return shlex.quote(word) if is_harmless or not re.search(r"[={\[]", word) else "<as before>"
