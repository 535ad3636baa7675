"""A view of a repository's objects that its user's settings cannot reach."""

import os
from pathlib import Path

from ifubot.git.process import Git

MARKER_SIZE = 199  # wider than any underline in a real file
_CONFIG = f"""\
[core]
bare = true
attributesFile = {os.devnull}
# Several processes run at once, and by default each maps whole packs.
deltaBaseCacheLimit = 32m
packedGitWindowSize = 1m
packedGitLimit = 48m
[advice]
graftFileDeprecated = false
[merge]
conflictStyle = diff3
directoryRenames = conflict
renameLimit = 50000
[diff]
renameLimit = 50000
"""


def seal(directory: Path, objects: str, object_format: str) -> Git:
    """Lay out a bare repository with an unborn HEAD, so that no attribute, driver or setting reaches a merge."""
    for name in ("refs", "info"):
        (directory / name).mkdir()
    hashing = f"[core]\nrepositoryFormatVersion = 1\n[extensions]\nobjectFormat = {object_format}\n"
    (directory / "config").write_text(_CONFIG + hashing)
    (directory / "HEAD").write_text("ref: refs/heads/unborn\n")
    (directory / "info/attributes").write_text(f"* conflict-marker-size={MARKER_SIZE}\n")
    sealed = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1", "GIT_CONFIG_COUNT": "0"}
    return Git(directory, {**sealed, "GIT_ATTR_NOSYSTEM": "1", "GIT_DIR": ".", "GIT_OBJECT_DIRECTORY": objects})
