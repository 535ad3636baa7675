"""MergeResults made directly, for what views must show whichever stage produced it."""

import hashlib

from msgspec.structs import replace

from ifubot.model import (
    Change,
    Commit,
    Conflict,
    Entry,
    Finding,
    Hunk,
    Merge,
    MergeResult,
    PatchOutcome,
    Proposal,
    Signature,
    Table,
)

FILE = Entry("100644", "f" * 40)
LINKS = {"fork": "https://github.com/fork/project", "upstream": "https://github.com/upstream/project"}
HOSTILE = (
    "</code></details><script>alert(1)</script><img src=x onerror=alert(1)>\"' "
    "[x](http://example.com/a) `` ``` | **b** "
    "@team Fixes #12 GH-13 https://github.com/fork/project/issues/14 <!-- end --> &amp; \x1b[31m\u202e\n"
    "::error::boom ##[error]\n```\n# Heading\r\n\n@team"
)


def commit(message, author="Fork Developer"):
    who = Signature(author, "developer@example.com", 0)
    return Commit(hashlib.sha1(ascii(message).encode()).hexdigest(), "0" * 40, (), who, who, message)


def conflict(path, *parts, kind="content", **fields):
    outcomes = {"fork": {path: FILE}, "upstream": {path: None if kind == "deleted-by-upstream" else FILE}}
    upstream = outcomes["upstream"][path]
    return Conflict(path, kind, "Both sides changed it.", FILE, FILE, upstream, FILE, outcomes, parts, **fields)


def result(*conflicts, withheld=(), branch="develop_IFU_20260211", **fields):
    merge = Merge("a" * 40, "b" * 40, "c" * 40, conflicts, dict(withheld))
    return MergeResult(
        branch, "develop", "default", commit("Fork"), commit("Up"), "d" * 40, 3, merge, "e" * 40, **fields
    )


def typical():
    """One of everything."""
    behind = {
        "fork_commits": (commit("Raise the limit (#7) (#31)", "Kernel Developer"),),
        "upstream_commits": (commit("Rename the limit (#900)", "Upstream Developer"),),
    }
    sides = (b"limit = compute(4)\n", b"limit = compute(8)\n", b"cap = compute(4)\n")
    tokens = Proposal("tokens", "The edits touch different words.", b"cap = compute(8)\n", odds=0.7)
    suggested = Hunk(*sides, suggestions=(tokens, Proposal("side", "Upstream is newer.", sides[2])), **behind)
    landed = Proposal("landed", "Upstream holds the fork's change.", b"c\n", certain=True, commits=(commit("Land it"),))
    settled = Hunk(b"a\n", b"b\n", b"c\n", landed)
    return result(
        conflict("version.txt", settled, category="pin", rule="version"),
        conflict("torch/limits.py", b"import os\n", settled, b"\n\n", suggested, b"done = True\n"),
        conflict("test/test_old.py", kind="deleted-by-upstream", category="test", reviewers=("test-team",)),
        conflict("c10/alloc.cpp", Hunk(b"int a;\n", b"long a;\n", b"char a;\n", note="The policy asks for a person.")),
        withheld={Change("triton.txt", FILE, FILE, "triton.txt"): "The fork builds its own Triton."},
        findings=(
            Finding("torch/a.py", 1, "doubled-import", False, "`os` is imported twice."),
            Finding("torch/b.py", 9, "undefined-name", True, "`skip_rocm` is not defined."),
            Finding("torch/c.py", 2, "lost-lines", False, "Fork lines are gone.", waiver="Moved to d.py"),
        ),
        patches=(
            PatchOutcome("fp16.diff", "applied", commit="9" * 40),
            PatchOutcome(
                "stale.diff", "failed", "Its context is gone.", hunk="@@ -1 +1 @@\n-stale line\n+fresh line\n"
            ),
        ),
        tables=(
            Table("ledger", "Carried commits", ("upstream_commit", "upstream_pr"), [("8" * 40, 55)]),
            Table("nothing", "An empty section", ("path",), []),
        ),
        links=LINKS,
    )


def saying(text):
    """A result with this text in every place that is copied from a repository or a policy."""
    code = text.encode(errors="surrogateescape") + b"\n"
    commits = (commit(text, text),)
    proposal = Proposal(text, text, b"x" + code, commits=commits)
    hunk = Hunk(b"old " + code, b"fork " + code, code, None, (proposal,), text, commits, commits)
    about = {"category": text, "rule": text, "regenerate": text, "note": text}
    return result(
        conflict(text + ".py", code, hunk, code, **about),
        conflict(text, hunk, decision=proposal, reviewers=(text,), **about),
        branch=text,
        withheld={Change(text, FILE, None, text): text},
        findings=(Finding(text, 1, text, True, text), Finding(text, 0, text, False, text, text)),
        patches=(PatchOutcome(text, "failed", text, paths=(text,), hunk=text),),
        tables=(Table("table", text, ("path", "subject", "upstream_pr"), [(text, text, text)], text),),
        links={"fork": "javascript:alert(1)", "upstream": text},
    )


def large(files=300):
    model = typical().merge.conflicts
    copies = (model[number % len(model)] for number in range(files))
    return result(*(replace(c, path=f"part{n}/{c.path}") for n, c in enumerate(copies)))
