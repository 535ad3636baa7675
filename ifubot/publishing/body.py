"""A pull request's body: `key: value` lines, ifubot's report between markers, and whatever people wrote."""

import hashlib
import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

from ifubot.github.values import MAX_BODY

_RESERVE = 1_500  # for the markers, the reviewers asked and the lines that landing adds
_START = re.compile(r"<!-- ifubot:report v\d+ (\w+)\b[^<>]*-->")
_END = "<!-- ifubot:end -->"
_ASKED = re.compile(r"<!-- ifubot:asked ([^<>]*) -->")
_STRUCK = re.compile(r"~~.*?~~|~[^~]+~|<(del|s|strike)>(?:(?!<\1>).)*?</\1>", re.IGNORECASE)


class _Parts(NamedTuple):
    before: str
    block: str  # the report with its markers
    after: str


def _split(body: str) -> _Parts:
    """A marker that has lost its partner is just text."""
    starts = list(_START.finditer(body, 0, max(body.rfind(_END), 0)))
    if not starts:
        return _Parts(body, "", "")
    start, end = starts[-1].start(), body.index(_END, starts[-1].end()) + len(_END)
    return _Parts(body[:start], body[start:end], body[end:])


def _digest(report: str) -> str:
    """Blind to white space, which GitHub's editor changes."""
    return hashlib.sha256("".join(report.split()).encode(errors="replace")).hexdigest()[:12]


def _joined(first: str, second: str, gap: str = "\n\n") -> str:
    return f"{first.rstrip()}{gap}{second}" if first.strip() else second


def edited_report(body: str) -> str | None:
    """The report, if a person has changed it since ifubot wrote it."""
    if not (start := _START.match(block := _split(body).block)):
        return None
    report = block[start.end() : -len(_END)].strip()
    return report if report and _digest(report) != start[1] else None


def with_report(body: str, render: Callable[[int], str]) -> str:
    """`render` is given the number of characters that people's text leaves."""
    before, old, after = _split(body)
    room = MAX_BODY - _RESERVE - len(_ASKED.sub("", before + after).strip())
    report = render(room).strip() if room > 0 else ""
    if old and not edited_report(body) and f" {_digest(report)} " in old:
        return body
    start = f"<!-- ifubot:report v1 {_digest(report)} Write above or below the report: each run replaces it. -->"
    block = f"{start}\n\n{report}\n\n{_END}"
    return _fitting(f"{before}{block}{after}" if old else _joined(body, block), before + after)


def _fitting(wanted: str, fallback: str) -> str:
    return wanted if len(wanted) <= MAX_BODY else fallback


def _field_lines(text: str, key: str) -> list[re.Match[str]]:
    return list(re.finditer(rf"(?im)^[ \t*_`-]*{key}[*_` ]*:(?:\*\*)?[ \t]*(?P<value>[^\r\n]*)", text))


def field(body: str, key: str) -> str | None:
    """The value on the last line with this key, outside the report. What is struck through does not count."""
    before, _, after = _split(body)
    values = (_STRUCK.sub("", line["value"]).strip(" \t`") for line in _field_lines(f"{before}\n{after}", key))
    return next(filter(None, reversed(list(values))), None)


def with_commit(body: str, key: str, commit: str) -> str:
    """Leave a right value however it is written, replace a bare wrong one, and else add a line."""
    if any(commit.startswith(word) for word in re.findall(r"\b[0-9a-f]{7,64}\b", (field(body, key) or "").lower())):
        return body
    before, block, after = _split(body)
    text = after if _field_lines(after, key) else before
    lines = _field_lines(text, key)
    if lines and re.fullmatch(r"[0-9a-fA-F]{7,64}\s*", lines[-1]["value"]):
        edited = text[: lines[-1].start("value")] + commit + text[lines[-1].end() :]
    elif lines := lines or _field_lines(text, "rocm_base"):
        edited = f"{text[: lines[-1].end()]}\n{key}: {commit}{text[lines[-1].end() :]}"
    else:
        edited = _joined(text, f"{key}: {commit}") + "\n\n" * bool(block)
    return _fitting(before + block + edited if _field_lines(after, key) else edited + block + after, body)


def asked(body: str) -> list[str]:
    """Those whom ifubot has asked for a review."""
    return [name for names in _ASKED.findall(body) for name in names.split()]


def with_asked(body: str, names: Iterable[str]) -> str:
    note = f"<!-- ifubot:asked {' '.join([*asked(body), *names])} -->"
    return _fitting(_joined(_ASKED.sub("", body), note), body)
