"""Where Claude Code's folder and state file are."""

from __future__ import annotations

import os

from ..._model.options import Options


def folder_of(options: Options) -> str:
    return os.path.realpath(options.locations["claude"].folder)


def state_file_of(options: Options) -> str:
    """It lies inside a folder that Claude Code was given, and beside the default one."""
    folder, chosen_by = folder_of(options), options.locations["claude"].chosen_by
    inside = f"{folder}/.claude.json"
    only_names_the_default = chosen_by == "option" and folder == os.path.realpath(f"{options.home}/.claude")
    is_inside = chosen_by and (not only_names_the_default or os.path.exists(inside))
    return inside if is_inside else f"{options.home}/.claude.json"
