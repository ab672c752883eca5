"""One run at a time per home."""

from __future__ import annotations

import fcntl
import os
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from .._base.errors import MigrationError
from .._base.files import describe

WAIT_SECONDS = 300


@contextmanager
def locked(home: str, *, exclusive: bool) -> Iterator[None]:
    """Locks the home folder itself: there is no file to create in a dry run, or to go stale after a crash."""
    with ExitStack() as stack:
        try:
            descriptor = os.open(home, os.O_RDONLY)
            stack.callback(os.close, descriptor)
            _wait(home, descriptor, fcntl.LOCK_EX if exclusive else fcntl.LOCK_SH)
        except OSError as error:
            raise MigrationError(
                f"Cannot lock {home}: {describe(error)}. It must be readable, on a file system that has flock."
            ) from error
        yield


def _wait(home: str, descriptor: int, kind: int) -> None:
    deadline = time.monotonic() + WAIT_SECONDS
    while not _try_lock(descriptor, kind):
        if time.monotonic() > deadline:
            raise MigrationError(f"Another run has held {home} for {WAIT_SECONDS} seconds. Run again once it ends.")
        time.sleep(0.05)


def _try_lock(descriptor: int, kind: int) -> bool:
    try:
        fcntl.flock(descriptor, kind | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
