"""Lines of code as HTML, with the words that changed. The page's script adds syntax colours."""

from collections.abc import Iterable, Sequence

from ifubot.report.diffs import GAP, Stretch
from ifubot.report.html.markup import Element
from ifubot.text.diff import edits, squeeze, tokens
from ifubot.text.safety import escape

_CLASSES = {"-": "del", "+": "ins", " ": "same", "F": "fork", "U": "upstream", GAP: "gap"}
_LEAST_SHARED = 0.35  # of a replaced stretch; with less in common, marking words is only noise
_OPEN, _CLOSE = "\x02", "\x03"  # around changed words; printable text holds neither


def listing(stretches: Sequence[Stretch], before: Sequence[Stretch] = (), after: Sequence[Stretch] = ()) -> Element:
    above, below = (f"<div class=context>{_lines(context)}</div>" if context else "" for context in (before, after))
    return Element(f"<div class=code>{above}{_lines(stretches)}{below}</div>" if stretches else "")


def _lines(stretches: Sequence[Stretch]) -> str:
    texts = [stretch.text for stretch in stretches]
    for at in range(len(stretches) - 1):
        if stretches[at].sign == "-" and stretches[at + 1].sign == "+":
            texts[at : at + 2] = _with_changed_words(texts[at], texts[at + 1])
    html: list[str] = []
    for stretch, text in zip(stretches, texts, strict=True):
        opening = f"<div class={_CLASSES[stretch.sign]}>"
        html += (opening, escape(text).replace("\n", "</div>" + opening), "</div>")
    return "".join(html).replace(_OPEN, "<mark>").replace(_CLOSE, "</mark>")


def _with_changed_words(old_text: str, new_text: str) -> tuple[str, str]:
    old, new = tokens(old_text.encode()), tokens(new_text.encode())
    found = edits(old, new)
    old_size, new_size = (len(squeeze(text.encode())) for text in (old_text, new_text))
    removed = len(squeeze(b"".join(token for edit in found for token in old[edit.start : edit.end])))
    if old_size - removed < _LEAST_SHARED * min(old_size, new_size):
        return old_text, new_text
    return _marked(old, (edit[:2] for edit in found)), _marked(new, (edit[2:] for edit in found))


def _marked(words: list[bytes], spans: Iterable[tuple[int, int]]) -> str:
    """No mark crosses a line's end, and two that only a blank parts are one."""
    pieces: list[str] = []
    at = 0
    for start, end in spans:
        changed = b"".join(words[start:end]).decode().replace("\n", f"{_CLOSE}\n{_OPEN}")
        pieces += (b"".join(words[at:start]).decode(), _OPEN, changed, _CLOSE)
        at = end
    text = "".join(pieces) + b"".join(words[at:]).decode()
    return text.replace(_OPEN + _CLOSE, "").replace(f"{_CLOSE} {_OPEN}", " ")
