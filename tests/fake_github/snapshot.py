"""Go back to an earlier moment, which is far quicker than getting there again."""

import copy
import os
import shutil
import tempfile
from pathlib import Path

_RUNNING = ("_http", "_lock", "_answers", "snapshots", "requests")


def _folders(hub):
    return {"served": hub.root, "cache": Path.home() / ".cache/ifubot"}


def _copy(source, target):
    """Git never changes an object's file, so a link will do."""
    (os.link if "/objects/" in source else shutil.copy)(source, target)


class Snapshot:
    """The fake GitHub with its repositories, and ifubot's cache."""

    def __init__(self, hub):
        self._hub, self._folder = hub, Path(tempfile.mkdtemp(dir=hub.root.parent))
        self._values = copy.deepcopy({name: value for name, value in vars(hub).items() if name not in _RUNNING})
        for name, folder in _folders(hub).items():
            if folder.exists():
                shutil.copytree(folder, self._folder / name, copy_function=_copy)

    def restore(self):
        for name in vars(self._hub).keys() - {*self._values, *_RUNNING}:
            delattr(self._hub, name)
        self._hub.requests.clear()
        vars(self._hub).update(copy.deepcopy(self._values))
        for name, folder in _folders(self._hub).items():
            shutil.rmtree(folder, ignore_errors=True)
            if (self._folder / name).exists():
                shutil.copytree(self._folder / name, folder, copy_function=_copy, dirs_exist_ok=True)
