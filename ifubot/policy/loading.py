"""Find a policy and fold in what it extends."""

import os
import posixpath
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from msgspec import Struct, structs

from ifubot.errors import InputError
from ifubot.git import Repository
from ifubot.limits import MAX_FILE_BYTES, MAX_POLICY_DEPTH
from ifubot.policy.matching import Policy
from ifubot.policy.reading import nearest, read_document
from ifubot.policy.schema import Document
from ifubot.resources import BUNDLED

POLICY_PATH = ".ifubot/policy.yaml"
_MISNAMED = ".ifubot/policy.yml"
_SHIPPED = BUNDLED / "policies"


def shipped_policies() -> list[str]:
    return sorted(path.stem for path in _SHIPPED.glob("*.yaml"))


class _File(Struct, frozen=True):
    """A file on disk, or in a commit if there is a `repo`."""

    path: str
    repo: Repository | None = None
    commit: str = ""

    def beside(self, name: str) -> "_File":
        return _File(posixpath.normpath(posixpath.join(posixpath.dirname(self.path), name)), self.repo, self.commit)

    def content(self) -> bytes | None:
        if not self.repo:
            if not os.path.isfile(self.path):
                return None
            if os.path.getsize(self.path) <= MAX_FILE_BYTES:
                return Path(self.path).read_bytes()
        elif self.path.partition("/")[0] in ("", ".", ".."):
            return None
        elif (content := self.repo.files(self.commit, [self.path]).get(self.path)) is not None:
            return content
        elif not self.repo.entries(self.commit, [self.path]):
            return None
        raise InputError(f"{self.path} cannot be read. It must be a plain file of at most {MAX_FILE_BYTES:,} bytes.")

    def read_beside(self, name: str) -> bytes:
        file = self.beside(name)
        if (content := file.content()) is None:
            raise InputError(f"The policy names {file.path}, which is missing. Add (and commit) that file.")
        return content

    def neighbours(self) -> list[str]:
        """The names of the YAML files in its folder."""
        folder = Path(self.path).parent
        paths: Iterable[Path] = map(Path, self.repo.entries(self.commit)) if self.repo else folder.glob("*")
        return sorted(path.name for path in paths if path.parent == folder and path.suffix in (".yaml", ".yml"))


def load_policy(choice: str | None, repo: Repository | None = None, commit: str | None = None) -> Policy:
    """The policy that `choice` names or is the path of, else the one committed at `commit`, else the default."""
    if choice is None and repo and commit and (found := repo.entries(commit, [POLICY_PATH, _MISNAMED])):
        if POLICY_PATH not in found:
            raise InputError(f"{_MISNAMED} is not read. Rename it to {POLICY_PATH} and commit that.")
        settings, files = _load(_File(POLICY_PATH, repo, commit), POLICY_PATH, "", ())
        files += [files[0].beside(patch.file) for patch in settings.patches]
        return Policy(POLICY_PATH, settings, files[0].read_beside, tuple(file.path for file in files if file.repo))
    choice = "default" if choice is None else choice
    settings, files = _load(_File(choice), choice, "", ())
    name = choice.lower() if choice.lower() in shipped_policies() else posixpath.basename(choice)
    return Policy(name, settings, files[0].read_beside)


def _load(file: _File, name: str, asked_at: str, chain: tuple[str, ...]) -> tuple[Document, list[_File]]:
    """The settings of the policy that was written as `name`, and the files that they come from, its own first."""
    if name.lower() in shipped_policies():
        file = _File(str(_SHIPPED / f"{name.lower()}.yaml"))
    chain = (*chain, posixpath.normpath(file.path))
    if chain[-1] in chain[:-1] or len(chain) > MAX_POLICY_DEPTH:
        raise InputError(f"{asked_at}`extends` goes round in a circle or too deep: {' → '.join(chain)}.")
    if (content := file.content()) is None:
        others = (other for other in file.neighbours() if file.beside(other).path not in chain)
        known = [*shipped_policies(), *(posixpath.join(posixpath.dirname(name), other) for other in others)]
        kind = "committed file" if file.repo else "file"
        raise InputError(f"{asked_at}'{name}' is neither a {kind} nor a shipped policy. {nearest(name, known)}")
    given, lines = read_document(file.path, content)
    if (extends := given.pop("extends", None)) is None:
        return _extend(Document(), given), [file]
    parent, files = _load(file.beside(extends), extends, f"{file.path}:{lines['extends']}: ", chain)
    folder = posixpath.dirname(extends)
    patches = tuple(structs.replace(patch, file=posixpath.join(folder, patch.file)) for patch in parent.patches)
    return _extend(structs.replace(parent, patches=patches), given), [file, *files]


def _extend(parent: Document, given: dict[str, Any]) -> Document:
    parent = structs.replace(parent, **{key: getattr(Document(), key) for key in given.pop("replace", ())})
    return structs.replace(parent, **{key: _inherit(key, getattr(parent, key), own) for key, own in given.items()})


def _inherit(key: str, inherited: Any, own: Any) -> Any:
    """Own rules and keeps go first and replace those with their id; lists add up; sections merge by key."""
    if key in ("rules", "keep"):
        replaced = {item.id for item in own if item.id}
        return (*own, *(item for item in inherited if item.id not in replaced))
    if isinstance(own, tuple):
        return inherited + own
    return structs.replace(inherited, **own) if isinstance(own, dict) else own
