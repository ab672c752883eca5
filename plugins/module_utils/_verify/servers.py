"""Checks an mcp_config.json."""

from __future__ import annotations

import os
import re
from typing import Any

from .._agy import runtime, shapes, stored_servers
from .._agy.paths import SERVERS_FILE, SERVERS_KEY
from .._formats.values import as_list, as_map, as_strings, as_text
from .._model.findings import INVALID, Reason, Subject
from .exposure import as_settings, check_private, holds_secret
from .hooks import check_runtime, is_starter, settings_in_use
from .inspection import Inspection, Loadable, Scope, file_subject
from .programs import NO_SUCH_FILE, expand

NOT_EXPANDED = Reason(
    "variable_not_expanded",
    INVALID,
    "agy expands no variables, so the server gets the text ${{...}} in {places}. Leave it out: a local server "
    "inherits agy's environment.",
)

_VARIABLE = re.compile(r"\$\{([A-Za-z_]\w*)[^${}]*\}")


def check_servers(inspection: Inspection, scope: Scope) -> None:
    file = file_subject("mcp", f"{scope.folder}/{SERVERS_FILE}")
    servers = inspection.document(file, shapes.MCP_CONFIG).get(SERVERS_KEY, {})
    sound = {}
    for name, server in servers.items():
        subject = Subject("mcp", "server", name, file.source)
        if as_map(server).get("disabled") is not True and inspection.accepts(subject, shapes.SERVER(server, "")):
            sound[name] = {key: value for key, value in server.items() if value is not None}
            _check_server(inspection, scope, subject, sound[name])
    if any(holds_secret(_settings(as_map(server))) for server in servers.values()):
        check_private(inspection, file)
    if servers:
        inspection.loadable.append(Loadable(scope, file, sound))


def _settings(server: dict[str, Any]) -> list[tuple[str, str]]:
    maps = [as_map(server.get(key)) for key in ("env", "headers")]
    return [
        *((name, as_text(value)) for values in maps for name, value in values.items()),
        ("secret", as_text(as_map(server.get("oauth")).get("clientSecret"))),
        *(("", as_text(server.get(key))) for key in ("serverUrl", "url", "httpUrl")),
        *as_settings(as_strings(server.get("args"))),
    ]


def _check_server(inspection: Inspection, scope: Scope, subject: Subject, server: dict[str, Any]) -> None:
    if store := stored_servers.file_of(server):
        check_runtime(inspection, subject, store)
        check_private(inspection, subject._replace(source=store))
        server = stored_servers.whole(server)
        if "serverUrl" in server:
            check_runtime(inspection, subject, inspection.paths.starter)
    words = [server.get("command", ""), *server.get("args", ())]
    env = {name: as_text(value) for name, value in server.get("env", {}).items()}
    is_launched = words[2:3] == ["launcher"] and len(words) > 3 and is_starter(words[1])
    if not is_launched and (places := _with_variables(scope, server)):
        inspection.report(subject, NOT_EXPANDED.saying(places=", ".join(places)))
    if server.get("serverUrl") or server.get("url"):
        return
    inspection.runs(subject, words, {})
    inspection.depends(subject, inspection.sources.named_in([*settings_in_use(env), server.get("cwd", "")]))
    if is_launched:
        check_runtime(inspection, subject, words[1])
        env.update(
            (name, it) for name, it in as_map(as_map(runtime.unlaunched(server)).get("env")).items() if "$" not in it
        )
        words = [word.replace("${HOME}", inspection.paths.home) for word in words[3:]]
    # Without a cwd, a server outside a plugin starts wherever agy does.
    start = scope.folder if scope.is_plugin else scope.project
    variables = {"PLUGIN_ROOT": scope.folder} if scope.is_plugin else {}
    folder = os.path.join(start, expand(server.get("cwd", ""), variables))
    if os.path.isabs(folder) and "$" not in folder and not os.path.isdir(folder):
        inspection.report(subject, NO_SUCH_FILE.saying(path=folder))
    words[1:] = [expand(word, variables) for word in words[1:]]
    for reason in inspection.programs.of_words(words, folder, env.get("PATH", "")):
        inspection.report(subject, reason)


def _with_variables(scope: Scope, server: dict[str, Any]) -> list[str]:
    """Not in `args`: a shell, or a bridge such as mcp-remote, expands those itself."""
    declared = [variable["name"] for variable in as_list(server.get("variables"))]
    known = {"PLUGIN_ROOT", "PLUGIN_DATA", *declared} if scope.is_plugin else set()
    values = {
        **{key: server.get(key) for key in ("command", "serverUrl", "url")},
        **{f"{key}.{name}": value for key in ("env", "headers") for name, value in server.get(key, {}).items()},
    }
    return [place for place, value in values.items() if not known.issuperset(_VARIABLE.findall(as_text(value)))]
