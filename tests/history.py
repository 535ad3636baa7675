"""Real git histories in a few lines."""

import os
import subprocess
from typing import NamedTuple

START = 1_767_268_800  # 2026-01-01 12:00 UTC; each commit is a minute later


class Special(NamedTuple):
    """An executable (100755), a symlink (120000) or a submodule (160000, with a commit id as content)."""

    mode: str
    content: str


def _bytes(text):
    return text if isinstance(text, bytes) else os.fsencode(text)


class Fork:
    """A bare repository with the fork on `develop` and upstream on `upstream`."""

    def __init__(self, path):
        self.path = path
        self.clock = START
        path.mkdir(parents=True)
        self.git("init", "-q", "--bare", "--template=", "-b", "develop")

    def git(self, *arguments, stdin=b"", check=True):
        identity = ["-c", "user.name=Fork Developer", "-c", "user.email=developer@example.com"]
        done = subprocess.run(["git", *identity, *arguments], cwd=self.path, input=stdin, capture_output=True)
        assert not (check and done.returncode), done.stderr
        return done.stdout

    def rev(self, revision):
        return self.git("rev-parse", "-q", "--verify", revision, check=False).decode().strip() or None

    def read(self, revision, path):
        """A file's bytes, or None where there is none."""
        return self.git("cat-file", "blob", f"{revision}:{path}") if self.rev(f"{revision}:{path}") else None

    def commit(self, branch, files, message="Change", *, parent=None, merge=None, time=None, author="Developer"):
        """Commit `files` (path: content, or None to delete) on a branch, which is made if it is new."""
        self.clock = time or self.clock + 60
        who = f"{author} <{author.lower().replace(' ', '.')}@example.com> {self.clock} +0000"
        stream = [f"commit refs/heads/{branch}\nauthor {who}\ncommitter {who}\n", self._data(message)]
        if parent := self.rev(parent or f"refs/heads/{branch}"):
            stream.append(f"from {parent}\n")
        if merge:
            stream.append(f"merge {self.rev(merge)}\n")
        for path, content in files.items():
            quoted = '"' + "".join(f"\\{byte:03o}" for byte in _bytes(path)) + '"'
            mode, content = content if isinstance(content, Special) else ("100644", content)
            if content is None:
                stream.append(f"D {quoted}\n")
            elif mode == "160000":
                stream.append(f"M {mode} {content} {quoted}\n")
            else:
                stream += [f"M {mode} inline {quoted}\n", self._data(content)]
        self.git("fast-import", "--quiet", "--force", stdin=b"".join(map(_bytes, stream)))
        return self.rev(f"refs/heads/{branch}")

    def start(self, files):
        """The commit that both sides share."""
        base = self.commit("upstream", files, "Base")
        self.git("branch", "develop", base)
        return base

    def diverge(self, base, fork, upstream):
        self.start(base)
        self.commit("develop", fork, "Fork change", author="Fork Developer")
        self.commit("upstream", upstream, "Upstream change", author="Upstream Developer")

    @staticmethod
    def _data(content):
        return b"data %d\n%s\n" % (len(_bytes(content)), _bytes(content))
