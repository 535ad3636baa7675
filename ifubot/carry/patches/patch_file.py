"""Read a patch file: a git diff, a unified diff, or mails from `git format-patch`."""

from __future__ import annotations

import codecs
import email.utils
import hashlib
import os
import re

from msgspec import Struct
from unidiff.errors import UnidiffParseError
from unidiff.patch import PatchSet

from ifubot.errors import InputError
from ifubot.limits import MAX_FILE_BYTES
from ifubot.model import Signature
from ifubot.text.diff import lines

_GIT_HEADER = re.compile(rb"^(?=diff --git )", re.MULTILINE)
_FIRST_DIFF = re.compile(rb"^(?:diff -|Index: |--- .*\n\+\+\+ )", re.MULTILINE)
_FIELD = re.compile(
    rb"^(old mode|new mode|deleted file mode|new file mode|(?:rename|copy) (?:from|to)|index|---|\+\+\+) (.*)$",
    re.MULTILINE,
)
_MODE_FIELDS = (("old", "deleted"), ("new", "new"))
_CRLF_HEADER = re.compile(rb"^(?:diff --git |\+\+\+ ).*\r\n", re.MULTILINE)
_HUNK_LINE = re.compile(rb"^(?:\+(?!\+\+ )|-(?!-- |--?\s*$)|@@ )", re.MULTILINE)


class PatchHunk(Struct, frozen=True):
    old: tuple[bytes, ...]
    new: tuple[bytes, ...]
    start: int  # lines before it, in the file as it was
    new_start: int
    heading: bytes  # the function that git named after the `@@`
    at_top: bool  # its context was cut short by the start of the file
    at_end: bool
    text: str

    def reversed(self) -> PatchHunk:
        return PatchHunk(self.new, self.old, self.new_start, self.start, self.heading, self.at_top, self.at_end, "")


class FileDiff(Struct, frozen=True):
    old_path: str | None  # None for a new file
    new_path: str | None
    hunks: tuple[PatchHunk, ...] = ()
    old_mode: str | None = None  # set only where the patch changes it
    new_mode: str | None = None
    preimage: str = ""  # the id of the blob that it was made from
    copy: bool = False
    binary: bytes = b""
    backwards: bool = False

    @property
    def path(self) -> str:
        return self.old_path or self.new_path or ""

    @property
    def renames(self) -> bool:
        return bool(self.old_path and self.new_path and self.old_path != self.new_path)

    def reversed(self) -> FileDiff:
        hunks = tuple(hunk.reversed() for hunk in self.hunks)
        paths, modes = (self.new_path, self.old_path), (self.new_mode, self.old_mode)
        return FileDiff(*paths, hunks, *modes, "", self.copy, self.binary, not self.backwards)


class PatchFile(Struct, frozen=True):
    diffs: tuple[FileDiff, ...]
    preamble: bytes  # all that comes before the first diff
    digest: str
    author: Signature | None
    message: str

    @property
    def paths(self) -> list[str]:
        return list(dict.fromkeys(path for diff in self.diffs for path in (diff.old_path, diff.new_path) if path))


def read_patch(name: str, content: bytes) -> PatchFile:
    if len(content) > MAX_FILE_BYTES:
        raise InputError(f"The patch {name} is larger than {MAX_FILE_BYTES:,} bytes. Split it, or commit it instead.")
    content = content.removeprefix(codecs.BOM_UTF8)
    if _CRLF_HEADER.search(content.partition(b"\n@@ ")[0] + b"\n"):
        content = content.replace(b"\r\n", b"\n").removesuffix(b"\r")  # saved with CRLF; hunks adapt to each file
    content += b"" if content.endswith(b"\n") else b"\n"
    try:
        if not (first := _FIRST_DIFF.search(content)):
            raise ValueError("it holds no diff with `---` and `+++` lines")
        preamble, body = content[: first.start()], content[first.start() :]
        diffs = tuple(diff for section in _GIT_HEADER.split(body) if section for diff in _file_diffs(section))
        if not diffs:
            raise ValueError("it changes nothing")
    except (ValueError, UnidiffParseError) as error:
        raise InputError(
            f"The patch {name} is broken: {str(error).strip()}. Make it again with `git format-patch`, as UTF-8."
        ) from None
    return PatchFile(diffs, preamble, hashlib.sha256(body).hexdigest()[:16], *_authorship(preamble))


def _file_diffs(section: bytes) -> list[FileDiff]:
    rows = lines(section)
    if section.startswith(b"diff --git "):
        header = re.split(rb"^(?:@@ |GIT binary patch|-- $|From )", section, maxsplit=1, flags=re.MULTILINE)[0]
        if not section[len(header) :].startswith(b"@@ "):
            return [_file_diff(header, (), section)]
    # unidiff reads the hunks. Its paths lose quoting and spaces, so it is given none.
    starts = [n for n, row in enumerate(rows[2:]) if row[:3] == b"@@ " and rows[n][:4] + rows[n + 1][:4] == b"--- +++ "]
    if not starts:
        raise ValueError("a hunk has no `---` and `+++` lines before it")
    return [
        _file_diff(b"".join(rows[start if number else 0 : start + 2]), _hunks(rows[start + 2 : end]), b"")
        for number, (start, end) in enumerate(zip(starts, [*starts[1:], len(rows)], strict=True))
    ]


def _hunks(rows: list[bytes]) -> tuple[PatchHunk, ...]:
    parsed = PatchSet(["--- a/file\n", "+++ b/file\n", *(row.decode("latin-1") for row in rows)])
    hunks, read = [], 0
    for hunk in parsed[0]:
        old: list[bytes] = []
        new: list[bytes] = []
        kinds, sides = "", [old]
        for line in hunk:
            if line.line_type == "\\":
                for side in sides:
                    side[-1:] = [last.removesuffix(b"\n") for last in side[-1:]]
            elif line.line_type:
                sides = {" ": [old, new], "-": [old], "+": [new]}[line.line_type]
                kinds += line.line_type
                for side in sides:
                    side.append(line.value.encode("latin-1"))
        read += 1 + len(kinds) - kinds.count(" ")
        before, after = len(kinds) - len(kinds.lstrip(" ")), len(kinds) - len(kinds.rstrip(" "))
        start, new_start = hunk.source_start - bool(old), hunk.target_start - bool(new)
        if start and not (old and new):
            raise ValueError("a hunk has no context lines, so its place cannot be checked")
        heading, text = hunk.section_header.encode("latin-1").strip(), str(hunk).encode("latin-1")
        edges = (start == 0 and before == 0, after == 0 < before)
        hunks.append(PatchHunk(tuple(old), tuple(new), start, new_start, heading, *edges, os.fsdecode(text)))
    own_mail = re.split(rb"^From [0-9a-f]{40}", b"".join(rows), maxsplit=1, flags=re.MULTILINE)[0]
    if not hunks or len(_HUNK_LINE.findall(own_mail)) > read:
        raise ValueError("a hunk has more lines than its `@@` line counts")
    return tuple(hunks)


def _file_diff(header: bytes, hunks: tuple[PatchHunk, ...], section: bytes) -> FileDiff:
    field = {key.decode().replace("copy", "rename"): value for key, value in _FIELD.findall(header)}
    if b"\nBinary files " in header:
        raise ValueError("it names a binary file but lacks its content (use --binary)")
    names = header.partition(b"\n")[0].removeprefix(b"diff --git ")
    if "rename from" in field and "rename to" in field:
        old, new = _path(field["rename from"], False), _path(field["rename to"], False)
    else:
        given = field.get("---", names[: len(names) // 2]), field.get("+++", names[len(names) // 2 + 1 :])
        prefixed = len({name.lstrip(b'"').partition(b"/")[0] for name in given}) > 1
        if any(name.startswith(b"/dev/null") for name in given):
            prefixed = any(name.lstrip(b'"').startswith((b"a/", b"b/")) for name in given)
        old, new = (_path(name, prefixed) for name in given)
        if old and new:  # as in `diff -u file.orig file`
            old = new = min(new, old, key=len)
    modes = [field.get(f"{age} mode") or field.get(f"{fate} file mode") for age, fate in _MODE_FIELDS]
    old_mode, new_mode = (mode.decode().strip() if mode else None for mode in modes)
    if {old_mode, new_mode} - {None, "100644", "100755", "120000", "160000"}:
        raise ValueError(f"{old or new} has a file mode that git does not know")
    old, new = (None if "new file mode" in field else old), (None if "deleted file mode" in field else new)
    ids = re.match(rb"([0-9a-f]{7,64})\.\.[0-9a-f]{7,64}", field.get("index", b""))
    binary = section[section.index(b"\nindex ") + 1 :] if ids and b"\nGIT binary patch" in section else b""
    if not (old or new) or not (hunks or binary or old != new or new_mode):
        raise ValueError(f"the diff of {old or 'a file'} is cut short")
    return FileDiff(old, new, hunks, old_mode, new_mode, ids[1].decode() if ids else "", b"\ncopy " in header, binary)


def _path(name: bytes, prefixed: bool) -> str | None:
    name = name.partition(b"\t")[0]
    if name.startswith(b'"'):
        name = name[1:-1].decode("unicode_escape").encode("latin-1")
    if name == b"/dev/null":
        return None
    path = os.fsdecode(name.split(b"/", 1)[-1] if prefixed and not name.startswith(b"/") else name).removeprefix("./")
    if "\0" in path or any(part.lower() in ("", ".", "..", ".git") for part in path.split("/")):
        raise ValueError(f"its path {path} leads outside the tree")
    return path


def _authorship(preamble: bytes) -> tuple[Signature | None, str]:
    text = re.split(rb"^---\s*$", preamble, maxsplit=1, flags=re.MULTILINE)[0].decode(errors="replace")
    text = text.replace("\0", "").strip()
    if not re.match(r"From[: ]|Subject:|Date:", text):
        return None, text
    headers, _, body = text.partition("\n\n")
    mail = email.message_from_string(headers)
    sender, subject, date = (" ".join(str(mail.get(key, "")).split()) for key in ("From", "Subject", "Date"))
    name, _, address = sender.removesuffix(">").rpartition("<")
    name, subject = (_decoded(value) for value in (email.utils.unquote(name.strip()), subject))
    subject = re.sub(r"^\[[^\]]*PATCH[^\]]*\]\s*", "", subject)
    author = Signature(name or address, address, *_time_and_zone(date)) if re.search(r"\w", name or address) else None
    return author, f"{subject}\n\n{body}".strip()


def _time_and_zone(date: str) -> tuple[int, str]:
    if not ((when := email.utils.parsedate_tz(date)) and 1970 < when[0] < 2100):
        return 0, "+0000"
    offset = when[9] or 0
    hours, minutes = divmod(abs(offset) // 60, 60)
    return email.utils.mktime_tz(when), f"{'-' if offset < 0 else '+'}{hours:02}{minutes:02}"


def _decoded(header: str) -> str:
    if "=?" not in header:
        return header
    from email.policy import default  # slow to load

    return str(default.header_factory("Subject", header))
