"""MCP servers join agy's global file, or their repository's."""

from __future__ import annotations

from .._agy.paths import SERVERS_FILE, SERVERS_KEY
from .._convert.endpoint import of_source
from .._convert.server import convert
from .._model.artifacts import ENTRY, Item, Key, entry
from .._model.findings import ADAPTED, HELD, RENAMED, Finding, Reason, Subject, by_policy, with_differences
from .._model.options import BRIDGE_REMOTE_MCP, PROMOTE_PROJECT_MCP
from .._model.setup import Server
from .common.context import Context, Translation
from .common.destination import NOT_A_REPOSITORY, Destination
from .common.server_names import depends_on_its_folder, promoted_names

NEEDS_PROMOTION = Reason(
    "needs_promotion",
    HELD,
    "It is limited to {project}, which is no repository. It can be made global.",
    PROMOTE_PROJECT_MCP,
)
MADE_GLOBAL = Reason("promoted", ADAPTED, "It came from {project}, and is now there in every folder.")


def translate(context: Context) -> Translation:
    return [_translate(context, server) for server in context.setup.servers]


def _translate(context: Context, server: Server) -> Item | Finding:
    subject = Subject("mcp", "server", server.name, server.origin)
    project = server.project
    promoted_as = context.once(promoted_names).get((project, server.name)) if project else None
    destination = Destination(context, None if promoted_as else project)
    target = f"{destination.folder}/{SERVERS_FILE}"
    name = promoted_as or server.name
    earlier = context.history.claims_on(Key(ENTRY, target, (SERVERS_KEY,), name))
    ban = context.options.policy.against_server([server.name], of_source(server))
    refusal = by_policy(ban) or destination.refusal(bool(earlier))
    if project and refusal and refusal.code == NOT_A_REPOSITORY.code:
        refusal = NEEDS_PROMOTION.saying(project=project.path)
    may_bridge = context.options.allows(BRIDGE_REMOTE_MCP, any(BRIDGE_REMOTE_MCP in it.opt_ins for it in earlier))
    converted = refusal or convert(server, context.paths.runtime, may_bridge)
    if isinstance(converted, Reason):
        return Finding(subject, converted)

    value, differences = converted.value, converted.differences
    claim = destination.claim("mcp", server.origin, server.tool, converted.opt_ins)
    if project and "command" in value and depends_on_its_folder(server, project):
        value = {"cwd": project.path, **value}
    if project and promoted_as:
        claim = claim._replace(project=project.path, opt_ins=(PROMOTE_PROJECT_MCP, *claim.opt_ins))
        differences = [MADE_GLOBAL.saying(project=project.path), *differences]
        differences += [RENAMED.saying(name=name)] if name != server.name else []
    return Item(
        claim,
        [Finding(subject, with_differences(differences), target)],
        [entry(target, (SERVERS_KEY,), name, value, secret=True)],
        private=[target],
        needs_runtime=converted.needs_launcher,
    )
