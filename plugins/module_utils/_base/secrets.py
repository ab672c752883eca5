"""Keeps secrets out of results. Values are masked by where they stand; guessing is only for command lines."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from typing import Any

MASK = "********"
_PUBLIC_KEYS = frozenset(
    ("path", "exclude", "matcher", "type", "cwd", "origin", "project", "home", "anchor", "name", "kind", "event")
)
_SECRET_MAPS = frozenset({"env", "settings_env", "headers", "oauth"})
_PROGRAM = re.compile(r"[\w./@+-]+")
# An @ after the host may end a password that has a slash in it.
_URL_HOST = re.compile(r"(https?://)(?:[^/?#]*@)?([\w.:-]+)(?:[/?#][^@]*)?")

_CREDENTIAL_WORD = re.compile(r"pass|pwd|secret|token|key|auth|bearer|credential|cookie|login", re.IGNORECASE)
_CREDENTIAL_FORM = re.compile(r"^(?:sk|pk|rk|gh[pousr]|github_pat|glpat|xox[a-z]|hf|npm|hv[sb])[-_.]\w|^AKIA|^eyJ")
_USER_AND_PASSWORD = re.compile(r"[^/:]+:[^/@]+@")
_LONG_RUN = re.compile(r"[A-Za-z0-9+]{12,}")
# Programs that take a password through a short flag.
_PASSWORD_FLAGS = {
    **dict.fromkeys(("mysql", "mysqldump", "mysqladmin", "mariadb", "mongo", "mongosh", "sshpass", "7z"), ("-p",)),
    **dict.fromkeys(("sqlcmd", "zip", "unzip"), ("-P",)),
    "redis-cli": ("-a",),
    "curl": ("-u", "--user", "-H", "--header", "-b", "-d", "--data"),
    "ldapsearch": ("-w",),
}

_CREDENTIAL_FILES = re.compile(
    r"/(?:(?:\.ssh|\.aws|\.azure|\.gnupg|\.kube|\.docker|\.password-store|\.config/(?:gh|gcloud|op)"
    r"|Library/Keychains|\.local/share/keyrings)(?:/|$)"
    r"|(?:\.env(?:\.(?!example|sample|template)[^/]*)?|\.?credentials(?:\.json|\.toml)?|\.claude\.json[^/]*"
    r"|auth\.json|oauth_creds\.json|claude_desktop_config\.json|\.envrc|\.vault-token|\.\w+_history"
    r"|\.netrc|\.npmrc|\.pypirc|\.pgpass|\.git-credentials|id_(?:rsa|dsa|ecdsa|ed25519))$)",
    # On a Mac, ~/.SSH is ~/.ssh.
    re.IGNORECASE,
)
# Apart, since a pattern that starts with one character is searched much faster.
_KEY_FILES = re.compile(r"\.(?:pem|key|p12|pfx)$", re.IGNORECASE)


def mask(value: Any, key: str = "", before: Any = None) -> Any:
    """The shape of a JSON value with every string hidden, but for the few kinds that are known to be harmless."""
    if isinstance(value, dict):
        earlier = before if isinstance(before, dict) else {}
        return {
            name: mask(child, key if key in _SECRET_MAPS else name, earlier.get(name)) for name, child in value.items()
        }
    if isinstance(value, list):
        older = dict(enumerate(before)) if isinstance(before, list) else {}
        return [mask(child, key, older.get(index)) for index, child in enumerate(value)]
    if not isinstance(value, str) or key in _PUBLIC_KEYS or (key == "command" and _PROGRAM.fullmatch(value)):
        return value
    url = _URL_HOST.fullmatch(value) if key == "serverUrl" else None
    shown = f"{url[1]}{url[2]}/{MASK}" if url and not _looks_random(url[2]) else MASK
    return shown if before in (None, value) else f"{shown} (changed)"


def may_hold_secret(words: Sequence[str]) -> bool:
    """Errs towards yes: the price is one more permission prompt."""
    flags = tuple({flag for word in set(words) for flag in _PASSWORD_FLAGS.get(os.path.basename(word), ())})
    for position, word in enumerate(words):
        name, has_value, _ = word.partition("=")
        announces_value = bool(has_value) or (position + 1 < len(words) and _announces_value(word, words[position + 1]))
        if announces_value and _CREDENTIAL_WORD.search(name):
            return True
        if (has_value and not word.startswith("-")) or (flags and word.startswith(flags)):
            return True
        if _CREDENTIAL_FORM.search(word) or _is_url_with_data(word) or _looks_random(word):
            return True
    return False


def _announces_value(word: str, following: str) -> bool:
    """`--token x` and `login x` do; `auth status` and `keys list` are subcommands."""
    return word.startswith("-") or following not in ("status", "list", "show", "login", "logout", "whoami", "--help")


def _is_url_with_data(word: str) -> bool:
    address = word.partition("://")[2]
    return bool(re.search("[?#]|(?<!/)@", address) or _USER_AND_PASSWORD.match(word))


def _looks_random(word: str) -> bool:
    return any(not run.isalpha() or len(run) > 24 for run in _LONG_RUN.findall(word))


def is_credential_file(path: str) -> bool:
    return bool(_CREDENTIAL_FILES.search(f"/{path}") or _KEY_FILES.search(path))
