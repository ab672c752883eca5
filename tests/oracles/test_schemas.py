"""What we write fits the schemas, and the schemas refuse what agy is known to refuse."""

import json
import re

import pytest
from jsonschema import Draft202012Validator

from tests.support.home import CONFIG, MCP, SETTINGS, STATE, markdown
from tests.support.sample import furnish
from tests.support.schemas import SCHEMAS, NotForAgyError, agy_files, validate_home

OURS = sorted(path.name.removesuffix(".schema.json") for path in [*SCHEMAS.glob("agy-*"), *SCHEMAS.glob("proposal.*")])
HOOKS, PLUGIN = f"{CONFIG}/hooks.json", f"{CONFIG}/plugins/a/plugin.json"
SKILL, AGENT, RULE = f"{CONFIG}/skills/a/SKILL.md", f"{CONFIG}/agents/a.md", f"{CONFIG}/rules/a.md"


def server(**fields):
    return {"mcpServers": {"a": fields}}


def on_stop(**fields):
    return {"a": {"Stop": [{"command": "true", **fields}]}}


def denying(rule):
    return {"permissions": {"deny": [rule]}}


def named(body="Text.\n", **fields):
    return markdown(body, **{"name": "a", "description": "Does a", **fields})


def on_glob(body="Text.\n", **fields):
    return markdown(body, **{"trigger": "glob", "description": "A rule", "globs": '"**/a/*.py, *.go"', **fields})


def project(uri):
    return {"id": "a", "name": "a", "projectResources": {"resources": [{"folderUri": uri}]}}


# For each file: one that agy takes, then ones that it refuses or misreads.
EXAMPLES = {
    MCP: [
        '{"mcpServers": {"a": {"serverUrl": "https://a.example//x"}, /* mine */ }}',
        {"a": {"command": "a"}},
        server(),
        server(command="a", args=[1]),
        server(command="a", env={"PORT": 80}),
        server(command="a", timeoutSeconds=1.5),
        server(httpUrl="https://a.example"),
        server(type="sse", url="https://a.example"),
    ],
    f"{CONFIG}/skills.json": [
        {"entries": [{"path": "/nowhere", "exclude": ["a"]}]},
        {"entries": [{"path": "~/skills"}]},
        {"entries": ["/nowhere"]},
        "\ufeff{}",
    ],
    HOOKS: [
        on_stop(timeout=5),
        on_stop(timeout=1.5),
        on_stop(type="http"),
        {"description": "Mine", **on_stop()},
        {"a": {"Stop": [{"hooks": [{"command": "true"}]}]}},
        {"a": {"PreToolUse": [{"command": "true"}]}},
        {"a": {"UserPromptSubmit": [{"command": "true"}]}},
        "{} // mine",
    ],
    PLUGIN: [{"name": "a"}, {"name": "b"}, {"name": "a", "version": 1}, {"name": "a", "hooks": "./hooks.json"}],
    SETTINGS: [
        denying("command(regex:make.*)"),
        *map(denying, ("command(npm *)", "read_file(**/*.pem)", "read_file(~/.ssh)", "mcp(a/get_*)", "Bash(ls)")),
        {"trustedWorkspaces": ["~/src"]},
    ],
    f"{CONFIG}/projects/a.json": [project("file:///a%20b"), project("file:///a b"), project("/a")],
    f"{STATE}/proposed-permissions.json": [{"allow": ["mcp(a/*)"]}, {"allow": ["ls"]}, {"rules": {}}],
    SKILL: [
        named("x" * 24_000),
        named("x" * 24_001),
        "No frontmatter.\n",
        named(name="b"),
        named(description="Use when: asked"),
        named(description="a --- b"),
        named(description="x" * 1025),
        named(description="One\ndescription: Two"),
        named(argument_hint="[a] [b]"),
        named(metadata="text"),
    ],
    AGENT: [
        named(tools="[read_file]"),
        named(tools="read_file, edit_file"),
        named(tools="[Read]"),
        named(model="opus"),
    ],
    RULE: [
        on_glob(),
        on_glob("x" * 12_000),
        on_glob(trigger="Glob"),
        *(on_glob(globs=globs) for globs in ('["*.py"]', '"**/*.{py,go}"', '"*.go, src/*.py"')),
        markdown(trigger="glob", description="A rule"),
        "\ufeff" + on_glob(),
    ],
}


@pytest.mark.parametrize("name", OURS)
def test_a_schema_is_valid(name):
    Draft202012Validator.check_schema(json.loads((SCHEMAS / f"{name}.schema.json").read_text()))


@pytest.mark.parametrize("path", EXAMPLES)
def test_a_good_file_passes_and_each_bad_one_is_named(home, path):
    good, *bad = EXAMPLES[path]
    home.write(path, good)
    assert validate_home(home) == 1
    for content in bad:
        home.write(path, content)
        with pytest.raises(NotForAgyError, match=re.escape(path)):
            validate_home(home)


def test_a_linked_skill_is_checked_unless_it_is_excluded(home):
    home.write("app/.claude/skills/a/SKILL.md", "No frontmatter.\n")
    home.write("app/.agents/skills.json", {"entries": [{"path": ".claude/skills", "exclude": ["a"]}]})
    assert validate_home(home, home / "app") == 1
    home.write("app/.agents/skills.json", {"entries": [{"path": ".claude/skills"}]})
    with pytest.raises(NotForAgyError, match="no frontmatter"):
        validate_home(home, home / "app")


@pytest.mark.parametrize("agy_version", ["1.2.1", "1.4.0", "1.5.18"])
def test_a_migrated_home_fits_every_schema(home, agy_version):
    shop = furnish(home)
    home.run(include_repos=True, apply_permissions=True, bridge_remote_mcp=True, agy_version=agy_version)
    validate_home(home, shop)
    assert sorted({schema for schema, _ in agy_files(home, shop)}) == OURS
