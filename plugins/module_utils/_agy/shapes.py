"""The shapes of agy's files. A document has a flaw here exactly when schemas/ rejects it.

The schemas describe what we write, which is stricter than what agy loads. The difference is marked `tolerated`.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from .._runtime.rules.tools import RESERVED_AGENTS
from .limits import MAX_DESCRIPTION_CHARACTERS, MAX_NAME_LENGTH
from .shape import (
    FILLED,
    FLAG,
    INTEGER,
    OBJECT,
    TEXT,
    Flaw,
    Shape,
    holds,
    in_turn,
    list_of,
    map_of,
    matching,
    never,
    one_of,
    record,
    tolerated,
)
from .tools import KNOWN_TOOLS

TOOL_EVENTS = ("PreToolUse", "PostToolUse")
FLAT_EVENTS = ("SessionStart", "PreInvocation", "PostInvocation", "Stop")
_TEXTS = list_of(TEXT)
_IGNORED = tolerated(never("is a key that agy ignores"))
_SLUG = matching(
    rf"(?=.{{1,{MAX_NAME_LENGTH}}}\Z)[a-z0-9]+(?:-[a-z0-9]+)*", f"is not kebab case within {MAX_NAME_LENGTH} characters"
)
_NAME = in_turn(TEXT, tolerated(_SLUG))


def _expecting(*keys: str) -> Shape:
    return tolerated(record({}, required=keys))


SERVER = in_turn(
    record(
        {
            **dict.fromkeys(("command", "serverUrl", "url"), in_turn(TEXT, tolerated(FILLED))),
            **dict.fromkeys(("args", "enabledTools", "disabledTools"), _TEXTS),
            **dict.fromkeys(("env", "headers"), map_of(TEXT)),
            "cwd": TEXT,
            "oauth": record({"clientId": TEXT, "clientSecret": TEXT}, others=_IGNORED),
            "authProviderType": one_of("google_credentials"),
            "disabled": FLAG,
            "timeoutSeconds": INTEGER,
            "tools": map_of(record({"eager": FLAG, "background": one_of("off", "always")})),
            "variables": list_of(record({"name": FILLED}, ("name",))),
            "httpUrl": tolerated(never("is ignored, since agy calls it serverUrl")),
            "enabled": tolerated(never("is ignored, since agy only knows disabled")),
            "type": holds(lambda value: value not in ("sse", "ws"), "names a transport that agy lacks"),
        }
    ),
    holds(
        lambda server: any((server.get(key) or "").strip() for key in ("command", "serverUrl", "url")),
        "has neither command nor serverUrl",
    ),
)
# Each server stands or falls alone, so SERVER is checked apart.
MCP_CONFIG = record({"mcpServers": OBJECT}, ("mcpServers",))

_HANDLERS = list_of(
    record(
        {
            "type": one_of("command"),
            "command": FILLED,
            "timeout": in_turn(INTEGER, tolerated(holds(lambda seconds: seconds > 0, "is not positive"))),
        },
        ("command",),
        _IGNORED,
    )
)
_GROUPS = list_of(record({"matcher": TEXT, "hooks": _HANDLERS}, ("hooks",), _IGNORED))
HOOKS = map_of(
    record(
        {"enabled": FLAG, **dict.fromkeys(TOOL_EVENTS, _GROUPS), **dict.fromkeys(FLAT_EVENTS, _HANDLERS)},
        others=tolerated(never("is not an event of agy's, and never fires")),
    )
)

# Such an entry leads nowhere, which is reported when it is followed. The other entries still load.
_PATH = in_turn(TEXT, tolerated(matching("(?s)[^~].*", "is empty or starts with ~, which agy does not expand")))
_ENTRIES = list_of(record({"path": _PATH, "exclude": _TEXTS, "include_only": _TEXTS}, ("path",)))
MANIFEST = record({"entries": _ENTRIES, "inherits": _ENTRIES, "exclude": _TEXTS})

PLUGIN = in_turn(
    record(
        {
            **dict.fromkeys(("$schema", "description", "displayName", "version", "homepage"), TEXT),
            **dict.fromkeys(("license", "logo", "category"), TEXT),
            **dict.fromkeys(("keywords", "suggestedPrompts"), _TEXTS),
            "name": _NAME,
            "repository": tolerated(TEXT),
            "author": tolerated(record({"name": TEXT})),
            "skills": tolerated(_TEXTS),
            "disabled": FLAG,
            "extensions": OBJECT,
        },
        others=_IGNORED,
    ),
    _expecting("name"),
)

_PERMISSION = matching(
    r"(?:command|unsandboxed)\((?:\*|regex:\S.*|[^\s*][^*\n]*)\)"
    r"|(?:read|write)_file\((?:\*|[^\s*~][^*\n]*)\)"
    r"|(?:read|execute)_url\((?:\*|[^\s*/]+)\)"
    r"|mcp\((?:\*|[^*\n]+/(?:\*|[^*/\n]+))\)",
    "matches nothing (an unknown action, a wildcard or ~)",
)
SETTINGS = record(
    {
        "trustedWorkspaces": list_of(in_turn(TEXT, tolerated(matching("(?s)/.*", "is not an absolute path")))),
        "permissions": record(
            {
                # An idle allow rule costs a prompt. An idle deny or ask rule is a hole.
                "allow": list_of(in_turn(TEXT, tolerated(_PERMISSION))),
                **dict.fromkeys(("ask", "deny"), list_of(_PERMISSION)),
            }
        ),
    }
)


def _with_values(entries: dict[str, Any], place: str) -> Iterator[Flaw]:
    """In YAML, a key with nothing after it is null, which a record tolerates."""
    return (Flaw(f"{place}.{name}", "has no value") for name, value in entries.items() if value is None)


# What a policy gives everyone.
COMPANY = record(
    {
        "mcp_servers": in_turn(_with_values, map_of(SERVER)),
        "settings": in_turn(
            _with_values,
            record(
                {
                    "toolPermission": one_of("request-review", "proceed-in-sandbox", "strict", "always-proceed"),
                    "agentMode": one_of("", "accept-edits", "plan", "auto"),
                    **dict.fromkeys(("enableTerminalSandbox", "allowNonWorkspaceAccess"), FLAG),
                    "permissions": never("is shared with the user: use deny_rules and allow_rules"),
                    "trustedWorkspaces": never("is the user's own list"),
                    "hooks": never("is only read from hooks.json"),
                }
            ),
        ),
    }
)

_FOLDER = record({"folderUri": matching(r"file:///[^\s#?]*", "is not an escaped file URI")}, ("folderUri",))
_GIT_FOLDER = record({"gitFolder": _FOLDER}, ("gitFolder",))
_RESOURCE = holds(lambda value: any(_FOLDER(value, "")) != any(_GIT_FOLDER(value, "")), "does not name one folder")
# Google publishes nothing on this file, so no flaw in it is known to be fatal.
PROJECT = tolerated(
    record({"id": FILLED, "name": TEXT, "projectResources": record({"resources": list_of(_RESOURCE)})}, ("id", "name"))
)

_SHORT = holds(lambda text: len(text) <= MAX_DESCRIPTION_CHARACTERS, "is over 1,024 characters")
SKILL = record(
    {
        "name": _NAME,
        "description": in_turn(FILLED, tolerated(_SHORT)),
        "disable-model-invocation": FLAG,
        "disable-slash-command": FLAG,
        "metadata": OBJECT,
    },
    ("name", "description"),
)

_TOOL = in_turn(
    matching("[a-z][a-z0-9_]*", "is not one of agy's tool names"),
    # agy gains tools faster than this list does.
    tolerated(holds(lambda name: name in KNOWN_TOOLS, "is a tool that agy 1.5 lacks, which would stop the agent")),
)
AGENT = record(
    {
        "name": in_turn(_NAME, holds(lambda name: name not in RESERVED_AGENTS, "is reserved")),
        "description": FILLED,
        "model": one_of("inherit", "flash_lite", "flash", "pro"),
        "tools": in_turn(list_of(_TOOL), tolerated(holds(lambda names: len({*names}) == len(names), "has repeats"))),
        **dict.fromkeys(("mainAgent", "subagent", "inheritMcp", "inheritCustomizations", "hidden"), FLAG),
        "commandExecutionPolicy": one_of("off", "auto", "eager", "sandbox"),
        "mcpServers": list_of(OBJECT),
        **dict.fromkeys(("skills", "rules", "agents", "plugins", "hooks"), tolerated(_TEXTS)),
    },
    ("name", "description"),
)

_GLOB = re.compile(r"(?:\*\*/|/)[^{}]*|[^{}/ ][^{}/]*")


def _can_match(globs: str) -> bool:
    first, *others = globs.split(",")
    return all(map(_GLOB.fullmatch, (first, *(glob.removeprefix(" ") for glob in others))))


def _needs_of_trigger(fields: dict[str, Any], place: str) -> Iterator[Flaw]:
    """`glob` is another spelling of `globs`, and only model_decision cannot do without a description."""
    trigger = fields["trigger"]
    globs = in_turn(TEXT, holds(_can_match, "has a pattern that never matches (braces, or a path with no leading **/)"))
    described = record({"description": FILLED}, ("description",))
    yield from (described if trigger == "model_decision" else tolerated(described))(fields, place)
    if trigger != "glob":
        yield from tolerated(record({"globs": globs}))(fields, place)
    elif "glob" in fields and "globs" not in fields:
        yield from in_turn(record({"glob": globs}, ("glob",)), _expecting("globs"))(fields, place)
    else:
        yield from record({"globs": globs}, ("globs",))(fields, place)


RULE = in_turn(
    record({"trigger": one_of("always_on", "model_decision", "glob", "manual")}, ("trigger",)),
    _needs_of_trigger,
)
