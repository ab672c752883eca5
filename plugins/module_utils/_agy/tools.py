"""The tool names that an agent may list. agy refuses to start an agent that names one it does not have."""

from __future__ import annotations

from .._runtime.rules.tools import MCP_TOOL, TOOLS
from .versions import EITHER_NAMES, NEW_NAMES, OLD_NAMES

# agy's tools for each of Claude Code's.
Toolset = dict[str, tuple[str, ...]]

NEW_FILE_TOOLS = ("read_file", "edit_file", "write_file")
_UNCHANGED = ("run_command", "manage_task", "search_web")
_FOR_AGENTS = {
    NEW_NAMES: (*NEW_FILE_TOOLS, *_UNCHANGED),
    # These are known to work on both sides of the renaming.
    EITHER_NAMES: ("view_file", "replace_file_content", *_UNCHANGED),
    OLD_NAMES: (
        *("view_file", "grep_search", "find_by_name", "list_dir", "replace_file_content"),
        *("multi_replace_file_content", "write_to_file", *_UNCHANGED, "read_url_content"),
    ),
}
# These only complete another tool.
_GRANTED_WITH = {"manage_task": "Bash", "multi_replace_file_content": "Edit"}
# These go only to an agent that names their counterpart.
_ON_REQUEST = {"Agent": ("invoke_subagent",), "AskUserQuestion": ("ask_question",), "SendMessage": ("send_message",)}
_NEW_ON_REQUEST = {"TodoWrite": ("update_steps",)}
ON_REQUEST = frozenset({*_ON_REQUEST, *_NEW_ON_REQUEST})
KNOWN_TOOLS = (
    *(*TOOLS, *_GRANTED_WITH, MCP_TOOL, "define_subagent", "manage_subagents", "send_message", "ask_question"),
    *("update_steps", "schedule", "run_workflow", "swarm", "generate_image", "list_resources", "read_resource"),
)


def toolset(tool_names: str) -> Toolset:
    tools: Toolset = {}
    for name in _FOR_AGENTS[tool_names]:
        tool = _GRANTED_WITH.get(name) or TOOLS[name][0]
        tools[tool] = (*tools.get(tool, ()), name)
    return {**tools, **_ON_REQUEST, **(_NEW_ON_REQUEST if tool_names == NEW_NAMES else {})}
