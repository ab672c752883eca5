"""Claude Code's permission rules: `Tool` or `Tool(specifier)`."""

from __future__ import annotations

from . import names, tools, wildcards

# The tools whose rules take a path, and the kind of access that such a rule is about.
PATH_ACCESS = {
    **dict.fromkeys(names.READING_TOOLS, "Read"),
    **dict.fromkeys((*names.WRITING_TOOLS, "NotebookEdit"), "Edit"),
}
# The parameters of Claude Code's tools that agy's calls do not have, for `Tool(param:value)`.
_UNSEEN_PARAMETERS = {
    "Agent": ("model", "isolation", "run_in_background"),
    "Bash": ("run_in_background", "dangerouslyDisableSandbox"),
    "WebFetch": ("prompt", "url"),
}


class Rule:
    """One rule. A plain class, since importing dataclasses would slow every tool call."""

    def __init__(self, tool: str, specifier: str | None, text: str) -> None:
        self.tool = tool
        self.specifier = specifier
        self.text = text


def parse(text: str) -> Rule | None:
    """The rule, or None where Claude Code skips it as invalid."""
    tool, opened, rest = text.strip().partition("(")
    if not names.is_plain(tool, also="*") or not (tool[:1].isupper() or tool.startswith(("mcp__", "*"))):
        return None
    tool = names.canonical(tool)
    if not opened or rest == "*)":
        return Rule(tool, None, text)
    inner = rest[:-1]
    closing_is_escaped = (len(inner) - len(inner.rstrip("\\"))) % 2 == 1
    if not inner or not rest.endswith(")") or closing_is_escaped:
        return None
    specifier = "\\".join(part.replace("\\(", "(").replace("\\)", ")") for part in inner.split("\\\\"))
    if tool == "WebFetch" and (":" not in specifier or "://" in specifier):
        return None
    if tool == "Bash" and specifier == ":*":
        return None
    return Rule(tool, specifier, text)


def enforceable(rule: Rule) -> bool:
    """Whether the guard can ever see a call that the rule is about."""
    if rule.specifier is not None and rule.tool in PATH_ACCESS:
        return True
    parameter, separator, _value = (rule.specifier or "").partition(":")
    if separator and parameter.strip() in _UNSEEN_PARAMETERS.get(rule.tool, ()):
        return False
    if rule.tool.startswith(("mcp__", "*")):
        return rule.specifier is None or bool(separator)
    return any(wildcards.matches(rule.tool, tool) for tool in tools.CLAUDE_TOOLS)


def needs_an_older_agy(rule: Rule) -> bool:
    """Since 1.2.7 agy searches and lists through the shell."""
    return rule.specifier is None and rule.tool in ("Grep", "Glob", "LS")
