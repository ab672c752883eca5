"""These tests migrate thousands of times, so their homes are in memory where the system offers that."""

import os
import tempfile

import pytest

from ansible_collections.devfleet.antigravity.plugins.module_utils._agy import runtime
from tests.support.home import Home


@pytest.fixture
def home():
    with tempfile.TemporaryDirectory(dir="/dev/shm" if os.access("/dev/shm", os.W_OK) else None) as folder:
        home = Home(f"{folder}/home")
        home.state()
        home.settings()
        yield home


@pytest.fixture
def one_script(monkeypatch):
    """The runtime is some twenty files that are all written alike. One stands for them."""
    monkeypatch.setattr(runtime, "files", lambda _python: {"start": b"exit 0\n"})
