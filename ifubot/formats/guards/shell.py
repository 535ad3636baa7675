"""Version tests in shell scripts, and in the shell steps of Dockerfiles and workflows."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from ifubot.formats.guards import condition as logic
from ifubot.formats.guards.condition import Condition, Spelling
from ifubot.formats.guards.guard import Guard, Keyword, line_finder, with_blocks
from ifubot.text.prose import blanked

_COMMANDS = Spelling("&&", "||", "! ", "true", "false", "{{ {}; }}", ranked=False)
_INSIDE = _COMMANDS._replace(ranked=True)
# Quotes end with their line: a Dockerfile or a workflow has text that is no shell, with apostrophes in it.
_COMMENT = re.compile(rb"""\\.|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+'|(?<!\S)#[^\n]*""")
_STATEMENT = re.compile(r"(?:&&\s*+|\|\|\s*+|\\\r?\n|[^\n;])++")
_KEYWORD = re.compile(r"\s*+(?:(?:RUN|then|do)\s++)?(?:(if|elif|while|until|else|fi)(?![\w-]))?")
_BRACKETS = re.compile(r"(\[\[?|\(\()((?:(?!\[\[|\(\().){1,2000}?)(\s\]\]?|\)\)(?![\w)]))")
_OPERATORS = {"-lt": "<", "-le": "<=", "-gt": ">", "-ge": ">=", "-eq": "==", "-ne": "!=", "=": "=="}
_COMPARISON = re.compile(r"(.+?)(?: (-[lg][te]|-eq|-ne|=) | ?([<>]=?|[=!]=) ?)(.+)")
_OPERAND = re.compile(r"(?:\$\( ?\w+ |`\w+ )?\$?\{?(\w+|[\d.]+)\}? ?[)`]?")
_PREFIX = re.compile(r"(\d+(?:\.\d+)?)\.?\*")  # `== 5.7*` is every 5.7


def _comparison(text: str, written: str) -> Condition:
    if not (found := _COMPARISON.fullmatch(re.sub("[\"']", "", text))):
        return written
    if (found[2] or found[3]) in ("=", "==", "!=") and (prefix := _PREFIX.fullmatch(found[4])):
        test = _comparison(f"{found[1]} {found[2] or found[3]} {prefix[1]}", written)
        return replace(test, bound=logic.number(prefix[1])) if isinstance(test, logic.Test) else test
    left, right = (_OPERAND.fullmatch(side) for side in found.group(1, 4))
    if not (left and right):
        return written
    operator = found[2] or found[3]
    return logic.comparison(written, left[1], _OPERATORS.get(operator, operator), right[1])


def _command(text: str) -> Condition:
    """Each term gets brackets of its own, so that any of them can be left out."""
    if text.startswith("test "):
        return _comparison(text.removeprefix("test "), text)
    if not (found := _BRACKETS.fullmatch(text)):
        return text
    opening, closing = found[1], found[3].strip()
    inside = found[2].replace(" -a ", " && ").replace(" -o ", " || ") if opening == "[" else found[2]
    return logic.parse(inside, _INSIDE, lambda term: _comparison(term, f"{opening} {term} {closing}"))


def find(content: bytes) -> Iterator[Guard]:
    code = blanked(content, _COMMENT, b"#").decode(errors="replace")
    line_of, rows = line_finder(code), code.split("\n")
    guards, keywords = {}, []
    for found in _STATEMENT.finditer(code):
        head = _KEYWORD.match(found[0])
        assert head
        word, first, last = head[1], line_of(found.start() + head.end()), line_of(found.end())
        if word in ("if", "else", "elif", "fi"):
            last += last + 1 < len(rows) and rows[last + 1].strip() == "then"
            alone = rows[first].lstrip().startswith(word) and rows[last].rstrip("; \t\r").endswith(("then", word))
            role = {"fi": "end"}.get(word, word)
            keywords.append(Keyword(role, range(first, last + 1)))
            if not alone:  # other commands share its line, so the conditional is no block of whole lines
                keywords.insert(len(keywords) - (role == "end"), Keyword("elif", range(0)))
        if not re.search("rocm_|hip_", found[0], re.IGNORECASE):
            continue
        written = " ".join(re.sub(r"\\\r?\n", " ", found[0][head.end() :]).split())
        whole = word in ("if", "elif", "while", "until") or written.startswith("test ")
        for part in [written] if whole else [some[0] for some in _BRACKETS.finditer(written)]:
            if logic.tests(condition := logic.parse(part, _COMMANDS, _command)):
                guard = Guard(first + 1, part, condition, _COMMANDS)
                if word == "if" and first not in guards:
                    guards[first] = guard
                else:
                    yield guard
    yield from with_blocks(guards, keywords)
