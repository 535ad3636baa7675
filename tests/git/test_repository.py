"""What ifubot works out for itself, to spare a process or a walk, must equal git's own answer."""

import random

import pytest

from ifubot.conflicts.sides import Sides
from ifubot.errors import InputError
from ifubot.git import Repository
from ifubot.model import File

# Around "/" in byte order, where a tree sorts a directory differently from a file.
NAMES = ["a", "a.b", "a0", "a-", "b c", "\udcff"]


def random_path(chance):
    return "/".join(chance.choices(NAMES, k=chance.randint(1, 3)))


def clashes(path, others):
    return any(path.startswith(f"{other}/") or other.startswith(f"{path}/") for other in others)


@pytest.mark.parametrize("seed", range(5))
def test_edited_trees_are_those_of_gits_index(fork, seed):
    chance = random.Random(seed)
    tree = fork.rev(fork.start({random_path(chance): "old" for _ in range(20)}) + "^{tree}")
    with Repository.open(fork.path) as repo:
        [blob] = repo.write([b"new"])
        for _ in range(12):
            held = repo.entries(tree)
            edits = dict.fromkeys(chance.sample(sorted(held), min(3, len(held))))
            edits |= {path: None for path in [random_path(chance)] if not clashes(path, [*held, *edits])}
            for path in (random_path(chance) for _ in range(4)):
                if not clashes(path, [other for other in edits if edits[other]]):
                    edits[path] = File(b"new", chance.choice(["100644", "100755", "120000"]))
            records = sorted(f"{edit.mode if edit else 0} {blob}\t{path}\0" for path, edit in edits.items())
            index = repo.git.with_env(GIT_INDEX_FILE=str(repo.scratch_path()))
            index.run("read-tree", tree)
            index.run("update-index", "-z", "--index-info", stdin="".join(records).encode(errors="surrogateescape"))

            tree = repo.edit_tree(tree, edits)

            assert tree == index.text("write-tree")
            everything = repo.entries(tree)
            assert repo.entries(tree, [*everything, *held, *NAMES]) == everything


@pytest.mark.parametrize("path", ["../x", "a//b", ".git/config", "a/.GIT/x", "/x"])
def test_a_path_that_git_forbids_is_refused(fork, path):
    base = fork.start({"a": "1"})
    with Repository.open(fork.path) as repo, pytest.raises(InputError, match="no path that git allows"):
        repo.edit_tree(base, {path: File(b"")})


@pytest.mark.parametrize("seed", range(4))
def test_one_walk_gives_the_merge_bases_and_each_sides_commits(fork, seed):
    chance = random.Random(seed)
    commits = [fork.commit("root", {"f": "0"})]
    for number in range(16):
        parent, other = chance.choices(commits[-5:], k=2)
        merge = other if other != parent and chance.random() < 0.6 else None
        commits.append(fork.commit(f"n{number}", {"f": str(number)}, parent=parent, merge=merge))
    with Repository.open(fork.path) as repo:
        for one, other in (chance.choices(commits, k=2) for _ in range(15)):
            sides = Sides(repo, one, other)
            assert sides.bases == repo.merge_bases(one, other)
            assert {c.id for c in sides.fork_commits} == {c.id for c in repo.log(f"{other}..{one}")}
            assert {c.id for c in sides.upstream_commits} == {c.id for c in repo.log(f"{one}..{other}")}
