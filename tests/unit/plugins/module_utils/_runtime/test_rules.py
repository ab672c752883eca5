"""Reading rules, and the hand-written matchers against the libraries that are too slow to import."""

import fnmatch
import json
import re

import pathspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ansible_collections.devfleet.antigravity.plugins.module_utils._runtime.rules import (
    fastjson,
    names,
    permissions,
    wildcards,
)
from ansible_collections.devfleet.antigravity.plugins.module_utils._runtime.rules.paths import PathRules, Places


@pytest.mark.parametrize(
    ("text", "tool", "specifier", "enforceable"),
    [
        ("Bash", "Bash", None, True),
        ("Bash(*)", "Bash", None, True),
        ("Bash(echo \\(a\\) (b))", "Bash", "echo (a) (b)", True),
        ("Task(reviewer)", "Agent", "reviewer", True),
        ("NotebookEdit(*.ipynb)", "NotebookEdit", "*.ipynb", True),
        ("WebFetch(domain:a.example)", "WebFetch", "domain:a.example", True),
        ("mcp__a__get_*", "mcp__a__get_*", None, True),
        ("mcp__a__b(force:true)", "mcp__a__b", "force:true", True),
        ("*", "*", None, True),
        ("mcp__a__b(x)", "mcp__a__b", "x", False),
        ("Agent(model:opus)", "Agent", "model:opus", False),
        ("Bash(run_in_background:true)", "Bash", "run_in_background:true", False),
        ("NotebookEdit", "NotebookEdit", None, False),
        ("Skill(deploy)", "Skill", "deploy", False),
        ("Cd(/tmp)", "Cd", "/tmp", False),
    ],
)
def test_valid_rules(text, tool, specifier, enforceable):
    rule = permissions.parse(text)
    assert (rule.tool, rule.specifier, permissions.enforceable(rule)) == (tool, specifier, enforceable)


@pytest.mark.parametrize(
    "text",
    ["", "Bash()", "bash(ls)", "Bash(ls", "Bash(ls) x", "Bash(ls\\)", "Bash(:*)", "(ls)", "// web tools", "Edit:*"],
)
def test_invalid_rules(text):
    assert permissions.parse(text) is None


@pytest.mark.parametrize("site", ["example.com", "https://example.com", "domain:https://example.com"])
def test_a_fetch_rule_needs_a_bare_domain(site):
    assert permissions.parse(f"WebFetch({site})") is None


@given(st.text("a ()\\é\n", min_size=1))
def test_an_escaped_specifier_reads_back(specifier):
    escaped = re.sub(r"[\\()]", r"\\\g<0>", specifier)
    assert permissions.parse(f"Bash({escaped})").specifier == specifier


@given(st.text("ab*", max_size=7), st.text("ab", max_size=7))
def test_wildcards_agree_with_fnmatch(pattern, text):
    assert wildcards.matches(pattern, text) == fnmatch.fnmatchcase(text, pattern)


@settings(max_examples=max(300, settings.default.max_examples))
@given(st.lists(st.sampled_from(["a", "b", ".*", "|", "^", "$", "."]), max_size=6), st.text("ab", max_size=4))
def test_matchers_agree_with_re(tokens, name):
    expression = "".join(tokens)
    assert names.found_in(expression, name) == bool(re.search(expression, name))


SEGMENTS = st.sampled_from(["a", "b", "ab", "*", "a*", "*b", "?", "[ab]", "[!a]", "[^b]b", "**"])
# Claude Code departs from git on a final `/**`, which the guard's own tests cover.
PATTERNS = st.builds(
    lambda sign, parents, last, slash: sign + "/".join([*parents, last]) + slash,
    st.sampled_from(["", "", "!"]),
    st.lists(SEGMENTS, max_size=2),
    SEGMENTS.filter(lambda segment: segment != "**"),
    st.sampled_from(["", "", "/"]),
)


@settings(max_examples=max(300, settings.default.max_examples))
@given(st.lists(PATTERNS, min_size=1, max_size=3), st.lists(st.sampled_from(["a", "b", "ab"]), min_size=1, max_size=4))
def test_path_globs_agree_with_pathspec(patterns, parts):
    path = "/".join(parts)
    # pathspec lets an exemption reach into an excluded folder, which git does not: ask only where that cannot matter.
    if len(parts) > 1:
        patterns = [pattern.removeprefix("!") for pattern in patterns]
    ours = PathRules(
        [permissions.parse(f"Read({pattern})") for pattern in patterns], Places("/", [], ["/no-such-folder"])
    )
    expected = pathspec.GitIgnoreSpec.from_lines(patterns).match_file(path)
    assert (ours.covering(f"/no-such-folder/{path}") is not None) == expected


SCALARS = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text('a"\\\n\0é😀\ud83d')


@given(st.recursive(SCALARS, lambda inner: st.lists(inner) | st.dictionaries(st.text("ab"), inner), max_leaves=6))
def test_json_agrees_with_the_json_module(value):
    assert fastjson.loads(f" {json.dumps(value, indent=1)}\r\n") == value
    assert json.loads(fastjson.line(value).decode()) == value


@pytest.mark.parametrize("text", ["", "{", "{} {}", '{"a": }', '"\\x"'])
def test_broken_json_gets_the_json_modules_error(text):
    with pytest.raises(json.JSONDecodeError):
        fastjson.loads(text)
