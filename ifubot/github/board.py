"""Projects v2 boards, which only GraphQL reaches."""

from collections.abc import Mapping, Sequence
from typing import Any

from ifubot.errors import InputError
from ifubot.github.connection import Connection, Effect
from ifubot.github.values import Issue

_BATCH = 20  # mutations in one request
_FIND = """query($owner: String!, $number: Int!) { repositoryOwner(login: $owner) { ... on ProjectV2Owner {
  projectV2(number: $number) { id fields(first: 100) { nodes { ... on ProjectV2FieldCommon { id name dataType } } } }
} } }"""
_FILLED = """item { id fieldValues(first: 100) { nodes {
  ... on ProjectV2ItemFieldTextValue { field { ... on ProjectV2FieldCommon { id } } }
} } }"""


def put_on_board(connection: Connection, owner: str, number: int, texts: Mapping[Issue, Mapping[str, str]]) -> None:
    """Add issues to a user's or an organisation's board, and fill those of their text fields that are empty."""
    found = _ask(connection, "read", f"read board {number} of {owner}", _FIND, {"owner": owner, "number": number})
    board = (found["repositoryOwner"] or {}).get("projectV2")
    if not board:
        raise InputError(f"{owner} has no board {number} that the token can see. Check `github.board` in the policy.")
    names = dict.fromkeys(name for values in texts.values() for name in values)
    fields = {name: _text_field(connection, board, name) for name in names}
    additions = [{"projectId": board["id"], "contentId": issue.node_id} for issue in texts]
    added = _mutate(connection, "write", "addProjectV2ItemById", additions, _FILLED)
    updates = []
    for item, values in zip((answer["item"] for answer in added), texts.values(), strict=True):
        filled = {value["field"]["id"] for value in item["fieldValues"]["nodes"] if value}
        updates += [
            {"projectId": board["id"], "itemId": item["id"], "fieldId": fields[name], "value": {"text": text}}
            for name, text in values.items()
            if fields[name] not in filled
        ]
    _mutate(connection, "write", "updateProjectV2ItemFieldValue", updates, "clientMutationId")


def _text_field(connection: Connection, board: Mapping[str, Any], name: str) -> str:
    for field in board["fields"]["nodes"]:
        if field["name"].lower() == name:
            if field["dataType"] != "TEXT":
                raise InputError(f"The board's field `{field['name']}` does not hold text. Rename it, and run again.")
            return str(field["id"])
    wanted = [{"projectId": board["id"], "name": name, "dataType": "TEXT"}]
    made = _mutate(
        connection, "create", "createProjectV2Field", wanted, "projectV2Field { ... on ProjectV2Field { id } }"
    )
    return str(made[0]["projectV2Field"]["id"])


def _mutate(connection: Connection, effect: Effect, name: str, inputs: Sequence[object], selection: str) -> list[Any]:
    answers = []
    for start in range(0, len(inputs), _BATCH):
        variables = {f"v{index}": value for index, value in enumerate(inputs[start : start + _BATCH])}
        declared = ", ".join(f"${key}: {name[0].upper()}{name[1:]}Input!" for key in variables)
        calls = " ".join(f"{key}: {name}(input: ${key}) {{ {selection} }}" for key in variables)
        data = _ask(connection, effect, "update the board", f"mutation({declared}) {{ {calls} }}", variables)
        answers += [data[key] for key in variables]
    return answers


def _ask(connection: Connection, effect: Effect, purpose: str, query: str, variables: dict[str, Any]) -> Any:
    return connection.send(effect, purpose, lambda: connection.api.requester.graphql_query(query, variables))[1]["data"]
