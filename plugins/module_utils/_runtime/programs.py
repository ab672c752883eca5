"""Turning this process into another program."""

from __future__ import annotations

import _signal  # type: ignore[import-not-found]  # The signal module adds only slow imports to it.
import os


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
