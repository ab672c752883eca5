"""MCP servers, from Codex's settings and plugins."""

from __future__ import annotations

import math
import os
import re
from typing import Any

from ..._formats.values import as_list, as_map, as_text
from ..._model.findings import IGNORED_FIELDS, MALFORMED, SWITCHED_OFF, UNSUPPORTED, UNTRUSTED, Reason, Subject
from ..._model.setup import Project, Server
from ..reasons import HEADERS_HELPER, SIGN_IN
from .config import Config, Layer, value_in

MIXED_VARIABLES = Reason(
    "variables_ambiguous",
    UNSUPPORTED,
    "A header comes from a variable that cannot be told from its plain text. Add the server to agy by hand.",
)
REMOTE_EXECUTOR = Reason("remote_executor", UNSUPPORTED, "Codex starts it on another machine, which agy cannot do.")

_LOCAL_FIELDS = ("command", "args", "env", "env_vars", "cwd")
_REMOTE_FIELDS = ("url", "http_headers", "env_http_headers", "bearer_token_env_var")
_TEXTS = ("command", "cwd", "url", "bearer_token_env_var")
_LISTS = ("args", "enabled_tools", "disabled_tools")
_TABLES = ("env", "http_headers", "env_http_headers")
_TIMEOUTS = ("startup_timeout_sec", "startup_timeout_ms", "tool_timeout_sec")
_FIELDS_WITH_EFFECT = ("required", "scopes", "oauth_resource")


def _problem(raw: Any) -> str | None:
    if not isinstance(raw, dict):
        return "the entry is not a table"
    shapes = ((_TEXTS, str, "a string"), (_LISTS, list, "a list of strings"), (_TABLES, dict, "a table of strings"))
    for keys, kind, wanted in shapes:
        for key in keys:
            value = raw.get(key, kind())
            members = value.values() if isinstance(value, dict) else as_list(value)
            if not (isinstance(value, kind) and all(isinstance(member, str) for member in members)):
                return f"{key} is not {wanted}"
    if not isinstance(raw.get("enabled", True), bool):
        return "enabled is not true or false"
    if wrong := [key for key in _TIMEOUTS if not isinstance(raw.get(key, 0), (int, float))]:
        return f"{wrong[0]} is not a number"
    if not (raw.get("command") or raw.get("url") or "").strip():
        return "it has neither a command nor a url"
    misplaced = [
        key for key in ("bearer_token", *(_REMOTE_FIELDS if "command" in raw else _LOCAL_FIELDS)) if key in raw
    ]
    return f"{misplaced[0]} is not allowed in it" if misplaced else None


def parse_server(name: str, origin: str, project: Project | None, raw: Any) -> Server | Reason:
    if as_map(raw).get("enabled") is False:
        return SWITCHED_OFF.saying(setting="enabled = false")
    if problem := _problem(raw):
        return MALFORMED.saying(problem=problem)
    if raw.get("http_headers_helper"):
        return HEADERS_HELPER
    if raw.get("experimental_environment", "local") != "local":
        return REMOTE_EXECUTOR
    ignored = [key for key in _FIELDS_WITH_EFFECT if raw.get(key)]
    modes = [as_map(it).get("approval_mode") for it in as_map(raw.get("tools")).values()]
    # The modes that ask become ask rules.
    ignored += ["approval_mode = approve"] if "approve" in (raw.get("default_tools_approval_mode"), *modes) else []
    differences = [
        *([SIGN_IN] if raw.get("oauth") or raw.get("scopes") or raw.get("oauth_resource") else []),
        *([IGNORED_FIELDS.saying(fields=", ".join(ignored))] if ignored else []),
    ]
    server = Server(name, origin, project, "", **_settings(raw), differences=differences, withholds_keys=False)
    return _local(server, raw) if "command" in raw else _remote(server, raw)


def _local(server: Server, raw: dict[str, Any]) -> Server:
    command, args, env = raw["command"], raw.get("args", []), raw.get("env", {})
    # `${X}` is plain text in Codex.
    has_lookalikes = any("${" in text for text in (command, *args, *env.values()))
    names = list(filter(_is_variable, (as_text(as_map(it).get("name", it)) for it in as_list(raw.get("env_vars")))))
    env = {**{name: f"${{{name}}}" for name in names if not has_lookalikes}, **env}
    return server._replace(
        transport="stdio", command=command, args=args, env=env, expands_variables=not has_lookalikes, inherits=names
    )


def _remote(server: Server, raw: dict[str, Any]) -> Server | Reason:
    url, headers = raw["url"].strip(), raw.get("http_headers", {})
    variables = {header: ("", name) for header, name in raw.get("env_http_headers", {}).items()}
    if raw.get("bearer_token_env_var"):
        variables["Authorization"] = ("Bearer ", raw["bearer_token_env_var"])
    has_lookalikes = any("${" in text for text in (url, *headers.values()))
    if variables and (has_lookalikes or not all(_is_variable(name) for _, name in variables.values())):
        return MIXED_VARIABLES
    replaced = set(map(str.lower, variables))
    headers = {header: value for header, value in headers.items() if header.lower() not in replaced}
    headers.update({header: f"{scheme}${{{name}}}" for header, (scheme, name) in variables.items()})
    return server._replace(transport="http", url=url, headers=headers, expands_variables=not has_lookalikes)


def _is_variable(name: str) -> bool:
    return name.isascii() and name.isidentifier()


def _seconds(value: Any, per_second: int = 1) -> int:
    is_usable = isinstance(value, (int, float)) and 0 < value < 2**31
    return math.ceil(value / per_second) if is_usable else 0


def _settings(raw: dict[str, Any]) -> dict[str, Any]:
    oauth = as_map(raw.get("oauth"))
    return {
        "start_seconds": _seconds(raw.get("startup_timeout_sec")) or _seconds(raw.get("startup_timeout_ms"), 1000),
        "call_seconds": _seconds(raw.get("tool_timeout_sec")),
        "oauth_client": as_text(oauth.get("client_id") or oauth.get("clientId")),
        "cwd": raw.get("cwd", ""),
        "enabled_tools": raw.get("enabled_tools"),
        "disabled_tools": raw.get("disabled_tools", ()),
    }


def _fits(wanted: Any, value: str) -> bool:
    if not isinstance(wanted, dict):
        return bool(wanted == value)
    if wanted.get("match") == "regex":
        try:
            return bool(re.fullmatch(as_text(wanted.get("expression")), value))
        except re.error:
            return False
    text = as_text(wanted.get("value"))
    return bool(text) and (value.startswith(text) if wanted.get("match") == "prefix" else value == text)


def _is_permitted(server: Server, allow_list: Any) -> bool:
    """An administrator's list names each server that may run, with the program or address that it must have."""
    if allow_list is None:
        return True
    identity = as_map(as_map(as_map(allow_list).get(server.name)).get("identity"))
    if server.url:
        return _fits(identity.get("url"), server.url)
    command = identity.get("command")
    if not isinstance(command, dict):
        return bool(command == server.command)
    args = as_list(command.get("args"))
    is_same_program = command.get("executable") == server.command and len(args) == len(server.args)
    return is_same_program and all(map(_fits, args, server.args))


def admit(config: Config, subject: Subject, parsed: Server | Reason, allow_list: Any) -> Server | None:
    if isinstance(parsed, Server) and _is_permitted(parsed, allow_list):
        return parsed
    config.reader.report(
        subject, parsed if isinstance(parsed, Reason) else SWITCHED_OFF.saying(setting="requirements.toml")
    )
    return None


def read_servers(config: Config) -> list[Server]:
    """A project has the servers that its own file names, each completed from the layers below."""
    origins = {name: layer for layer in config.global_layers for name in _names_in(config, layer)}
    listed = [
        *origins.items(),
        *((name, layer) for layer in config.project_layers for name in _names_in(config, layer)),
    ]
    servers = []
    for name, layer in listed:
        subject, project = Subject("mcp", "server", name, layer.path), layer.project
        if project and not project.trusted:
            config.reader.report(subject, UNTRUSTED.saying(project=project.path))
            continue
        raw = config.value(project, "mcp_servers", name)
        if project and as_text(as_map(raw).get("cwd")):
            raw = {**raw, "cwd": os.path.normpath(os.path.join(project.path, as_text(raw["cwd"])))}
        parsed = parse_server(name, layer.path, project, raw)
        if server := admit(config, subject, parsed, value_in([config.requirements], "mcp_servers")):
            servers.append(server)
    return servers


def _names_in(config: Config, layer: Layer) -> list[str]:
    listed = layer.values.get("mcp_servers", {})
    if not isinstance(listed, dict):
        config.reader.unreadable(Subject("mcp", "server", "mcp_servers", layer.path), "mcp_servers is not a table")
    return list(as_map(listed))
