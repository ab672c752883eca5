"""Stands in for a remote MCP server, so that its address and token need not be in a repository.

agy speaks to it over standard input and output, and it speaks Streamable HTTP.
"""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from http.client import HTTPException, HTTPResponse
from threading import Lock, Thread
from typing import Any
from urllib import parse, request

from .client import cause_of, opener, without_account
from .launcher import STORE, stored

_SESSION, _VERSION = "Mcp-Session-Id", "MCP-Protocol-Version"
_NO_SUCH_METHOD, _FAILED = -32601, -32603
_INITIALIZED = {"jsonrpc": "2.0", "method": "notifications/initialized"}
_SECONDS_TO_LEAVE = 2
_ADVICE = {401: " Check its token. If it needs a sign-in, move it to the user's scope, and migrate again."}


class _StatusError(OSError):
    def __init__(self, status: int) -> None:
        super().__init__(status, f"The server answered with status {status}.{_ADVICE.get(status, '')}")


class _Relay:
    def __init__(self, url: str, headers: dict[str, str]) -> None:
        self._url, account = without_account(url)
        self._headers = {
            "User-Agent": "agy-migrate",
            **account,
            **headers,
            "Accept": "application/json, text/event-stream",
            "Content-Type": "application/json",
        }
        self._opener = opener(self._url)
        self._session: dict[str, str] = {}
        self._greeting: dict[str, Any] = {}
        self._printing, self._renewing = Lock(), Lock()

    def serve(self, lines: Iterable[bytes]) -> None:
        for message in map(json.loads, filter(bytes.strip, lines)):
            if message.get("method") == "server/discover":
                # The client then starts with `initialize`. Later revisions copy parts of each call into its headers.
                self._refuse(message, _NO_SUCH_METHOD, "Method not found")
            elif _is_request(message):
                Thread(target=self._forward, args=(message,), daemon=True).start()
            else:
                self._forward(message)
        if _SESSION in self._session:
            with suppress(OSError, HTTPException):
                self._open("DELETE", self._session, timeout=_SECONDS_TO_LEAVE).close()

    def _forward(self, message: dict[str, Any]) -> None:
        try:
            for reply in self._greet(message) if message.get("method") == "initialize" else self._exchange(message):
                self._print(reply)
                if _answers(reply, message):
                    return
            cause = "The server sent no answer."
        except Exception as error:
            cause = cause_of(error)
        if _is_request(message):
            self._refuse(message, _FAILED, f"agy-migrate: {cause}")

    def _greet(self, message: dict[str, Any]) -> Iterator[dict[str, Any]]:
        response = self._open("POST", {}, message)
        for reply in _messages(response):
            if _answers(reply, message) and "result" in reply:
                session = {_SESSION: response.headers[_SESSION], _VERSION: reply["result"].get("protocolVersion")}
                self._greeting, self._session = message, {name: it for name, it in session.items() if it}
            yield reply

    def _exchange(self, message: dict[str, Any]) -> Iterator[dict[str, Any]]:
        session = self._session
        try:
            response = self._open("POST", session, message)
        except _StatusError as error:
            if error.errno != 404 or _SESSION not in session:
                raise
            self._renew(session)
            response = self._open("POST", self._session, message)
        if message.get("method") == _INITIALIZED["method"]:
            Thread(target=self._listen, daemon=True).start()
        return _messages(response)

    def _renew(self, expired: dict[str, str]) -> None:
        """The server has forgotten the session, as after a night's sleep. agy cannot know, so we greet it again."""
        with self._renewing:
            if self._session is expired and any("result" in reply for reply in self._greet(self._greeting)):
                self._open("POST", self._session, _INITIALIZED).close()
                Thread(target=self._listen, daemon=True).start()

    def _listen(self) -> None:
        """For what the server says unasked, if it offers that."""
        with suppress(OSError, HTTPException, ValueError):
            for message in _messages(self._open("GET", self._session)):
                self._print(message)

    def _open(
        self, method: str, session: dict[str, str], message: Any = None, timeout: int | None = None
    ) -> HTTPResponse:
        body, url = message and json.dumps(message).encode(), self._url
        for _attempt in range(3):
            asked = request.Request(url, body, {**self._headers, **session}, method=method)
            response: HTTPResponse = self._opener.open(asked, timeout=timeout)
            if response.status // 100 == 2:
                return response
            response.close()
            url = parse.urljoin(url, response.headers.get("Location", ""))
            if response.status not in (307, 308) or parse.urlsplit(url)[:2] != parse.urlsplit(self._url)[:2]:
                break
        raise _StatusError(response.status)

    def _refuse(self, message: dict[str, Any], code: int, text: str) -> None:
        self._print({"jsonrpc": "2.0", "id": message.get("id"), "error": {"code": code, "message": text}})

    def _print(self, message: dict[str, Any]) -> None:
        with self._printing:
            print(json.dumps(message), flush=True)


def _is_request(message: dict[str, Any]) -> bool:
    return "method" in message and "id" in message


def _answers(reply: dict[str, Any], message: dict[str, Any]) -> bool:
    return "method" not in reply and reply.get("id") == message.get("id")


def _messages(response: HTTPResponse) -> Iterator[dict[str, Any]]:
    with response:
        is_stream = response.headers.get_content_type() == "text/event-stream"
        yield from map(json.loads, filter(bytes.strip, _events(response) if is_stream else [response.read()]))


def _events(lines: Iterable[bytes]) -> Iterator[bytes]:
    data: list[bytes] = []
    for line in lines:
        if line.startswith(b"data:"):
            data.append(line.removeprefix(b"data:"))
        elif not line.strip():
            yield b"".join(data)
            data = []


def main() -> None:
    _Relay(*stored(os.environ[STORE], "serverUrl", "headers")).serve(sys.stdin.buffer)
