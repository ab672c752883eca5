"""Any JSON value may stand at any place. The answer is findings or a refusal, never a traceback."""

import json
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ansible_collections.devfleet.antigravity.plugins.module_utils._base.errors import MigrationError
from tests.robustness import files

AWKWARD = ["", "..", "/", "~/\0", "/a\0b", "./\ud800", "/\ud800/a", "\udcff", "/" + "x" * 5000, "{0}", "*", "²"]
TEXTS = st.sampled_from(AWKWARD) | st.text(max_size=5)
VALUES = TEXTS | st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | TEXTS,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(TEXTS, inner, max_size=2),
    max_leaves=3,
)


def mutations(document, draw):
    """The document with another value at each place in turn, and with another text as each key."""
    yield draw(VALUES)
    if isinstance(document, list):
        for index, child in enumerate(document):
            yield from ([*document[:index], it, *document[index + 1 :]] for it in mutations(child, draw))
    elif isinstance(document, dict):
        for key, child in document.items():
            yield from ({**document, key: it} for it in mutations(child, draw))
            yield {draw(TEXTS) if name == key else name: it for name, it in document.items()}


@pytest.mark.parametrize("path", files.json_files(Path("/")))
def test_any_value_at_every_place(home, path):
    files.fill(home)
    document = files.json_files(home)[path]

    # Each example is one run for each place in the file.
    @settings(max_examples=settings().max_examples // 50)
    @given(st.data())
    def check(data):
        for mutated in mutations(document, data.draw):
            home.write(path, json.dumps(mutated))
            with suppress(MigrationError):
                result = home.run(check=True, **files.EVERYTHING)
                assert result["findings"]
                json.dumps(result, ensure_ascii=False, allow_nan=False).encode()

    check()
