"""Registers repositories as agy projects: some versions load a .agents folder only for one."""

from __future__ import annotations

import os
import uuid
from collections.abc import Container, Iterable, Iterator
from contextlib import suppress
from pathlib import PurePosixPath
from urllib.parse import unquote

from .._agy.paths import WORKSPACE_FOLDER
from .._base.errors import UnreadableError
from .._base.files import encode_json, list_folder, read_object
from .._formats.values import as_list, as_map, as_text
from .._model.artifacts import NODE, File, Item, Key
from .._model.options import UNTIL_ROLLBACK
from .._resources.common.context import Context


def register(context: Context, items: Iterable[Item]) -> None:
    """A project file is wanted for as long as any item in that project's .agents folder is."""
    for item in items:
        project = item.claim.repository
        if not (project and any(it.path.startswith(f"{project}/{WORKSPACE_FOLDER}/") for it in item.artifacts)):
            continue
        file = context.once(_project_file, project)
        is_wanted = context.options.register_projects and project not in context.once(_registered_by_others)
        if is_wanted or context.history.wrote(file.key):
            item.supports = [*item.supports, file]


def registered(context: Context, ledger_keys: Container[Key], projects: Iterable[str]) -> Iterator[dict[str, str]]:
    """Each of these projects that has an id for `agy --project`, once the plan is carried out."""
    for project in projects:
        file = context.once(_project_file, project)
        theirs = context.once(_registered_by_others).get(project)
        if theirs or file.key in ledger_keys:
            yield {"path": project, "id": theirs or _id_of(project)}


def _id_of(project: str) -> str:
    return str(uuid.uuid5(uuid.NAMESPACE_URL, PurePosixPath(project).as_uri()))


def _project_file(context: Context, project: str) -> File:
    content = {
        "id": _id_of(project),
        "name": os.path.basename(project),
        "projectResources": {"resources": [{"folderUri": PurePosixPath(project).as_uri()}]},
    }
    return File(f"{context.paths.projects}/{_id_of(project)}.json", encode_json(content))


def _registered_by_others(context: Context) -> dict[str, str]:
    ids = {}
    for file in list_folder(context.paths.projects):
        claims = context.history.claims_on(Key(NODE, file.path))
        is_ours = claims and not any(UNTIL_ROLLBACK in claim.opt_ins for claim in claims)
        if file.name.endswith(".json") and not is_ours:
            with suppress(UnreadableError):
                project = read_object(file.path) or {}
                for resource in map(as_map, as_list(as_map(project.get("projectResources")).get("resources"))):
                    uri = as_text(as_map(resource.get("gitFolder", resource)).get("folderUri"))
                    folder = unquote(uri.removeprefix("file://")).rstrip("/")
                    ids[folder] = as_text(project.get("id")) or file.name.removesuffix(".json")
    return ids
