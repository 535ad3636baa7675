import os
import tempfile
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

from ifubot.git import Repository
from tests.history import Fork

AWKWARD = st.lists(st.sampled_from([b"a", b":", b"\n", b"\t", b" ", b"\xff", b'"', b"\\", b"-", b"\r"]), max_size=5)
NAMES = AWKWARD.filter(bool).map(b"".join).map(os.fsdecode)


@settings(max_examples=20)
@given(st.dictionaries(NAMES, st.binary(max_size=9), max_size=4), AWKWARD.map(b"".join))
def test_any_name_content_and_message_is_read_back(files, message):
    with tempfile.TemporaryDirectory() as folder:
        fork = Fork(Path(folder, "fork"))
        base = fork.start({})
        tip = fork.commit("develop", files, message)
        with Repository.open(fork.path) as repo:
            newest, oldest = repo.log(tip, changes=True)
            assert (newest.id, newest.parents, oldest.id) == (tip, (base,), base)
            assert newest.message.strip() == message.decode(errors="replace").strip()
            assert {change.path for change in newest.changes} == files.keys() == repo.entries(tip).keys()
            assert list(newest.changes) == repo.changes(base, tip) and repo.files(tip, files) == files
