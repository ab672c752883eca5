"""The kit: the modules' code, with a command line in place of Ansible."""

from __future__ import annotations

import json
import os
import sys
from argparse import Namespace
from typing import TYPE_CHECKING

from ..._base.errors import MigrationError
from ..._base.files import describe
from ..._report.record import Json, problems
from ..._report.statuses import REMOVAL_STOPPED
from . import output
from .command_line import PAUSE, RESUME, STATUS, parse
from .host import run_on_host

if TYPE_CHECKING:
    from .boot import Archive

VARIABLES, SCHEMA = "variables.json", "report.schema.json"
DONE, FAILED, STOPPED = 0, 1, 3


def main(archive: Archive) -> int:
    variables = json.loads(archive.read(VARIABLES))
    asked = parse(sys.argv[1:], variables)
    host = run_on_host(asked, variables, before_switching=archive.keep_in_memory)
    failures = problems(host)
    if asked.command == STATUS:
        lines = [output.status_line(host, variables["build"])]
    elif asked.command in (PAUSE, RESUME):
        lines = output.pause_lines(host)
    else:
        lines = output.report_lines(host, asked)
    # The record first: whoever reads the output may stop halfway.
    is_recorded = not asked.record or _record(host, asked, archive)
    output.show(lines)
    if not is_recorded or (failures and asked.command != STATUS):
        return FAILED
    is_stopped = any(user["status"] == REMOVAL_STOPPED for user in host["users"])
    return STOPPED if is_stopped and asked.command != STATUS else DONE


def _record(host: Json, asked: Namespace, archive: Archive) -> bool:
    from .record_file import save  # What is not imported is not compiled.

    try:
        save(host, os.path.abspath(asked.record), json.loads(archive.read(SCHEMA))["$defs"])
    except (OSError, MigrationError) as error:
        problem = describe(error) if isinstance(error, OSError) else error
        print(f"The record {asked.record} could not be written: {problem}.", file=sys.stderr)
        return False
    return True
