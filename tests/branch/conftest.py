import pytest

from tests.branch.ifu import Ifu, git


@pytest.fixture
def ifu(fork, ifubot, merge):
    git(".", "config", "--global", "user.name", "Reviewer")
    git(".", "config", "--global", "user.email", "reviewer@example.com")
    return Ifu(fork, ifubot, merge)
