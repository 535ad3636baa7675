"""Cut GitHub's published schemas down to what ifubot uses. README.md says how to run this."""

import json
import re
import sys
from pathlib import Path

import graphql

HERE = Path(__file__).parent
GRAPHQL_FIELDS = {
    "Query": "repositoryOwner",
    "Mutation": "addProjectV2ItemById updateProjectV2ItemFieldValue createProjectV2Field "
    "convertPullRequestToDraft markPullRequestReadyForReview",
    "RepositoryOwner": "id",
    "ProjectV2Owner": "projectV2",
    "User": "id projectV2",
    "Organization": "id projectV2",
    "ProjectV2": "id fields",
    "ProjectV2FieldConfigurationConnection": "nodes",
    "ProjectV2FieldCommon": "id name dataType",
    "ProjectV2Field": "id name dataType",
    "ProjectV2SingleSelectField": "id name dataType",
    "ProjectV2Item": "id fieldValues",
    "ProjectV2ItemFieldValueConnection": "nodes",
    "ProjectV2ItemFieldTextValue": "field text",
    "ProjectV2ItemFieldRepositoryValue": "field",
    "AddProjectV2ItemByIdPayload": "item",
    "UpdateProjectV2ItemFieldValuePayload": "clientMutationId",
    "CreateProjectV2FieldPayload": "projectV2Field",
    "ConvertPullRequestToDraftPayload": "clientMutationId",
    "MarkPullRequestReadyForReviewPayload": "clientMutationId",
}
KEYWORDS = {"type", "required", "enum", "minItems", "maxItems", "maxLength"}


def extract_rest(source):
    """Each routed operation as JSON Schema, without prose, and without optional replies that the fake never gives."""
    routes = (HERE / "rest.py").read_text()
    spoken = set(re.findall(r"\w+", routes + (HERE / "state.py").read_text()))
    definitions = {}

    def follow(node):
        return source["components"][node["$ref"].split("/")[2]][node["$ref"].split("/")[3]] if "$ref" in node else node

    def convert(node, whole=False):
        if "$ref" in node:
            name = node["$ref"].rpartition("/")[2]
            if name not in definitions:
                definitions[name] = {}
                definitions[name] = convert(follow(node), whole)
            return {"$ref": f"#/$defs/{name}"}
        schema = {key: value for key, value in node.items() if key in KEYWORDS}
        if "properties" in node:
            kept = [key for key in node["properties"] if whole or key in spoken or key in node.get("required", ())]
            schema["properties"] = {key: convert(node["properties"][key], whole) for key in kept}
        if node.get("additionalProperties") is False:
            schema["additionalProperties"] = False
        if "items" in node:
            schema["items"] = convert(node["items"], whole)
        for key in ("oneOf", "anyOf", "allOf"):
            if key in node:
                schema[key] = [convert(choice, whole) for choice in node[key]]
        return {"anyOf": [{"type": "null"}, schema]} if node.get("nullable") else schema

    def content(node, whole=False):
        schema = follow(node).get("content", {}).get("application/json", {}).get("schema")
        return schema and convert(schema, whole)

    operations = {}
    for method, path in re.findall(r'@route\("(\w+)", "(.*)"\)', routes):
        operation = source["paths"]["/repos/{owner}/{repo}" + path][method.lower()]
        parameters = [follow(parameter) for parameter in operation["parameters"]]
        operations[f"{method} {path}"] = {
            "query": {p["name"]: convert(p["schema"]) for p in parameters if p["in"] == "query"},
            "request": content(operation.get("requestBody", {}), whole=True),
            "replies": {status: content(reply) for status, reply in operation["responses"].items()},
        }
    sections = {"operations": operations, "$defs": dict(sorted(definitions.items()))}
    lines = (
        f'"{title}": {{\n' + ",\n".join(f"{json.dumps(k)}: {json.dumps(v)}" for k, v in section.items()) + "\n}"
        for title, section in sections.items()
    )
    return "{\n" + ",\n".join(lines) + "\n}\n"


def extract_graphql(source):
    """The listed fields with their real signatures, and every input, enum, union and scalar that they reach."""
    types, printed, pending = graphql.build_schema(source, assume_valid=True).type_map, {}, list(GRAPHQL_FIELDS)

    def signature(name, field):
        arguments = getattr(field, "args", {})
        pending.extend(graphql.get_named_type(part.type).name for part in (field, *arguments.values()))
        listed = ", ".join(f"{key}: {argument.type}" for key, argument in arguments.items())
        return f"  {name}{f'({listed})' if listed else ''}: {field.type}\n"

    while pending:
        name = pending.pop()
        kind = types[name]
        if name in printed or graphql.is_specified_scalar_type(kind):
            continue
        if graphql.is_scalar_type(kind):
            printed[name] = f"scalar {name}"
        elif graphql.is_enum_type(kind):
            printed[name] = f"enum {name} {{ {' '.join(kind.values)} }}"
        elif graphql.is_union_type(kind):
            printed[name] = f"union {name} = {' | '.join(t.name for t in kind.types if t.name in GRAPHQL_FIELDS)}"
        elif graphql.is_input_object_type(kind):
            printed[name] = f"input {name} {{\n{''.join(signature(*item) for item in kind.fields.items())}}}"
        else:
            parents = " & ".join(parent.name for parent in kind.interfaces if parent.name in GRAPHQL_FIELDS)
            fields = "".join(signature(key, kind.fields[key]) for key in GRAPHQL_FIELDS[name].split())
            word = "interface" if graphql.is_interface_type(kind) else "type"
            printed[name] = f"{word} {name}{parents and ' implements ' + parents} {{\n{fields}}}"
    return "\n".join(printed[name] for name in sorted(printed)) + "\n"


if __name__ == "__main__":
    rest, graph = (Path(argument).read_text() for argument in sys.argv[1:])
    (HERE / "schemas/rest.json").write_text(extract_rest(json.loads(rest)))
    (HERE / "schemas/github.graphql").write_text(extract_graphql(graph))
