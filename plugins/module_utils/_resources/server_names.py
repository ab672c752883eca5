"""What agy calls each MCP server. Rules and hooks name servers, so they must follow every change of name."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress

from .._agy.names import MEMORY_PLUGIN, distinct_slugs, fingerprint, slug
from .._errors import UnreadableError
from .._files import is_within_any, read_object
from .._formats.values import as_map
from .._options import PROMOTE_PROJECT_MCP
from .._reconcile.artifacts import ENTRY, NODE
from .._runtime.names import sanitised
from .._sources.model import Project, Server
from .context import Context
from .place import by_project


def plugin_folders(context: Context) -> dict[tuple[Project | None, str], str]:
    """The folder name of each plugin, by its project and id."""
    names = {}
    for project, plugins in by_project(context.setup.plugins).items():
        slugs = distinct_slugs([plugin.name for plugin in plugins], "plugin", [MEMORY_PLUGIN])
        names.update({(project, plugin.id): name for plugin, name in zip(plugins, slugs)})
    return names


def depends_on_its_folder(server: Server, project: Project) -> bool:
    words = (server.command, *server.args, *server.env.values())
    return any(word and not os.path.isabs(word) and os.path.exists(f"{project.path}/{word}") for word in words) or any(
        word.startswith(("./", "../")) for word in words
    )


def _suffix(project: str) -> str:
    return f"-{slug(os.path.basename(project), 'project')[:24].rstrip('-')}-{fingerprint(project)[:4]}"


def _promoted_earlier(context: Context) -> list[tuple[str, str]]:
    """The name and project of each server that was promoted, and that this run leaves alone."""
    options = context.options
    return [
        (key.name, claim.project)
        for key, record in context.ledger.records.items()
        if key.kind == ENTRY
        for claim in record.claims
        if PROMOTE_PROJECT_MCP in claim.opt_ins and not (options.promote_project_mcp and options.covers(claim.project))
    ]


def promoted_originals(context: Context) -> dict[str, str]:
    """For each server that an earlier run promoted and this one leaves alone, its name in the source."""
    return {name: name.removesuffix(_suffix(project)) for name, project in context.once(_promoted_earlier)}


def promoted_names(context: Context) -> dict[tuple[Project, str], str]:
    """The global name of each project server that this run promotes. Different servers never share one."""
    if not context.options.promote_project_mcp:
        return {}
    meanings: dict[str, set[str]] = defaultdict(set)
    for name, path in context.once(_promoted_earlier):
        meanings[name].add(path)
    servers = [server for server in context.setup.servers if server.project is None or server.project.trusted]
    for server in servers:
        project = server.project if server.project and depends_on_its_folder(server, server.project) else None
        meanings[server.name].add(repr(server._replace(origin="", project=project)))
    return {
        (server.project, server.name): server.name
        + (_suffix(server.project.path) if len(meanings[server.name]) > 1 else "")
        for server in servers
        if server.project
    }


def _of_plugins_left_alone(context: Context) -> Iterator[tuple[str, str]]:
    """A plugin that this run cannot read, or does not cover, keeps its servers. The rules on them must still fit."""
    read = {folder: plugin_id for (_, plugin_id), folder in context.once(plugin_folders).items()}
    called = {plugin.id: plugin.name for plugin in context.setup.plugins}
    for key, record in context.ledger.records.items():
        if key.kind == NODE and key.path.endswith("/mcp_config.json") and key.path.split("/")[-3] == "plugins":
            claim, folder = min(record.claims), key.path.split("/")[-2]
            is_out_of_scope = claim.project and not context.options.covers(claim.project)
            if is_out_of_scope or is_within_any(claim.origin, context.setup.log.unavailable):
                with suppress(UnreadableError):
                    for name in as_map(as_map(read_object(key.path)).get("mcpServers")):
                        yield f"{folder}_{name}", f"plugin:{called.get(read.get(folder, ''), folder)}:{name}"


def _global_names(context: Context) -> dict[str, str]:
    setup = context.setup
    names = {server.name: server.name for server in setup.servers if server.project is None}
    names.update(promoted_originals(context))
    names.update({name: original for (_, original), name in context.once(promoted_names).items()})
    names.update(_of_plugins_left_alone(context))
    for plugin in setup.plugins:
        folder = context.once(plugin_folders)[plugin.project, plugin.id]
        prefix = "" if plugin.hooks.is_from_codex else f"plugin:{plugin.name}:"
        names.update({f"{folder}_{server.name}": prefix + server.name for server in plugin.servers})
    return names


def _servers_by_project(context: Context) -> dict[Project | None, list[Server]]:
    return by_project(context.setup.servers)


def claude_names(context: Context, project: Project | None) -> dict[str, str]:
    """For each server that agy may have there: its name in agy, and in Claude Code's `mcp__<server>__<tool>`."""
    own = {server.name: server.name for server in context.once(_servers_by_project)[project]}
    return {name: sanitised(original) for name, original in sorted({**context.once(_global_names), **own}.items())}
