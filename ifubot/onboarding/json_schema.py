"""The policy's JSON Schema, for editors. `policies/schema.json` is the published copy."""

import json
from typing import Any

import msgspec

from ifubot.policy.schema import Document


def policy_schema() -> str:
    schema = {"$schema": "https://json-schema.org/draft/2020-12/schema", **msgspec.json.schema(Document)}
    return json.dumps(_as_editors_read(schema), indent=2) + "\n"


def _as_editors_read(node: Any) -> Any:
    """ifubot reads every scalar as text, where an editor's parser sees a number in 6.4 and null in an empty list."""
    if isinstance(node, list | tuple):
        return [_as_editors_read(item) for item in node]
    if not isinstance(node, dict):
        return node
    node = {key: _as_editors_read(value) for key, value in node.items()}
    if node.get("type") == "string":
        node["type"] = ["string", "number"]
    elif node.get("type") == "array" and node.get("default") == []:
        node["type"] = ["array", "null"]
    return node
