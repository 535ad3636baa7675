from pathlib import Path

import pytest

from tests.branch.ifu import Ifu


@pytest.fixture
def ifu(fork, ifubot, merge):
    (Path.home() / ".gitconfig").write_text("[user]\nname = Reviewer\nemail = reviewer@example.com\n")
    return Ifu(fork, ifubot, merge)
