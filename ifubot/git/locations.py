"""The ways to name a repository: a directory, a URL, or OWNER/NAME on the GitHub server."""

import os
import re
from pathlib import Path
from urllib.parse import urlsplit

from ifubot.errors import InputError

_NAME = re.compile(r"[A-Za-z0-9][\w-]*/(?!\.\.?$)[\w.-]+", re.ASCII)
_URL = re.compile(
    r"(?:https?|ssh|git)://(?:[^/\s]*@)?(?P<host>\w[\w.-]*|\[[\da-f:]+\])(?::\d*)?/(?P<path>.*)", re.IGNORECASE
)
_LOGIN = re.compile(r"^(https?://)([^/]*)@", re.IGNORECASE)
_SCP = re.compile(r"(?:\w[^@/:\s]*@)?(?P<host>\w[\w.-]*):(?!:|//)(?P<path>[^-].*)")


def server_url() -> str:
    return (os.environ.get("GITHUB_SERVER_URL") or "https://github.com").rstrip("/")


def remote_url(location: str) -> str:
    """What git is given for DIR, URL or OWNER/NAME. Never an option or a transport that runs a command."""
    path = Path(os.path.expanduser(location))
    if _NAME.fullmatch(name := location.strip().removesuffix("/")):
        if not any((path / mark).exists() for mark in (".git", "HEAD")):
            return f"{server_url()}/{name.removesuffix('.git')}.git"
    elif name.startswith("file:///") or _URL.fullmatch(name):
        return name
    if location and path.is_dir():
        return str(path.resolve())
    if _SCP.fullmatch(name):
        return name
    shown = re.sub(r"://.*@", "://", location, flags=re.DOTALL)  # a password with a slash or a space ends up here
    raise InputError(f"'{shown}' names no repository. Give a directory, an https or ssh URL, or OWNER/NAME.")


def public_url(url: str) -> str:
    """Without the credentials that it may hold: fit for a message or a file."""
    return _LOGIN.sub(r"\1", url)


def login_in(url: str) -> str:
    """The USER or USER:PASSWORD of a web address. `urlsplit` refuses some passwords, and quotes them as it does."""
    found = _LOGIN.match(url)
    return found[2] if found else ""


def github_name(url: str | None) -> str | None:
    """OWNER/NAME, if the URL is that of a repository on the GitHub server."""
    url, server = public_url(url or ""), server_url()
    if url.lower().startswith(f"{server.lower()}/"):
        path = url[len(server) :]
    elif (ssh := _URL.fullmatch(url) if url.startswith("ssh://") else _SCP.fullmatch(url)) and (
        ssh["host"].lower().removeprefix("ssh.") == urlsplit(server).hostname
    ):
        path = ssh["path"]
    else:
        return None
    name = path.strip("/").removesuffix(".git")
    return name if _NAME.fullmatch(name) else None


def web_url(url: str | None) -> str | None:
    name = github_name(url)
    return name and f"{server_url()}/{name}"


def identity(url: str) -> str:
    """Equal for the spellings of one repository's address."""
    if web := web_url(url):
        return web.lower()
    return public_url(url).removeprefix("file://").rstrip("/").removesuffix(".git").rstrip("/")
