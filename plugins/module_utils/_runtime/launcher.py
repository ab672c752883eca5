"""Starts an MCP server with the variables that its source tool gave it, and `${VAR}` expanded as Claude Code does."""

from __future__ import annotations

import json
import os
import sys
from contextlib import suppress

from .programs import become, parent_and_folder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# The server's own variables arrive under a prefix, so that they cannot hide the inherited ones that they refer to.
_PREFIX = "AGY_MIGRATE_ENV_"
# A shell may drop a variable whose name is not an identifier, so such a name travels in hexadecimal.
_HEX_PREFIX = "AGY_MIGRATE_HEX_"
# Names a private file that has the server's settings, so that they need not be in a repository.
STORE = "AGY_MIGRATE_STORE"
# Says that the server is to start where agy did. agy would start a plugin's server in the plugin's folder.
IN_WORKSPACE = "AGY_MIGRATE_IN_WORKSPACE"
# Among a server's own variables, it says that the server is Codex's: it inherits the basic ones and those named here.
INHERITS = "AGY_MIGRATE_INHERITS"
_BASIC = (
    "HOME LOGNAME PATH SHELL USER __CF_USER_TEXT_ENCODING LANG LC_ALL TERM TMPDIR TZ SSL_CERT_FILE NODE_EXTRA_CA_CERTS "
    "REQUESTS_CA_BUNDLE CURL_CA_BUNDLE CODEX_CA_CERTIFICATE GIT_SSL_CAINFO PIP_CERT CARGO_HTTP_CAINFO "
    "BUNDLE_SSL_CA_CERT NPM_CONFIG_CAFILE npm_config_cafile"
)


def carrier(name: str) -> str:
    """The variable that brings one of the server's own variables to the launcher."""
    is_plain = name.isascii() and name.isidentifier()
    return _PREFIX + name if is_plain else _HEX_PREFIX + name.encode(errors="replace").hex()


def expand(text: str, variables: dict[str, str]) -> str:
    """Unlike in a shell, an empty variable beats the default, an unset one stays as written, and nothing nests."""
    *closed, tail = text.split("}")
    expanded = []
    for part in closed:
        before, opened, reference = part.partition("${")
        name, has_default, default = reference.partition(":-")
        value = variables.get(name, default if has_default else None) if opened and name else None
        expanded.append(part + "}" if value is None else before + value)
    return "".join(expanded) + tail


def carried(variables: dict[str, str]) -> tuple[dict[str, str], dict[str, str]]:
    """The inherited variables, and the server's own."""
    inherited, own = {}, {}
    for name, value in variables.items():
        if name.startswith(_PREFIX):
            own[name.removeprefix(_PREFIX)] = value
        elif name.startswith(_HEX_PREFIX):
            own[bytes.fromhex(name.removeprefix(_HEX_PREFIX)).decode()] = value
        else:
            inherited[name] = value
    return inherited, own


def stored(path: str, *names: str) -> list[Any]:
    try:
        with open(path, "rb") as stream:
            settings = json.load(stream)
        return [settings[name] for name in names]
    except (OSError, ValueError, LookupError, TypeError):
        sys.exit(f"agy-migrate: cannot start the MCP server: {path} is unreadable. Delete it, then migrate again.")


def main(*command: str) -> None:
    inherited, own = carried(dict(os.environ))
    expands = True
    if inherited.pop(IN_WORKSPACE, None):
        with suppress(OSError, LookupError):
            os.chdir(parent_and_folder(os.getppid())[1])
            inherited["PWD"] = os.getcwd()
    if path := inherited.pop(STORE, None):
        args, env, expands = stored(path, "args", "env", "expands")
        command, own = (*command[:1], *args, *command[1:]), {**env, **own}

    def filled(text: str) -> str:
        return expand(text, inherited) if expands else text

    environment = {**inherited, "CLAUDE_PROJECT_DIR": os.getcwd()}
    if INHERITS in own:
        names = f"{_BASIC} {own.pop(INHERITS)}".split()
        environment, expands = {name: inherited[name] for name in names if name in inherited}, False
    environment.update((name, filled(value)) for name, value in own.items())
    cause = become(list(map(filled, command)), environment)
    # The command as written: its expansion may hold a secret.
    sys.exit(f"agy-migrate: cannot start the MCP server {command[0]}: {cause}")
