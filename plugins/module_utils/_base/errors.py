"""The errors that we raise on purpose."""

from __future__ import annotations


class MigrationError(Exception):
    """Fails the host. The message names the file, what is wrong with it and what to do next."""


class MissingLibraryError(MigrationError):
    def __init__(self, library: str, purpose: str) -> None:
        super().__init__(f"The Python library {library} is needed {purpose}.")
        self.library = library
        self.purpose = purpose


class UnreadableError(MigrationError):
    """A file that exists but cannot be used. Callers that can go on without it turn this into a finding."""

    def __init__(self, path: str, problem: str) -> None:
        super().__init__(f"{path}: {problem}. Fix the file or move it aside, then run again.")
        self.path = path
        self.problem = problem
