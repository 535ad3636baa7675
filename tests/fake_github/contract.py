"""Hold requests and replies to GitHub's published schemas."""

import json
from functools import cache
from pathlib import Path

import graphql
from jsonschema import Draft202012Validator

FOLDER = Path(__file__).with_name("schemas")
REST = json.loads((FOLDER / "rest.json").read_text())
GRAPHQL = graphql.build_schema((FOLDER / "github.graphql").read_text())
_ANY_URL = "http://fake-github.invalid"
BLANKS = {"string": "", "integer": 0, "number": 0, "boolean": False, "array": [], "null": None}


def check_request(operation, query, body):
    described = REST["operations"][operation]
    for name, value in query.items():
        assert name in described["query"], f"{operation} has no parameter {name}"
        schema = described["query"][name]
        _validate(schema, int(value) if schema.get("type") == "integer" else value)
    if body is not None:
        assert described["request"], f"{operation} takes no body"
        _validate(described["request"], body)
        _filled(described["request"], body)


def checked_reply(operation, status, body, url):
    """The reply, with a blank for each required key that the fake keeps no state for."""
    replies = REST["operations"][operation]["replies"]
    assert str(status) in replies, f"{operation} never answers {status}"
    if not replies[str(status)]:
        return body
    # Validation is slow, and without the server's port most replies have been seen before.
    return json.loads(_checked(operation, str(status), json.dumps(body).replace(url, _ANY_URL)).replace(_ANY_URL, url))


@cache
def _checked(operation, status, text):
    schema = REST["operations"][operation]["replies"][status]
    body = _filled(schema, json.loads(text))
    _validate(schema, body)
    return json.dumps(body)


def _validate(schema, value):
    Draft202012Validator({**schema, "$defs": REST["$defs"]}).validate(value)


def _shapes(schema):
    """The plain schemas that this one offers a choice of."""
    if "$ref" in schema:
        return _shapes(REST["$defs"][schema["$ref"].rpartition("/")[2]])
    if "allOf" in schema:
        parts = [_shapes(part)[-1] for part in schema["allOf"]]
        properties = {key: value for part in parts for key, value in part.get("properties", {}).items()}
        return [{**parts[0], "properties": properties}]
    choices = [] if "properties" in schema else schema.get("anyOf") or schema.get("oneOf") or []
    return [shape for choice in choices for shape in _shapes(choice)] or [schema]


def _filled(schema, value):
    """Also refuses a key that GitHub does not describe, which JSON Schema would let pass."""
    if isinstance(value, list):
        return [_filled(next(s["items"] for s in _shapes(schema) if "items" in s), item) for item in value]
    if not isinstance(value, dict):
        return value
    fitting = [s for s in _shapes(schema) if _describes(s.get("properties", {}), value)]
    assert fitting, f"GitHub describes no object with the keys {sorted(value)}"
    properties = fitting[0]["properties"]
    blanks = {key: _blank(properties.get(key, {})) for key in fitting[0].get("required", ()) if key not in value}
    return blanks | {key: _filled(properties[key], item) for key, item in value.items()}


def _describes(properties, value):
    return all(key in properties and item in properties[key].get("enum", [item]) for key, item in value.items())


def _blank(schema):
    shape = _shapes(schema)[0]
    if "enum" in shape:
        return shape["enum"][0]
    return _filled(shape, {}) if "properties" in shape else BLANKS.get(shape.get("type"), {})
