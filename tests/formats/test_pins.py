from ifubot.formats import pins


def test_related_commits_marks_rows_that_lack_fields():
    text = b"\xef\xbb\xbfubuntu | pytorch|apex|master|abc|https://example.com/apex\r\n\n# note\n<<<<<<< HEAD\n"
    row = pins.Related("ubuntu", "pytorch", "apex", "master", "abc", "https://example.com/apex")
    assert pins.related_commits(text) == [(1, row), (4, None)]


def test_a_single_pin_is_one_word():
    assert pins.single_pin(b"# why\n v2.27.5-1 \r\n\n") == "v2.27.5-1"
    assert pins.single_pin(b"a\nb\n") is pins.single_pin(b"") is None


def test_submodules_are_found_by_path():
    text = (
        b'[submodule "old"]\n\tpath = lib/a b/\n    URL="../a;b.git" ; why\r\n[core]\npath = x\n[submodule "empty"]\n'
    )
    assert pins.submodules(text) == {"lib/a b": pins.Submodule("old", "lib/a b", "../a;b.git")}
