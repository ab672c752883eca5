from unittest import mock

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from ansible_collections.devfleet.antigravity.plugins.module_utils._formats import frontmatter
from ansible_collections.devfleet.antigravity.plugins.module_utils._formats.frontmatter import parse, render
from tests.fuzz.yaml_oracle import load_with_numbers_as_text

FRAGMENTS = [*"ab1 \n:#-'\"\\[]{},*&!|>?é😀", ": ", " #", "  ", "\n\n", "true", "no", "null", "1.10"]
WORDS = st.lists(st.sampled_from(FRAGMENTS), max_size=8).map("".join).filter(lambda word: "---" not in word)
KEYS = st.text("ab-_ :", min_size=1, max_size=3).filter(lambda key: key != "---")
VALUES = st.recursive(
    st.none() | st.booleans() | WORDS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=6,
)
ANY_TEXT = st.text() | st.lists(st.sampled_from([*FRAGMENTS, *"\0\t\r\x7f\x85\u2028\ufeff\uffff", "---"])).map("".join)


def parse_header(header):
    return parse(f"---\n{header}\n---\nbody\n")


@pytest.mark.parametrize(
    ("header", "fields"),
    [
        ("# nothing", {}),
        ("a: fix issue #12\nb: C# at http://x", {"a": "fix issue", "b": "C# at http://x"}),
        ("a: 1.10\nb: yes\nc: True\nd:\ne: ~", {"a": "1.10", "b": "yes", "c": True, "d": None, "e": None}),
        ("a: one\n  two\n\n  - three", {"a": "one two\n- three"}),
        ("a: 'it''s\n  so'\n\"b\" : \"\\x41\\u00e9\\n\\\n   z\"", {"a": "it's so", "b": "Aé\nz"}),
        ("a: x\\ny", {"a": "x\\ny"}),
        ("a: | # c\n  x\n\n   # y\n\nb: >-\n  x\n  y\n\n  z", {"a": "x\n\n # y\n", "b": "x y\nz"}),
        ("a: |+\n  x\n\nb: >2\n    x\n  y", {"a": "x\n\n", "b": "  x\ny\n"}),
        ("a:\n- x\n- k: v\n  l:\n    - - y\nb: z", {"a": ["x", {"k": "v", "l": [["y"]]}], "b": "z"}),
        ('a: [Bash(git:*), {"k":1}, l: m, # c\n  z,\n]', {"a": ["Bash(git:*)", {"k": "1"}, {"l": "m"}, "z"]}),
        ('name: "123"\nmetadata:\n  name: 1', {"name": "123", "metadata": {"name": "1"}}),
    ],
)
def test_strict(header, fields):
    assert parse_header(header) == (fields, "body\n", "strict")
    assert load_with_numbers_as_text(header + "\n") == fields


@pytest.mark.parametrize(
    ("header", "fields"),
    [
        ('a: Use when: x\\n "y"', {"a": 'Use when: x\\n "y"'}),
        ("a: [x] [y]\nb: *\nc: `x`\nd: **/*.ts", {"a": "[x] [y]", "b": "*", "c": "`x`", "d": "**/*.ts"}),
        ('a: x: y\nb: issue #12\nc: [x, y]\nd: "x" # c', {"a": "x: y", "b": "issue #12", "c": ["x", "y"], "d": "x"}),
        ("a:\n\t- x\n\t- y", {"a": ["x", "y"]}),
        ("a:\tx", {"a": "x"}),
        ("a: x\na: y", {"a": "y"}),
        ('a: "\\ud83d\\ude00"', {"a": "😀"}),
        ('a: "\\/"', {"a": "/"}),
        ("a: x\u2028y", {"a": "x\u2028y"}),
        ("a: x\rb: y", {"a": "x", "b": "y"}),
        ("a: x\n...", {"a": "x"}),
        ("a: &m\n  k: v\nb:\n  <<: *m\n  l: !!str w", {"a": {"k": "v"}, "b": {"k": "v", "l": "w"}}),
        ("a: {{x}}", {"a": {"{x}": None}}),
        (",a: x", {",a": "x"}),
        ("a: ,x", {"a": ",x"}),
        ("name: 123", {"name": "123"}),
        ("name: no", {"name": "no"}),
        ("description: 2030-01-01", {"description": "2030-01-01"}),
        ("description: [x]", {"description": ["x"]}),
        ("metadata: x", {"metadata": "x"}),
        ('disable-model-invocation: "true"', {"disable-model-invocation": "true"}),
    ],
)
def test_loose(header, fields):
    assert parse_header(header) == (fields, "body\n", "loose")


@pytest.mark.parametrize(
    "header",
    [
        "just text",
        "a: x\nunindented",
        'a: "A" then b',
        "a: 'it's'",
        "a: ends with:",
        "a: x: y\n  continued",
        "a1: x: y",
        "a:\n  b: x: y",
        "a:\n  - **/*.ts",
        "a: |\n  fine alone\nb: x: y",
        "a: |\n    \n  x",
        'a: "x\ny"',
        "a: [x,\ny]",
        'a: "\\d"',
        'a: "\\ud83d"',
        "a: x\0",
        pytest.param("a:\n  " + "[" * 10_000, id="deep flow"),
        pytest.param("a:\n" + "- " * 10_000, id="deep block"),
        pytest.param("a:\n  - " + "&a " * 10_000, id="endless anchors"),
        pytest.param("a:\n- &a [x]\n" + "- &a [*a, *a, *a, *a]\n" * 12, id="alias bomb"),
        pytest.param("a:\n- &a [x]\n" + "- &a [[[[[[[[*a]]]]]]]]\n" * 20, id="deep through aliases"),
    ],
)
def test_broken(header):
    assert parse_header(header) == ({}, "body\n", "broken")


@pytest.mark.parametrize(
    ("text", "document"),
    [
        ("\ufeff---\r\na: x\r\n---\r\n\r\nb\r\n", ({"a": "x"}, "\nb\n", "strict")),
        ("---\n---", ({}, "", "strict")),
        ("--- \na: x\n--- \nb", ({"a": "x"}, "b", "loose")),
        ("---\na: x --- y\n---\nb", ({"a": "x"}, "y\n---\nb", "loose")),
    ],
)
def test_fences(text, document):
    assert parse(text) == document


@pytest.mark.parametrize("text", ["", "# Title", "\n---\na: x\n---\n", "---\na: never closed\n", "----\na: x\n---\n"])
def test_no_frontmatter(text):
    assert parse(text) == ({}, text, "none")


@given(
    st.dictionaries(KEYS, VALUES, min_size=1, max_size=3),
    st.sampled_from([None, "'", '"', "|", ">"]),
    st.sampled_from([None, False, True]),
    st.sampled_from([10, 80]),
)
def test_reads_what_pyyaml_writes(fields, style, flow, width):
    root = yaml.SafeDumper(None, default_flow_style=flow).represent_data(fields)
    for _key, value in root.value:
        if value.tag.endswith(":str"):
            value.style = style
    header = yaml.serialize(root, width=width, allow_unicode=True)
    assert parse(f"---\n{header}---\n").fields == fields


@given(st.lists(st.tuples(st.sampled_from(["{}: ", "{}:\n  ", "{}:\n- ", "{}: |\n ", "  "]), WORDS), max_size=3))
def test_strict_means_that_pyyaml_agrees(lines):
    header = "".join(f"{lead.format(key)}{word}\n" for key, (lead, word) in zip("abc", lines))
    document = parse(f"---\n{header}---\n")
    if document.state == "strict":
        assert document.fields == load_with_numbers_as_text(header)


def test_render():
    fields = {"name": "git-sync", "description": "plain", "flag": True, "tools": ["on", "1e3", "a_b"], "none": []}
    assert render(fields, "\nbody") == (
        '---\nname: git-sync\ndescription: "plain"\nflag: true\ntools:\n  - "on"\n  - "1e3"\n  - a_b\nnone: []\n'
        "---\n\nbody"
    )


@pytest.mark.parametrize(
    ("value", "written"),
    [("a----b", r'"a\x2d\x2d--b"'), ("😀/é", '"😀/é"'), ("\x85\u2028\n", r'"\u0085\u2028\n"'), ("\ud800", '"\ufffd"')],
)
def test_render_uses_only_escapes_that_agy_reads(value, written):
    assert render({"a": value}, "") == f"---\na: {written}\n---\n"


@given(ANY_TEXT, st.dictionaries(KEYS, ANY_TEXT | st.booleans() | st.lists(ANY_TEXT, max_size=2), max_size=2), WORDS)
def test_rendered_fields_read_back(description, others, body):
    fields = {"description": description, **others}
    text = render(fields, body)
    assert parse(text) == (fields, body, "strict")
    assert yaml.safe_load(text.split("---")[1]) == fields


@given(
    st.lists(
        st.tuples(
            st.sampled_from(["name", "description", "on", "a-b", "<<"]),
            st.lists(st.sampled_from([*"aé :#'\"[,\t-1", "no", "true", "null", "word"]), max_size=4).map("".join),
        ),
        max_size=3,
    )
)
def test_plain_lines_are_read_as_the_parser_reads_them(pairs):
    text = "---\n" + "".join(f"{key}: {start}{value}\n" for (key, value), start in zip(pairs, ("x", "", "x"))) + "---\n"
    with mock.patch.object(frontmatter, "_plain_fields", return_value={}):
        parsed = frontmatter.parse(text)
    assert frontmatter.parse(text) == parsed
