"""Claude Code's limits on `http` handlers. Each is a list, to which every settings file adds."""

from __future__ import annotations

import posixpath
import re
from typing import Any

from ..._formats.values import as_strings
from ..._model.findings import SWITCHED_OFF, Subject
from ..._model.setup import Handler, Project
from .config import Config
from .server_limits import url_matches

_URLS, _VARIABLES = "allowedHttpHookUrls", "httpHookAllowedEnvVars"
_URL = re.compile(r"(https?://[^/?#\s\\]+)([^?#]*)(.*)", re.IGNORECASE | re.DOTALL)


def problem_of(event: str, url: object) -> str | None:
    if not (isinstance(url, str) and _URL.match(url)):
        return "it has no http or https address"
    return "an http hook does not run at SessionStart" if event == "SessionStart" else None


def within_limits(config: Config, project: Project | None, handler: Handler, subject: Subject) -> Handler | None:
    """None, with a finding, for one that Claude Code never calls. A global one has a project's limits there."""
    if "url" not in handler.fields:
        return handler
    own = _limits(config, project, handler)
    others = {it.path: _limits(config.unscoped, it, handler) for it in ([] if project else config.unscoped.projects)}
    # With `onFailure`, a handler that may not be called still blocks.
    if all(it["is_barred"] for it in (own, *others.values())) and handler.fields.get("onFailure") != "block":
        config.reader.report(subject, SWITCHED_OFF.saying(setting=_URLS))
        return None
    differing = [{"project": path, **limits} for path, limits in others.items() if limits != own]
    return handler._replace(fields={**handler.fields, **own, "project_limits": differing})


def _limits(config: Config, project: Project | None, handler: Handler) -> dict[str, Any]:
    patterns, variables = (_merged(config, project, key) for key in (_URLS, _VARIABLES))
    url = _URL.sub(lambda found: found[1] + _resolved(found[2]) + found[3], handler.fields["url"], count=1)
    return {
        "is_barred": patterns is not None and not any(url_matches(pattern, url) for pattern in patterns),
        "allowedEnvVars": [it for it in handler.fields["allowedEnvVars"] if variables is None or it in variables],
    }


def _resolved(path: str) -> str:
    """Without `..`, however it is spelled, which could lead out of an allowed folder."""
    plain = re.sub("%2[eE]", ".", path).replace("\\", "/")
    return posixpath.normpath(plain) if ".." in plain.split("/") else path


def _merged(config: Config, project: Project | None, key: str) -> list[str] | None:
    lists = [layer.values[key] for layer in config.layers(project) if isinstance(layer.values.get(key), list)]
    return [text for listed in lists for text in as_strings(listed)] if lists else None
