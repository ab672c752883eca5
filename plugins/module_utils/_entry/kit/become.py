"""Root works on a home as its owner, so the files are theirs and no link in it leads anywhere that they cannot go."""

from __future__ import annotations

import json
import os
import pwd
import sys
from collections.abc import Callable

from ..._base.errors import MigrationError
from ..._base.files import describe
from ..._report.record import Json

_PATH = "/usr/local/bin:/usr/bin:/bin"


def run_as(name: str, work: Callable[[], Json]) -> Json:
    """In a fork, since the account may be unable to read the kit."""
    try:
        account = pwd.getpwnam(name)
    except KeyError:
        raise MigrationError(f"This host has no account {name}.") from None
    reading, writing = os.pipe()
    if (child := os.fork()) == 0:
        try:
            os.close(reading)
            _become(account)
            with open(writing, "w") as pipe:
                json.dump(work(), pipe)
        except OSError as error:
            print(f"Cannot work as {name}: {describe(error)}.", file=sys.stderr)
        finally:
            os._exit(0)
    os.close(writing)
    with open(reading) as pipe:
        text = pipe.read()
    os.waitpid(child, 0)
    try:
        results: Json = json.loads(text)
    except ValueError:
        raise MigrationError(f"The process for {name} ended without a result. Run again.") from None
    return results


def _become(account: pwd.struct_passwd) -> None:
    """The user's own agy and git are started from here, so root's terminal and variables stay behind."""
    os.setsid()
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.chdir("/")
    os.initgroups(account.pw_name, account.pw_gid)
    os.setgid(account.pw_gid)
    os.setuid(account.pw_uid)
    locale = {name: value for name, value in os.environ.items() if name == "LANG" or name.startswith("LC_")}
    os.environ.clear()
    os.environ.update(locale, HOME=account.pw_dir, USER=account.pw_name, LOGNAME=account.pw_name, PATH=_PATH)
