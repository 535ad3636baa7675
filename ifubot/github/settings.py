"""The token and GitHub's addresses, from the environment."""

import os
import re
from urllib.parse import urlsplit

from ifubot.errors import InputError
from ifubot.git.credentials import github_token
from ifubot.git.locations import server_url


def token() -> str:
    found = github_token()
    if not found:
        raise InputError("There is no GitHub token. Set GITHUB_TOKEN or GH_TOKEN to a GitHub App token or a PAT.")
    if not re.fullmatch(r"[!-~]+", found):
        raise InputError("The GitHub token holds spaces or other stray characters. Set GITHUB_TOKEN to it alone.")
    return found


def api_url() -> str:
    """Where only the server is given, its own API: that server's token must not go to github.com."""
    server = server_url()
    usual = "https://api.github.com" if server.lower() == "https://github.com" else f"{server}/api/v3"
    url = os.environ.get("GITHUB_API_URL", "").strip().rstrip("/") or usual
    if not re.fullmatch(r"https?://([\w.-]+|\[[\da-fA-F:]+\])(:\d{1,5})?(/[\w./-]*)?", url) or _bad_port(url):
        raise InputError("GITHUB_API_URL is not a web address. Set it to one such as https://api.github.com.")
    return url


def _bad_port(url: str) -> bool:
    try:
        return urlsplit(url).port == 0
    except ValueError:
        return True
