"""An earlier release, out of this repository's history, to migrate a home as it did."""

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

COMMITS = {"1.0.0": "ade062d", "2.0.0": "85c8e2e"}
_RUN = """
import json, sys
from tests.support.home import Home
Home(sys.argv[1]).run(**json.loads(sys.argv[2]))
"""


@cache
def checkout(version="1.0.0"):
    folder = Path(tempfile.mkdtemp(prefix="release-"))
    atexit.register(shutil.rmtree, folder)
    packed = subprocess.check_output(["git", "archive", COMMITS[version]], cwd=CHECKOUT)
    with tarfile.open(fileobj=io.BytesIO(packed)) as archive:
        archive.extractall(folder, filter="data")
    return folder


def run(home, version="1.0.0", **options):
    environment = {"PATH": os.environ["PATH"], "HOME": os.environ["HOME"], "PYTHONPATH": "collections"}
    command = [sys.executable, "-c", _RUN, str(home.path), json.dumps(options)]
    subprocess.run(command, cwd=checkout(version), env=environment, check=True)
