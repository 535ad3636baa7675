"""Whether a fork file can follow a directory that upstream moved, with nothing else to mend."""

import os
import re
from collections import defaultdict
from pathlib import PurePosixPath

from ifubot.conflicts.sides import Sides
from ifubot.model import Conflict
from ifubot.text.diff import lines


def moves_freely(sides: Sides, conflict: Conflict) -> bool:
    """True if no line that the fork wrote names the old directory, and the file does not reach out of it."""
    old = next((path for path in conflict.outcomes["fork"] if path != conflict.path), None)
    if conflict.kind != "directory-rename" or not (old and conflict.fork) or conflict.upstream:
        return False
    was, now = PurePosixPath(old).parent, PurePosixPath(conflict.path).parent
    # One component is enough, so that dotted modules and relative paths are found too.
    names = sorted(set(was.parts) - set(now.parts)) or [was.name]
    mention = re.compile(rb"\b(?:%s)\b" % b"|".join(re.escape(os.fsencode(name)) for name in names))
    changes = [change for change in sides.fork_changes.values() if change.new and change.new.is_file]
    texts = defaultdict(bytes, sides.repo.contents(entry for change in changes for entry in (change.old, change.new)))
    if not conflict.fork.is_file or (was.parent != now.parent and re.search(rb"\.\.[/\w]", texts[conflict.fork])):
        return False
    written = (set(lines(texts[c.new])) - set(lines(texts[c.old])) for c in changes if mention.search(texts[c.new]))
    return not any(mention.search(line) for added in written for line in added)
