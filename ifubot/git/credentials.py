"""Git, set up to reach one remote. Settings travel in the environment: not in arguments, and not in files."""

import base64
import os
import sys
from urllib.parse import unquote

from msgspec.structs import replace

from ifubot.git.locations import login_in, public_url, server_url
from ifubot.git.process import Git
from ifubot.text.safety import TOKEN_VARIABLES

REMOTE = "ifubot-remote"  # the name that stands for the URL in a command
WORKFLOW_REMEDY = (
    "Give the App the Workflows permission or the PAT the `workflow` scope (a job's own GITHUB_TOKEN has neither), "
    "or set `keep_workflows: true` in the policy."
)
_SETTINGS = (
    ("protocol.ext.allow", "never"),
    ("protocol.version", "2"),  # in which any object can be asked for by its id
    ("fetch.unpackLimit", "1"),  # a pack arrives whole or not at all
    ("fetch.writeCommitGraph", "false"),
    ("maintenance.auto", "false"),
    ("http.lowSpeedLimit", "1"),  # an unattended run must not wait for ever
    ("http.lowSpeedTime", "600"),
)


def github_token() -> str | None:
    return next(filter(None, (os.environ.get(name, "").strip() for name in TOKEN_VARIABLES)), None)


def connected(git: Git, url: str, object_filter: str | None = None) -> Git:
    """The token goes to the GitHub server alone. Elsewhere, and without one, the user's own credentials apply."""
    logins = {f"{server_url()}/": ("x-access-token", token)} if (token := github_token()) else {}
    secrets = []
    user, _, password = login_in(url).partition(":")
    if password:  # else git would hand it to its HTTP helper as an argument
        url = public_url(url)
        logins[url] = (unquote(user), unquote(password))
    elif user:
        secrets.append(f"{user}@")  # the name may be a token
    settings = [*_SETTINGS, (f"remote.{REMOTE}.url", url)]
    if object_filter:  # given both, git has nothing to record in the repository's config
        settings += [(f"remote.{REMOTE}.promisor", "true"), (f"remote.{REMOTE}.partialCloneFilter", object_filter)]
    for scope, (user, password) in logins.items():
        encoded = base64.b64encode(os.fsencode(f"{user}:{password}")).decode()
        secrets += [encoded, password]
        # The empty value drops a header that a checkout has left in the config: GitHub refuses two.
        settings += [(f"http.{scope}.extraHeader", value) for value in ("", f"Authorization: Basic {encoded}")]
    inherited = int(os.environ.get("GIT_CONFIG_COUNT") or 0)
    env = {"GIT_CONFIG_COUNT": str(inherited + len(settings)), "LANGUAGE": "C"}  # some messages are read
    for number, (key, value) in enumerate(settings, inherited):
        env |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
    if not sys.stderr.isatty():
        env["GIT_TERMINAL_PROMPT"] = "0"
    return replace(git.with_env(**env), secrets=(*git.secrets, *secrets))
