"""Running `ifubot merge` again on a branch that exists."""

from ifubot.conflicts.sides import Sides
from ifubot.git import Repository
from ifubot.plan import Plan
from ifubot.policy import load_policy
from ifubot.updating import update
from tests.branch.ifu import BRANCH, text

DELETED = ({"gone.txt": "base\n"}, {"gone.txt": "fork\n"}, {"gone.txt": None})


def contains(ifu, *commits):
    return not ifu.fork.git("rev-list", *commits, f"^{BRANCH}")


def test_a_branch_of_the_bots_own_is_rebuilt(ifu):
    old = ifu.three_hunks().json["head_commit"]
    base = ifu.fork.commit("develop", {"new.txt": "new\n"})
    assert ifu.merge().json["fork_commit"] == base
    assert not contains(ifu, old)


def test_peoples_work_is_carried_and_a_rerun_changes_nothing(ifu):
    ifu.three_hunks()
    ifu.resolve("take", "fork", "a.txt", "--hunk", 1)
    theirs = ifu.commit({"extra.txt": "mine\n"})
    assert ifu.merge().json["head_commit"] == theirs
    moved = text("f1", "settled f", "f3").replace("unchanged 0.2", "moved on")
    base = ifu.fork.commit("develop", {"a.txt": moved})
    hunks = ifu.merge().json["conflicts"][0]["hunks"]
    assert [hunk["decision"] and hunk["decision"]["resolver"] for hunk in hunks] == ["person", "rule", None]
    assert hunks[0]["decision"]["commits"][0]["author"] == "Reviewer"
    assert contains(ifu, theirs, base) and ifu.read("extra.txt") == "mine\n"
    head = ifu.head
    assert ifu.merge().json["head_commit"] == head
    assert ifu.resolve("take", "upstream", "a.txt").status == 0
    ifu.fork.commit("develop", {"again.txt": "again\n"})
    assert ifu.merge().status == 0
    assert ifu.read("a.txt") == text("f1", "settled u", "u3", tail="clean").replace("unchanged 0.2", "moved on")


def test_a_hunk_that_changed_is_open_again_and_the_others_are_carried(ifu):
    ifu.three_hunks()
    ifu.resolve("take", "fork", "a.txt")
    ifu.fork.commit("develop", {"a.txt": text("f1", "settled f", "newer")})
    (conflict,) = ifu.merge().json["conflicts"]
    assert conflict["status"] == "open" and "could not carry" in conflict["note"]
    assert ifu.read("a.txt").count("<<<<<<<") == 1
    assert ifu.resolve("take", "fork", "a.txt").status == 0
    assert ifu.read("a.txt") == text("f1", "settled u", "newer", tail="clean")


def test_an_edit_that_cannot_be_carried_stays_open_until_someone_decides(ifu):
    ifu.start({"a.txt": "a\n", "b.txt": "b\n"}, {}, {"a.txt": "u\n"})
    ifu.commit({"b.txt": "mine\n"})
    for content in ("base moved\n", "base moved again\n"):
        ifu.fork.commit("develop", {"b.txt": content})
        (conflict,) = ifu.merge().json["conflicts"]
        assert (conflict["path"], conflict["status"], ifu.read("b.txt")) == ("b.txt", "open", content)
    assert b"+mine" in ifu.fork.git(*conflict["note"].split("`")[1].split()[1:])
    assert ifu.resolve("take", "fork", "b.txt").status == 2
    assert ifu.resolve("done", "b.txt").status == 0


def test_an_edit_follows_a_file_that_the_base_renamed(ifu):
    ifu.start({"a.txt": "a\n", "old.txt": text("a", "b")}, {}, {"a.txt": "u\n"})
    ifu.commit({"old.txt": text("mine", "b")})
    ifu.fork.commit("develop", {"old.txt": None, "new.txt": text("a", "b")})
    assert ifu.merge().status == 0
    assert (ifu.read("old.txt"), ifu.read("new.txt")) == (None, text("mine", "b"))


def test_a_decision_without_markers_holds_while_its_conflict_is_the_same(ifu):
    ifu.start(*DELETED)
    ifu.resolve("take", "fork", "gone.txt")
    ifu.fork.commit("develop", {"new.txt": "new\n"})
    assert ifu.merge().status == 0
    ifu.fork.commit("develop", {"gone.txt": "fork, changed\n"})
    assert ifu.merge().json["conflicts"][0]["status"] == "open"


def test_a_decision_outlives_a_rule_that_would_decide_otherwise(ifu):
    ifu.start(*DELETED)
    ifu.resolve("take", "fork", "gone.txt")
    ifu.fork.commit("develop", {".ifubot/policy.yaml": "rules: [{id: all, resolve: upstream, reason: Follow.}]\n"})
    assert ifu.merge().status == 0
    assert ifu.read("gone.txt") == "fork\n"


def test_an_amended_merge_commit_is_peoples_work(ifu):
    ifu.three_hunks()
    message = ifu.fork.git("log", "-1", "--format=%B", BRANCH).decode()
    resolved = text("f1", "settled u", "u3", tail="clean")
    amended = ifu.commit({"a.txt": resolved}, message, parent="develop", merge="upstream")
    ifu.fork.commit("develop", {"new.txt": "new\n"})
    assert ifu.merge().status == 0
    assert contains(ifu, amended) and ifu.read("a.txt") == resolved


def test_earlier_picks_stay(ifu):
    ifu.fork.diverge({"a.txt": "a\n"}, {"f.txt": "f\n"}, {"a.txt": "u\n"})
    fix = ifu.fork.commit("later", {"fix.txt": "fix\n"}, parent="upstream")
    ifu.merge("--pick", fix)
    ifu.fork.commit("develop", {"new.txt": "new\n"})
    ifu.merge()
    assert (ifu.read("fix.txt"), ifu.read("new.txt")) == ("fix\n", "new\n")
    assert ifu.check().json["other_changes"] == []


def supersede(ifu, upstream):
    with Repository.open(ifu.fork.path) as repo:
        sides = Sides(repo, repo.resolve("develop"), upstream)
        return update(Plan(sides, load_policy(None, repo, sides.fork), "develop", "develop_IFU_20260301"), ifu.head)


def test_superseding_carries_work_to_a_newer_or_an_older_upstream(ifu):
    ifu.three_hunks()
    older = ifu.fork.rev("upstream")
    dropped = ifu.fork.commit("upstream", {"bad.txt": "bad\n"})
    ifu.merge()
    ifu.resolve("take", "fork", "a.txt")
    for upstream in (ifu.fork.commit("upstream", {"newer.txt": "newer\n"}), older):
        result = supersede(ifu, upstream)
        assert (result.branch, result.upstream.id, result.needs_person) == ("develop_IFU_20260301", upstream, False)
        assert ifu.fork.read(result.head, "a.txt").decode() == ifu.read("a.txt")
    assert ifu.fork.read(result.head, "bad.txt") is None
    assert ifu.fork.git("rev-list", dropped, f"^{result.head}"), "a later IFU must still bring it"


def test_a_branch_is_not_moved_back_to_an_older_upstream(ifu):
    ifu.three_hunks()
    older = ifu.fork.rev("upstream")
    ifu.fork.commit("upstream", {"newer.txt": "newer\n"})
    ifu.merge()
    head = ifu.commit({"extra.txt": "mine\n"})
    run = ifu.merge("--upstream", older)
    assert (run.status, ifu.head) == (1, head) and "--supersede" in run.err
