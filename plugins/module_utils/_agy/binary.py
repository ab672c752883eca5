"""Finds the agy program, and asks it for its version."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
import tempfile

Version = tuple[int, ...]

_VERSION = re.compile(r"(\d+)\.(\d+)(?:\.(\d+))?")
_VERSION_TIMEOUT_SECONDS = 10


def find_agy(home: str, explicit_path: str | None) -> str | None:
    """sudo and SSH reset PATH, so the usual install folders are searched too."""
    usual = [f"{home}/.local/bin", f"{home}/bin", "/opt/homebrew/bin", "/usr/local/bin"]
    folders = [folder for folder in (*os.get_exec_path(), *usual) if os.path.isabs(folder)]
    return shutil.which(explicit_path or "agy", path=os.pathsep.join(folders))


def parse_version(text: str) -> Version | None:
    found = _VERSION.search(text)
    return tuple(int(number or 0) for number in found.groups()) if found else None


def installed_version(program: str) -> Version | None:
    """agy may write files whenever it starts, so it gets a throwaway home: a dry run must leave the real one alone."""
    try:
        with tempfile.TemporaryDirectory() as home:
            answer = subprocess.run(
                [program, "--version"],
                stdin=subprocess.DEVNULL,
                capture_output=True,
                cwd=home,
                env={"HOME": home, "PATH": os.pathsep.join(os.get_exec_path())},
                timeout=_VERSION_TIMEOUT_SECONDS,
                check=False,
            )
    except (OSError, subprocess.TimeoutExpired):
        return None
    return parse_version(answer.stdout.decode(errors="replace"))
