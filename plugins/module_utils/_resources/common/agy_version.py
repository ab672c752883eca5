"""The version of the host's agy."""

from __future__ import annotations

from ..._agy.binary import find_agy, installed_version
from ..._agy.versions import Version, parse_version
from .context import Context


def agy_version(context: Context) -> tuple[Version | None, bool]:
    """The version, if it is known, and whether agy is installed."""
    options = context.options
    program = None if options.agy_version else find_agy(options.home, options.agy_path)
    return installed_version(program) if program else parse_version(options.agy_version or ""), bool(program)
