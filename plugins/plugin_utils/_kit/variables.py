"""The role's variables, as the kit holds them."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ...module_utils._base.errors import MigrationError
from ...module_utils._entry.accounts import discovery_arguments
from ...module_utils._entry.arguments import MIGRATION_SPEC
from ...module_utils._model.options import select_resources
from ...module_utils._report.record import Json
from .._rollout.settings import plain
from .._rollout.toml import packed_toml_library


def kit_variables(settings: Mapping[str, Any]) -> Json:
    """Nothing of the controller's goes in."""
    if settings["state"] != "present":
        raise MigrationError("a kit has no agy_migrate_state. Its commands detach and rollback choose one.")
    if not select_resources(settings["only"], settings["skip"]):
        raise MigrationError("no resource is selected.")
    settings = plain(settings)
    names = (*MIGRATION_SPEC, "only", "skip", "run_agy", "extra_path")
    modules = {name: settings[name] for name in names if settings.get(name) is not None}
    if "codex" in settings["sources"]:
        modules["toml_library"] = packed_toml_library()
    # The approved files stay on the controller, and nothing is added without one.
    if settings["review_dir"] and modules.get("apply_permissions"):
        del modules["apply_permissions"]
    smoke = {"model": settings["smoke_model"], "timeout": settings["smoke_timeout"]}
    return {
        "modules": modules,
        "smoke": smoke if settings["smoke"] else None,
        "home": settings["home"],
        "users": [name.strip() for name in settings["users"] if name.strip()],
        "accounts": discovery_arguments(settings),
        "is_reviewed": bool(settings["review_dir"]),
    }
