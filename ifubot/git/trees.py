"""Build the trees that some edits give, touching only the directories on their paths."""

import hashlib
import os
from collections import defaultdict
from collections.abc import Mapping

from ifubot.errors import InputError
from ifubot.git.objects import DIRECTORY, Objects
from ifubot.model import Entry

_Node = tuple[bytes, bytes]  # raw mode and id


def edited_trees(objects: Objects, root: str, edits: Mapping[str, Entry | None], algorithm: str) -> list[bytes]:
    """The new tree objects, the root last. A file put where a directory is replaces it, and the reverse."""
    changes: dict[tuple[bytes, ...], dict[bytes, _Node | None]] = defaultdict(dict)
    old: dict[tuple[bytes, ...], Mapping[bytes, _Node]] = {(): objects.listing(root)}
    for path, entry in edits.items():
        *folder, name = parts = os.fsencode(path).split(b"/")
        if any(part.lower() in (b"", b".", b"..", b".git") for part in parts):
            raise InputError(f"'{path}' is no path that git allows in a tree.")
        for depth in range(1, len(parts)):
            if (key := tuple(folder[:depth])) not in old:
                held = old[key[:-1]].get(key[-1])
                old[key] = objects.listing(held[1].hex()) if held and _is_directory(held) else {}
        changes[tuple(folder)][name] = (entry.mode.encode(), bytes.fromhex(entry.oid)) if entry else None
    trees = []
    for key in sorted(old, key=len, reverse=True):
        listing = dict(old[key])
        for name, node in changes[key].items():
            if node:
                listing[name] = node
            elif name in listing and (not _is_directory(listing[name]) or (*key, name) in old):
                del listing[name]
        if not (listing or old[key]) and key:
            continue  # nothing was there, and nothing came
        names = sorted(listing, key=lambda name: name + b"/" * _is_directory(listing[name]))
        trees.append(content := b"".join(b"%s %s\0%s" % (listing[n][0], n, listing[n][1]) for n in names))
        if key and not changes[key[:-1]].get(key[-1]):
            oid = hashlib.new(algorithm, b"tree %d\0%s" % (len(content), content)).digest()
            changes[key[:-1]][key[-1]] = (DIRECTORY.encode(), oid) if listing else None
    return trees


def _is_directory(node: _Node) -> bool:
    return node[0].lstrip(b"0") == DIRECTORY.encode()
