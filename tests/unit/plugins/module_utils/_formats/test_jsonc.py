import json
import re

import json5
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ansible_collections.devfleet.antigravity.plugins.module_utils._formats.jsonc import (
    MAX_DEPTH,
    JsonSyntaxError,
    edit,
    edit_list,
    loads,
    same_tokens,
)

WORDS = st.text('ab"\\/*,]é\n', max_size=3)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers(-9, 9) | WORDS,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(WORDS, inner, max_size=2),
    max_leaves=4,
)
OBJECTS = st.dictionaries(WORDS, VALUES, max_size=4)
ARRAYS = st.lists(VALUES, max_size=4)
SPACES = ["", "", " ", "\n", "\n  ", " \r\n\t", "\n\n "]
COMMENTS = [' // note# "], \n', "/* note#,\n} */", "/*note#*/ ", "\n  //note#\r\n  "]


def scatter(value, random, strict=False):
    """The value as text, with white space, numbered comments and trailing commas in every place that allows them."""

    def gap():
        return random.choice(SPACES if strict else SPACES + COMMENTS).replace("#", str(random.randrange(1000)))

    def write(node):
        if not isinstance(node, (dict, list)):
            return json.dumps(node)
        if isinstance(node, dict):
            brackets, entries = "{}", [f"{json.dumps(key)}{gap()}:{gap()}{write(item)}" for key, item in node.items()]
        else:
            brackets, entries = "[]", [write(item) for item in node]
        comma = random.choice(["", ","]) if entries and not strict else ""
        return brackets[0] + ",".join(gap() + entry + gap() for entry in entries) + comma + gap() + brackets[1]

    return gap() + write(value) + gap()


RANDOM = st.randoms(use_true_random=True)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("", {}),
        ("\ufeff \r\n// nothing\n/* yet */", {}),
        ('\ufeff{"a": [1,], // b\r\n}', {"a": [1]}),
        ('{"url": "http://a/*b*/", "c": ",]",}', {"url": "http://a/*b*/", "c": ",]"}),
        ('{"a": 1, "a": 2}', {"a": 2}),
        ('["NaN"] // end', ["NaN"]),
    ],
)
def test_loads(text, value):
    assert loads(text) == value


@pytest.mark.parametrize(
    ("text", "line", "problem"),
    [
        ('{\n"token": hunter2}', 2, "expecting value"),
        ('/*\n\n*/{"a": "hunter2', 3, "unterminated string"),
        ('"hunter2\\q"', 1, "invalid \\escape"),
        ("{}\n/* hunter2", 2, "unterminated comment"),
        ("/*/", 1, "unterminated comment"),
        ("{}\n{}", 2, "extra data"),
        ("[,]", 1, "expecting value"),
        ("[1,,]", 1, "expecting value"),
        ("[1/**/2]", 1, "expecting ',' delimiter"),
        ("\ufeff\ufeff{}", 1, "expecting value"),
        ('["NaN",\nNaN]', 2, "not a finite number"),
        ("[-Infinity]", 1, "not a finite number"),
        ("[1.5,\n1e999]", 2, "not a finite number"),
        pytest.param("\n" + "[" * 100_000, 2, "nested more than 200 levels deep", id="endless"),
        pytest.param("[" * 201 + "]" * 201, 1, "nested more than 200 levels deep", id="one too deep"),
    ],
)
def test_errors_give_the_line_and_no_content(text, line, problem):
    with pytest.raises(JsonSyntaxError) as caught:
        loads(text)
    assert (caught.value.line, caught.value.problem) == (line, problem)
    assert str(caught.value) == f"line {line}: {problem}"


def test_the_deepest_allowed_text_can_be_edited():
    text = '{"a":' * (MAX_DEPTH - 1) + "{}" + "}" * (MAX_DEPTH - 1)
    assert edit(text, ("a",) * (MAX_DEPTH - 1), put={"b": 1}) == text.replace("{}", '{"b":1}')


@pytest.mark.parametrize(
    ("before", "pointer", "put", "after"),
    [
        ("", ("m",), {"a": 1}, '{\n  "m": {\n    "a": 1\n  }\n}\n'),
        ("\ufeff// c", (), {"a": 1}, '\ufeff// c\n{\n  "a": 1\n}\n'),
        ('{"a":1}', (), {"b": [1, 2]}, '{"a":1,"b":[1,2]}'),
        ('{ "a": 1 }', (), {"b": {"c": 2}}, '{ "a": 1, "b": {"c": 2} }'),
        ('{\r\n\t"a": 1 // c\r\n}', (), {"b": [2]}, '{\r\n\t"a": 1, // c\r\n\t"b": [\r\n\t\t2\r\n\t]\r\n}'),
        ('{\n  "a": 1,\n}', (), {"b": 2}, '{\n  "a": 1,\n  "b": 2,\n}'),
        ('{\n    "m": {}\n}', ("m",), {"a": 1}, '{\n    "m": {\n        "a": 1\n    }\n}'),
        ('{"m": null}', ("m", "n"), {"a": 1}, '{"m": {"n": {"a": 1}}}'),
        ('{\n  "a": [1] /* c */\n}', (), {"a": [1, 2]}, '{\n  "a": [1, 2] /* c */\n}'),
        ('{"a": 1, "\\u0061": 2}', (), {"a": 3}, '{"a": 1, "\\u0061": 3}'),
        ('{"m": {}, "m": {}}', ("m",), {"a": 1}, '{"m": {}, "m": {"a": 1}}'),
        ('{"a": 1}', (), {"é": "\ud800😀"}, '{"a": 1, "é": "\\ud800😀"}'),
    ],
)
def test_put(before, pointer, put, after):
    assert edit(before, pointer, put=put) == after


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ('{"x": 1, "a": 2, "x": 3}', '{"a": 2}'),
        ('{\n  "x": 1\n}', "{}"),
        ('{\n  // above\n  "x": 1, // beside\n  "a": 2\n}', '{\n  // above\n  // beside\n  "a": 2\n}'),
        ('{\n  "a": 1, // a\n  "x": 2 // x\n}', '{\n  "a": 1 // a\n  // x\n}'),
        ('{"a": 1, // a\n "x": 2}', '{"a": 1 // a\n }'),
        ('{ // c\n "x": 1,\n "x": 2}', "{ // c\n }"),
        ('{\n  "a": 1,\n  "x": 2,\n}', '{\n  "a": 1,\n}'),
    ],
)
def test_drop(before, after):
    assert edit(before, (), drop=["x"]) == after


@pytest.mark.parametrize("text", ["", "// c", "null", "{ }", '{"m": null}', '{"m": { }}'])
def test_dropping_what_is_not_there_changes_nothing(text):
    assert edit(text, ("m",), drop=["x"]) == text
    assert edit_list(text, ("list",)) == text


def test_list_indexes_refer_to_the_array_before_the_edit():
    assert edit_list("[0, 1, 2]", (), drop=[0], replace={2: "b"}, append=["c"]) == '[1, "b", "c"]'
    assert edit_list("", ("a",), append=[1]) == '{\n  "a": [\n    1\n  ]\n}\n'


@pytest.mark.parametrize("change", [{"drop": [1]}, {"drop": [-1]}, {"replace": {1: 0}}])
def test_an_index_outside_the_array_is_refused(change):
    with pytest.raises(IndexError):
        edit_list("[0]", (), **change)


def test_a_value_of_another_type_is_never_overwritten():
    with pytest.raises(JsonSyntaxError, match="line 2: expecting an object"):
        edit('{\n"m": []}', ("m",), put={"a": 1})
    with pytest.raises(JsonSyntaxError, match="line 1: expecting an array"):
        edit_list('{"m": "x"}', ("m",), append=[1])


@pytest.mark.parametrize(
    ("a", "b", "same"),
    [
        ("", "\ufeff{ }\n", True),
        ("// c", "// c\r\n{}", True),
        ('{"a":[1,],}', '{\n "a": [ 1 ]\n}', True),
        ("/* a\r\n b */1", "/* a\n b */ 1", True),
        ("// c", "{}", False),
        ("[1] // a", "[1] // b", False),
        ('["a b"]', '["a  b"]', False),
        ("[1.0]", "[1]", False),
        ("[12]", "[1 2]", False),
        ("[]", "", False),
        ('{"a":1,"b":2}', '{"b":2,"a":1}', False),
    ],
)
def test_same_tokens(a, b, same):
    assert same_tokens(a, b) is same


@given(VALUES, RANDOM)
def test_loads_agrees_with_json5(value, random):
    text = scatter(value, random)
    assert loads(text) == json5.loads(text) == value


@given(OBJECTS, OBJECTS, RANDOM, st.booleans())
def test_an_edit_has_the_meaning_asked_for(old, put, random, strict):
    drop = [key for key in old if random.random() < 0.4]
    put = {**put, **{key: [0] for key in old if random.random() < 0.3}}
    after = edit(scatter({"m": old}, random, strict), ("m",), put=put, drop=drop)
    expected = {**{key: value for key, value in old.items() if key not in drop}, **put}
    assert list((json if strict else json5).loads(after)["m"].items()) == list(expected.items())


@given(st.lists(st.integers(0, 9), max_size=6), ARRAYS, RANDOM)
def test_comments_survive_in_order(old, append, random):
    before = scatter(old, random)
    drop = [index for index in range(len(old)) if random.random() < 0.6]
    after = edit_list(before, (), drop=drop, append=append)
    assert json5.loads(after) == [item for index, item in enumerate(old) if index not in drop] + append
    comments = r"// ?note[^\r\n]*|/\* ?note[^*]*\*/"
    assert re.findall(comments, after) == re.findall(comments, before)


@given(OBJECTS, st.lists(VALUES, min_size=1, max_size=3), RANDOM)
def test_dropping_what_was_appended_restores_the_text(old, values, random):
    text = before = scatter({"m": old}, random)
    keys = [f"new{index}" for index in range(len(values))]
    for key, value in zip(keys, values):
        text = edit(text, ("m",), put={key: value})
    assert not same_tokens(text, before)
    for key in random.sample(keys, len(keys)):
        text = edit(text, ("m",), drop=[key])
    assert text == before if old else same_tokens(text, before)


@pytest.mark.parametrize("before", ["", "\ufeff", "// c", "/* c */\r\n", "{ // c \n}", "{/* c */}"])
def test_undoing_an_edit_of_an_empty_file_restores_its_tokens(before):
    assert same_tokens(edit(edit(before, ("m",), put={"a": 1}), (), drop=["m"]), before)
