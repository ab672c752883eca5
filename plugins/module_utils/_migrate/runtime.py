"""The scripts that we install on the host, for the items that need them."""

from __future__ import annotations

import os
import sys
from contextlib import suppress

from .._agy import runtime
from .._agy.paths import Paths
from .._base.errors import UnreadableError
from .._base.files import read_text
from .._model.artifacts import Artifact, File, Scratch


def runtime_files(paths: Paths) -> list[Artifact]:
    files = [File(f"{paths.runtime}/{name}", content) for name, content in runtime.files(_python_hint(paths)).items()]
    return [Scratch(f"{paths.runtime}/{runtime.SCRATCH}"), *files]


def _python_hint(paths: Paths) -> str:
    """Any Python will do, so a run under another one has nothing to change."""
    with suppress(UnreadableError):
        earlier = (read_text(f"{paths.runtime}/{runtime.HINT}") or "").removesuffix("\n")
        if os.path.isabs(earlier) and os.path.isfile(earlier):
            return earlier
    return sys.executable
