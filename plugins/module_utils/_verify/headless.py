"""One turn of agy's print mode, as the user and with the user's login."""

from __future__ import annotations

import os
import re
import tempfile
from collections.abc import Sequence
from typing import Any, NamedTuple

from .._agy import binary, output
from .._agy.versions import features
from .._base.errors import MigrationError
from .._model.options import Options

_LISTING_SECONDS = 60
# agy's own limit is five minutes unless it is told another. Ours comes first, so that we know the cause.
_SPARE_SECONDS = 30
_NO_SUCH_CONVERSATION = re.compile(r'conversation "[^"\n]*" not found')
_LOG_IN = "Run agy once in a terminal as this user and sign in. Over SSH or sudo, its keyring must be unlocked."


class Request(NamedTuple):
    prompt: str
    folder: str
    timeout: int
    model: str | None = None
    project: str | None = None
    add_dirs: Sequence[str] = ()
    continue_last: bool = False
    conversation: str | None = None


class Turn(NamedTuple):
    answer: str
    stderr: str
    status: int | None
    log: output.Log
    conversation: str | None = None

    def as_result(self) -> dict[str, Any]:
        return {
            "answer": self.answer,
            "conversation": self.conversation,
            "stderr": self.stderr,
            "rc": self.status,
            "timed_out": self.status is None,
            "logged_in": self.log.logged_in,
        }


class TurnError(MigrationError):
    """agy was started, and gave no usable answer."""

    def __init__(self, message: str, turn: Turn) -> None:
        super().__init__(message)
        self.turn = turn


class Agy:
    def __init__(self, options: Options) -> None:
        program = binary.find_agy(options.home, options.agy_path)
        if program is None:
            where = f"at {options.agy_path}" if options.agy_path else "on PATH or in the usual install folders"
            raise MigrationError(f"There is no agy program {where}. Install agy, or name it in agy_path.")
        self.program = program
        self._features = features(binary.installed_version(program))
        self._home = options.home
        # The servers and hooks that agy starts are looked up on this PATH too.
        path = os.pathsep.join(dict.fromkeys(binary.program_folders(options.home)))
        self._environment = {**os.environ, "HOME": options.home_as_given, "PATH": path}

    def run(self, arguments: Sequence[str], folder: str, seconds: int) -> binary.Answer:
        if any("\0" in argument for argument in arguments):
            raise MigrationError("The prompt or another option holds a NUL character, which no program can be given.")
        return binary.run([self.program, *arguments], folder, {**self._environment, "PWD": folder}, seconds)

    def _check_model(self, model: str, timeout: int) -> None:
        """Older versions would silently use the default in place of a model that they do not know."""
        answer = self.run(["models"], self._home, min(timeout, _LISTING_SECONDS))
        offered = output.models(answer.stdout) if answer.status == 0 else []
        if not offered:
            raise MigrationError(
                f"`agy models` listed nothing, so the model cannot be checked. agy may be offline or not logged in. "
                f"{_LOG_IN}"
            )
        takes_base = self._features.takes_base_models
        if not any(model in each or (takes_base and model in each.base_names) for each in offered):
            names = ", ".join(each.id if each.id == each.name else f"{each.id} ({each.name})" for each in offered)
            raise MigrationError(f"agy has no model {model!r}. It has: {names}.")

    def ask(self, request: Request, *, check_model: bool = True) -> Turn:
        _validate(request)
        if request.model and check_model:
            self._check_model(request.model, request.timeout)
        with tempfile.TemporaryDirectory(prefix="agy-prompt-") as scratch:
            log = f"{scratch}/agy.log"
            as_json = ["--output-format", "json"] if self._features.prints_json else []
            answer = self.run(["--log-file", log, *as_json, *_arguments(request)], request.folder, request.timeout)
            printed, conversation = output.reply(answer.stdout) if as_json else (answer.stdout, None)
            said = printed.rstrip() or answer.stderr.strip()
            turn = Turn(said, answer.stderr.strip(), answer.status, output.read_log(log), conversation)
        if problem := _problem(request, turn, printed=bool(printed.strip())):
            raise TurnError(problem, turn)
        return turn


def _validate(request: Request) -> None:
    if not request.prompt.strip():
        raise MigrationError("The prompt is empty.")
    if request.timeout < 1:
        raise MigrationError("timeout is a number of seconds, and at least 1.")
    if request.continue_last and request.conversation:
        raise MigrationError("Give continue_last or conversation, not both.")
    for folder in (request.folder, *request.add_dirs):
        if not os.path.isdir(folder):
            raise MigrationError(f"{folder} is not a folder. Check chdir and add_dirs.")


def _arguments(request: Request) -> list[str]:
    flags = [
        ("--print-timeout", f"{request.timeout + _SPARE_SECONDS}s"),
        ("--model", request.model),
        ("--project", request.project),
        ("--conversation", request.conversation),
        *(("--add-dir", folder) for folder in request.add_dirs),
        ("-p", request.prompt),
    ]
    arguments = ["--continue"] if request.continue_last else []
    for flag, value in flags:
        if value:
            # Standing alone, a value with a leading dash could be taken for a flag.
            arguments += [f"{flag}={value}"] if value.startswith("-") else [flag, value]
    return arguments


def _problem(request: Request, turn: Turn, *, printed: bool) -> str:
    # With an API key there is an answer but no OAuth line, so the log only explains a failure.
    logged_out = turn.log.logged_in is False
    if turn.status is None:
        stopped = f"agy did not answer within {request.timeout} seconds, and was stopped."
        if turn.log.logged_in:
            return f"{stopped} It is logged in, so raise timeout."
        return f"{stopped} It {'is not' if logged_out else 'may not be'} logged in, and waits for a browser. {_LOG_IN}"
    hint = f" Its log shows that it is not logged in. {_LOG_IN}" if logged_out else ""
    if turn.status:
        return f"agy ended with status {turn.status}.{hint}"
    if not turn.answer or (logged_out and not printed):
        return "agy ended without an answer." + (hint or " Print mode refuses a tool that needs approval.")
    if request.conversation and _NO_SUCH_CONVERSATION.search(turn.stderr):
        return f"agy has no conversation {request.conversation}, and answered in a new one. Check the id."
    return ""
