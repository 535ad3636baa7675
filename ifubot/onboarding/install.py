"""Write a policy and the workflows into a fork's checkout."""

import json
import os
import re
from importlib import metadata
from pathlib import Path

import yaml

from ifubot.errors import InputError
from ifubot.git import Repository
from ifubot.git.locations import github_name, public_url, remote_url
from ifubot.git.settings import configured_remotes
from ifubot.onboarding.json_schema import policy_schema
from ifubot.policy import POLICY_PATH
from ifubot.resources import BUNDLED

PLACEHOLDER = "OWNER/ifubot@SHA"
WORKFLOWS = ".github/workflows"
_PYTORCH = "pytorch/pytorch"
_SCHEMA = "policy.schema.json"
_POLICY = """\
# yaml-language-server: $schema={schema}
# ifubot reads this file as it is committed on the fork's branch. Check it with `ifubot doctor`.
extends: {extends}

upstream: {upstream}
fork: {fork}

# Upstream's workflows would run with this fork's secrets, so a merge withholds them and reports their changes.
keep_workflows: true

# rocm: {{floor: 6.4, target: 7.2}}

# keep:
#   - paths: [/README.md]
#     reason: The fork has its own.

# rules:
#   - id: allocator
#     paths: [c10/cuda/CUDACachingAllocator.cpp]
#     resolve: manual
#     reviewers: [allocator-team]
"""


def action_reference(given: str | None) -> str | None:
    """What --action names, else the commit on GitHub from which pip installed this ifubot."""
    if given is None:
        origins = (found.read_text("direct_url.json") for found in metadata.distributions(name="ifubot"))
        origin = json.loads(next(filter(None, origins), "{}"))
        name, commit = github_name(origin.get("url")), origin.get("vcs_info", {}).get("commit_id")
        return f"{name}@{commit}" if name and commit else None
    if not (found := re.fullmatch(r"([\w-]+/\w[\w.-]*)@([0-9a-fA-F]{40})", given.strip(), re.ASCII)):
        raise InputError(f"--action '{given}' is not pinned. Give OWNER/NAME@SHA, with all 40 digits of the commit id.")
    return f"{found[1]}@{found[2].lower()}"


def starting_policy(repo: Repository, branch: str | None, upstream: str | None, upstream_branch: str | None) -> str:
    """What is not given comes from the clone's branch and remotes. Asks no remote."""
    remotes = {name: remote.url for name, remote in configured_remotes(repo).items()}
    branch = without_remote(repo, branch) if branch else repo.home.text("branch", "--show-current")
    upstream_branch = upstream_branch and without_remote(repo, upstream_branch)
    if not branch:
        raise InputError("No branch is checked out. Give the fork's branch with --fork.")
    for name in filter(None, (branch, upstream_branch)):
        if repo.home.attempt("check-ref-format", f"refs/heads/{name}").status:
            raise InputError(f"'{name}' is not a branch name. Check its spelling.")
    location = remotes.get("upstream", _PYTORCH) if upstream is None else remotes.get(upstream, upstream)
    url = remote_url(location)
    source = github_name(url) or public_url(url)
    usual = branch if branch.startswith("release/") else "main" if source.lower() == _PYTORCH else None
    is_pytorch = source.lower().removesuffix(".git").endswith("/pytorch") or bool(repo.find("HEAD") and _has_aten(repo))
    return _POLICY.format(
        schema=_SCHEMA,
        extends="rocm-pytorch" if is_pytorch else "default",
        upstream=_source(source, upstream_branch or usual),
        fork=_source(github_name(remotes.get("origin")), branch),
    )


def without_remote(repo: Repository, branch: str) -> str:
    """`origin/develop` means the branch `develop`, unless the clone has a branch of that very name."""
    remote, _, rest = branch.partition("/")
    return rest if rest and remote in configured_remotes(repo) and not repo.find(f"refs/heads/{branch}") else branch


def _has_aten(repo: Repository) -> bool:
    return bool(repo.git.run("ls-tree", repo.resolve("HEAD"), "--", "aten/src/ATen"))


def _source(location: str | None, branch: str | None) -> str:
    given = {key: value for key, value in (("repo", location), ("branch", branch)) if value}
    return str(
        yaml.safe_dump(given, default_flow_style=True, sort_keys=False, width=10_000, allow_unicode=True)
    ).strip()


def starting_files(policy: str, action: str | None) -> dict[str, bytes]:
    files = {POLICY_PATH: policy.encode(), str(Path(POLICY_PATH).with_name(_SCHEMA)): policy_schema().encode()}
    for path in sorted((BUNDLED / "workflows").glob("*.yml")):
        text = path.read_bytes().replace(PLACEHOLDER.encode(), (action or PLACEHOLDER).encode())
        files[f"{WORKFLOWS}/{path.name}"] = text
    return files


def has_placeholder(root: Path) -> bool:
    """Workflows from an earlier run keep theirs, whatever this run was given."""
    return any(PLACEHOLDER.encode() in path.read_bytes() for path in (root / WORKFLOWS).glob("*.yml") if path.is_file())


def write_new(root: Path, files: dict[str, bytes]) -> dict[str, str]:
    """Write those that do not exist, all or none. Returns what became of each."""
    for name in files:
        folder = next(parent for parent in (root / name).parents if os.path.lexists(parent))
        if not (folder.is_dir() and folder.resolve().is_relative_to(root.resolve())):
            raise InputError(f"{folder} is not a directory of this checkout, so {name} cannot go there. Move it away.")
    outcomes, written = {}, []
    try:
        for name, content in files.items():
            path = root / name
            if os.path.lexists(path):
                alike = path.is_file() and path.read_bytes().replace(b"\r\n", b"\n") == content
                outcomes[name] = "up to date" if alike else "exists and differs; left alone"
                continue
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("xb") as file:
                written.append(path)
                file.write(content)
            outcomes[name] = "written"
    except OSError as error:
        for path in written:
            path.unlink()
        raise InputError(
            f"{error.filename or root} cannot be written ({error.strerror}). Nothing was changed."
        ) from None
    return outcomes
