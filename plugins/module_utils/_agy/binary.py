"""Finds the agy program and runs it."""

from __future__ import annotations

import os
import shutil
import signal
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from .._base.errors import MigrationError
from .._base.files import describe
from .versions import Version, parse_version

_VERSION_TIMEOUT_SECONDS = 10
_SECONDS_TO_STOP = 2
_NETWORK_VARIABLES = ("http_proxy", "https_proxy", "all_proxy", "no_proxy", "ssl_cert_file", "ssl_cert_dir")


class Answer(NamedTuple):
    # None if it ran out of time.
    status: int | None
    stdout: str
    stderr: str


def program_folders(home: str) -> list[str]:
    """sudo and SSH reset PATH, so the usual install folders are searched too."""
    usual = [f"{home}/.local/bin", f"{home}/bin", "/opt/homebrew/bin", "/usr/local/bin"]
    return [folder for folder in (*os.get_exec_path(), *usual) if os.path.isabs(folder)]


def find_agy(home: str, explicit_path: str | None) -> str | None:
    return shutil.which(explicit_path or "agy", path=os.pathsep.join(program_folders(home)))


def installed_version(program: str) -> Version | None:
    """agy may write files whenever it starts, so it gets a throwaway home: a dry run must leave the real one alone."""
    try:
        with tempfile.TemporaryDirectory() as home:
            return parse_version(run_apart([program, "--version"], home, _VERSION_TIMEOUT_SECONDS).stdout)
    except (OSError, MigrationError):
        return None


def run_apart(command: Sequence[str], throwaway_home: str, seconds: float) -> Answer:
    """Run with nothing in the environment that leads to the user's files or login."""
    network = {name: value for name, value in os.environ.items() if name.lower() in _NETWORK_VARIABLES}
    environment = {**network, "HOME": throwaway_home, "PATH": os.pathsep.join(os.get_exec_path())}
    return run(command, throwaway_home, environment, seconds)


def run(command: Sequence[str], folder: str, environment: Mapping[str, str], seconds: float) -> Answer:
    """Output goes to files: a server that agy leaves running would hold a pipe open, and us waiting."""
    with tempfile.TemporaryFile() as stdout, tempfile.TemporaryFile() as stderr:
        try:
            process = subprocess.Popen(
                command,
                stdin=subprocess.DEVNULL,
                stdout=stdout,
                stderr=stderr,
                cwd=folder,
                env={**environment, "AGY_CLI_DISABLE_AUTO_UPDATE": "true"},
                start_new_session=True,
            )
        except OSError as error:
            raise MigrationError(f"{command[0]} cannot be started: {describe(error)}.") from error
        try:
            status = process.wait(seconds)
        except subprocess.TimeoutExpired:
            status = None
        finally:
            if process.returncode is None:
                _stop(process)
        stdout.seek(0)
        stderr.seek(0)
        return Answer(status, stdout.read().decode(errors="replace"), stderr.read().decode(errors="replace"))


def _stop(process: subprocess.Popen[bytes]) -> None:
    """End it with all that it started, politely first."""
    for number in (signal.SIGTERM, signal.SIGKILL):
        with suppress(ProcessLookupError, PermissionError, subprocess.TimeoutExpired):
            os.killpg(process.pid, number)
            process.wait(_SECONDS_TO_STOP)
