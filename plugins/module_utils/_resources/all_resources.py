"""Every resource, by its public name. A module of one resource imports that one alone, and so ships less."""

from __future__ import annotations

from . import claudemd, commands, hooks, mcp, memory, preferences, skills, subagents, trust
from .common.context import Resource
from .permissions import resource as permissions
from .plugins import resource as plugins

ALL_RESOURCES: dict[str, Resource] = {
    "permissions": permissions.translate,
    "hooks": hooks.translate,
    "skills": skills.translate,
    "commands": commands.translate,
    "subagents": subagents.translate,
    "mcp": mcp.translate,
    "plugins": plugins.translate,
    "memory": memory.translate,
    "claudemd": claudemd.translate,
    "preferences": preferences.translate,
    "trust": trust.translate,
}
