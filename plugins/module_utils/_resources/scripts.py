"""The scripts that we install on the host, for the resources that need them."""

from __future__ import annotations

import sys

from .._agy import runtime
from .._reconcile.artifacts import Artifact, File, Scratch
from .context import Context


def scripts(context: Context) -> list[Artifact]:
    return context.once(_installed)


def _installed(context: Context) -> list[Artifact]:
    folder = context.paths.runtime
    files = [File(f"{folder}/{name}", content) for name, content in runtime.files(sys.executable).items()]
    return [*files, Scratch(f"{folder}/{runtime.SCRATCH}")]
