"""Says one of Claude Code's permission rules in agy's words, where they can say it."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from .._base.secrets import may_hold_secret
from .._runtime.rules import plain
from .._runtime.rules.permissions import PATH_ACCESS, Rule

EQUAL, WIDER, NARROWER = "equal", "wider", "narrower"

# Past this, a deny rule goes to the guard and an allow rule is not proposed.
MAX_RULE_CHARACTERS = 4096

_PLAIN_WORD = re.compile(r"[\w@%+=:,./-]+")
_HOST = re.compile(r"[\w-]+(?:\.[\w-]+)*")
_SUBCOMMAND = re.compile(r"[a-z]+(?:-[a-z]+)?")
# agy strips wrappers before it matches, so a rule that starts with one would match nothing, or everything.
_NOT_A_PROGRAM = {
    *("timeout", "time", "nice", "stdbuf", "nohup", "command", "builtin", "noglob", "xargs", "env"),
    *("if", "then", "elif", "else", "fi", "for", "while", "until", "do", "done", "case", "esac"),
}
_HAS_SUBCOMMANDS = {
    *("apt", "apt-get", "aws", "az", "brew", "bun", "bundle", "cargo", "claude", "composer", "docker"),
    *("dotnet", "gcloud", "gem", "gh", "git", "go", "gradle", "helm", "kubectl", "make", "mvn"),
    *("npm", "pip", "pip3", "pnpm", "podman", "poetry", "pulumi", "swift", "systemctl", "terraform", "uv"),
    "yarn",
}


class Form(NamedTuple):
    rules: list[str]
    match: str


class Surroundings(NamedTuple):
    # The home under each of its names, since agy does not resolve links.
    homes: tuple[str, ...]
    anchor: str
    # agy's name for each server, and Claude Code's.
    servers: Mapping[str, str]


def label(text: object) -> str:
    """A rule as a report may show it. A command line can hold a token anywhere after its program."""
    return _label(str(text).strip())


@lru_cache(maxsize=4096)
def _label(text: str) -> str:
    tool, opened, rest = text.partition("(")
    if not re.fullmatch(r"[\w*-]{1,200}", tool) or (not tool.startswith("mcp__") and may_hold_secret([tool])):
        return "(not a rule)"
    specifier = rest.removesuffix(")")
    if not opened or (tool in PATH_ACCESS and not may_hold_secret([specifier.lstrip("!")[:300]])):
        return text[:300]
    words = specifier.removesuffix(":*").removesuffix(" *").split()
    shown = words[:1] if words and re.fullmatch(r"[\w./*:-]+", words[0]) and not may_hold_secret(words[:1]) else []
    if shown and shown[0] in _HAS_SUBCOMMANDS and words[1:] and _SUBCOMMAND.fullmatch(words[1]):
        shown.append(words[1])
    return f"{tool}({specifier if shown == words else ' '.join([*shown, '…'])})"[:300]


def holds_secret(rule: Rule) -> bool:
    return rule.tool == "Bash" and may_hold_secret((rule.specifier or "").removesuffix(":*").removesuffix(" *").split())


def can_allow(rule: Rule) -> bool:
    """Claude Code skips the others in an allow list, or loads them without their ever matching."""
    never_matches = rule.specifier and rule.tool.startswith(
        ("Write", "MultiEdit", "NotebookEdit", "Glob", "Grep", "mcp__")
    )
    return not (never_matches or "*" in re.sub(r"^(mcp__[^*]+__).*", r"\1", rule.tool))


def can_be_approved(rule: Rule) -> bool:
    """Whether the dispatcher could ever approve a call by this allow rule."""
    specifier = (rule.specifier or "").strip()
    if len(rule.text) > MAX_RULE_CHARACTERS or specifier.startswith("!"):
        return False
    if rule.tool == "Bash" and specifier:
        # A pattern is compared with one command at a time.
        commands = plain.commands(specifier.removesuffix(":*")) or []
        is_comparable = len(commands) == 1 or (len(commands) > 1 and "*" not in specifier)
        return is_comparable and all(command.is_only_words for command in commands)
    return rule.tool != "WebFetch" or not specifier or bool(re.fullmatch(r"domain:[\w*.-]+", specifier))


def standing_alone(rule: Rule, anchor: str) -> str:
    """The rule, spelled so that it needs no settings file to say where `/x` starts."""
    tool, _, rest = rule.text.strip().partition("(")
    is_anchored = rule.tool in PATH_ACCESS and rest.startswith("/") and not rest.startswith("//")
    return f"{tool}(/{anchor}{rest}" if is_anchored else rule.text.strip()


def as_claude_command(rule: str) -> str | None:
    """agy's rule for a command in Claude Code's syntax, if it is just words."""
    target = rule.removeprefix("command(")[:-1].strip()
    text = "Bash" if target == "*" else f"Bash({target} *)"
    form = _command(None if target == "*" else f"{target} *")
    return text if form and form.rules == [rule] else None


def translate(rule: Rule, surroundings: Surroundings) -> Form | None:
    """The closest that agy comes to matching the same calls, or None."""
    if len(rule.text) > MAX_RULE_CHARACTERS:
        return None
    if rule.tool == "Bash":
        return _command(rule.specifier)
    if rule.tool in ("Read", "Edit", "Write"):
        return _path(rule, surroundings)
    if rule.tool == "WebFetch":
        return _domain(rule.specifier)
    return _mcp(rule.tool, surroundings.servers) if rule.tool.startswith("mcp__") and rule.specifier is None else None


def _command(specifier: str | None) -> Form | None:
    if specifier is None:
        return Form(["command(*)"], EQUAL)
    is_word_prefix = specifier.endswith((":*", " *"))
    is_character_prefix = not is_word_prefix and specifier.endswith("*")
    words = (specifier[:-2] if is_word_prefix else specifier.removesuffix("*")).rstrip(" ").split(" ")
    if not all(map(_PLAIN_WORD.fullmatch, words)) or words[0] in _NOT_A_PROGRAM or re.search("^__|^-|[=:]", words[0]):
        return None
    if is_character_prefix:
        expression = " ".join(re.sub(r"[.+]", r"\\\g<0>", word) for word in words)
        return Form([f"command(regex:{expression}.*)"], EQUAL)
    # agy has no exact match: whatever starts with these words matches.
    return Form([f"command({' '.join(words)})"], EQUAL if is_word_prefix else WIDER)


def _path(rule: Rule, surroundings: Surroundings) -> Form | None:
    action = "read_file" if rule.tool == "Read" else "write_file"
    if rule.specifier is None:
        return Form([f"{action}(*)"], EQUAL if rule.tool == "Read" else WIDER)
    path = rule.specifier.removesuffix("**") if rule.specifier.endswith("/**") else rule.specifier
    if re.search(r"[*?\[\]\\\n]|^!|^\s|\s$", path) or ".." in path.split("/"):
        return None
    if path.startswith("~/"):
        paths = [home + path[1:] for home in surroundings.homes]
    else:
        paths = [path[1:] if path.startswith("//") else surroundings.anchor + path if path.startswith("/") else path]
    # A bare name stands for that name at any depth, and agy's for the one at the top.
    return Form([f"{action}({os.path.normpath(each)})" for each in paths], EQUAL if "/" in path else NARROWER)


def _domain(specifier: str | None) -> Form | None:
    """agy's rule also covers subdomains, and opens the host to sandboxed commands."""
    if specifier is not None and not specifier.startswith("domain:"):
        return None
    host = (specifier or "domain:*").removeprefix("domain:").strip().lower().removeprefix("*.")
    return Form([f"read_url({host})"], WIDER) if host == "*" or _HOST.fullmatch(host) else None


def _mcp(tool: str, servers: Mapping[str, str]) -> Form | None:
    """A server's name may itself contain `__`, so known servers are tried before the name is split."""
    name = tool.removeprefix("mcp__")
    if name == "*":
        return Form(["mcp(*)"], EQUAL)
    known = [known for known in servers.values() if name == known or name.startswith(f"{known}__")]
    server = max(known, key=len, default=name.partition("__")[0])
    action = name[len(server) + 2 :] or "*"
    if not server or "*" in server or ("*" in action and action != "*"):
        return None
    return Form(
        [f"mcp({each}/{action})" for each in [it for it in servers if servers[it] == server] or [server]], EQUAL
    )
