"""What every resource works from, and what it yields. A resource changes nothing."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeVar, Union

from ..._agy import admin
from ..._agy.paths import Paths
from ..._base.git import Repositories
from ..._model.artifacts import Item, Keep, Output
from ..._model.findings import Finding
from ..._model.history import History
from ..._model.options import Options
from ..._sources.setup import Setup

T = TypeVar("T")

# An Item for what should exist, and a bare Finding for what should not.
Translation = Iterable[Union[Item, Finding, Keep, Output]]


@dataclass(frozen=True)
class Context:
    options: Options
    paths: Paths
    setup: Setup
    history: History
    repositories: Repositories
    # The notes that a first plan could not place.
    refused_notes: frozenset[str] = frozenset()
    _answers: dict[tuple[Any, ...], Any] = field(default_factory=dict, init=False)

    @cached_property
    def plugins_disabled(self) -> bool:
        return admin.plugins_disabled(self.options.agy_admin_dir)

    def once(self, work: Callable[..., T], *arguments: Any) -> T:
        """`work(context, *arguments)`, done once in a run however many resources ask."""
        key = (work, *arguments)
        if key not in self._answers:
            self._answers[key] = work(self, *arguments)
        answer: T = self._answers[key]
        return answer


Resource = Callable[[Context], Translation]
