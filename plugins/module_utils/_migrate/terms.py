"""Finds the source tool's names in the texts that are migrated, and says what they are under agy."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from .._base.text import some
from .._convert import glossary
from .._convert.skill import name_skills
from .._model.artifacts import Item
from .._model.findings import ADAPTED, Finding, Reason
from .._model.history import PageEntry
from .._model.setup import Project
from .._resources.common.context import Context
from .._resources.common.destination import by_project
from .._resources.common.server_names import claude_names, plugin_folders
from .pages import GLOSSARY

NAMES_EXPLAINED = Reason(
    "names_explained", ADAPTED, "Its text says {names}. A rule tells the model agy's names.", is_harmless=True
)
RUNS_CLAUDE = Reason("runs_claude", ADAPTED, "Its text runs the claude program, so that must stay installed.")

_NAMES_SHOWN = 5


def explain(context: Context, items: Iterable[Item]) -> set[PageEntry]:
    """Amend the items' findings, and return the glossary's entries."""
    entries = set()
    for item in items:
        for index, finding in enumerate(item.findings):
            if finding.text:
                terms = dict(_terms(context, finding.text))
                item.findings[index] = _amended(finding, list(terms))
                entries |= {PageEntry(item.claim.resource, GLOSSARY, *term, "") for term in terms.items()}
    return entries


def _amended(finding: Finding, names: list[str]) -> Finding:
    return finding.differing(
        *([NAMES_EXPLAINED.saying(names=some(names, _NAMES_SHOWN))] if names else []),
        *([RUNS_CLAUDE] if glossary.runs_claude(finding.text) else []),
    )


def _terms(context: Context, text: str) -> Iterator[tuple[str, str]]:
    """Other resources' files are read only once a text names something of theirs."""
    yield from ((name, glossary.TOOLS[name]) for name in glossary.tools_in(text))
    for server in glossary.mcp_servers_in(text):
        yield f"mcp__{server}__TOOL", glossary.server_meaning(context.once(_servers).get(server, server))
    for name in glossary.commands_in(text):
        if (new := context.once(_commands).get(name, name)) != name:
            yield f"/{name}", f"`/{new}`"


def _servers(context: Context) -> dict[str, str]:
    projects: list[Project | None] = [*by_project(context.setup.servers), None]
    return {old: new for project in projects for new, old in context.once(claude_names, project).items()}


def _commands(context: Context) -> dict[str, str]:
    """agy's name for each skill and command, by Claude Code's."""
    setup, names = context.setup, {}
    folders, commands = by_project(setup.skill_folders), by_project(setup.commands)
    scopes = [
        ("", "", [it for folder in folders[scope] for it in folder.skills], commands[scope])
        for scope in (*folders, *commands)
    ]
    scopes += [
        (f"{it.name}:", f"{context.once(plugin_folders)[it.project, it.id]}:", [*it.skills], [*it.commands])
        for it in setup.plugins
    ]
    for old_prefix, new_prefix, skills, own_commands in reversed(scopes):
        old = [*(it.name for it in skills), *(it.name for it in own_commands)]
        new = [name for group in name_skills(skills, own_commands) for name in group]
        names.update({old_prefix + before: new_prefix + after for before, after in zip(old, new)})
    return names
