"""Find a policy and fold in what it extends."""

import posixpath
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from msgspec import Struct, structs

from ifubot.errors import InputError
from ifubot.git import Repository
from ifubot.limits import MAX_POLICY_DEPTH
from ifubot.policy.matching import Policy
from ifubot.policy.reading import nearest, read_document
from ifubot.policy.schema import Document
from ifubot.resources import BUNDLED

POLICY_PATH = ".ifubot/policy.yaml"


def shipped_policies() -> list[str]:
    return sorted(path.stem for path in (BUNDLED / "policies").glob("*.yaml"))


@dataclass(frozen=True)
class _Folder:
    """Where a policy lies, on disk or in a commit. Its `extends` and patches are relative to this."""

    path: str
    fetch: Callable[[str], bytes | None]

    def locate(self, name: str) -> str:
        return posixpath.normpath(posixpath.join(self.path, name))

    def read(self, name: str) -> bytes:
        content = self.fetch(self.locate(name))
        if content is None:
            raise InputError(f"The policy names {self.locate(name)}, which is missing. Add (and commit) that file.")
        return content


def _from_disk(path: str) -> bytes | None:
    return Path(path).read_bytes() if Path(path).is_file() else None


def load_policy(choice: str | None, repo: Repository | None = None, commit: str | None = None) -> Policy:
    """The policy that `choice` names or is the path of, else the one committed at `commit`, else the default."""
    if choice is None and repo and commit and repo.entries(commit, [POLICY_PATH]):

        def committed(path: str) -> bytes | None:
            return None if path.startswith(("/", "..")) else repo.files(commit, [path]).get(path)

        folder, name = _Folder(posixpath.dirname(POLICY_PATH), committed), posixpath.basename(POLICY_PATH)
        return Policy(POLICY_PATH, _load(folder, name, ()), folder.read)
    path = Path(choice or "default")
    folder = _Folder(str(path.parent), _from_disk)
    return Policy(
        path.name, _load(folder, path.name if path.is_file() and "/" in str(path) else str(path), ()), folder.read
    )


def _load(folder: _Folder, name: str, chain: tuple[str, ...]) -> Document:
    if name.lower() in shipped_policies():
        folder, name = _Folder(str(BUNDLED / "policies"), _from_disk), f"{name.lower()}.yaml"
    path = folder.locate(name)
    if path in chain or len(chain) > MAX_POLICY_DEPTH:
        raise InputError(f"{chain[-1]}: `extends` goes round in a circle or too deep: {' → '.join((*chain, path))}.")
    content = folder.fetch(path)
    if content is None:
        where = f"{chain[-1]}: `extends`: " if chain else ""
        raise InputError(f"{where}'{name}' is neither a file nor a shipped policy. {nearest(name, shipped_policies())}")
    given = read_document(path, content)
    parent = Document()
    if extends := given.pop("extends", None):
        relative = posixpath.dirname(extends)
        parent = _load(_Folder(posixpath.dirname(path), folder.fetch), extends, (*chain, path))
        patches = (structs.replace(patch, file=posixpath.join(relative, patch.file)) for patch in parent.patches)
        parent = structs.replace(parent, patches=tuple(patches))
    return structs.replace(parent, **{key: _inherit(key, getattr(parent, key), own) for key, own in given.items()})


def _inherit(key: str, inherited: Any, own: Any) -> Any:
    """Own rules and keeps go first and replace those with their id; lists add up; sections merge by key."""
    if key in ("rules", "keep"):
        replaced = {item.id for item in own if item.id}
        return (*own, *(item for item in inherited if item.id not in replaced))
    if isinstance(own, tuple):
        return inherited + own
    if isinstance(own, Struct):
        changed = {f.name: getattr(own, f.name) for f in structs.fields(own) if getattr(own, f.name) != f.default}
        return structs.replace(inherited, **changed)
    return own
