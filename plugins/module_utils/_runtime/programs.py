"""Turning this process into another program, and finding the one that started it."""

from __future__ import annotations

import _signal  # type: ignore[import-not-found]  # The signal module adds only slow imports to it.
import os
import sys


def become(arguments: list[str], environment: dict[str, str]) -> str:
    """Returns only if the program cannot start, with the cause. That names no argument, since one may be a secret."""
    # Python ignores these two, and the program would inherit that.
    _signal.signal(_signal.SIGPIPE, _signal.SIG_DFL)
    _signal.signal(_signal.SIGXFSZ, _signal.SIG_DFL)
    try:
        os.execvpe(arguments[0], arguments, environment)
    except OSError as error:
        return str(error.strerror)
    except ValueError as error:
        return str(error)


def folder_of_agy() -> str:
    """Empty if it cannot be told. agy starts us in a folder of its own choice, through shells that stay there."""
    try:
        process, here = os.getppid(), os.getcwd()
        while (found := parent_and_folder(process))[1] == here:
            process = found[0]
    except (OSError, ValueError, LookupError):
        return ""
    return found[1] if os.path.isdir(found[1]) else ""


def parent_and_folder(process: int) -> tuple[int, str]:
    if sys.platform != "darwin":
        with open(f"/proc/{process}/stat", "rb") as status:
            return int(status.read().rpartition(b")")[2].split()[1]), os.readlink(f"/proc/{process}/cwd")
    import subprocess  # Slow to import.

    listed = subprocess.run(["/usr/sbin/lsof", "-a", f"-p{process}", "-dcwd", "-FRn"], capture_output=True, check=False)
    fields = {line[:1]: line[1:] for line in os.fsdecode(listed.stdout).split("\n")}
    return int(fields["R"]), fields["n"]
