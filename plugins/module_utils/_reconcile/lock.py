"""One run at a time per home."""

from __future__ import annotations

import fcntl
import os
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

from .._base.errors import MigrationError
from .._base.files import describe
from .nodes import status_of

WAIT_SECONDS = 300
LOCK_FILE = ".agy-migrate.lock"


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


@contextmanager
def locked_for_other_hosts(home: str) -> Iterator[None]:
    """Over NFS, a lock on a folder is known to one host only. One on a file, open for writing, reaches the server."""
    path = f"{home}/{LOCK_FILE}"
    with ExitStack() as stack:
        # A home that takes no new file fails later, where it matters, and with the path in question.
        with suppress(OSError):
            while True:
                descriptor = os.open(path, os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW, 0o600)
                stack.callback(os.close, descriptor)
                _wait(home, descriptor, fcntl.LOCK_EX)
                # Whoever had it before has deleted it, and a third run may have made a new one.
                if (status := status_of(path)) and os.path.samestat(status, os.fstat(descriptor)):
                    stack.callback(_delete, path)
                    break
        yield


def _delete(path: str) -> None:
    with suppress(OSError):
        os.unlink(path)
