import pytest
from msgspec.structs import replace

from ifubot.model import Signature
from ifubot.report.links import Links
from tests.report.results import LINKS, commit, result


@pytest.mark.parametrize(
    ("message", "committer", "url"),
    [
        ("Skip a test (#31)", "noreply@github.com", f"{LINKS['fork']}/pull/31"),
        ("Skip a test (#900) (#31)", "developer@example.com", f"{LINKS['fork']}/pull/31"),
        (f"Skip (#900)\n\nPull Request resolved: {LINKS['upstream']}/pull/900", "", f"{LINKS['upstream']}/pull/900"),
        ("Skip a test (#900)", "developer@example.com", ""),
    ],
)
def test_a_fork_commit_links_to_a_pull_request_only_where_its_repository_is_known(message, committer, url):
    made = replace(commit(message), committer=Signature("Committer", committer, 0))
    assert Links(result(links=LINKS)).pull_request("fork", made).url == url


def test_a_files_address_is_quoted():
    assert Links(result(links=LINKS)).file("a b)/caf\udce9#", 3).endswith("/a%20b%29/caf%E9%23#L3")
