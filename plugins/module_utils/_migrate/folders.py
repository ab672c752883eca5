"""Which folder a source tool uses, when neither an option nor our own environment says."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping
from dataclasses import replace

from .._base.errors import MigrationError
from .._base.profiles import ALWAYS, FOR_ANOTHER_COMMAND, Profiles
from .._model.findings import HELD, OTHER, Finding, Reason, Subject
from .._model.history import SourceRecord
from .._model.options import Location, Options
from .._sources.table import TOOLS

OTHER_FOLDER = Reason(
    "other_source_folder",
    HELD,
    "This profile can set {variable} to another folder than {folder}, which is the one that is migrated. To choose, "
    "set agy_migrate_{tool}_dir.",
)

_PROFILE = "profile"


def with_folders(options: Options, records: Mapping[tuple[str, str], SourceRecord]) -> Options:
    locations, profiles = dict(options.locations), Profiles(options.home)
    for tool in TOOLS:
        own = [record for (name, _), record in records.items() if name == tool]
        last = max(own, key=lambda it: (bool(it.chosen_by) and os.path.isdir(it.folder), it.is_detached), default=None)
        if not locations[tool].chosen_by and (last or tool in options.sources):
            locations[tool] = _locate(options, tool, last, profiles)
    return replace(options, locations=locations)


def _locate(options: Options, tool: str, last: SourceRecord | None, profiles: Profiles) -> Location:
    """What the user's terminal would give the tool or, where that is unclear, the folder that the last run read."""
    location, variable = options.locations[tool], TOOLS[tool].variable
    earlier = location._replace(folder=last.folder, chosen_by=last.chosen_by) if last and last.chosen_by else location
    is_remembered = bool(earlier.chosen_by) and os.path.isdir(earlier.folder)
    if options.state == "absent" or (last and last.is_detached) or (is_remembered and earlier.chosen_by == "option"):
        return earlier if is_remembered or earlier.chosen_by == _PROFILE else location
    # Profiles are shared between machines, so a folder that was never made here does not count.
    named = profiles.settings(variable, tool)
    settings = [it for it in named if it.path in ("", earlier.folder) or os.path.isdir(it.path)]
    # Each folder that it may be, and what chose it.
    folders = {it.path: _PROFILE for it in settings if it.when != FOR_ANOTHER_COMMAND}
    if not any(it.when == ALWAYS for it in settings):
        if is_remembered and (earlier.chosen_by != _PROFILE or settings):
            folders = {earlier.folder: earlier.chosen_by}
        elif os.path.isdir(location.folder) or (last and not last.chosen_by):
            folders[location.folder] = ""
    folders = folders or {it.path: _PROFILE for it in settings} or {location.folder: ""}
    if "" not in folders and len(set(map(os.path.realpath, folders))) == 1:
        location = Location(min(folders), location.managed_folder, folders[min(folders)])
    elif last:
        location = earlier
    else:
        raise MigrationError(
            f"{variable} is set in {' and '.join(sorted({it.profile for it in settings}))}, and only running that "
            f"would tell which folder {TOOLS[tool].title} uses. Set agy_migrate_{tool}_dir once: the host remembers "
            "it. Nothing was changed."
        )
    real = os.path.realpath(location.folder)
    others = {it.profile for it in settings if not it.path or os.path.realpath(it.path) != real}
    return location._replace(others_in=tuple(sorted(others)))


def other_folders(options: Options) -> Iterator[Finding]:
    for tool in options.sources:
        location = options.locations[tool]
        reason = OTHER_FOLDER.saying(variable=TOOLS[tool].variable, folder=location.folder, tool=tool)
        yield from (Finding(Subject(OTHER, "source", TOOLS[tool].title, it), reason) for it in location.others_in)
