"""What the relay and `http` hooks need to make a request."""

from __future__ import annotations

import os
import ssl
from base64 import b64encode
from contextlib import suppress
from urllib import parse, request


def without_account(url: str) -> tuple[str, dict[str, str]]:
    """The address as it is sent, and the header for any user and password in it."""
    parts = parse.urlsplit(url)
    account, _, host = parts.netloc.rpartition("@")
    header = {"Authorization": f"Basic {b64encode(parse.unquote_to_bytes(account)).decode()}"} if account else {}
    return parse.quote(parts._replace(netloc=host).geturl(), safe="%/:?#[]@!$&'()*+,;="), header


def opener(url: str, proxies: dict[str, str] | None = None) -> request.OpenerDirector:
    """With only these handlers, no redirect is followed."""
    director = request.OpenerDirector()
    trust = _trust() if url.startswith("https:") else None
    for handler in (request.ProxyHandler(proxies), request.HTTPHandler(), request.HTTPSHandler(context=trust)):
        director.add_handler(handler)
    return director


def _trust() -> ssl.SSLContext:
    """Also a Mac's own certificates, which some builds of Python leave out, and those that Claude Code was given."""
    context = ssl.create_default_context()
    for path in filter(None, ("/etc/ssl/cert.pem", os.environ.get("NODE_EXTRA_CA_CERTS"))):
        with suppress(OSError):
            context.load_verify_locations(path)
    return context


def cause_of(error: Exception) -> str:
    """It has neither the address nor a header, since either may hold a secret."""
    cause = getattr(error, "reason", None)
    cause = cause if isinstance(cause, OSError) else error
    return getattr(cause, "strerror", None) or type(cause).__name__
