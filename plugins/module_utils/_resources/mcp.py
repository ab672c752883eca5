"""MCP servers join agy's global file, or their repository's."""

from __future__ import annotations

from .._findings import ADAPTED, HELD, RENAMED, Finding, Reason, Subject, with_differences
from .._options import PROMOTE_PROJECT_MCP
from .._reconcile.artifacts import ENTRY, Item, Key, entry
from .._sources.model import Server
from .context import Context, Wishes
from .place import NOT_A_REPOSITORY, Place
from .scripts import scripts
from .server_entry import convert
from .server_names import depends_on_its_folder, promoted_names, promoted_originals

NEEDS_PROMOTION = Reason(
    "needs_promotion",
    HELD,
    "It is limited to {project}, which is no repository. It can be made global.",
    PROMOTE_PROJECT_MCP,
)
MADE_GLOBAL = Reason("promoted", ADAPTED, "It came from {project}, and is now there in every folder.")


def wishes(context: Context) -> Wishes:
    _revoke_forbidden(context)
    return [_wish(context, server) for server in context.setup.servers]


def _revoke_forbidden(context: Context) -> None:
    originals = promoted_originals(context)
    for key in context.ledger.records:
        is_server = key.path == f"{context.paths.config}/mcp_config.json"
        if is_server and context.options.policy.refusal("mcp_servers", originals.get(key.name, key.name)):
            context.revoked.add(key)


def _wish(context: Context, server: Server) -> Item | Finding:
    subject = Subject("mcp", "server", server.name, server.origin)
    project = server.project
    promoted_as = context.once(promoted_names).get((project, server.name)) if project else None
    place = Place(context, None if promoted_as else project)
    target = f"{place.folder}/mcp_config.json"
    is_there = Key(ENTRY, target, ("mcpServers",), server.name) in context.ledger.records
    refusal = place.verdict(is_there, context.options.policy.refusal("mcp_servers", server.name))
    if project and refusal and refusal.code == NOT_A_REPOSITORY.code:
        refusal = NEEDS_PROMOTION.saying(project=project.path)
    converted = refusal or convert(context, server)
    if isinstance(converted, Reason):
        return Finding(subject, converted)

    name, value, differences = promoted_as or server.name, converted.value, converted.differences
    claim = place.claim("mcp", server.origin, converted.opt_ins)
    if project and "command" in value and depends_on_its_folder(server, project):
        value = {"cwd": project.path, **value}
    if project and promoted_as:
        claim = claim._replace(project=project.path, opt_ins=(PROMOTE_PROJECT_MCP, *claim.opt_ins))
        differences = [MADE_GLOBAL.saying(project=project.path), *differences]
        differences += [RENAMED.saying(name=name)] if name != server.name else []
    return Item(
        claim,
        [Finding(subject, with_differences(differences), target)],
        [entry(target, ("mcpServers",), name, value, secret=True)],
        scripts(context) if converted.needs_launcher else (),
        private=[target],
    )
