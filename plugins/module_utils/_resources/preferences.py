"""The status line and the editor mode become agy's settings, and the output style a rule."""

from __future__ import annotations

from .._agy import runtime
from .._convert.rule_file import ALWAYS_ON, rule_files
from .._model.artifacts import Claim, Item, entry
from .._model.findings import ADAPTED, MOVED, Finding, Reason, Subject
from .._model.setup import Handler, Hooks, Instruction, Preference
from .._runtime.rules.tools import TRANSCRIPT
from .common.budget import within_budget
from .common.context import Context, Translation
from .common.destination import Destination
from .common.scripts import code_of

STATUS_LINE = Reason(
    "status_line_adapted", ADAPTED, "It gets Claude Code's input, but agy gives no cost, changed lines or rate limits."
)
STYLE_AS_RULE = Reason("style_as_rule", ADAPTED, "agy has no output styles, so it is a rule, added to agy's prompt.")


def translate(context: Context) -> Translation:
    yield from (_setting(context, preference) for preference in context.setup.preferences)
    yield from (_style(context, style) for style in context.setup.output_styles)


def _setting(context: Context, preference: Preference) -> Item:
    name, origin, value, tool = preference
    is_status_line = name == "statusLine"
    if is_status_line:
        code = code_of(context, Hooks(name, origin, None, [], tool=tool), Handler(name, name, {"command": value}))
        reads = [TRANSCRIPT] if code.may_read(TRANSCRIPT) else []
        value = {"type": "command", "command": runtime.status_line(context.paths, value, reads)}
    target = context.paths.settings
    finding = Finding(Subject("preferences", "setting", name, origin), STATUS_LINE if is_status_line else MOVED, target)
    setting = entry(target, (), name, value)
    return Item(Claim("preferences", origin, tool=tool), [finding], [setting], needs_runtime=is_status_line)


def _style(context: Context, style: Instruction) -> Item | Finding:
    subject, destination = (
        Subject("preferences", "output style", style.name, style.origin),
        Destination(context, style.project),
    )
    earlier = context.history.claims_of("preferences")
    if refusal := destination.refusal(any(style.project and it.repository == style.project.path for it in earlier)):
        return Finding(subject, refusal)
    lead = "In this project, answer in this style and in no other.\n\n" if style.project else ""
    files = rule_files(
        f"{destination.folder}/rules", "output-style", ALWAYS_ON, f"Output style: {style.name}", lead + style.text, ()
    )
    finding = within_budget(context, Finding(subject, STYLE_AS_RULE, files[0].path, style.text))
    return destination.converted(finding, style.tool, files, is_personal=style.is_personal)
