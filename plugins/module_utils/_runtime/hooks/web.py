"""Posts an event to an `http` handler. It runs in a process of its own, and answers as a command would."""

from __future__ import annotations

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_MOST_BYTES = 16 * 1024 * 1024


def post(handler: dict[str, Any], environment: dict[str, str], body: bytes) -> int:
    """Returns an exit status. No message has the address or a header, since either may hold a secret."""
    try:
        answer = _exchange(handler, environment, body).removeprefix(b"\xef\xbb\xbf").strip()
        if answer and not (answer.startswith(b"{") and answer.endswith(b"}")):
            raise OSError(0, "The answer is not JSON.")
    except Exception as error:
        cause = getattr(error, "reason", error)
        os.write(2, (getattr(cause, "strerror", None) or type(error).__name__).encode())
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
    from base64 import b64encode
    from urllib import parse, request

    if handler.get("is_barred"):
        raise OSError(0, "Its address is not in allowedHttpHookUrls.")
    os.environ.update(environment)
    url = parse.urlsplit(handler["url"])
    account, _, host = url.netloc.rpartition("@")
    headers = {"Content-Type": "application/json", **_headers(handler, environment)}
    if account:
        headers["Authorization"] = f"Basic {b64encode(parse.unquote_to_bytes(account)).decode()}"
    proxies = request.getproxies_environment()
    if url.scheme not in proxies or request.proxy_bypass(host):
        # This sees the very address that is connected to, so a name cannot lead somewhere else the second time.
        sys.addaudithook(_check_connection)
    # With only these handlers, no redirect is followed.
    opener = request.OpenerDirector()
    for part in (request.ProxyHandler(proxies), request.HTTPHandler(), request.HTTPSHandler()):
        opener.add_handler(part)
    address = parse.quote(url._replace(netloc=host).geturl(), safe="%/:?#[]@!$&'()*+,;=")
    with opener.open(request.Request(address, body, headers)) as response:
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
