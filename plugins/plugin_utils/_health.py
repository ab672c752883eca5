"""A user's health check: what the modules are given, and what the report takes from them."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ..module_utils._entry.arguments import HOME_SPEC, SOURCE_SPEC

Json = dict[str, Any]


def check_arguments(settings: Mapping[str, Any], home: str | None) -> Json:
    """The options of agy_doctor, and those of agy_smoke if that is asked for."""
    values = {**settings, "home": home, "model": settings["smoke_model"], "timeout": settings["smoke_timeout"]}

    def given(*names: str) -> Json:
        return {name: values[name] for name in names if values[name] is not None}

    return {
        "doctor": given(*HOME_SPEC, *SOURCE_SPEC, "run_agy", "extra_path"),
        "smoke": given(*HOME_SPEC, "model", "timeout") if settings["smoke"] else None,
    }


def health_of(doctor: Mapping[str, Any], smoke: Mapping[str, Any]) -> Json | None:
    """The `doctor` of a user in report.json. What the doctor found stands even if the smoke test could not run."""
    if "healthy" not in doctor:
        return None
    ran = {key: smoke[key] for key in ("passed", "checks", "loads_git_excluded_rules")} if "checks" in smoke else None
    return {
        "healthy": doctor["healthy"] and smoke.get("passed", True),
        "summary": f"{smoke['msg']} Files: {doctor['msg']}" if ran else doctor["msg"],
        **{key: doctor[key] for key in ("migrated", "source_folders", "agy")},
        "smoke": ran,
        "findings": [*doctor["findings"], *smoke.get("findings", ())],
    }
