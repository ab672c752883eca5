"""Finds a host's Python as Ansible's discovery does, in as many round trips, but passes over Apple's stub."""

from __future__ import annotations

import re
import shlex
from collections.abc import Sequence

from ...module_utils._base.errors import MigrationError

# The stub lies beside xcode-select. Unless the developer tools are there to hand over to, it opens a dialog.
_SEARCH = """for name in {names}; do
  python=$(command -v "$name") || continue
  tools="${{python%/*}}/xcode-select"
  if [ -x "$tools" ] && ! {{ folder=$("$tools" -p 2>/dev/null) && [ -x "$folder/usr/bin/python3" ]; }}
  then echo "STUB $python"
  else echo "FOUND $python"; break
  fi
done"""


def search_command(names: Sequence[str]) -> str:
    return _SEARCH.format(names=shlex.join(names))


def found_python(output: str) -> str:
    answers = dict(re.findall(r"(FOUND|STUB) (/.*?)\r?$", output, re.MULTILINE))
    if "FOUND" in answers:
        return str(answers["FOUND"])
    otherwise = "or set ansible_python_interpreter to a Python 3.9 or newer that the host has."
    if "STUB" in answers:
        raise MigrationError(
            f"This Mac has no Python: {answers['STUB']} is only Apple's installer stub, and was not started. "
            f"Install the Command Line Tools (xcode-select --install), {otherwise}"
        )
    raise MigrationError(f"No Python was found on the host. Install python3, {otherwise} {output.strip()}".strip())
