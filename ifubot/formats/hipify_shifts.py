"""How what hipify does differs between two versions of its mappings, whatever their shapes and tables."""

import re
from typing import NamedTuple

from ifubot.formats.hipify import Mappings

_LIBRARY = re.compile(r"[A-Z]*[a-z]+\d*|[A-Z]+\d*")


class Shift(NamedTuple):
    key: str
    old: tuple[str, ...]  # a key may have a target in each of several tables, or one for each ROCm version
    new: tuple[str, ...]
    endangers: bool  # extensions saw the old mapping: it existed, and was not for Caffe2 alone

    @property
    def lost(self) -> set[str]:
        return set(self.old) - set(self.new)

    @property
    def gained(self) -> set[str]:
        return set(self.new) - set(self.old)

    @property
    def change(self) -> str:
        return "changed" if self.old and self.new else "removed" if self.old else "added"


def shifts(old: Mappings, new: Mappings) -> list[Shift]:
    before, after = _targets(old), _targets(new)
    seen = {entry.key for table in old.tables for entry in table.entries if "API_CAFFE2" not in entry.tags}
    keys = sorted(key for key in before.keys() | after.keys() if before.get(key) != after.get(key))
    return [Shift(key, before.get(key, ()), after.get(key, ()), key in seen) for key in keys]


def library(name: str) -> str:
    """The first word of a name: `hipblas` for hipblasCreate, HIPBLAS_OP_N and hipblas/hipblas.h."""
    found = _LIBRARY.search(name)
    return found[0].lower() if found else name


def _targets(file: Mappings) -> dict[str, tuple[str, ...]]:
    found: dict[str, set[str]] = {}
    for table in file.tables:
        for key, entry in {entry.key: entry for entry in table.entries}.items():  # the last of a table's repeats counts
            found.setdefault(key, set()).update(entry.targets or [entry.target])
    return {key: tuple(sorted(targets)) for key, targets in found.items()}
