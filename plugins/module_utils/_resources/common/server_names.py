"""What agy calls each MCP server. Rules and hooks name servers, so they must follow every change of name."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from ..._agy.names import MEMORY_PLUGIN, PERSONAL_PLUGIN, distinct_slugs, fingerprint, slug
from ..._agy.paths import SERVERS_FILE, SERVERS_KEY
from ..._base.files import object_or_empty
from ..._convert.endpoint import of_source
from ..._formats.values import as_map
from ..._model.artifacts import Claim
from ..._model.options import PROMOTE_PROJECT_MCP
from ..._model.setup import Project, Server
from ..._runtime.rules.names import sanitised
from .context import Context
from .destination import Destination, by_project


def plugin_folders(context: Context) -> dict[tuple[Project | None, str], str]:
    """The folder name of each plugin, by its project and id."""
    names = {}
    for project, plugins in by_project(context.setup.plugins).items():
        slugs = distinct_slugs(
            [plugin.name for plugin in plugins], "plugin", [MEMORY_PLUGIN, *[PERSONAL_PLUGIN] * bool(project)]
        )
        names.update({(project, plugin.id): name for plugin, name in zip(plugins, slugs)})
    return names


def depends_on_its_folder(server: Server, project: Project) -> bool:
    words = (server.command, *server.args, *server.env.values())
    return any(word and not os.path.isabs(word) and os.path.exists(f"{project.path}/{word}") for word in words) or any(
        word.startswith(("./", "../")) for word in words
    )


def original_name(name: str, claim: Claim) -> str:
    """What a server that we wrote is called in the source."""
    return name.removesuffix(_suffix(claim.project)) if PROMOTE_PROJECT_MCP in claim.opt_ins else name


def _suffix(project: str) -> str:
    return f"-{slug(os.path.basename(project), 'project')[:24].rstrip('-')}-{fingerprint(project)[:4]}"


def _promoted_earlier(context: Context) -> dict[tuple[str, str], str]:
    """The global name of each server that an earlier run promoted, by its project and its name there."""
    written = () if context.options.withdraws(PROMOTE_PROJECT_MCP) else context.history.written_by("mcp", SERVERS_FILE)
    return {
        (claim.project, original_name(key.name, claim)): key.name
        for key, claim in written
        if PROMOTE_PROJECT_MCP in claim.opt_ins
    }


def _promoted_left_alone(context: Context) -> dict[tuple[str, str], str]:
    def is_left_alone(project: str) -> bool:
        return not (context.options.covers(project) and os.path.isdir(project)) or context.setup.is_unavailable(project)

    return {place: name for place, name in context.once(_promoted_earlier).items() if is_left_alone(place[0])}


def promoted_names(context: Context) -> dict[tuple[Project, str], str]:
    """The global name of each project server that this run promotes. Different servers never share one."""
    earlier = context.once(_promoted_earlier)
    if not context.options.allows(PROMOTE_PROJECT_MCP, bool(earlier)):
        return {}
    meanings: dict[str, set[str]] = defaultdict(set)
    for (path, _), name in _promoted_left_alone(context).items():
        meanings[name].add(path)
    servers = [
        server
        for server in context.setup.servers
        if server.project is None
        or (
            server.project.trusted
            and context.options.allows(PROMOTE_PROJECT_MCP, (server.project.path, server.name) in earlier)
        )
    ]
    for server in servers:
        project = server.project if server.project and depends_on_its_folder(server, server.project) else None
        meanings[server.name].add(repr(server._replace(origin="", project=project, tool="")))
    return {
        (server.project, server.name): server.name
        + (_suffix(server.project.path) if len(meanings[server.name]) > 1 else "")
        for server in servers
        if server.project
    }


def goes_to_personal_plugin(context: Context, server: Server) -> bool:
    """We never write in the team's file. A server that it lacks gets a plugin beside it, and so another name."""
    destination = Destination(context, server.project)
    file = f"{destination.folder}/{SERVERS_FILE}"
    is_promoted = (server.project, server.name) in context.once(promoted_names)
    is_displaced = not is_promoted and destination.is_tracked(file) and server.name not in installed_servers(file)
    return is_displaced and not context.plugins_disabled


def installed_servers(path: str) -> dict[str, Any]:
    return as_map(object_or_empty(path).get(SERVERS_KEY))


def _of_plugins_left_alone(context: Context) -> Iterator[tuple[str, str]]:
    """A plugin that this run cannot read, or does not cover, keeps its servers. The rules on them must still fit."""
    read = {folder: plugin_id for (_, plugin_id), folder in context.once(plugin_folders).items()}
    called = {plugin.id: plugin.name for plugin in context.setup.plugins}
    for key, claim in context.history.written_by("plugins", SERVERS_FILE):
        *_, above, folder, _name = key.path.split("/")
        is_out_of_scope = claim.project and not context.options.covers(claim.project)
        if above == "plugins" and (is_out_of_scope or context.setup.is_unavailable(claim.origin)):
            for name in installed_servers(key.path):
                yield f"{folder}_{name}", f"plugin:{called.get(read.get(folder, ''), folder)}:{name}"


def _global_names(context: Context) -> dict[str, str]:
    setup = context.setup
    names = {server.name: server.name for server in setup.servers if server.project is None}
    names.update({name: original for (_, original), name in _promoted_left_alone(context).items()})
    promoted, policy = context.once(promoted_names), context.options.policy
    for server in setup.servers if promoted else ():
        name = promoted.get((server.project, server.name)) if server.project else None
        if name and not policy.against_server([server.name], of_source(server)):
            names[name] = server.name
    names.update(_of_plugins_left_alone(context))
    personal = [server.name for server in setup.servers if server.project and goes_to_personal_plugin(context, server)]
    written = context.history.written_by("mcp", f"{PERSONAL_PLUGIN}/{SERVERS_FILE}")
    left_alone = [key.name for key, claim in written if not context.options.covers(claim.project)]
    names.update({f"{PERSONAL_PLUGIN}_{name}": name for name in (*personal, *left_alone)})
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
