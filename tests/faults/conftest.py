"""What makes thousands of runs affordable."""

import pytest

from ansible_collections.devfleet.antigravity.plugins.module_utils._agy import runtime
from tests.faults.disk import home_in_memory


@pytest.fixture
def home():
    with home_in_memory() as home:
        yield home


@pytest.fixture
def one_script(monkeypatch):
    """The runtime is some twenty files that are all written alike. One stands for them."""
    monkeypatch.setattr(runtime, "files", lambda _python: {"start": b"exit 0\n"})
