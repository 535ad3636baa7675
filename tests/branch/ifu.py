"""An IFU branch with conflicts of known shape, and a person at work on it."""

import subprocess

BRANCH = "develop_IFU_20260211"
POLICY = """\
keep:
  - paths: [kept.cfg]
rules:
  - {id: settled, hunk: settled, resolve: upstream, reason: The fork follows upstream here.}
  - {id: rest, resolve: manual}
"""


def text(*values, tail="end"):
    """A file with a line for each value, far enough apart to conflict separately."""
    return "".join(f"value {n} = {value}\n{spacer(n)}" for n, value in enumerate(values)) + f"{tail}\n"


def spacer(number):
    return "".join(f"unchanged {number}.{line}\n" for line in range(5))


def git(directory, *arguments):
    return subprocess.run(["git", *arguments], cwd=directory, capture_output=True, text=True, check=True).stdout


class Ifu:
    def __init__(self, fork, ifubot, merge):
        self.fork, self.ifubot, self._merge = fork, ifubot, merge

    def start(self, base, fork, upstream, policy=POLICY):
        self.fork.diverge(base, {**fork, ".ifubot/policy.yaml": policy}, upstream)
        return self.merge()

    def three_hunks(self):
        """Hunk 2 is settled by a rule, and upstream's last line merges cleanly."""
        sides = (text("a", "b", "c"), text("f1", "settled f", "f3"), text("u1", "settled u", "u3", tail="clean"))
        return self.start(*({"a.txt": side} for side in sides))

    def merge(self, *arguments):
        return self._merge("--date", "2026-02-11", *arguments)

    def resolve(self, *arguments):
        return self.ifubot("resolve", "--repo", self.fork.path, *arguments)

    def check(self, *arguments):
        return self.ifubot("check", "--repo", self.fork.path, "--json", *arguments)

    def statuses(self, *arguments):
        return {conflict["path"]: conflict["status"] for conflict in self.check(*arguments).json["conflicts"]}

    def commit(self, files, message="Fix by hand", **options):
        return self.fork.commit(BRANCH, files, message, author="Reviewer", **options)

    def read(self, path):
        content = self.fork.read(BRANCH, path)
        return content and content.decode()

    @property
    def head(self):
        return self.fork.rev(BRANCH)
