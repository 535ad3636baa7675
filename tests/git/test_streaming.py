from ifubot.git import Repository
from ifubot.git.streaming import read_each
from ifubot.limits import MAX_FILE_BYTES
from ifubot.model import Entry
from tests.history import Special


def test_each_file_comes_in_order_and_an_unreadable_one_as_none(fork):
    files = {"empty": b"", "huge": b"x" * (MAX_FILE_BYTES + 1), "limit": b"y" * MAX_FILE_BYTES, "text": b"a\r\n\0\n"}
    commit = fork.start(files | {"link": Special("120000", "text")})
    with Repository.open(fork.path) as repo:
        entries = {"lost": Entry("100644", "1" * 40), "absent": None, **repo.entries(commit)}
        assert list(read_each(repo, entries.items())) == list({"lost": None, **files, "huge": None}.items())


def test_a_reader_may_stop_while_git_still_has_questions_to_take(fork):
    commit = fork.start({"a": "text\n" * 1000})
    with Repository.open(fork.path) as repo:
        files = read_each(repo, enumerate([repo.entries(commit)["a"]] * 20_000))
        assert next(files) == (0, b"text\n" * 1000)
        files.close()


def test_files_that_several_readers_share_stay_in_order(fork):
    commit = fork.start({str(number): f"{number}\n" for number in range(7)})
    with Repository.open(fork.path) as repo:
        entries = repo.entries(commit)
        files = read_each(repo, ((number, entries[str(number % 7)]) for number in range(16_000)))
        assert list(files) == [(number, b"%d\n" % (number % 7)) for number in range(16_000)]
