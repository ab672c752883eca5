"""The status line, the editor mode and the output style."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Sequence

from ..._formats import frontmatter
from ..._formats.values import as_map, as_text
from ..._model.findings import MALFORMED, SWITCHED_OFF, UNSUPPORTED, Reason, Subject
from ..._model.setup import Instruction, Plugin, Preference, Project
from .config import Config, Settings, last_value

ONLY_GLOBAL = Reason("only_global", UNSUPPORTED, "agy has one {key} for all folders. Set it in your own settings.")
STYLE_STAYS = Reason(
    "style_not_switched_off",
    UNSUPPORTED,
    "agy cannot switch a rule off in one project, so your style applies here too.",
)
BUILT_IN_STYLE = Reason(
    "style_not_found",
    UNSUPPORTED,
    "No file has this output style, so it is built into Claude Code or gone. Describe it in a rule of your own.",
)


def read_preferences(config: Config) -> list[Preference]:
    for settings in (it for it in config.every_file if it.project):
        for key in filter(settings.values.get, ("statusLine", "editorMode")):
            config.reader.report(_subject(key, settings.path), ONLY_GLOBAL.saying(key=key))
    return [*_status_line(config), *_editor_mode(config)]


def _subject(key: str, origin: str) -> Subject:
    return Subject("preferences", "setting", key, origin)


def _strongest(layers: Sequence[Settings], key: str) -> Settings | None:
    return next((layer for layer in reversed(layers) if layer.values.get(key) is not None), None)


def _status_line(config: Config) -> Iterator[Preference]:
    layers = config.layers(None)
    if not (layer := _strongest(layers, "statusLine")):
        return
    subject, line = _subject("statusLine", layer.path), as_map(layer.values["statusLine"])
    # Claude Code runs it as it runs a hook, and under the same switches.
    switches = ("disableAllHooks", *(["allowManagedHooksOnly"] if layer.layer != "managed" else []))
    off = [key for key in switches if last_value(layers if key == "disableAllHooks" else config.managed, key) is True]
    if off:
        config.reader.report(subject, SWITCHED_OFF.saying(setting=off[0]))
    elif line.get("type") != "command" or not as_text(line.get("command")).strip():
        config.reader.report(subject, MALFORMED.saying(problem="it needs the type command, and a command"))
    else:
        yield Preference("statusLine", layer.path, as_text(line["command"]))


def _editor_mode(config: Config) -> Iterator[Preference]:
    """Older versions keep it in the state file."""
    layer = _strongest(config.layers(None), "editorMode")
    origin, mode = (layer.path, layer.values["editorMode"]) if layer else (config.state_file, config.state.editor_mode)
    if mode == "vim":
        yield Preference("editorMode", origin, mode)


def read_output_styles(config: Config, plugins: Callable[[], Sequence[Plugin]]) -> list[Instruction]:
    """The user's, and that of each project which has another."""
    everywhere = _strongest(config.layers(None), "outputStyle")
    chosen = [(None, everywhere)] + [(it, _strongest(config.layers(it), "outputStyle")) for it in config.projects]
    styles: list[Instruction] = []
    for project, layer in chosen:
        name = as_text(layer.values["outputStyle"]) if layer else ""
        is_the_same = project and everywhere and name == everywhere.values["outputStyle"]
        if styles and styles[0].project is None and layer and name.lower() == "default":
            config.reader.report(_subject("outputStyle", layer.path), STYLE_STAYS)
        if not layer or is_the_same or name.lower() in ("", "default"):
            continue
        if style := _style(config, project, name, plugins):
            styles.append(style._replace(is_personal=layer.layer != "project"))
        # An unreadable file may be the one, and is reported as such.
        elif not any("/output-styles/" in f"{path}/" for path in config.reader.unavailable):
            config.reader.report(Subject("preferences", "output style", name, layer.path), BUILT_IN_STYLE)
    in_use = {style.origin for style in styles}
    for folder, project in config.scopes("output-styles"):
        subject = Subject("preferences", "output style", "output-styles", folder)
        for path in config.reader.markdown_below(subject, config.boundary(project)):
            if path not in in_use and path not in config.reader.unavailable:
                unused = subject._replace(name=os.path.basename(path).removesuffix(".md"), source=path)
                config.reader.report(unused, SWITCHED_OFF.saying(setting="outputStyle"))
    return styles


def _style(
    config: Config, project: Project | None, name: str, plugins: Callable[[], Sequence[Plugin]]
) -> Instruction | None:
    plugin, is_a_plugins, own_name = name.rpartition(":")
    places = (
        [(f"{it.root}/output-styles", it.boundary) for it in plugins() if it.name == plugin] if is_a_plugins else []
    )
    if not places:
        own_name = name
        places = [(f"{project.path}/.claude/output-styles", config.boundary(project))] if project else []
        places.append((f"{config.folder}/output-styles", ""))
    for folder, boundary in places:
        for path in config.reader.markdown_below(Subject("preferences", "output style", name, folder), boundary):
            text = config.reader.text(Subject("preferences", "output style", name, path), boundary)
            document = frontmatter.parse(text or "")
            if text and own_name == (
                as_text(document.fields.get("name")) or os.path.basename(path).removesuffix(".md")
            ):
                return Instruction(name, path, project, document.body if document.fields else text)
    return None
