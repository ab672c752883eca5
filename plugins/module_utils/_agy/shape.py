"""A few pieces from which to describe the shape of a JSON value. Hosts have no jsonschema."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple


class Flaw(NamedTuple):
    """It names keys and positions, never a value."""

    place: str
    problem: str
    # agy loads the item all the same.
    tolerated: bool = False

    def __str__(self) -> str:
        return f"{self.place or 'it'} {self.problem}"


Shape = Callable[[Any, str], Iterator[Flaw]]


def holds(test: Callable[[Any], object], problem: str) -> Shape:
    def check(value: Any, place: str) -> Iterator[Flaw]:
        if not test(value):
            yield Flaw(place, problem)

    return check


def of_type(kind: type, name: str) -> Shape:
    return holds(lambda value: type(value) is kind, f"is not {name}")


def one_of(*choices: str) -> Shape:
    return holds(lambda value: value in choices, f"is not {' or '.join(it or 'empty' for it in choices)}")


def matching(pattern: str, problem: str) -> Shape:
    return holds(lambda value: isinstance(value, str) and re.fullmatch(pattern, value), problem)


def never(problem: str) -> Shape:
    return holds(lambda _value: False, problem)


def tolerated(shape: Shape) -> Shape:
    return lambda value, place: (flaw._replace(tolerated=True) for flaw in shape(value, place))


def in_turn(*shapes: Shape) -> Shape:
    """Each shape may count on those before it: the first flaw that is not tolerated ends the check."""

    def check(value: Any, place: str) -> Iterator[Flaw]:
        for shape in shapes:
            flaws = list(shape(value, place))
            yield from flaws
            if not all(flaw.tolerated for flaw in flaws):
                return

    return check


ANYTHING = in_turn()
TEXT = of_type(str, "text")
FLAG = of_type(bool, "true or false")
INTEGER = of_type(int, "a whole number")
OBJECT = of_type(dict, "an object")
FILLED = holds(lambda value: isinstance(value, str) and value.strip(), "is blank or not text")


def list_of(shape: Shape) -> Shape:
    def members(values: list[Any], place: str) -> Iterator[Flaw]:
        for position, value in enumerate(values):
            yield from shape(value, f"{place}[{position}]")

    return in_turn(of_type(list, "a list"), members)


def record(known: Mapping[str, Shape], required: tuple[str, ...] = (), others: Shape = ANYTHING) -> Shape:
    def members(values: dict[str, Any], place: str) -> Iterator[Flaw]:
        prefix = f"{place}." if place else ""
        yield from (Flaw(prefix + key, "is missing") for key in required if key not in values)
        for key, value in values.items():
            shape = known.get(key, others)
            # Go reads null as if the key were not there.
            yield from (tolerated(shape) if value is None and key not in required else shape)(value, f"{prefix}{key}")

    return in_turn(OBJECT, members)


def map_of(shape: Shape) -> Shape:
    return record({}, others=shape)
