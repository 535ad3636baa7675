"""Situations that the tests of publishing and landing share."""

from ifubot.cli import main
from tests.fake_github.state import FORK

DATE, BRANCH = "2026-01-01", "develop_IFU_20260101"
LATER, LATER_BRANCH = "2026-01-02", "develop_IFU_20260102"
NEXT_DAY = 1_767_355_200
PUBLISH = ("merge", "--repo", FORK, "--publish", "--json")
LANDED = ("landed", "--repo", FORK, "--json", "--pr")


def clean_merge(hub, policy=""):
    hub.diverge({"a.txt": "base\n"}, {"fork.txt": "fork\n"}, {"a.txt": "upstream\n"}, policy)


def one_conflict(hub, policy=""):
    hub.diverge({"a.txt": "base\n"}, {"a.txt": "left\n"}, {"a.txt": "right\n"}, policy)


def opened(hub, scene):
    """A scene after its first `merge --publish`. It replaces whatever the test did before."""

    def build():
        scene(hub)
        assert main([*PUBLISH, "--date", DATE]) in (0, 1)

    hub.once(scene, build)


def refs(hub, *patterns):
    listed = hub.fork.git("for-each-ref", "--format=%(refname) %(objectname)", *patterns).decode()
    return dict(line.split() for line in listed.splitlines())


def clone(hub, path):
    """A person's clone of the fork, and a function that runs git in it."""
    hub.fork.git("clone", "-q", hub.fork.path, path)

    def git(*arguments):
        return hub.fork.git("-C", path, *arguments).decode().strip()

    git("remote", "set-url", "origin", f"{hub.url}/{FORK}.git")
    return git
