"""Runs hook commands side by side, each with its input and time limit. `subprocess` is too slow to import."""

from __future__ import annotations

import os
import select
import time

from ..programs import become

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

_SIGKILL = 9
_NOT_STARTED = 127
_CHUNK = 65536
_MOST_OUTPUT = 16 * 1024 * 1024
# How long to go on reading after a command has ended, if something that it started still holds its output open.
_LINGER_SECONDS = 0.1


class Process:
    """`work` runs in it and gives its exit status. After the wait, `status` is None only if it ran out of time."""

    def __init__(self, work: Callable[[], int], folder: str, stdin: bytes, seconds: float):
        (child_in, stdin_pipe), (stdout, child_out), (stderr, child_err) = os.pipe(), os.pipe(), os.pipe()
        self._pid = os.fork()
        if self._pid == 0:
            _start(work, folder, (child_in, child_out, child_err))
        for descriptor in (child_in, child_out, child_err):
            os.close(descriptor)
        os.set_blocking(stdin_pipe, False)
        self._unsent = memoryview(stdin)
        self._received = {stdout: bytearray(), stderr: bytearray()}
        self._deadline = time.monotonic() + seconds
        self.reading = [stdout, stderr]
        self.writing = [stdin_pipe]
        self.status: int | None = None

    def output(self) -> tuple[str, str]:
        stdout, stderr = (data.decode(errors="replace").strip() for data in self._received.values())
        return stdout, stderr

    def advance(self, ready: set[int]) -> bool:
        """Moves what data it can. Returns whether there is more to wait for."""
        if ready.intersection(self.writing):
            self._send()
        for descriptor in ready.intersection(self.reading):
            chunk = os.read(descriptor, _CHUNK)
            if not chunk:
                self.reading.remove(descriptor)
            elif len(self._received[descriptor]) < _MOST_OUTPUT:
                self._received[descriptor] += chunk
        if self.status is None:
            ended, status = os.waitpid(self._pid, os.WNOHANG)
            if ended:
                self.status = os.waitstatus_to_exitcode(status)
                self._deadline = time.monotonic() + _LINGER_SECONDS
        if time.monotonic() < self._deadline:
            return self.status is None or bool(self.reading)
        if self.status is None:
            self._kill()
        return False

    def _send(self) -> None:
        try:
            self._unsent = self._unsent[os.write(self.writing[0], self._unsent[:_CHUNK]) :]
        except BlockingIOError:
            return
        except BrokenPipeError:  # A hook need not read its input.
            self._unsent = memoryview(b"")
        if not self._unsent:
            os.close(self.writing.pop())

    def _kill(self) -> None:
        try:
            os.killpg(self._pid, _SIGKILL)
        except OSError:  # It has not got as far as making its own group.
            os.kill(self._pid, _SIGKILL)


def wait(processes: list[Process]) -> None:
    started = time.monotonic()
    while processes:
        reading = [descriptor for process in processes for descriptor in process.reading]
        writing = [descriptor for process in processes for descriptor in process.writing]
        # A process's end wakes nobody, so look again soon, and less often the longer it takes.
        pause = min(0.05, 0.0002 + (time.monotonic() - started) / 20)
        readable, writable, _failed = select.select(reading, writing, [], pause)
        ready = {*readable, *writable}
        processes = [process for process in processes if process.advance(ready)]


def detach() -> bool:
    """Forks. True in the copy, which agy neither waits for nor hears."""
    if os.fork():
        return False
    os.setsid()
    nowhere = os.open(os.devnull, os.O_RDWR)
    for descriptor in range(3):
        os.dup2(nowhere, descriptor)
    return True


def execute(arguments: list[str], environment: dict[str, str]) -> int:
    os.write(2, os.fsencode(f"{arguments[0]}: {become(arguments, environment)}"))
    return _NOT_STARTED


def _start(work: Callable[[], int], folder: str, streams: tuple[int, int, int]) -> None:
    status = _NOT_STARTED
    try:
        # A session of its own takes away the terminal, and lets a timeout end all that the command started.
        os.setsid()
        for number, descriptor in enumerate(streams):
            os.dup2(descriptor, number)
        os.chdir(folder)
        # The other commands' input would never end while this process held it open.
        os.closerange(3, max(streams) + 1)
        status = work()
    finally:
        os._exit(status)
