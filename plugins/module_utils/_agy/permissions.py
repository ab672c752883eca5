"""agy's permission rules: `action(target)`."""

from __future__ import annotations

import re
from collections.abc import Mapping
from fnmatch import fnmatchcase

# Before a pattern, it leaves the narrower rules alone.
EXACTLY = "exactly:"

_RULE = re.compile(r"(command|read_file|write_file|read_url|execute_url|mcp|unsandboxed)\((.*\S.*)\)")


def parse(rule: object) -> tuple[str, list[str]] | None:
    """The action, and the target as steps from the general to the particular. No steps is everything."""
    found = _RULE.fullmatch(rule) if isinstance(rule, str) and len(rule) < 10_000 else None
    if not found:
        return None
    action, target = found[1], found[2].strip()
    if action in ("command", "unsandboxed"):
        steps = target.split()
    elif action.endswith("_url"):
        steps = target.lower().split(".")[::-1]
    else:
        steps = target.rstrip("/").split("/")
    return action, steps[:-1] if steps[-1] == "*" else steps


def never_asks(settings: Mapping[str, object]) -> bool:
    """With this setting agy ignores its own ask rules, and a hook's question too."""
    return settings.get("toolPermission") == "always-proceed"


def can_match(rule: str) -> bool:
    """agy takes `*` as a wildcard only for a whole target or after a server's name, and `~` never."""
    target = rule.partition("(")[2][:-1].strip()
    if target == "*" or rule.startswith("command(regex:"):
        return True
    return "*" not in (target.removesuffix("/*") if rule.startswith("mcp(") else target) and target[:1] != "~"


def covers(outer: str, inner: str) -> bool:
    """Whether one rule surely allows all that the other does."""
    wide, narrow = parse(outer), parse(inner)
    if not (wide and narrow) or wide[0] != narrow[0] or ".." in narrow[1]:
        return False
    is_literal = not any("(regex:" in rule for rule in (outer, inner))
    return wide == narrow or not wide[1] or (is_literal and narrow[1][: len(wide[1])] == wide[1])


def overlap(rule: str, pattern: str) -> bool:
    """Whether the rule could allow anything that the pattern, a rule or a glob over rules, is about."""
    if pattern.startswith(EXACTLY):
        return rule == pattern.removeprefix(EXACTLY)
    one, other = parse(rule), parse(pattern)
    if fnmatchcase(rule, pattern):
        return True
    if not (one and other) or one[0].replace("unsandboxed", "command") != other[0]:
        return False
    if one[1] and one[1][0].startswith("regex:"):
        expressions = [one[1][0].removeprefix("regex:"), *one[1][1:]]
        return all(_may_match(expression, step) for expression, step in zip(expressions, other[1]))
    return all(fnmatchcase(step, glob) for step, glob in zip(one[1], other[1]))


def _may_match(expression: str, word: str) -> bool:
    try:
        return bool(re.fullmatch(expression, word))
    except re.error:
        return True
