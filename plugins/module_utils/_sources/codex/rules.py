"""Command rules, said in Claude Code's syntax. A .rules file is a program, and only its literal calls are read."""

from __future__ import annotations

import ast
import itertools
import math
import os
import shlex
import warnings
from collections.abc import Iterator, Sequence
from typing import Any

from ..._formats.values import as_list, as_map, as_strings
from ..._model.findings import MALFORMED, NO_COUNTERPART, UNSUPPORTED, UNTRUSTED, Reason, Subject
from ..._model.setup import Plugin, Project, Rules
from ..._runtime.rules.names import sanitised
from .config import Config, Layer, value_in

NOT_LITERAL = Reason(
    "rule_not_literal", UNSUPPORTED, "It is computed, and we run no Starlark. Write it as plain prefix_rule calls."
)
TOO_MANY = Reason("rule_too_wide", UNSUPPORTED, "Its alternatives come to more than {limit} rules. Split it up.")

MAX_ALTERNATIVES = 1000
_LISTS = {"allow": "allow", "prompt": "ask", "forbidden": "deny"}
_PARAMETERS = ("pattern", "decision", "match", "not_match", "justification")
_ASKING = ("prompt", "writes")
_SHELLS = ("bash", "zsh", "sh")


def read_rules(config: Config, plugins: Sequence[Plugin]) -> list[Rules]:
    found = []
    for layer in (config.requirements, *config.global_layers, *config.project_layers):
        files = [_of_settings(config, layer)]
        if layer.name in ("system", "user", "project"):
            subject = Subject("permissions", "rule list", "rules", f"{layer.folder}/rules", guardrail=True)
            entries = config.reader.folder(subject, config.boundary(layer.project))
            paths = [it.path for it in entries if it.name.endswith(".rules") and not it.name.startswith("._")]
            files += [_of_program(config, path, layer.project) for path in paths]
        files[0].lists["ask"] += _asked_about(layer)
        files[0].lists["deny"] += _implied_by_switches(config, layer, plugins)
        for file in (file for file in files if any(file.lists.values())):
            if layer.project and not layer.project.trusted:
                config.reader.report(
                    file.subject(os.path.basename(file.path)), UNTRUSTED.saying(project=layer.project.path)
                )
            else:
                found.append(file.as_rules(layer))
    return [*found, *_denials_outside_roots(config, plugins)]


def _denials_outside_roots(config: Config, plugins: Sequence[Plugin]) -> Iterator[Rules]:
    for layer in config.unscoped.project_layers:
        is_outside = layer.project and not config.options.covers(layer.project.path)
        if is_outside and (denied := list(_implied_by_switches(config.unscoped, layer, plugins))):
            file = _of_settings(config.unscoped, layer)
            file.lists["deny"] += denied
            yield file.as_rules(layer)


class _File:
    def __init__(self, config: Config, path: str, project: Project | None) -> None:
        self._reader = config.reader
        self._is_in_force = project is None or project.trusted
        self.path = path
        self.lists: dict[str, list[str]] = {name: [] for name in _LISTS.values()}

    def subject(self, name: str, decision: Any = None) -> Subject:
        return Subject("permissions", "command rule", name, self.path, self._is_in_force and decision != "allow")

    def as_rules(self, layer: Layer) -> Rules:
        return Rules(self.path, layer.project, layer.folder, self.lists["allow"], self.lists["ask"], self.lists["deny"])

    def add(self, name: str, arguments: dict[Any, Any]) -> None:
        pattern, decision = arguments.get("pattern"), arguments.get("decision", "allow")
        subject = self.subject(name, decision)
        choices = [as_list(word) for word in pattern] if isinstance(pattern, list) else []
        if not (choices and all(words and words == as_strings(words) for words in choices)):
            self._reader.report(subject, MALFORMED.saying(problem="its pattern is not a list of words"))
        elif not (isinstance(decision, str) and decision in _LISTS):
            self._reader.report(subject, MALFORMED.saying(problem="its decision is not allow, prompt or forbidden"))
        elif decision == "allow" and arguments.keys() - set(_PARAMETERS):
            # Whatever else it says may be a limit.
            self._reader.report(subject, NO_COUNTERPART)
        elif math.prod(map(len, choices)) > MAX_ALTERNATIVES:
            self._reader.report(subject, TOO_MANY.saying(limit=MAX_ALTERNATIVES))
        else:
            for words in itertools.product(*choices):
                self.lists[_LISTS[decision]] += as_claude_rules(words, is_guardrail=decision != "allow")


def as_claude_rules(words: Sequence[str], *, is_guardrail: bool) -> list[str]:
    """A word stays one word and a star stays a star, so no such allow rule is one that agy can express."""
    lines = [" ".join(word if word.split() == [word] else shlex.quote(word) for word in words)]
    if is_guardrail and not all(word.split() == [word] for word in words):
        # The guard sees the quotes that hold words together, so it gets each usual spelling.
        escaped = (word if word.split() == [word] else '"' + word.replace('"', '\\"') + '"' for word in words)
        lines += [shlex.join(words), " ".join(escaped)]
    specifiers = [f"{_literal(line)} *" for line in lines]
    is_script = len(words) == 3 and os.path.basename(words[0]) in _SHELLS and words[1] in ("-c", "-lc")
    if is_guardrail and is_script and words[2].strip():
        # That is how Codex sees a script that it cannot split. agy sees the script itself.
        specifiers.append(_literal(words[2].strip()))
    return [f"Bash({specifier})" for specifier in dict.fromkeys(specifiers)]


def _literal(text: str) -> str:
    return text.replace("\\", "\\\\").replace("(", "\\(").replace(")", "\\)").replace("*", "\\*")


def _of_settings(config: Config, layer: Layer) -> _File:
    file = _File(config, layer.path, layer.project)
    for number, rule in enumerate(map(as_map, as_list(value_in([layer], "rules", "prefix_rules"))), 1):
        pattern = [token.get("any_of", token.get("token")) for token in map(as_map, as_list(rule.get("pattern")))]
        file.add(f"prefix_rules #{number}", {"decision": None, **rule, "pattern": pattern})
    return file


def _of_program(config: Config, path: str, project: Project | None) -> _File:
    file = _File(config, path, project)
    for statement in _statements(config, file.subject(os.path.basename(path)), config.boundary(project)):
        calls = [node for node in ast.walk(statement) if isinstance(node, ast.Call)]
        name = f"{os.path.basename(path)}:{statement.lineno}"
        is_plain = isinstance(statement, ast.Expr) and calls == [statement.value]
        arguments = _literal_arguments(calls[0]) if is_plain else None
        if arguments is None:
            if calls:
                only_allows = all(map(_surely_allows, calls))
                config.reader.report(file.subject(name, "allow" if only_allows else None), NOT_LITERAL)
        elif _function(calls[0]) == "prefix_rule":
            file.add(name, arguments)
        else:
            config.reader.report(file.subject(name, arguments.get("decision", "allow")), NO_COUNTERPART)
    return file


def _statements(config: Config, subject: Subject, boundary: str) -> list[ast.stmt]:
    text = config.reader.text(subject, boundary) or ""
    try:
        with warnings.catch_warnings():
            # A warning would quote the line.
            warnings.simplefilter("ignore")
            return ast.parse(text).body
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        line = getattr(error, "lineno", None)
        config.reader.unreadable(subject, f"{f'line {line}' if line else 'it'} is not valid Starlark")
        return []


def _function(call: ast.Call) -> str:
    return call.func.id if isinstance(call.func, ast.Name) else ""


def _arguments(call: ast.Call) -> dict[str | None, ast.expr]:
    return {**dict(zip(_PARAMETERS, call.args)), **{keyword.arg: keyword.value for keyword in call.keywords}}


def _literal_arguments(call: ast.Call) -> dict[Any, Any] | None:
    if _function(call) not in ("prefix_rule", "network_rule", "host_executable"):
        return None
    # Examples and explanations do not bear on what matches, so they may be anything.
    try:
        return {name: ast.literal_eval(it) for name, it in _arguments(call).items() if name not in _PARAMETERS[2:]}
    except (ValueError, TypeError, RecursionError):
        return None


def _surely_allows(call: ast.Call) -> bool:
    arguments = _arguments(call)
    decision = arguments.get("decision", ast.Constant("allow"))
    is_whole = None not in arguments and not any(isinstance(it, ast.Starred) for it in call.args)
    return _function(call) == "prefix_rule" and is_whole and getattr(decision, "value", None) == "allow"


def _server_tables(layer: Layer) -> Iterator[tuple[str, str, dict[str, Any]]]:
    """Each with the id of its plugin, or "", and its name."""
    for plugin_id, table in (("", layer.values), *as_map(layer.values.get("plugins")).items()):
        for name, server in as_map(as_map(table).get("mcp_servers")).items():
            yield plugin_id, name, as_map(server)


def _asked_about(layer: Layer) -> Iterator[str]:
    """agy cannot tell which tools write, and an ask rule has no exceptions, so a server that asks does so for all."""
    for _, name, server in _server_tables(layer):
        if server.get("default_tools_approval_mode") in _ASKING:
            yield f"mcp__{sanitised(name)}"
        for tool, settings in as_map(server.get("tools")).items():
            if as_map(settings).get("approval_mode") in _ASKING:
                yield f"mcp__{sanitised(name)}__{sanitised(tool)}"


def _implied_by_switches(config: Config, layer: Layer, plugins: Sequence[Plugin]) -> Iterator[str]:
    """agy has no per-project switch for a global server or its tools, so what is off in a project is denied there."""
    project = layer.project
    if not (project and project.trusted):
        return
    for plugin_id, name, server in _server_tables(layer):
        if config.value(None, *(("plugins", plugin_id) if plugin_id else ("mcp_servers", name))) is None:
            continue
        if server.get("enabled") is False:
            yield f"mcp__{sanitised(name)}"
        for tool in as_strings(server.get("disabled_tools")):
            yield f"mcp__{sanitised(name)}__{sanitised(tool)}"
    for plugin in plugins:
        if project.path in plugin.off_in:
            yield from (f"mcp__{sanitised(server.name)}" for server in plugin.servers)
