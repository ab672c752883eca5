"""Release 1.0.0, out of this repository's history, to migrate a home as it did."""

import atexit
import io
import json
import os
import shutil
import subprocess
import sys
import tarfile
import tempfile
from functools import cache
from pathlib import Path

from tests.support.ansible import CHECKOUT

COMMIT = "ade062d"
_RUN = """
import json, sys
from tests.support.home import Home
Home(sys.argv[1]).run(**json.loads(sys.argv[2]))
"""


@cache
def checkout():
    folder = Path(tempfile.mkdtemp(prefix="release-"))
    atexit.register(shutil.rmtree, folder)
    with tarfile.open(fileobj=io.BytesIO(subprocess.check_output(["git", "archive", COMMIT], cwd=CHECKOUT))) as archive:
        archive.extractall(folder, filter="data")
    return folder


def run(home, **options):
    environment = {"PATH": os.environ["PATH"], "HOME": os.environ["HOME"], "PYTHONPATH": "collections"}
    command = [sys.executable, "-c", _RUN, str(home.path), json.dumps(options)]
    subprocess.run(command, cwd=checkout(), env=environment, check=True)
