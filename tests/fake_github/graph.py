"""The GraphQL operations, executed against GitHub's own type definitions."""

from functools import cache

import graphql

from tests.fake_github.contract import GRAPHQL


class Refusal(Exception):
    """An error that the real GitHub would give too. Any other is a broken contract."""


@cache
def _validated(query):
    document = graphql.parse(query)
    assert not (errors := graphql.validate(GRAPHQL, document)), errors
    return document


def answer(state, request):
    done = graphql.execute_sync(
        GRAPHQL, _validated(request["query"]), Root(state), variable_values=request.get("variables")
    )
    assert all(isinstance(error.original_error, Refusal) for error in done.errors or ()), done.errors
    errors = [
        {"type": error.original_error.args[0], "message": error.original_error.args[1]} for error in done.errors or ()
    ]
    return {"data": done.data, **({"errors": errors} if errors else {})}


def field_view(name, kind):
    typename = "ProjectV2SingleSelectField" if kind == "SINGLE_SELECT" else "ProjectV2Field"
    return {"__typename": typename, "id": f"F_{name}", "name": name, "dataType": kind}


class Root:
    def __init__(self, state):
        self.state = state

    def board(self, request):
        owner, number = request["projectId"].split(" ")
        return self.state.boards[owner, int(number)]

    def repositoryOwner(self, _, login):
        def project(_, number):
            if not (board := self.state.boards.get((login, number))):
                raise Refusal("NOT_FOUND", f"Could not resolve to a ProjectV2 with the number {number}.")
            return {"id": f"{login} {number}", "fields": {"nodes": [field_view(*f) for f in board.fields.items()]}}

        kinds = [board.kind for (owner, _), board in self.state.boards.items() if owner == login]
        return {"__typename": kinds[0], "projectV2": project} if kinds else None

    def createProjectV2Field(self, _, input):
        fields = self.board(input).fields
        if input["name"].lower() in map(str.lower, fields):
            raise Refusal("UNPROCESSABLE", "Name has already been taken")
        fields[input["name"]] = input["dataType"]
        return {"projectV2Field": field_view(input["name"], input["dataType"])}

    def addProjectV2ItemById(self, _, input):
        number = int(input["contentId"].removeprefix("N_"))
        texts = self.board(input).items.setdefault(number, {})
        values = [{"__typename": "ProjectV2ItemFieldTextValue", "field": field_view(name, "TEXT")} for name in texts]
        values.append({"__typename": "ProjectV2ItemFieldRepositoryValue"})
        return {"item": {"id": f"I_{number}", "fieldValues": {"nodes": values}}}

    def updateProjectV2ItemFieldValue(self, _, input):
        board, name = self.board(input), input["fieldId"].removeprefix("F_")
        assert board.fields[name] == "TEXT"
        board.items[int(input["itemId"].removeprefix("I_"))][name] = input["value"]["text"]
        return {}

    def convertPullRequestToDraft(self, _, input):
        if not self.state.supports_drafts:
            raise Refusal("UNPROCESSABLE", "Draft pull requests are not supported in this repository.")
        return self.set_draft(input, True)

    def markPullRequestReadyForReview(self, _, input):
        return self.set_draft(input, False)

    def set_draft(self, request, draft):
        self.state.issues[int(request["pullRequestId"].removeprefix("N_")) - 1].draft = draft
        return {}
