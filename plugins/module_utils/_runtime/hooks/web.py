"""Posts an event to an `http` handler. It runs in a process of its own, and answers as a command would."""

from __future__ import annotations

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_MOST_BYTES = 16 * 1024 * 1024


def post(handler: dict[str, Any], environment: dict[str, str], body: bytes) -> int:
    """Returns an exit status."""
    from ..client import cause_of  # Slow to import.

    try:
        answer = _exchange(handler, environment, body).removeprefix(b"\xef\xbb\xbf").strip()
        if answer and not (answer.startswith(b"{") and answer.endswith(b"}")):
            raise OSError(0, "The answer is not JSON.")
    except Exception as error:
        os.write(2, cause_of(error).encode())
        return 1
    with open(1, "wb") as stdout:
        stdout.write(answer)
    return 0


def may_reach(host: str) -> bool:
    """As in Claude Code: this machine and public addresses, but nothing on a private network."""
    import ipaddress

    address = ipaddress.ip_address(host.partition("%")[0])
    address = getattr(address, "ipv4_mapped", None) or address
    return address.is_loopback or address.is_global


def _exchange(handler: dict[str, Any], environment: dict[str, str], body: bytes) -> bytes:
    from urllib import parse, request

    from ..client import opener, without_account

    if handler.get("is_barred"):
        raise OSError(0, "Its address is not in allowedHttpHookUrls.")
    os.environ.update(environment)
    address, account = without_account(handler["url"])
    url, headers = (
        parse.urlsplit(address),
        {"Content-Type": "application/json", **_headers(handler, environment), **account},
    )
    proxies = request.getproxies_environment()
    if url.scheme not in proxies or request.proxy_bypass(url.netloc):
        # This sees the very address that is connected to, so a name cannot lead somewhere else the second time.
        sys.addaudithook(_check_connection)
    with opener(address, proxies).open(request.Request(address, body, headers)) as response:
        if response.status // 100 != 2:
            raise OSError(0, f"The server answered with status {response.status}.")
        return bytes(response.read(_MOST_BYTES))


def _headers(handler: dict[str, Any], environment: dict[str, str]) -> dict[str, str]:
    """A variable that is not allowed is empty."""
    import re

    def value_of(found: re.Match[str]) -> str:
        name = found[1] or found[2]
        return environment.get(name, "") if name in handler.get("allowedEnvVars", ()) else ""

    variable = re.compile(r"\$\{([A-Z_][A-Z0-9_]*)\}|\$([A-Z_][A-Z0-9_]*)")
    return {name: re.sub("[\r\n\0]", "", variable.sub(value_of, it)) for name, it in handler.get("headers", {}).items()}


def _check_connection(event: str, arguments: tuple[Any, ...]) -> None:
    if event == "socket.connect" and not may_reach(arguments[1][0]):
        raise OSError(0, "Hooks may not reach a private or link-local address.")
