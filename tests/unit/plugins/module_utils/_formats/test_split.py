import pytest
from hypothesis import given
from hypothesis import strategies as st

from ansible_collections.devfleet.antigravity.plugins.module_utils._formats.split import split_text


@pytest.mark.parametrize(
    ("limit", "parts"),
    [
        (5, [""]),
        (5, ["a\n\nbc"]),
        (8, ["a\n\n", "b\nc\nd\ne"]),
        (9, ["a\r\n\r\n", "b\r\nc\r\nd"]),
        (7, ["a b\n", "c d e f"]),
        (5, ["ab ", "cdef"]),
        (5, ["éé", "é"]),
        (4, ["a", "😀", "\ud800"]),
        (16, ["a\n\n", "```\nb\n\nc\n```\n\n", "def"]),
        (15, ["intro\n", "~~~\nb\n\nc\n~~~\n"]),
        (22, ["a\n\n", "````\n```\n\nb\n```\n````\n"]),
        (10, ["```\na\n\n", "b\nc\nd\n```"]),
        (16, ["```a``` b\n\n", "c\nd\ne\nf"]),
        (6, ["\n\nab ", "cde"]),
        (4, ["abc\n", "\ndef", "gh"]),
    ],
)
def test_cuts(limit, parts):
    assert split_text("".join(parts), limit) == parts


@pytest.mark.parametrize(("text", "limit"), [("😀", 3), ("a", 0), ("a b", -1)])
def test_a_limit_below_one_character_is_refused(text, limit):
    with pytest.raises(ValueError, match="too small"):
        split_text(text, limit)


@given(st.lists(st.sampled_from(["a", "é", "😀", " ", "\n", "\n\n", "\r\n", "```\n"]), min_size=1), st.integers(4, 30))
def test_parts_fit_and_add_up(pieces, limit):
    parts = split_text("".join(pieces), limit)
    assert "".join(parts) == "".join(pieces)
    assert all(0 < len(part.encode()) <= limit for part in parts)
