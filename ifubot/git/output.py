"""Parsers for what git's plumbing prints."""

import os
from collections.abc import Iterator

from ifubot.model import Change, Commit, Entry, Signature

# The message comes last, in a field of its own: it can hold anything but NUL.
LOG_FORMAT = "--format=tformat:%H%n%T%n%P%n%an%n%ae%n%ad%n%cn%n%ce%n%cd%n%B"


def entry(mode: str, oid: str) -> Entry | None:
    return None if mode == "000000" else Entry(mode, oid)


def _change(header: bytes, fields: Iterator[bytes]) -> Change:
    old_mode, new_mode, old_oid, new_oid, status = header.decode().lstrip("\n:").split()
    old_path = os.fsdecode(next(fields))
    path = os.fsdecode(next(fields)) if status[0] in "RC" else old_path
    return Change(path, entry(old_mode, old_oid), entry(new_mode, new_oid), old_path)


def parse_changes(out: bytes) -> list[Change]:
    """Read `diff-tree --raw -z`."""
    fields = iter(out.split(b"\0")[:-1])
    return [_change(header, fields) for header in fields]


def _signature(name: str, email: str, date: str) -> Signature:
    time, _, zone = date.partition(" ")
    return Signature(name, email, int(time or 0), zone or "+0000")


def parse_log(out: bytes) -> list[Commit]:
    """Read `log -z --date=raw` in LOG_FORMAT, with or without `--raw`."""
    records: list[tuple[list[str], list[Change]]] = []
    fields = iter(out.split(b"\0")[:-1])
    for field in fields:
        if field.startswith((b":", b"\n:")):
            records[-1][1].append(_change(field, fields))
        else:
            records.append((field.decode(errors="replace").split("\n", 9), []))
    return [
        Commit(c[0], c[1], tuple(c[2].split()), _signature(*c[3:6]), _signature(*c[6:9]), c[9], tuple(changes))
        for c, changes in records
    ]


def parse_entries(out: bytes) -> dict[str, Entry]:
    """Read `ls-tree -z`."""
    entries = {}
    for record in out.split(b"\0")[:-1]:
        header, _, path = record.partition(b"\t")
        mode, _, oid = header.decode().split()
        entries[os.fsdecode(path)] = Entry(mode, oid)
    return entries
