"""A stateful GitHub on loopback: REST, GraphQL and git over HTTP, on real bare repositories."""

import json
import threading
import traceback
from contextlib import suppress
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

from tests.fake_github import contract, graph
from tests.fake_github.git_server import GitServer, Reply
from tests.fake_github.rest import MISSING, ROUTES
from tests.fake_github.snapshot import Snapshot
from tests.fake_github.state import FORK, UPSTREAM, State
from tests.history import Fork

TOKEN = "ghs_0nlyTheFakeKn0wsThisT0ken"
POLICY = f"extends: default\nupstream: {{repo: {UPSTREAM}, branch: main}}\nfork: {{repo: {FORK}, branch: develop}}\n"
CREATION_LIMITS = ((60, 80), (3600, 500))
REFUSE_WORKFLOWS = """#!/bin/sh
while read -r old new ref; do
  git diff --quiet develop "$new" -- .github/workflows && continue
  echo 'refusing to allow a GitHub App to create or update workflow without `workflows` permission'
  exit 1
done
"""


def json_reply(status, body, **headers):
    headers = {name.replace("_", "-"): value for name, value in headers.items()}
    content = b"" if body is None else json.dumps(body).encode()
    return Reply(status, {"Content-Type": "application/json; charset=utf-8", **headers}, content)


def _content(file):
    with suppress(OSError):  # a directory, or the lock of a push that is under way
        return file.read_bytes()


class FakeGitHub(GitServer):
    """Serves `fork` (branch `develop`) and `upstream` (branch `main`). README.md describes the rest."""

    def __init__(self, root):
        super().__init__(root, TOKEN)
        self.api_url = f"{self.url}/api/v3"
        self.fork, self.upstream = Fork(root / f"{FORK}.git"), Fork(root / f"{UPSTREAM}.git")
        self.upstream.git("symbolic-ref", "HEAD", "refs/heads/main")
        self.state = State()
        self.steps = []  # every API request and push, in words
        self.faults = {}  # index in `steps`: function of (hub, proceed) that gives the Reply
        self.violations = []
        self.now = 1_770_811_200.0  # passes only when ifubot sleeps
        self.creations = []
        self.throttled = 0
        self.snapshots = {}
        self._answers = {}  # outlast a test, since the same histories have the same ids
        self._lock = threading.RLock()

    def once(self, key, build=lambda: None):
        """Be as `build` left things, the first time that this key was asked for."""
        if key in self.snapshots:
            self.snapshots[key].restore()
        else:
            build()
            self.snapshots[key] = Snapshot(self)

    def diverge(self, base, fork, upstream, policy=""):
        """One commit on each side, the fork's with a policy that names both repositories."""
        self.upstream.commit("main", base, "Base")
        self.fork.git("fetch", "-q", self.upstream.path, "main:develop")
        self.fork.commit(
            "develop", {".ifubot/policy.yaml": POLICY + policy, **fork}, "Fork change", author="Fork Developer"
        )
        self.upstream.commit("main", upstream, "Upstream change", author="Upstream Developer")

    def issue(self, number):
        return self.state.issues[int(number) - 1]

    @property
    def writes(self):
        return [step for step in self.steps if not step.startswith(("GET", "query"))]

    def follow_branches(self):
        """Move each open pull request, and its refs/pull/N/head, to where its branch is now."""
        for pull in self.state.pulls:
            if pull.state == "open" and pull.head_repo == FORK:
                head = self.fork.rev(f"refs/heads/{pull.branch}")
                if head and head != pull.head:
                    pull.head = head
                    self.fork.git("update-ref", f"refs/pull/{pull.number}/head", head)

    def land(self, number, method="merge"):
        """Press the green button (`merge`, `squash` or `rebase`), then delete the branch."""
        self.follow_branches()
        pull, git = self.issue(number), self.fork.git
        base = self.fork.rev(pull.base)
        tree = git("merge-tree", "--write-tree", base, pull.head).decode().strip()

        if method == "rebase":
            pull.landing = base
            for one in git("rev-list", "--reverse", "--no-merges", f"{base}..{pull.head}").decode().split():
                rest = git("cat-file", "commit", one).partition(b"\nauthor ")[2]
                copy = f"tree {tree}\nparent {pull.landing}\nauthor ".encode() + rest
                pull.landing = git("hash-object", "-w", "-t", "commit", "--stdin", stdin=copy).decode().strip()
        else:
            parents = ["-p", base, *(["-p", pull.head] if method == "merge" else [])]
            pull.landing = git("commit-tree", tree, *parents, "-m", f"{pull.title} (#{number})").decode().strip()
        pull.state = "closed"
        git("update-ref", f"refs/heads/{pull.base}", pull.landing)
        git("update-ref", "-d", f"refs/heads/{pull.branch}")
        return pull.landing

    def answer(self, request):
        try:
            path = urlsplit(request.path).path
            if not (path.startswith("/api/") or request.is_push):
                return self._git(request)
            with self._lock:
                name = f"{request.method} {path.removeprefix(f'/api/v3/repos/{FORK}')}"
                if path == "/api/graphql":
                    name = json.loads(request.body)["query"].partition("(")[0]
                self.steps.append("push" if request.is_push else name.strip())
                fault = self.faults.pop(len(self.steps) - 1, lambda hub, proceed: proceed())
                return fault(self, lambda: self._git(request) if request.is_push else self._api(request))
        except Exception:
            self.violations.append(traceback.format_exc())
            return json_reply(400, {"message": "The fake's contract was broken"})

    def _git(self, request):
        for name in self.state.former_names:
            request = request._replace(path=request.path.replace(name, FORK))
        if "git-receive-pack" in request.path and not self.state.can_push:
            return Reply(403, {"Content-Type": "text/plain"}, b"Write access to repository not granted.")
        if not request.is_push:
            return super().answer(request)
        hook = self.fork.path / "hooks/pre-receive"
        if not self.state.can_push_workflows:
            self.set_hook(REFUSE_WORKFLOWS)
        reply = super().answer(request)
        hook.unlink(missing_ok=True)
        self.follow_branches()
        return reply

    def run_git(self, request):
        """A read of refs that have not moved gets its earlier answer, which spares three processes."""
        if request.is_push:
            return super().run_git(request)
        served = self.upstream if UPSTREAM in request.path else self.fork
        files = (
            file for pattern in ("HEAD", "config", "packed-refs", "refs/**/*") for file in served.path.glob(pattern)
        )
        refs = frozenset((file.relative_to(served.path), _content(file)) for file in files)
        question = (request.path, request.headers.get("Git-Protocol"), request.body, refs)
        reply = self._answers.get(question) or super().run_git(request)
        if reply.status == 200 and b"ERR " not in reply.body:
            self._answers[question] = reply
        return reply

    def set_hook(self, script):
        """A pre-receive hook for the next push."""
        hook = self.fork.path / "hooks/pre-receive"
        hook.parent.mkdir(exist_ok=True)
        hook.write_text(script)
        hook.chmod(0o755)

    def _api(self, request):
        if request.headers.get("Authorization") not in (f"token {self.token}", f"Bearer {self.token}"):
            return json_reply(401, {"message": "Bad credentials"})
        if not self.steps[-1].startswith(("GET", "query")) and self._too_fast():
            return json_reply(403, {"message": "You have exceeded a secondary rate limit."}, Retry_After=60)
        address, body = urlsplit(request.path), json.loads(request.body or "null")
        if address.path == "/api/graphql":
            return json_reply(200, graph.answer(self.state, body))
        owner, name, *rest = address.path.removeprefix("/api/v3/repos/").split("/")
        path = "".join(f"/{part}" for part in rest)
        if f"{owner}/{name}" in self.state.former_names:
            moved = 301 if request.method == "GET" else 307
            return json_reply(moved, {"message": "Moved Permanently"}, Location=f"{self.api_url}/repos/{FORK}{path}")
        if f"{owner}/{name}".lower() != FORK.lower():
            return json_reply(*MISSING)
        for operation, (pattern, handler) in ROUTES.items():
            if found := pattern.fullmatch(f"{request.method} {path}"):
                query = dict(parse_qsl(address.query))
                contract.check_request(operation, query, body)
                status, reply = handler(self, query if body is None else body, *map(unquote, found.groups()))
                headers = {} if self.state.scopes is None else {"X-OAuth-Scopes": ", ".join(self.state.scopes)}
                if request.method == "GET" and isinstance(reply, list):
                    reply = self._page(reply, address.path, query, headers)
                return json_reply(status, contract.checked_reply(operation, status, reply, self.url), **headers)
        raise AssertionError(f"The fake has no {request.method} {address.path}")

    def _page(self, items, path, query, headers):
        size, page = min(int(query.get("per_page", 30)), self.state.page_size), int(query.get("page", 1))
        if page * size < len(items):
            headers["Link"] = f'<{self.url}{path}?{urlencode(query | {"page": page + 1})}>; rel="next"'
        return items[(page - 1) * size : page * size]

    def _too_fast(self):
        if any(sum(self.now - then < span for then in self.creations) >= most for span, most in CREATION_LIMITS):
            self.throttled += 1
            return True
        self.creations.append(self.now)
        return False
