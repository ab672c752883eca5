"""Each trusted folder joins agy's trustedWorkspaces. agy's trust does not cover subfolders, so each is listed."""

from __future__ import annotations

import os

from .._model.artifacts import Claim, Item, member
from .._model.findings import MOVED, Finding, Subject, missing_project
from .common.context import Context, Translation


def translate(context: Context) -> Translation:
    target = context.paths.settings
    for folder, origin, tool in context.setup.trusted_folders:
        if context.options.covers(folder):
            subject = Subject("trust", "folder", folder, origin)
            # A folder on a drive that is unplugged today keeps the trust that it has.
            is_gone = not os.path.isdir(folder)
            finding = Finding(subject, missing_project(folder)) if is_gone else Finding(subject, MOVED, target)
            trusted = member(target, ("trustedWorkspaces",), folder)
            yield Item(Claim("trust", origin, folder, (), tool), [finding], [trusted], keep_existing=is_gone)
