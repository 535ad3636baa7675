"""`ifubot landed` against the fake GitHub."""

import shutil
from pathlib import Path

import pytest

from tests.fake_github.scenes import BRANCH, DATE, LANDED, LATER, NEXT_DAY, PUBLISH, clean_merge, clone, refs
from tests.fake_github.state import FORK, Board

BOARD = "github: {board: {owner: ROCm, number: 7}}\n"


@pytest.fixture
def land(github, ifubot):
    """Publish an IFU and press the button. Whatever runs next starts on an empty machine."""

    def land(method="merge", date=DATE):
        number = ifubot(*PUBLISH, "--date", date).json["pull_request"]["number"]
        github.land(number, method)
        shutil.rmtree(Path.home() / ".cache")
        return number

    return land


def titles(github):
    return [issue.title for issue in github.state.plain_issues]


def test_tags_body_issues_and_board_and_a_second_run_changes_nothing(github, ifubot, land):
    clean_merge(github, BOARD)
    first = github.fork.rev("develop")
    github.fork.commit("develop", {"b.txt": "b\n"}, "By a visitor", author="@Visitor")
    github.state.logins = {"fork.developer@example.com": "fork-developer", "@visitor@example.com": "visitor"}
    github.state.collaborators = {"fork-developer": "write"}
    board = github.state.boards["ROCm", 7] = Board()
    ifubot(*PUBLISH, "--date", DATE)
    before = github.fork.commit("develop", {"c.txt": "c\n"}, "During the review", author="Unknown")
    landing = github.land(1)
    run = ifubot(*LANDED, 1)
    assert (run.status, run.json["method"]) == (0, "merged")
    for suffix, commit in (("pre", before), ("post", landing)):
        assert github.fork.rev(f"{BRANCH}_{suffix}^{{tag}}^{{commit}}") == commit
    assert github.issue(1).body.startswith(f"rocm_base: {before}\nupstream_main: {github.upstream.rev('main')}\n")
    assert titles(github) == ["Fork change", "By a visitor", "During the review"]
    own, visitors, unknown = github.state.plain_issues
    assert own.body.replace("\u200b", "").splitlines() == [
        f"**Commit:** {first}",
        "**Author:** Fork Developer (fork.developer@example.com)",
        "**Branch:** develop",
        f"**Link:** {github.url}/{FORK}/commit/{first}",
        "",
        "- [ ] Needs to be in upstream/main",
    ]
    assert (own.assignees, own.comments, unknown.assignees, unknown.comments) == (["fork-developer"], [], [], [])
    assert visitors.comments[0].body.startswith("@visitor") and "@Visitor" not in visitors.body
    assert (len(board.items), board.items[2]) == (3, {"branch": "develop", "commit_hash": first})
    state, tags = repr(github.state), refs(github)
    assert [issue["state"] for issue in ifubot(*LANDED, 1).json["issues"]] == ["exists"] * 3
    assert (repr(github.state), refs(github)) == (state, tags)


def test_works_in_a_clone_and_leaves_it_alone(github, ifubot, land, tmp_path):
    clean_merge(github)
    git = clone(github, tmp_path / "clone")
    land()
    before = git("for-each-ref")
    run = ifubot("landed", "--repo", tmp_path / "clone", "--pr", 1)
    assert (run.status, f"{BRANCH}_post" in run.out, titles(github)) == (0, True, ["Fork change"])
    assert git("for-each-ref") == before


def test_the_range_starts_at_the_previous_post_tag_whoever_made_it(github, ifubot, land):
    clean_merge(github)
    land()
    github.fork.git("tag", "develop_IFU_2025-12-31_post", "develop")
    github.fork.commit("develop", {"b.txt": "b\n"}, "Since then")
    github.upstream.commit("main", {"later.txt": "later\n"}, time=NEXT_DAY)
    ifubot(*LANDED, land(date=LATER))
    assert titles(github) == ["Since then"]
    ifubot(*LANDED, 1)  # a late run for the first IFU is not bounded by later tags
    assert titles(github) == ["Since then", "Fork change"]


def test_skips_conflict_fixes_patches_and_what_upstream_has(github, ifubot, land):
    patch = "Subject: Carried\n\n--- a/fork.txt\n+++ b/fork.txt\n@@ -1 +1 @@\n-fork\n+patched\n"
    files = {"a.txt": "left\n", "fork.txt": "fork\n", ".ifubot/p.diff": patch}
    github.diverge({"a.txt": "base\n"}, files, {"a.txt": "right\n"}, "patches: [{file: p.diff, reason: Needed.}]\n")
    ifubot(*PUBLISH, "--date", DATE)
    github.fork.commit(BRANCH, {"a.txt": "both\n"}, "Fix merge conflicts")
    github.land(1)
    for name, time in (("merged", NEXT_DAY), ("later", NEXT_DAY + 86_400)):
        change = {f"{name}.py": f"{name}_setting = 1\n"}
        github.fork.commit("develop", change, f"Early copy of {name}")
        github.upstream.commit("main", change, f"Add {name}", time=time)
    run = ifubot(*LANDED, land(date=LATER))
    assert titles(github) == ["Fork change"]
    assert [c["reason"] for c in run.json["skipped"]][:2] == ["patch", "conflict-fix"]
    assert len(run.json["skipped"]) == 4


def test_a_checkbox_for_each_upstream_branch_that_needs_the_commit(github, ifubot, land):
    clean_merge(github)
    github.upstream.git("branch", "release/2.9", "main")
    github.fork.commit("develop", {"fix.py": "fixed = True\n"}, "Backport")
    pull = github.issue(land())
    github.upstream.commit("main", {"fix.py": "fixed = True\n"}, "Fix")
    pull.body = pull.body.replace("ifu_source_branch: main", "ifu_source_branch: ~~main~~ release/2.9\r")
    ifubot(*LANDED, 1)
    boxes = [[line.rpartition("upstream/")[2] for line in i.body.splitlines()[5:]] for i in github.state.plain_issues]
    assert boxes == [["main", "release/2.9"], ["release/2.9"]]


def test_recognises_issues_and_tags_of_the_old_workflows(github, ifubot, land):
    clean_merge(github, BOARD)
    commits = [github.fork.rev("develop")]
    commits += [github.fork.commit("develop", {f"{n}.txt": f"{n}\n"}, f"Number {n}", author=n) for n in ("a", "b", "c")]
    github.state.logins = {"a@example.com": "a", "b@example.com": "b"}
    github.state.collaborators, github.state.page_size = {"a": "write"}, 2
    board = github.state.boards["ROCm", 7] = Board("User")
    land()
    closed, unassigned, told = (github.state.add_issue("Old", f"**Commit:** {c}\r\n**Author:**") for c in commits[:3])
    closed.state = "closed"
    github.state.add_comment(told.number, "cc @b")
    github.state.add_pull("topic", body=f"**Commit:** {commits[3]}")
    github.fork.git("tag", "-a", "-m", "Old", f"{BRANCH}_pre", "develop^")
    old_tag = github.fork.rev(f"{BRANCH}_pre")
    assert [tag["state"] for tag in ifubot(*LANDED, 1).json["tags"]] == ["exists", "created"]
    assert github.fork.rev(f"{BRANCH}_pre") == old_tag
    assert titles(github) == ["Old", "Old", "Old", "Number c"]
    assert (unassigned.assignees, len(told.comments), sorted(board.items)) == (["a"], 1, [3, 4, 6])


def test_issues_from_long_before_the_commits_are_not_read(github, ifubot, land):
    clean_merge(github)
    land()
    github.state.page_size = 2
    for _ in range(9):
        github.state.add_issue("Old", updated="2025-06-01T00:00:00Z")
    github.state.add_issue("Early", f"**Commit:** {github.fork.rev('develop^')}", updated="2025-12-31T00:00:00Z")
    assert [issue["state"] for issue in ifubot(*LANDED, 1).json["issues"]] == ["exists"]
    assert github.steps.count("GET /issues") == 1


def test_a_tag_elsewhere_is_reported_and_not_moved(github, ifubot, land):
    clean_merge(github)
    land()
    github.fork.git("tag", f"{BRANCH}_post", "develop^")
    run = ifubot(*LANDED, 1)
    assert (run.status, "was not moved" in run.json["message"], titles(github)) == (1, True, ["Fork change"])
    assert github.fork.rev(f"{BRANCH}_post") == github.fork.rev("develop^")


@pytest.mark.parametrize(("method", "word"), [("squash", "squashed"), ("rebase", "rebased")])
def test_lost_ancestry_is_repaired(github, ifubot, land, method, word):
    clean_merge(github)
    github.upstream.commit("main", {"b.txt": "b\n"}, "Second upstream change")
    before = github.fork.rev("develop")
    land(method)
    tip = github.fork.commit("develop", {"c.txt": "c\n"})
    for _ in range(2):
        run = ifubot(*LANDED, 1)
        assert (run.status, run.json["method"], run.json["repair"]["number"]) == (1, word, 2)
    head = github.issue(2).head
    assert [github.fork.rev(head + step) for step in ("^1", "^2")] == [tip, github.upstream.rev("main")]
    assert github.fork.rev(f"{head}^{{tree}}") == github.fork.rev(f"{tip}^{{tree}}")
    assert (github.fork.rev(f"{BRANCH}_pre^{{}}"), titles(github)) == (before, ["Fork change"])
    assert [word in comment.body for comment in github.issue(1).comments] == [True]
    github.land(2, "squash")
    github.land(ifubot(*LANDED, 1).json["repair"]["number"])
    assert (ifubot(*LANDED, 1).status, len(github.state.pulls)) == (0, 3)


def test_a_fast_forward_is_tagged_at_the_base_it_started_from(github, ifubot):
    clean_merge(github)
    before = github.fork.rev("develop")
    ifubot(*PUBLISH, "--date", DATE)
    head = github.fork.commit(BRANCH, {"b.txt": "b\n"})
    github.fork.git("update-ref", "refs/heads/develop", head)
    vars(github.issue(1)).update(state="closed", head=head, landing=head)
    assert [tag["commit"] for tag in ifubot(*LANDED, 1).json["tags"]] == [before, head]


@pytest.mark.parametrize(
    ("pull", "complaint"),
    [
        ({}, "still open"),
        ({"state": "closed"}, "closed unmerged"),
        ({"landing": "a" * 40, "head_repo": "stranger/pytorch"}, "not an IFU"),
        ({"landing": "a" * 40, "base": "release/2.9"}, "not an IFU"),
        (None, "no pull request 1"),
    ],
)
def test_refuses_what_is_no_landed_ifu(github, ifubot, pull, complaint):
    if pull is not None:
        github.state.add_pull(BRANCH, **pull)
    run = ifubot(*LANDED, 1)
    assert (run.status, complaint in run.err, github.writes) == (2, True, []), run.err


@pytest.mark.parametrize(("policy", "status"), [("", 2), ("github: {tracking_issues: false}\n", 0)])
def test_a_fork_without_issues_still_gets_its_tags(github, ifubot, land, policy, status):
    clean_merge(github, policy)
    land()
    github.state.settings["has_issues"] = False
    assert (ifubot(*LANDED, 1).status, len(refs(github, "refs/tags")), titles(github)) == (status, 2, [])


def test_three_hundred_commits_stay_inside_the_rate_limits(github, ifubot, land):
    clean_merge(github, BOARD)
    stream = "".join(
        f"commit refs/heads/develop\ncommitter Developer <{n % 3}@example.com> {NEXT_DAY} +0000\n"
        f"data <<END\n{f'Change {n} ' * (1 if n else 40)}\nEND\n{'' if n else 'from refs/heads/develop^0'}\n"
        f"M 644 inline {n}.txt\ndata <<END\nline {n}\nEND\n".replace("\n\n", "\n")
        for n in range(299)
    )
    github.fork.git("fast-import", "--quiet", stdin=stream.encode())
    github.state.logins = {f"{n}@example.com": f"developer-{n}" for n in range(3)}
    github.state.collaborators = {"developer-0": "write", "developer-1": "write"}
    board = github.state.boards["ROCm", 7] = Board()
    land()
    start = github.now
    assert ifubot(*LANDED, 1).status == 0
    assert (github.throttled, github.now - start <= 6 * 60) == (0, True)
    assert {issue["state"] for issue in ifubot(*LANDED, 1).json["issues"]} == {"exists"}
    issues = github.state.plain_issues
    assert len(issues) == len({item["commit_hash"] for item in board.items.values()}) == 300
    assert sum(len(issue.assignees) + len(issue.comments) for issue in issues) == 299
