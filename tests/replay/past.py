"""Past merges, as people made them."""

MARKED = "<<<<<<< HEAD\nfork\n=======\nupstream\n>>>>>>> upstream/main\n"
FILLER = "".join(f"line {number} stays as it is\n" for number in range(8))


def text(value, last="end"):
    return f"top\n{value}\n{FILLER}{last}\n"


def diverge(fork, number, path="notes.txt"):
    """Both sides change the same line. Returns their files."""
    if not fork.rev("develop"):
        fork.start({path: text("start")})
    own, other = text(f"ours {number}"), text(f"theirs {number}")
    fork.commit("develop", {path: own}, "Fork change")
    fork.commit("upstream", {path: other}, "Upstream change")
    return own, other


def merge_by_hand(fork, files, branch="develop", **options):
    return fork.commit(branch, files, "Merge upstream", parent="develop", merge="upstream", **options)


def settle(fork, sides, path="notes.txt"):
    """One conflicted merge for each side named, in which people took that side."""
    return [
        merge_by_hand(fork, {path: diverge(fork, number, path)[side == "upstream"]})
        for number, side in enumerate(sides)
    ]


def land(fork, branch):
    """As a pull request's button does."""
    message = "Merge pull request #1 from fork/ifu"
    commit = fork.git("commit-tree", f"{branch}^{{tree}}", "-p", "develop", "-p", branch, "-m", message)
    fork.git("update-ref", "refs/heads/develop", commit.decode().strip())
    return fork.rev("develop")
