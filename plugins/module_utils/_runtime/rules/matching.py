"""Whether a permission rule is about a call. The guard and a hook's `if` both ask this."""

from __future__ import annotations

from . import fastjson, tools, wildcards
from .permissions import PATH_ACCESS
from .shell import Spellings
from .syntax import Script

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .calls import Call
    from .permissions import Rule

# `Tool(param:value)` cannot name the field that the tool's own kind of specifier is about.
_OWN_FIELDS = ("command", "file_path", "path", "url")


class Matcher:
    """Tests rules against one call, apart from those with a path, which depend on each other."""

    def __init__(self, call: Call) -> None:
        self.call = call
        self.script = Script(call.input.get("command", "")) if call.tool == "Bash" else None
        self._spellings = Spellings(self.script) if self.script else None

    def matches(self, rule: Rule) -> bool:
        if not self._is_about_tool(rule):
            return False
        if rule.specifier is None:
            return True
        return self._specifier_matches(rule.specifier) or self._parameter_matches(rule.specifier)

    def _is_about_tool(self, rule: Rule) -> bool:
        call = self.call
        if any(rule.tool == f"mcp__{server}" for server, _tool in call.mcp):
            return True
        return any(wildcards.matches(rule.tool, it) for it in (*call.names(), call.current_tool))

    def _specifier_matches(self, specifier: str) -> bool:
        call = self.call
        if self._spellings:
            return self._spellings.match(specifier)
        if call.tool == "WebFetch" and specifier.startswith("domain:"):
            return domain_matches(specifier.removeprefix("domain:"), host_of(call.input.get("url", "")))
        if call.tool == "WebSearch":
            return bool(specifier == call.input.get("query"))
        if call.tool == "Agent":
            agent = call.input.get("subagent_type", "").lower()
            return any(wildcards.matches(name.lower(), agent) for name in _agent_names(specifier))
        return False

    def _parameter_matches(self, specifier: str) -> bool:
        field, separator, pattern = (part.strip() for part in specifier.partition(":"))
        value = self.call.input.get(field)
        if not separator or not isinstance(value, (str, int, float)):
            return False
        if field in _OWN_FIELDS and self.call.tool in tools.CLAUDE_TOOLS:
            return False
        return wildcards.matches(pattern, value if isinstance(value, str) else fastjson.dumps(value))


def has_path(rule: Rule) -> bool:
    return rule.specifier is not None and rule.tool in PATH_ACCESS


def _agent_names(specifier: str) -> list[str]:
    """Under agy an agent has no `plugin:` in front, is in kebab case, and may have `-agent` after a reserved name."""
    short = specifier.split(":", 1)[-1].lower()
    words = "".join(it if it == "*" or (it.isascii() and it.isalnum()) else " " for it in short).split()
    renamed = "-".join(words)
    if renamed == "*":
        return [specifier]
    return [specifier, short, renamed, *([f"{renamed}-agent"] if renamed in tools.RESERVED_AGENTS else [])]


def host_of(url: str) -> str:
    """Without urllib, which takes longer to import than everything else here takes to run."""
    scheme, separator, rest = url.strip().partition("://")
    authority = rest if separator and scheme.isalpha() else url.strip()
    for ending in "/\\?#":
        authority = authority.partition(ending)[0]
    host = authority.rpartition("@")[2]
    return host[: host.find("]") + 1] if host.startswith("[") else host.partition(":")[0]


def domain_matches(pattern: str, host: str) -> bool:
    """A star stands for one label or part of one, but for any number of them when it is the whole first label."""
    wanted, labels = (name.strip().lower().rstrip(".").split(".") for name in (pattern, host))
    if wanted[0] == "*":
        labels = labels[-len(wanted) :]
    return len(wanted) == len(labels) and all(map(wildcards.matches, wanted, labels))
