"""What earlier runs wrote and the policy now forbids. It is found through the ledger, so it needs no source."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import cache

from .._agy import runtime
from .._agy.paths import SERVERS_FILE, SERVERS_KEY
from .._base.errors import UnreadableError
from .._base.files import MAX_JSON_BYTES, encode_json, read_bytes, read_object
from .._convert.endpoint import of_entry
from .._convert.permission import Surroundings
from .._convert.permission_policy import allow_entries, is_approved, is_banned
from .._convert.server import is_bridged
from .._formats.values import as_map, as_strings
from .._model.artifacts import ENTRY, NODE, Claim, File, Item, Key, member
from .._model.options import BRIDGE_REMOTE_MCP, LISTS_ALLOW_RULES, LISTS_SERVERS
from .._resources.common.context import Context
from .._resources.common.installed_names import plugin_names, plugin_server_names
from .._resources.common.server_names import installed_servers, original_name


class Bans:
    """Only for what this run does not renew: a resource applies the policy to the items that it reads."""

    def __init__(self, context: Context, resources: Collection[str], renewed: Collection[Claim]) -> None:
        self._context = context
        self._policy = context.options.policy
        self._renewed = renewed
        # These go, whatever claims them.
        self.keys: set[Key] = set()
        # These go, with all that they claim.
        self.claims: set[Claim] = set()
        # A plugin's list of servers, less the forbidden ones.
        self.items: list[Item] = []
        if "mcp" in resources and (self._policy.block_mcp_servers or self._policy.allow_mcp_servers is not None):
            self._ban_servers()
        if "plugins" in resources:
            self._ban_plugins()
        if "permissions" in resources and (self._policy.never_allow_rules or self._policy.allow_rules is not None):
            self._ban_allow_rules()

    def _may_write(self, claim: Claim) -> bool:
        options = self._context.options
        return not claim.repository or options.covers(claim.repository)

    def _ban_servers(self) -> None:
        history, servers_in = self._context.history, cache(installed_servers)
        for key, claim in history.written_by("mcp", SERVERS_FILE):
            # One that the user has removed stays out, and its record with it.
            if self._may_write(claim) and (server := servers_in(key.path).get(key.name)):
                is_companys = any(LISTS_SERVERS in it.opt_ins for it in history.claims_on(key))
                names = [original_name(key.name, claim)]
                if self._policy.against_server(names, of_entry(server), is_companys=is_companys):
                    self.keys.add(key)

    def _ban_plugins(self) -> None:
        for key, claim in self._context.history.written_by("plugins", "plugin.json"):
            folder = os.path.dirname(key.path)
            # The plugin's own files, further down, may have a manifest too.
            if claim in self._renewed or not self._may_write(claim) or not self._is_plugin(folder):
                continue
            names = plugin_names(self._policy, folder, claim.origin)
            if self._policy.against_plugin(names):
                self.claims.add(claim)
            else:
                with suppress(UnreadableError):
                    self._ban_servers_in(f"{folder}/{SERVERS_FILE}", names, claim)

    def _is_plugin(self, folder: str) -> bool:
        return os.path.dirname(folder).endswith((f"{self._context.paths.config}/plugins", "/.agents/plugins"))

    def _ban_servers_in(self, path: str, plugin: list[str], claim: Claim) -> None:
        if not self._context.history.wrote_exactly(File(path, read_bytes(path, MAX_JSON_BYTES) or b"")):
            return
        servers = installed_servers(path)
        allowed = {
            name: server
            for name, server in servers.items()
            if not self._policy.against_server(plugin_server_names(name, plugin), of_entry(server))
            and not (is_bridged(server) and self._context.options.withdraws(BRIDGE_REMOTE_MCP))
        }
        if not allowed:
            self.keys.add(Key(NODE, path))
        elif allowed != servers:
            self.items.append(Item(claim, [], [File(path, encode_json({SERVERS_KEY: allowed}))]))

    def _ban_allow_rules(self) -> None:
        never, approvals = self._policy.never_allow_rules, self._policy.allow_rules
        for key, text, around in self._allow_rules():
            claims = self._context.history.claims_on(key)
            needs_approval = approvals is not None and all(LISTS_ALLOW_RULES in it.opt_ins for it in claims)
            if is_banned(text, around, never) or (
                claims and needs_approval and not is_approved(text, around, approvals or ())
            ):
                self.keys.add(key)

    def _allow_rules(self) -> Iterator[tuple[Key, str, Surroundings]]:
        paths = self._context.paths
        settings, at_home = as_map(read_object(paths.settings)), Surroundings((paths.home,), "", {})
        for rule in as_strings(as_map(settings.get("permissions")).get("allow")):
            yield member(paths.settings, ("permissions", "allow"), rule).key, rule, at_home
        for name in ("toolPermission", "agentMode"):
            yield Key(ENTRY, paths.settings, (), name), f"setting({name}={settings.get(name)})", at_home
        for name, text, around in allow_entries(as_map(read_object(paths.dispatch_config))):
            yield Key(ENTRY, paths.dispatch_config, runtime.RULES, name), text, around
