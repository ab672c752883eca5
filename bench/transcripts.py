"""What it costs to give a hook a transcript in Claude Code's shape, when agy's is 50 MB."""

from __future__ import annotations

import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from tests.support import agy
from tests.support.home import CONFIG, Home

_BYTES = 50 * 1024 * 1024
# A small parent of its own, since a child's peak memory starts at its parent's.
_METER = """
import os, resource, sys
status = os.system(sys.argv[1])
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
print(status, usage.ru_utime + usage.ru_stime, usage.ru_maxrss)
"""


def measure() -> Iterator[tuple[str, float, float]]:
    """For each case, the processor time in milliseconds and the peak memory in MB."""
    for output_bytes in (500, 20_000, 2_000_000):
        call = agy.answered("I will run the tests.", ("run_command", {"CommandLine": "make test"}))
        pair = [call, agy.exited(0, "ok: a line é\n" * (output_bytes // 19))]
        with tempfile.TemporaryDirectory() as folder:
            home = Home(Path(folder, "home"))
            home.settings(hooks={"Stop": [{"hooks": [{"command": ": transcript_path"}]}]})
            home.run()
            _stop(home)
            for name, count in (("all", _BYTES // len(json.dumps(pair))), ("one more call", 1)):
                agy.write_steps(home / "steps.jsonl", *pair * count)
                yield (f"outputs of {output_bytes:,} bytes, {name}", *_stop(home))
            (made,) = home.path.glob(".gemini/.agy-migrate/runtime/scratch/transcripts/*.jsonl")
            if made.stat().st_size < _BYTES:
                raise RuntimeError("the transcript was not made")


def _stop(home: Home) -> tuple[float, float]:
    (handler,) = home.json(f"{CONFIG}/hooks.json")["agy-migrate-Stop"]["Stop"]
    payload = json.dumps({"conversationId": "c", "transcriptPath": str(home / "steps.jsonl")})
    arguments = [sys.executable, "-IS", "-c", _METER, handler["command"]]
    env = {"HOME": str(home.path), "PATH": "/usr/bin:/bin"}
    _status, seconds, kilobytes = subprocess.check_output(arguments, input=payload, env=env, text=True).split()
    return float(seconds) * 1000, int(kilobytes) / 1024
