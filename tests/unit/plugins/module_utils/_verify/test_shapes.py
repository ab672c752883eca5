"""The host-side shapes against the JSON Schemas, on documents made by damaging valid ones."""

import copy
import json
import random

import jsonschema
import pytest

from ansible_collections.devfleet.antigravity.plugins.module_utils._agy import shapes
from ansible_collections.devfleet.antigravity.plugins.module_utils._agy.shape import in_turn, map_of, record
from tests.support.ansible import CHECKOUT

HANDLER = {"type": "command", "command": "true", "timeout": 5}
ENTRY = {"path": "/a", "exclude": ["b"], "include_only": ["c"]}
FOLDER = {"folderUri": "file:///a"}
SERVER = {
    "command": "a",
    "args": ["b"],
    "env": {"A": "b"},
    "oauth": {"clientId": "a"},
    "tools": {"a": {"eager": True, "background": "off"}},
    "variables": [{"name": "A"}],
}
KINDS = {
    "agent": (shapes.AGENT, {"name": "a", "description": "b", "tools": ["read_file", "swarm"], "skills": ["a"]}),
    "hooks": (shapes.HOOKS, {"a": {"PreToolUse": [{"matcher": "*", "hooks": [HANDLER]}], "Stop": [HANDLER]}}),
    "mcp-config": (
        in_turn(shapes.MCP_CONFIG, record({"mcpServers": map_of(shapes.SERVER)})),
        {"mcpServers": {"a": SERVER, "b": {"serverUrl": "https://a", "headers": {"a": "b"}}}},
    ),
    "plugin": (shapes.PLUGIN, {"name": "a", "author": {"name": "b"}, "keywords": ["c"]}),
    "project": (
        shapes.PROJECT,
        {"id": "a", "name": "b", "projectResources": {"resources": [FOLDER, {"gitFolder": FOLDER}]}},
    ),
    "rule": (shapes.RULE, {"trigger": "glob", "description": "a", "globs": "*.py"}),
    "settings": (
        shapes.SETTINGS,
        {"trustedWorkspaces": ["/a"], "permissions": {key: ["command(a)"] for key in ("allow", "ask", "deny")}},
    ),
    "skill": (shapes.SKILL, {"name": "a", "description": "b"}),
    "skills": (shapes.MANIFEST, {"entries": [ENTRY], "inherits": [ENTRY], "exclude": ["a"]}),
}
TARGETS = ("*", "", " a", "git diff", "npm *", "regex:a.*", "regex: *", "~/a", "/a", "a/*", "a/b", "a/b/c", "*.org")
VALUES = [None, True, 0, 1, -1, 0.5, [], {}, ["a"], ["a", "a"], [1], [{}], {"a": "b"}, {"a": 1}, "", " ", "a"]
NAMES = ["A b", "a--b", "a" * 64, "a" * 65]
EDGES = {
    "agent": [*NAMES, "Read", "new_tool"],
    "hooks": ["prompt"],
    "plugin": NAMES,
    "project": [FOLDER, {**FOLDER, "gitFolder": FOLDER}, "file:///a b", "file://a"],
    "rule": ["src/*.py", "**/a/*.py, *.go", "*.{a,b}", "a,", "a,  b", "a,/b", "a, b/c"],
    "settings": [f"{name}({it})" for name in ("command", "write_file", "read_url", "mcp", "Bash") for it in TARGETS],
    "skill": [*NAMES, "a" * 1024, "a" * 1025],
    "skills": ["~/a", "a~"],
}


def vocabulary(schema, keys, values):
    """Every key and value that a schema names, so that one added there is tried here."""
    if isinstance(schema, dict):
        keys += schema.get("properties", ())
        values += [*schema.get("enum", ()), *([schema["const"]] if "const" in schema else ())]
    for child in schema.values() if isinstance(schema, dict) else schema if isinstance(schema, list) else ():
        vocabulary(child, keys, values)
    return keys, values


def slots(value, keys, path=()):
    """Each place in a document, and each key that could be added to it."""
    children = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    for key, child in children:
        yield (*path, key)
        yield from slots(child, keys, (*path, key))
    yield from ((*path, key) for key in keys if isinstance(value, dict) and key not in value)


def changed(document, path, *value):
    """With the value put at the path or, given none, with what is there removed."""
    parent = document = json.loads(json.dumps(document))
    for key in path[:-1]:
        parent = parent[key]
    if value:
        parent[path[-1]] = copy.deepcopy(value[0])
    elif isinstance(parent, list) or path[-1] in parent:
        del parent[path[-1]]
    return document


def documents(valid, schema, edges):
    keys, named = vocabulary(schema, ["other", "glob"], [])
    keys, values, chance = list(dict.fromkeys(keys)), VALUES + named + edges, random.Random(0)
    own = set(slots(valid, ()))
    yield from (valid, *values)
    for path in slots(valid, keys):
        # Most keys mean nothing deep in a document, so a sample of values will do there.
        tried = values if len(path) < 4 or path in own else chance.sample(values, 4)
        yield from (changed(valid, path), *(changed(valid, path, value) for value in tried))
    for _ in range(150):
        document = valid
        for _ in range(3):
            path = chance.choice(list(slots(document, keys)))
            document = changed(document, path, *chance.sample(values, chance.randint(0, 1)))
        yield document


@pytest.mark.parametrize("kind", KINDS)
def test_a_document_has_a_flaw_exactly_when_the_schema_rejects_it(kind):
    shape, valid = KINDS[kind]
    schema = json.loads((CHECKOUT / f"schemas/agy-{kind}.schema.json").read_text())
    validator = jsonschema.Draft202012Validator(schema)
    verdicts = []
    for document in documents(valid, schema, EDGES.get(kind, [])):
        verdicts.append(validator.is_valid(document))
        assert verdicts[-1] == (not list(shape(document, ""))), document
    assert min(verdicts.count(True), verdicts.count(False)) > 50


def test_every_schema_for_agy_has_a_shape():
    assert {path.name for path in CHECKOUT.glob("schemas/agy-*")} == {f"agy-{kind}.schema.json" for kind in KINDS}
