"""What the kit can be asked to do."""

from __future__ import annotations

import os
import shlex
import shutil
import sys
from argparse import ArgumentParser, Namespace, RawDescriptionHelpFormatter
from collections.abc import Sequence

from ..._model.options import APPLY_PERMISSIONS, OPT_INS
from ..._report.names import PREFIX
from ..._report.record import Json

PLAN, APPLY, VERIFY, DETACH, ROLLBACK = "plan", "apply", "verify", "detach", "rollback"
STATUS, PAUSE, RESUME = "status", "pause", "resume"

_COMMANDS = {
    PLAN: "show what apply would do, and change nothing",
    APPLY: "migrate, or bring an earlier migration up to date",
    VERIFY: "check agy's files, and audit them against the policy",
    DETACH: "migrate, and copy what agy still uses from the source",
    ROLLBACK: "take the migration back",
    STATUS: "print one line for an MDM inventory, and change nothing",
    PAUSE: "keep every run from migrating a home that is not migrated",
    RESUME: "end the pause",
}
_SWITCHES = (*OPT_INS, "confirm_removal")
_EXIT_CODES = "0 done, 1 an account failed or is unhealthy, 2 wrong usage or Python, 3 a removal was stopped"


def parse(words: Sequence[str], variables: Json) -> Namespace:
    parser = _parser(variables["build"])
    asked = parser.parse_args(words)
    asked.switches = {}
    for assignment in asked.variables:
        name, _, value = assignment.removeprefix(PREFIX).partition("=")
        if name not in _SWITCHES or value.lower() not in ("true", "false"):
            parser.error(f"-e takes NAME=true or NAME=false, where NAME is {PREFIX} and one of {', '.join(_SWITCHES)}")
        asked.switches[name] = value.lower() == "true"
    if variables["is_reviewed"] and asked.switches.get(APPLY_PERMISSIONS):
        parser.error("allow rules are reviewed centrally, so this kit applies only those of its policy")
    if asked.check and asked.command in (PAUSE, RESUME):
        parser.error(f"{asked.command} has no dry run")
    # These only plan, so their record must not say that anything was migrated.
    asked.check = asked.check or asked.command in (PLAN, STATUS, PAUSE, RESUME)
    return asked


def _parser(build: str) -> ArgumentParser:
    parser = ArgumentParser(
        description="Migrates to Antigravity. As root it works on each account, as that account.\n\n"
        + "\n".join(f"  {name:<10}{effect}" for name, effect in _COMMANDS.items()),
        epilog=f"exit codes: {_EXIT_CODES}",
        formatter_class=RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    add = parser.add_argument
    add("command", choices=list(_COMMANDS), metavar="COMMAND")
    add("--check", action="store_true", help="change nothing, as plan does")
    add("--record", metavar="FILE", help="keep this host's record there, for the fleet's report")
    add("--name", help="the host's name in the record; by default what it calls itself")
    add("--user", action="append", default=[], dest="users", metavar="NAME", help="as root, only this account")
    add("--home", metavar="DIR", help="only this home")
    add("-e", action="append", default=[], dest="variables", metavar="NAME=true", help="an opt-in, or confirm_removal")
    add("-v", "--verbose", action="store_true", help="list every item and change")
    add("--version", action="version", version=build)
    return parser


def again_as(command: str, asked: Namespace) -> str:
    """The same run with another command. It works from any folder."""
    name = os.path.basename(sys.executable)
    words = [name if shutil.which(name) == sys.executable else sys.executable, os.path.abspath(sys.argv[0]), command]
    paths = {"--home": asked.home, "--record": asked.record}
    options = [(flag, os.path.abspath(path)) for flag, path in paths.items() if path]
    options += [*(("--user", it) for it in asked.users), *([("--name", asked.name)] if asked.name else [])]
    if command in (asked.command, APPLY):
        options += [("-e", it) for it in asked.variables]
    sudo = ["sudo"] if os.geteuid() == 0 and "SUDO_USER" in os.environ else []
    return shlex.join([*sudo, *words, *(word for option in options for word in option)])
