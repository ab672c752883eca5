"""A handler's `if`: one permission rule, about one tool."""

from __future__ import annotations

from ..rules import permissions
from ..rules.matching import Matcher, has_path
from ..rules.paths import PathRules, Places
from ..rules.syntax import TooDeepError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..rules.calls import Call
    from ..rules.session import Session
    from ..rules.syntax import Script


def holds(condition: str, call: Call, project_dir: str, session: Session) -> bool:
    rule = permissions.parse(condition)
    if rule is None or rule.tool not in (*call.names(), call.current_tool):
        return False
    try:
        matcher = Matcher(call)
    except TooDeepError:
        return True
    if has_path(rule):
        places = Places(session.home, [project_dir], [project_dir, *session.folders])
        return PathRules([rule], places).covering(call.path) is not None
    return matcher.matches(rule) or bool(matcher.script and _is_uncertain(matcher.script, rule.specifier or ""))


def _is_uncertain(script: Script, specifier: str) -> bool:
    """Claude Code runs the hook for a line whose words it cannot tell, so that a guarding hook gets to see it."""
    commands = [command.words for command in script.commands if command.words]
    if not script.complete or any(words[0].text == "for" or _expands(words[0].written) for words in commands):
        return True
    names_arguments = len(specifier.removesuffix(":*").removesuffix("*").split()) > 1
    return names_arguments and any(_expands(word.written) for words in commands for word in words)


def _expands(written: str) -> bool:
    return not written.startswith("'") and ("$" in written or "`" in written)
