"""One of agy's tool calls, as the calls that Claude Code would have made."""

from __future__ import annotations

import os

from . import fastjson, names, tools
from .session import located

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_PATH_FIELDS = ("file_path", "path")
# What a hook may set in `updatedInput` that changes nothing about what the call does.
_INCIDENTAL = ("description", "timeout", "run_in_background")


class Call:
    def __init__(self, tool: str, tool_input: dict[str, Any], agy_keys: dict[str, str] | None = None) -> None:
        self.tool = tool
        self.input = tool_input
        # agy's argument for each field that can be changed. None: the fields are agy's own arguments.
        self.agy_keys = agy_keys
        # The file or folder that the call is about, and where a command runs.
        self.path = ""
        self.folder = ""
        # Each (server, tool) that an MCP call may be. There is one unless agy's name for it is ambiguous.
        self.mcp: list[tuple[str, str]] = []
        # Set where the tool's input is this one argument of agy's.
        self.envelope = ""

    def names(self) -> list[str]:
        """Every name that a rule or matcher may know the call by."""
        if self.mcp:
            return [f"mcp__{server}__{tool}" for server, tool in self.mcp]
        return [self.tool, "Task"] if self.tool == "Agent" else [self.tool]

    @property
    def current_tool(self) -> str:
        """Claude Code now makes several edits with Edit too."""
        return "Edit" if self.tool == "MultiEdit" else self.tool

    def as_edit(self) -> Call:
        """A MultiEdit as one Edit, for hooks written since Claude Code dropped that tool."""
        edits = self.input["edits"]
        joined = {field: "\n".join(edit[field] for edit in edits) for field in ("old_string", "new_string")}
        edit = Call(
            "Edit", {"file_path": self.input.get("file_path", ""), **joined, "replace_all": False}, self.agy_keys
        )
        edit.path = self.path
        return edit

    def overwrite(self, updated: dict[str, Any]) -> dict[str, Any] | None:
        """agy's arguments to replace so that the input becomes `updated`, or None if agy cannot make that change."""
        changed = {field: value for field, value in updated.items() if self.input.get(field) != value}
        if self.envelope:
            return {self.envelope: updated} if updated != self.input else {}
        if self.agy_keys is None:
            # agy merges what we send into the arguments, so none can be taken away.
            return changed if set(self.input) <= set(updated) else None
        if any(field not in self.agy_keys and field not in _INCIDENTAL for field in changed):
            return None
        return {self.agy_keys[field]: value for field, value in changed.items() if field in self.agy_keys}


def translate(tool_call: dict[str, Any], cwd: str, servers: dict[str, str]) -> list[Call]:
    """One call, or one for each subagent that it starts. A tool that Claude Code lacks keeps agy's names."""
    name, arguments = tool_call["name"], tool_call.get("args") or {}
    if name == tools.SUBAGENT_TOOL:
        subagents = decoded(arguments.get("Subagents")) or [arguments]
        return [Call("Agent", _renamed(subagent, tools.TOOLS[name][1]), {}) for subagent in subagents]
    if name in tools.TOOLS:
        return [_built_in(name, arguments, cwd)]
    if name == tools.MCP_TOOL:
        target = (arguments.get("ServerName", ""), arguments.get("ToolName", ""))
        call = _mcp([target], decoded(arguments.get("Arguments")) or {}, servers)
        call.envelope = "Arguments"
        return [call]
    targets = _eager_targets(name.removeprefix("mcp_"), servers) if name.startswith("mcp_") else []
    return [_mcp(targets, arguments, servers) if targets else Call(name, arguments)]


def _built_in(name: str, arguments: dict[str, Any], cwd: str) -> Call:
    tool, keys = tools.TOOLS[name]
    call = Call(tool, _renamed(arguments, keys), keys)
    call.folder = located(arguments.get("Cwd") or cwd, cwd)
    for field in _PATH_FIELDS:
        if field in keys:
            call.path = located(call.input.get(field) or cwd, cwd)
            call.input[field] = os.path.normpath(call.path)
    if tool in ("Write", "Edit"):
        # An empty text may be left out of the payload, but hooks count on the field.
        call.input.update({field: "" for field in keys if field not in call.input and field != "replace_all"})
    if tool == "Edit":
        call.input.setdefault("replace_all", False)
    if tool == "MultiEdit":
        call.input["edits"] = [
            {"old_string": chunk.get("TargetContent", ""), "new_string": chunk.get("ReplacementContent", "")}
            for chunk in decoded(arguments.get("ReplacementChunks")) or ()
        ]
    first, last = arguments.get("StartLine"), arguments.get("EndLine")
    if tool == "Read" and isinstance(first, int) and isinstance(last, int):
        call.input.update(offset=first, limit=last - first + 1)
    return call


def _renamed(arguments: dict[str, Any], keys: dict[str, str]) -> dict[str, Any]:
    return {field: arguments[key] for field, key in keys.items() if arguments.get(key) is not None}


def decoded(value: Any) -> Any:
    """A model may give a list or an object as JSON text."""
    try:
        return fastjson.loads(value) if isinstance(value, str) else value
    except ValueError:
        return None


def _mcp(targets: list[tuple[str, str]], arguments: dict[str, Any], servers: dict[str, str]) -> Call:
    call = Call("", arguments)
    call.mcp = [(names.sanitised(servers.get(server, server)), names.sanitised(tool)) for server, tool in targets]
    call.tool = call.names()[0]
    return call


def _eager_targets(joined: str, servers: dict[str, str]) -> list[tuple[str, str]]:
    """The readings of `<server>_<tool>`: those with a known server, longest first, or else all of them."""
    known = {spelling: server for server in servers for spelling in (names.sanitised(server), server)}
    splits = [(joined[:index], joined[index + 1 :]) for index, character in enumerate(joined) if character == "_"]
    return [(known[server], tool) for server, tool in reversed(splits) if server in known] or splits
