"""What every resource works from."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any, TypeVar, Union

from .._agy.paths import Paths
from .._findings import Finding
from .._git import Repositories
from .._options import Options
from .._reconcile.artifacts import Item, Key
from .._reconcile.ledger import Ledger
from .._sources.setup import Setup

T = TypeVar("T")


# A resource yields an Item for what should exist, and a bare Finding for what should not.
Wishes = Iterable[Union[Item, Finding]]


class Context:
    def __init__(self, options: Options, ledger: Ledger) -> None:
        self.options = options
        self.paths = Paths(options.home)
        self.repositories = Repositories()
        self.setup = Setup(options, self.repositories)
        # Read-only here: what earlier runs wrote.
        self.ledger = ledger
        # More for the module's result, by key.
        self.returned: dict[str, Any] = {}
        # What an earlier run wrote and the policy now forbids. It goes even if this run lacks the opt-in that added it.
        self.revoked: set[Key] = set()
        # The notes that a first plan could not place.
        self.refused_notes: set[str] = set()
        self._answers: dict[tuple[Any, ...], Any] = {}

    def once(self, work: Callable[..., T], *arguments: Any) -> T:
        """`work(context, *arguments)`, done once in a run however many resources ask."""
        key = (work, *arguments)
        if key not in self._answers:
            self._answers[key] = work(self, *arguments)
        answer: T = self._answers[key]
        return answer


Resource = Callable[[Context], Wishes]
