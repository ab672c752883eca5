"""Compares an allow rule with the rules that a policy bans or approves."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from .._agy import permissions as agy
from .._formats.values import as_map, as_text
from .._runtime.rules import wrappers
from .._runtime.rules.permissions import PATH_ACCESS, Rule, parse
from .._runtime.rules.syntax import Script, TooDeepError
from .permission import EQUAL, WIDER, Form, Surroundings, translate


def is_banned(text: str, surroundings: Surroundings, patterns: Sequence[str]) -> bool:
    """Whether an allow rule, in either syntax, could allow anything that a policy's patterns are about."""
    rule = parse(text)
    return any(
        agy.overlap(it, pattern) for it in [text, *(_reach(rule, surroundings) if rule else ())] for pattern in patterns
    )


def is_approved(text: str, surroundings: Surroundings, approvals: Sequence[str]) -> bool:
    """Whether one of a policy's rules, in either syntax, surely allows all that this one does."""
    inner = _as_agys(text, surroundings, (EQUAL, WIDER))
    outer = [rule for approval in approvals for rule in _as_agys(approval, surroundings, (EQUAL,))]
    return text in approvals or (bool(inner) and all(any(agy.covers(it, rule) for it in outer) for rule in inner))


def _as_agys(text: str, surroundings: Surroundings, matches: Sequence[str]) -> list[str]:
    rule = None if agy.parse(text) else parse(text)
    form = translate(rule, surroundings) if rule else Form([text], EQUAL)
    return form.rules if form and form.match in matches else []


def allow_entries(config: Mapping[str, Any]) -> Iterator[tuple[str, str, Surroundings]]:
    """The allow rules of the dispatcher's config, each after its key."""
    for key, value in as_map(config.get("rules")).items():
        stored = as_map(value)
        home, anchor = as_text(stored.get("home")), as_text(stored.get("anchor"))
        if stored.get("kind") == "allow":
            yield key, as_text(stored.get("rule")), Surroundings((home,), anchor, as_map(stored.get("servers")))


def _reach(rule: Rule, surroundings: Surroundings) -> list[str]:
    """Rules of agy's that together allow all that this one does, and as little else as they can."""
    specifier = rule.specifier or ""
    if rule.tool == "Bash" and specifier:
        try:
            commands = [it.words for it in Script(specifier.removesuffix(":*")).commands]
        except TooDeepError:
            return ["command(*)"]
        return [_leading([word.text for word in it[start:]]) for it in commands for start in wrappers.starts(it)]
    if rule.tool in PATH_ACCESS and specifier:
        literal = re.sub(r"[^/]*[*?\[\\].*|\.\..*", "", specifier, flags=re.DOTALL)
        rule = Rule(rule.tool, literal if literal.strip("./") else None, rule.text)
    elif rule.tool.startswith("mcp__") and "*" in rule.tool:
        rule = Rule(rule.tool.partition("*")[0].rpartition("__")[0], None, rule.text)
    form = translate(rule, surroundings) or translate(Rule(rule.tool, None, ""), surroundings)
    reach = form.rules if form else []
    # What may be edited may be read.
    return reach + [it.replace("write_file(", "read_file(", 1) for it in reach if it.startswith("write_file(")]


def _leading(words: list[str]) -> str:
    """The rule for a command's words up to its first star."""
    literal = next((position for position, word in enumerate(words) if "*" in word), len(words))
    start = words[literal].partition("*")[0] if literal < len(words) else ""
    if start:
        return f"command(regex:{' '.join(map(re.escape, [*words[:literal], start]))}.*)"
    return f"command({' '.join(words[:literal]) or '*'})"
