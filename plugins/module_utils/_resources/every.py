"""Every resource, by its public name. A module of one resource imports that one alone, and so ships less."""

from __future__ import annotations

from . import claudemd, commands, hooks, mcp, memory, permissions, plugins, skills, subagents, trust
from .context import Resource

EVERY_RESOURCE: dict[str, Resource] = {
    "permissions": permissions.wishes,
    "hooks": hooks.wishes,
    "skills": skills.wishes,
    "commands": commands.wishes,
    "subagents": subagents.wishes,
    "mcp": mcp.wishes,
    "plugins": plugins.wishes,
    "memory": memory.wishes,
    "claudemd": claudemd.wishes,
    "trust": trust.wishes,
}
