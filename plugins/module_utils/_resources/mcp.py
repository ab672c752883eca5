"""MCP servers join agy's global file, or their repository's."""

from __future__ import annotations

from .._agy import stored_servers
from .._agy.names import PERSONAL_PLUGIN
from .._agy.paths import SERVERS_FILE, SERVERS_KEY
from .._base.files import encode_json
from .._convert.endpoint import of_source
from .._convert.server import Entry, convert
from .._model.artifacts import ENTRY, Artifact, File, Item, Key, entry
from .._model.findings import (
    ADAPTED,
    CONFLICT,
    HELD,
    RENAMED,
    UNSUPPORTED,
    Finding,
    Reason,
    Subject,
    by_policy,
    with_differences,
)
from .._model.options import BRIDGE_REMOTE_MCP, PROMOTE_PROJECT_MCP
from .._model.setup import Server
from .._sources.reasons import SIGN_IN
from .common.context import Context, Translation
from .common.destination import NEEDS_INCLUDE_REPOS, NOT_A_REPOSITORY, Destination, left_to_the_team
from .common.server_names import depends_on_its_folder, goes_to_personal_plugin, installed_servers, promoted_names

NEEDS_PROMOTION = Reason(
    "needs_promotion",
    HELD,
    "It is limited to {project}, which is no repository. It can be made global.",
    PROMOTE_PROJECT_MCP,
)
IN_TEAMS_FILE = Reason(
    "forbidden_in_repository",
    CONFLICT,
    "Your policy's {rule} forbids it, but git tracks it in {path}, so agy starts it. Remove it there.",
)
RELAYED = Reason(
    "relayed",
    ADAPTED,
    "It seems to have a token, which must stay out of the repository, so agy reaches it through our local relay. "
    "That cannot sign in: if the server needs an account too, move it to the user's scope.",
    is_to_do=True,
)
TOKEN_AND_SIGN_IN = Reason(
    "token_and_sign_in",
    UNSUPPORTED,
    "It needs a sign-in and seems to have a token, which agy would read from the repository. "
    "Move it to the user's scope.",
)
MADE_GLOBAL = Reason("promoted", ADAPTED, "It came from {project}, and is now there in every folder.", is_harmless=True)


def translate(context: Context) -> Translation:
    return [_translate(context, server) for server in context.setup.servers]


def _has_token_and_sign_in(converted: Entry | Reason) -> bool:
    if isinstance(converted, Reason) or "serverUrl" not in converted.value:
        return False
    signs_in = "oauth" in converted.value or SIGN_IN in converted.differences
    return signs_in and stored_servers.has_settings(converted.value)


def _translate(context: Context, server: Server) -> Item | Finding:
    project = server.project
    # Without it, agy gives the project the global server of that name, with all its tools.
    narrows = bool(project and server.enabled_tools is not None) and any(
        it.name == server.name and not it.project and it.enabled_tools != server.enabled_tools
        for it in context.setup.servers
    )
    subject = Subject("mcp", "server", server.name, server.origin, narrows)
    promoted_as = context.once(promoted_names).get((project, server.name)) if project else None
    destination = Destination(context, None if promoted_as else project)
    name, plugin = promoted_as or server.name, f"{destination.folder}/plugins/{PERSONAL_PLUGIN}"
    usual, in_plugin = (Key(ENTRY, f"{it}/{SERVERS_FILE}", (SERVERS_KEY,), name) for it in (destination.folder, plugin))
    key, other = (in_plugin, usual) if goes_to_personal_plugin(context, server) else (usual, in_plugin)
    # A pull or a switch of branch brings the team's file or takes it away, and the server changes places.
    earlier = {
        claim for it in (key, other, left_to_the_team(context, key).key) for claim in context.history.claims_on(it)
    }
    ban = context.options.policy.against_server([server.name], of_source(server))
    refusal = by_policy(ban) or destination.refusal(bool(earlier))
    if ban and destination.is_tracked(usual.path) and name in installed_servers(usual.path):
        refusal = IN_TEAMS_FILE.saying(rule=ban, path=usual.path)
    if project and refusal and refusal.code == NOT_A_REPOSITORY.code:
        refusal = NEEDS_PROMOTION.saying(project=project.path)
    may_bridge = context.options.allows(BRIDGE_REMOTE_MCP, any(BRIDGE_REMOTE_MCP in it.opt_ins for it in earlier))
    converted = convert(server, context.paths.runtime, may_bridge)
    is_for_a_repository = destination.project and refusal in (None, NEEDS_INCLUDE_REPOS)
    if is_for_a_repository and _has_token_and_sign_in(converted) and not destination.is_tracked(server.origin):
        refusal = TOKEN_AND_SIGN_IN
    converted = refusal or converted
    if isinstance(converted, Reason):
        return Finding(subject, converted)

    value, differences = converted.value, converted.differences
    claim = destination.claim("mcp", server.origin, server.tool, converted.opt_ins)
    # A plugin's server would start in the plugin's folder.
    if project and "command" in value and (key == in_plugin or depends_on_its_folder(server, project)):
        value = {"cwd": project.path, **value}
    if project and promoted_as:
        claim = claim._replace(project=project.path, opt_ins=(PROMOTE_PROJECT_MCP, *claim.opt_ins))
        differences = [MADE_GLOBAL.saying(project=project.path), *differences]
        differences += [RENAMED.saying(name=name)] if name != server.name else []
    item = Item(claim, [], [], needs_runtime=converted.needs_launcher, replaces=[other] if destination.project else [])
    item.is_personal = not destination.is_tracked(server.origin)
    stored: list[Artifact] = []
    if destination.project and item.is_personal and stored_servers.has_settings(value):
        if "serverUrl" in value:
            differences = [RELAYED, *(it for it in differences if it.code != SIGN_IN.code)]
        value, file = stored_servers.split(value, context.paths, destination.project.path, name)
        stored, item.needs_runtime = [file], True
    if key == in_plugin:
        about = {"name": PERSONAL_PLUGIN, "description": "This user's MCP servers for this project."}
        item.supports = [File(f"{plugin}/plugin.json", encode_json(about))]
        differences = [RENAMED.saying(name=f"{PERSONAL_PLUGIN}_{name}"), *differences]
    # A remote server's address may be private, even if it holds no token.
    is_secret = not destination.project or (item.is_personal and "command" not in value)
    item.private = [key.path] if is_secret else []
    item.artifacts = [*stored, entry(key.path, key.pointer, name, value, secret=True)]
    item.findings = [Finding(subject, with_differences(differences), key.path)]
    return item
