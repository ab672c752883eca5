"""Checks a host record against report.schema.json, in the part of JSON Schema that this one schema uses.

The jsonschema library is optional on the controller, and would take a minute over the records of 5,000 hosts.
"""

from __future__ import annotations

import re
from typing import Any

from .record import Json

_TYPES = {dict: "object", list: "array", str: "string", int: "integer", bool: "boolean", type(None): "null"}


def mismatch(value: Any, schema: Json, definitions: Json) -> str | None:
    """The first thing that is wrong, after the path to it."""
    if "$ref" in schema:
        schema = definitions[schema["$ref"].rpartition("/")[2]]
    kind, wanted = _TYPES.get(type(value), "number"), schema.get("type")
    if wanted and kind != wanted and not (isinstance(wanted, list) and kind in wanted):
        return f" is not of type {wanted}"
    if "enum" in schema and value not in schema["enum"]:
        return " is not one of the known values"
    if kind == "object":
        return _in_object(value, schema, definitions)
    if kind == "array" and "items" in schema:
        for position, item in enumerate(value):
            if problem := mismatch(item, schema["items"], definitions):
                return f"[{position}]{problem}"
    if kind == "integer" and not schema.get("minimum", value) <= value <= schema.get("maximum", value):
        return " is out of range"
    if kind == "string" and "pattern" in schema and not re.search(schema["pattern"], value):
        return " is not in the expected form"
    return None


def _in_object(value: Json, schema: Json, definitions: Json) -> str | None:
    if missing := [key for key in schema.get("required", ()) if key not in value]:
        return f".{missing[0]} is missing"
    known, others = schema.get("properties", {}), schema.get("additionalProperties", {})
    for key, child in value.items():
        rule = known.get(key, others)
        if rule is False or ("propertyNames" in schema and mismatch(key, schema["propertyNames"], definitions)):
            return f".{key[:40]} is not expected"
        if rule and (problem := mismatch(child, rule, definitions)):
            return f".{key[:40]}{problem}"
    return None
