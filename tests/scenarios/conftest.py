from functools import partial

import pytest
import yaml

from tests.support import agy


@pytest.fixture
def front(home):
    """A generated file's frontmatter as a real YAML parser reads it, with the text under `body`."""

    def read(path):
        _, header, body = home.rule(path).split("---\n", 2)
        return {**yaml.safe_load(header), "body": body}

    return read


@pytest.fixture
def call_tool(home):
    return partial(agy.call_tool, home)
