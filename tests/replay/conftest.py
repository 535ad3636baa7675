import pytest


@pytest.fixture
def replay(ifubot, fork):
    sides = ("--repo", fork.path, "--fork", "develop", "--upstream", "upstream")
    return lambda *arguments: ifubot("replay", *sides, *arguments)


@pytest.fixture
def policy(tmp_path):
    """The options that choose a policy with this text."""

    def write(content):
        (tmp_path / "policy.yaml").write_text(content)
        return "--policy", tmp_path / "policy.yaml"

    return write


@pytest.fixture
def verdicts(replay, policy):
    """Each file's verdict, under a rule that settles everything one way."""

    def run(resolve, *arguments):
        rule = policy(f"rules: [{{id: all, resolve: {resolve}}}]")
        return [(file["path"], file["verdict"]) for file in replay(*rule, "--json", *arguments).json["files"]]

    return run
