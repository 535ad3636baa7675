"""C and C++ includes, macros and enum members that one branch of the preprocessor has twice."""

import re
from collections.abc import Iterator

from ifubot.checks.source import LineCounter, Problem, Source, shown

_DIRECTIVE = re.compile(rb"\n[ \t]*+#[ \t]*+(if|el|endif|include|define|undef)\w*+[ \t]*+([<\"][^>\"\n]*.|\w*)(.*)")
_ENUM = re.compile(rb"enum(?<!\wenum)\b([^;{}()]{0,200})\{([^{}]*)\}")
_MEMBER = re.compile(
    rb"^[ \t]*+#[ \t]*+(\w+).*|\([^()]*+\)|\b([A-Za-z_]\w*+)\s*+(?:=((?:\([^()]*+\)|[^,#])*+))?(?:,|\Z|(?=#))",
    re.MULTILINE,
)
_NUMBER = re.compile(rb"(-?(?:0x[0-9a-f]{1,16}|\d{1,20}))[ul]*(?:<<(\d{1,2}))?")


def find_directives(source: Source) -> Iterator[Problem]:
    text = b"\n" + source.text
    counter = LineCounter(text)
    branches: list[dict[bytes, bytes]] = [{}]
    for found in _DIRECTIVE.finditer(text):
        directive, name, body = found.groups()
        if directive in (b"el", b"endif") and len(branches) > 1:
            branches.pop()
        if directive in (b"if", b"el"):
            branches.append({})
        elif directive == b"undef":
            branches[-1].pop(name, None)
        elif directive != b"endif" and name:
            if name in branches[-1]:
                key, line = shown(name), counter.at(found.start())
                if directive == b"include":
                    yield Problem("doubled-import", key, line, f"`{key}` is included twice.", False)
                elif branches[-1][name] == body.strip() and not body.endswith(b"\\"):
                    yield Problem("doubled-constant", key, line, f"The macro `{key}` is defined twice, alike.", False)
                else:
                    yield Problem("redefined", key, line, f"The macro `{key}` is defined twice.")
            branches[-1][name] = body.strip()


def find_enums(source: Source) -> Iterator[Problem]:
    counter = LineCounter(source.code)
    for enum in _ENUM.finditer(source.code):
        owners: dict[bytes | int, str] = {}
        branch: list[bytes | int] = []
        for member in _MEMBER.finditer(enum[2]):
            if member[1]:  # a later branch may repeat what an earlier one had
                for key in branch if member[1].startswith(b"el") else ():
                    owners.pop(key, None)
                branch = []
            if not member[2]:
                continue
            name, line = shown(member[2]), counter.at(enum.start(2) + member.start())
            value = _number(member[3] or b"")
            if member[2] in owners:
                yield Problem("doubled-enum-value", name, line, f"`{name}` is in its enum twice.")
            elif value is not None and value in owners:
                message = f"`{name}` and `{owners[value]}` have the same value, {value}."
                yield Problem("doubled-enum-value", name, line, message)
            for key in [member[2]] if value is None else [member[2], value]:
                owners[key] = name
                branch.append(key)


def _number(text: bytes) -> int | None:
    if not (found := _NUMBER.fullmatch(b"".join(text.lower().split()).strip(b"()"))):
        return None
    return int(found[1], 16 if b"x" in found[1] else 10) << int(found[2] or 0)
