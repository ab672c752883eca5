"""Google's customization loader, from the Antigravity SDK. It is not agy: it shows what parses, not what agy finds."""

import json
import os
import re
import subprocess
import tempfile
from pathlib import Path
from typing import NamedTuple

from tests.support.claude_cli import OFFLINE, TOOLS
from tests.support.home import CONFIG

_WITH_LOOPBACK = ("sh", "-c", 'ip link set lo up && exec "$@"', "sh")
_SKILL = re.compile(r"^- ([^\n]+?) \((/[^\n]*?/SKILL\.md)\):", re.MULTILINE)


class Session(NamedTuple):
    # The name and description of each skill that the model is told of, by its file.
    skills: dict
    # What the model gets for each file that it views: the text, then the rules that match it.
    views: dict
    # The always-on rules, and the list of those that load on demand.
    rules: str


def session(home, workspaces, skills_paths=(), files=()):
    job = {"workspaces": workspaces, "skills_paths": skills_paths, "files": files}
    with tempfile.TemporaryDirectory() as scratch:
        done = subprocess.run(
            [*OFFLINE, *_WITH_LOOPBACK, TOOLS / "oracles/bin/python", "-I", Path(__file__).with_name("sdk_session.py")],
            input=json.dumps(job, default=os.fspath),
            env={"HOME": str(home.path), "TMPDIR": scratch, "PATH": "/usr/bin:/bin:/usr/sbin:/sbin"},
            cwd=scratch,
            capture_output=True,
            text=True,
            timeout=120,
        )
    assert done.returncode == 0, done.stderr
    result = json.loads(done.stdout)
    listed = result["prompt"].partition("Available skills:")[2].rpartition("</skills>")[0]
    fields = iter(_SKILL.split(listed)[1:])
    skills = {Path(path): (name, description.strip()) for name, path, description in zip(fields, fields, fields)}
    rules = result["prompt"].partition("<user_rules>")[2].rpartition("</user_rules>")[0]
    assert len(result["views"]) == len(files)
    return Session(skills, dict(zip(files, result["views"])), rules)


def skills_paths(home, *repositories):
    """The places where agy looks for skills. This runtime has to be told them."""
    folders = [home / CONFIG, *(repository / ".agents" for repository in repositories)]
    return [path for it in folders for name in ("skills", "skills.json", "plugins/*/skills") for path in it.glob(name)]
