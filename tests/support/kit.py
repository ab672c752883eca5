"""Builds a kit, and runs it as a laptop would: with nothing but a Python."""

import json
import os
import subprocess
from pathlib import Path

import jsonschema

from ansible_collections.devfleet.antigravity.plugins.plugin_utils._kit.archive import build_kit
from ansible_collections.devfleet.antigravity.plugins.plugin_utils._kit.variables import kit_variables
from ansible_collections.devfleet.antigravity.plugins.plugin_utils._rollout.settings import read_settings
from tests.support.ansible import CHECKOUT, Run, role_variables

SYSTEM_PYTHON = "/usr/bin/python3"
PYTHON_3_9 = CHECKOUT / ".tools/python3.9"


def build(path, home, /, pythons=(), **options):
    """Without Ansible's start. The kit names the home, so that as root it never looks for this machine's accounts."""
    settings = read_settings(role_variables(**{**home.arguments, **options}), lambda value: value)
    Path(path).write_bytes(build_kit(kit_variables(settings), pythons).content)
    return path


def run(kit, *arguments, python=SYSTEM_PYTHON, code=0, env=None):
    done = subprocess.run(
        [python, "-sB", kit, *map(str, arguments)],
        env={"PATH": "/usr/bin:/bin", "HOME": os.devnull, "LC_ALL": "C", **(env or {})},
        cwd="/",
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        check=False,
    )
    assert done.returncode == code, f"exit code {done.returncode}\n{done.stdout}"
    return Run(done.returncode, done.stdout)


def status(kit, *arguments, **settings):
    (line,) = run(kit, "status", *arguments, **settings).output.splitlines()
    return dict(pair.split("=") for pair in line.split())


def record_in(path):
    schema, record = json.loads((CHECKOUT / "schemas/report.schema.json").read_text()), json.loads(path.read_text())
    jsonschema.validate(record, {"$ref": "#/$defs/host", "$defs": schema["$defs"]})
    return record
