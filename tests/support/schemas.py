"""Holds what agy would load from a home to the schemas in schemas/. It shares no code with the collection."""

import json
import re
from functools import cache
from pathlib import Path

import yaml
from jsonschema import Draft202012Validator
from jsonschema.exceptions import best_match

SCHEMAS = Path(__file__).parents[2] / "schemas"
MAX_SKILL_BODY_BYTES = 24_000
MAX_RULE_BYTES = 12_000

_STRING_OR_COMMENT = re.compile(r'("(?:[^"\\]|\\.)*")|//[^\n]*|/\*.*?\*/', re.DOTALL)
_STRING_OR_TRAILING_COMMA = re.compile(r'("(?:[^"\\]|\\.)*")|,(?=\s*[\]}])')
# agy takes comments and trailing commas in these, and a user's own survive our edits.
_LENIENT = ("agy-mcp-config", "agy-skills")


class NotForAgyError(AssertionError):
    pass


class _UniqueKeyLoader(yaml.SafeLoader):
    """Google's parser refuses a repeated key."""

    def construct_mapping(self, node, deep=False):
        mapping = super().construct_mapping(node, deep)
        if len(mapping) < len(node.value):
            raise yaml.YAMLError("a key is repeated")
        return mapping


@cache
def validator(schema):
    return Draft202012Validator(json.loads((SCHEMAS / f"{schema}.schema.json").read_text()))


def validate_home(home, *repositories):
    """Validate every file that agy loads from a home (a `Home` or a path) and from these repositories.

    Returns how many files that was.
    """
    files = list(agy_files(home, *repositories))
    for schema, path in files:
        validate_file(schema, path)
    return len(files)


def agy_files(home, *repositories):
    """Each file that agy loads, with the name of its schema. Skills that a skills.json points at are among them."""
    gemini = Path(home / ".gemini")
    yield from _matching(gemini, "agy-settings", "antigravity-cli/settings.json")
    yield from _matching(gemini, "agy-project", "config/projects/*.json")
    yield from _matching(gemini, "proposal", ".agy-migrate/proposed-permissions.json")
    yield from _customizations(gemini / "config", gemini / "config")
    for repository in map(Path, repositories):
        yield from _customizations(repository / ".agents", repository)


def _matching(folder, schema, pattern):
    return [(schema, path) for path in sorted(folder.glob(pattern))]


def _customizations(folder, start):
    yield from _components(folder)
    for plugin in sorted(folder.glob("plugins/*/")):
        yield "agy-plugin", plugin / "plugin.json"
        yield from _components(plugin)
    for schema, manifest in _matching(folder, "agy-skills", "skills.json"):
        yield schema, manifest
        listed = validate_file(schema, manifest)
        for entry in listed.get("entries", ()):
            excluded = {*listed.get("exclude", ()), *entry.get("exclude", ())}
            skills = _matching(start / entry["path"], "agy-skill", "*/SKILL.md")
            yield from ((schema, path) for schema, path in skills if path.parent.name not in excluded)


def _components(folder):
    yield from _matching(folder, "agy-mcp-config", "mcp_config.json")
    yield from _matching(folder, "agy-hooks", "hooks.json")
    yield from _matching(folder, "agy-skill", "skills/*/SKILL.md")
    yield from _matching(folder, "agy-agent", "agents/*.md")
    yield from _matching(folder, "agy-rule", "rules/*.md")


def validate_file(schema, path):
    """Returns the file's JSON value, or its frontmatter."""
    try:
        content = path.read_bytes()
        value = _frontmatter(schema, content) if path.suffix == ".md" else _json(schema, content.decode())
    except (OSError, ValueError, yaml.YAMLError) as error:
        raise NotForAgyError(f"{path}: {error}") from error
    if error := best_match(validator(schema).iter_errors(value)):
        raise NotForAgyError(f"{path}: {error.json_path}: {error.message}")
    own_name = {"agy-skill": path.parent.name, "agy-plugin": path.parent.name, "agy-agent": path.stem}.get(schema)
    if own_name and value["name"] != own_name:
        raise NotForAgyError(f"{path}: its name is not {own_name}")
    return value


def _json(schema, text):
    if schema in _LENIENT:
        text = _STRING_OR_TRAILING_COMMA.sub(r"\1", _STRING_OR_COMMENT.sub(r"\1", text))
    return json.loads(text)


def _frontmatter(schema, content):
    # Google's skill loader passes over a byte order mark, and ends the frontmatter at any three dashes.
    text = content.decode("utf-8-sig" if schema == "agy-skill" else "utf-8")
    found = re.match(r"---\r?\n(.*?)---(?:\r?\n|\Z)?", text, re.DOTALL)
    if not (found and found[1].endswith("\n")):
        raise ValueError("it has no frontmatter, or three dashes inside it")
    if schema == "agy-skill" and len(text[found.end() :].encode()) > MAX_SKILL_BODY_BYTES:
        raise ValueError(f"its body is over {MAX_SKILL_BODY_BYTES} bytes")
    if schema == "agy-rule" and len(content) > MAX_RULE_BYTES:
        raise ValueError(f"it is over {MAX_RULE_BYTES} bytes")
    return yaml.load(found[1], _UniqueKeyLoader)
