"""What requirement lines ask for, environment by environment, however their markers are spelt."""

from __future__ import annotations

import itertools
import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import Literal, NamedTuple

from msgspec import Struct
from packaging.markers import Marker
from packaging.specifiers import SpecifierSet
from packaging.version import Version

from ifubot.formats.requirements import Line, by_package, parse

Environment = dict[str, str]

MAX_CLAUSES = 100  # lines and version clauses of one package; past these limits it is left to a person
MAX_ENVIRONMENTS = 2_000
_OLDEST_PYTHON = (3, 10)  # an older one counts only where a marker admits it
_ZERO = Version("0")
_PLATFORM_KEYS = ("sys_platform", "platform_system", "os_name")
_PLATFORMS = (("linux", "Linux", "posix"), ("darwin", "Darwin", "posix"), ("win32", "Windows", "nt"))
_COMPARISON = re.compile(r'(\w+) (?:not in|\S+) "([^"]*)"|"([^"]*)" (?:not in|\S+) (\w+)')


class Demand(Struct, frozen=True):
    """All that a file asks of one package in one environment."""

    versions: SpecifierSet
    extras: frozenset[str]
    source: frozenset[str]  # links and options, which can only be equal or not


def same(one: Demand | None, other: Demand | None) -> bool:
    if not (one and other):
        return one is other
    alike = (one.extras, one.source) == (other.extras, other.source)
    return alike and within(one.versions, other.versions) and within(other.versions, one.versions)


def marker(line: Line) -> Marker | None:
    return line.requirement.marker if line.requirement else None


def applies(line: Line, environment: Environment) -> bool:
    test = marker(line)
    return test is None or test.evaluate(environment)


def demand(lines: Iterable[Line], environment: Environment) -> Demand | None:
    """None where none of one package's lines applies."""
    return _together([line for line in lines if applies(line, environment)])


def _together(active: Sequence[Line]) -> Demand | None:
    requirements = [line.requirement for line in active if line.requirement]
    versions = SpecifierSet(",".join(str(requirement.specifier) for requirement in requirements))
    extras = frozenset(extra.lower() for requirement in requirements for extra in requirement.extras)
    sources = (*(line.options for line in active), *(requirement.url for requirement in requirements))
    return Demand(versions, extras, frozenset(filter(None, sources))) if active else None


def environments(lines: Sequence[Line]) -> list[Environment] | None:
    """One of each kind that the lines' markers tell apart. None if they are too many, or a marker has no meaning."""
    kinds = _kinds(lines)
    return None if kinds is None else list(kinds.values())


def _kinds(lines: Sequence[Line]) -> dict[tuple[bool, ...], Environment] | None:
    """Those environments, each by which of the lines apply in it."""
    if sum(1 + len(line.requirement.specifier) for line in lines if line.requirement) > MAX_CLAUSES:
        return None
    return _told_apart(*map(marker, lines))


@lru_cache(maxsize=256)  # a file's packages share a few markers
def _told_apart(*markers: Marker | None) -> dict[tuple[bool, ...], Environment] | None:
    texts = [str(test or "") for test in markers]
    named: dict[str, set[str]] = defaultdict(set)
    for name, value, flipped_value, flipped_name in itertools.chain(*map(_COMPARISON.findall, texts)):
        named[name or flipped_name].update((value + flipped_value).replace(",", " ").split())
    pythons = named.pop("python_version", set()) | named.pop("python_full_version", set())
    axes = [_pythons(pythons), _platforms({key: named.pop(key, set()) for key in _PLATFORM_KEYS})]
    axes += [[{name: value} for value in _around(values)] for name, values in sorted(named.items())]
    if math.prod(map(len, axes)) > MAX_ENVIRONMENTS:
        return None
    kinds: dict[tuple[bool, ...], Environment] = {}
    for choice in itertools.product(*axes):
        environment = {name: value for axis in choice for name, value in axis.items()}
        try:
            active = tuple(test is None or test.evaluate(environment) for test in markers)
        except (ValueError, KeyError):
            return None
        admitted = any("python_" in text for text in itertools.compress(texts, active))
        if admitted or Version(environment["python_version"]).release >= _OLDEST_PYTHON:
            kinds.setdefault(active, environment)
    return kinds


def _pythons(named: set[str]) -> list[Environment]:
    releases = {(*_OLDEST_PYTHON, 0)}
    for text in named:
        major, minor, patch = (*map(int, re.findall(r"\d{1,6}", text)), 0, 0, 0)[:3]
        releases |= {(major, max(minor + step, 0), 0) for step in (-1, 0, 1)}
        releases |= {(major, minor, patch), (major, minor, patch + 1)}
    return [{"python_version": f"{a}.{b}", "python_full_version": f"{a}.{b}.{c}"} for a, b, c in sorted(releases)]


def _platforms(named: dict[str, set[str]]) -> list[Environment]:
    """The three keys describe one system, so they vary together."""
    known = [dict(zip(_PLATFORM_KEYS, platform, strict=True)) for platform in _PLATFORMS]
    other = dict.fromkeys(_PLATFORM_KEYS, "other")
    rare = [other | {key: value} for key in named for value in sorted(named[key] - {each[key] for each in known})]
    return known + rare if any(named.values()) else known[:1]


def _around(values: set[str]) -> list[str]:
    numbers = [value for value in values if value[:1].isdigit()]
    return sorted({*values, *map(str, _probes(numbers))} if numbers else {*values, "other"})


def _probes(texts: Iterable[str]) -> Iterator[Version]:
    """A version at, and one just past, every place where a clause on these versions can start or stop holding."""
    named = [version for text in texts if (version := _version(text))]
    yield from (_ZERO, *named)  # these answer most questions, before the rest are made
    for version in named:
        yield from _edges(str(version))


def _version(text: str) -> Version | None:
    try:
        return Version(text.removesuffix(".*"))
    except ValueError:
        return None


@lru_cache(maxsize=1024)
def _edges(text: str) -> list[Version]:
    version = Version(text)  # not the key itself: 1.0 equals 1.0.0, and has other edges
    release = version.release
    edges = [release, *((*release[:size], release[size] + 1) for size in range(min(len(release), 6)))]
    probes = [f"{version.epoch}!{'.'.join(map(str, edge))}{past}" for edge in edges for past in ("", ".0.0.0.0.1")]
    probes += [version.public, re.sub(r"\d+$", lambda last: str(int(last[0]) + 1), version.public)]
    return [Version(probe) for probe in probes]


def _admitted(versions: SpecifierSet, *others: SpecifierSet) -> Iterator[Version]:
    probes = _probes(clause.version for clauses in (versions, *others) for clause in clauses)
    return (probe for probe in probes if versions.contains(probe, prereleases=True))


def satisfiable(versions: SpecifierSet) -> bool:
    return any(_admitted(versions))


def within(inner: SpecifierSet, outer: SpecifierSet) -> bool:
    """Whether `inner` admits something, and nothing that `outer` does not."""
    inside = (outer.contains(probe, prereleases=True) for probe in _admitted(inner, outer))
    return inner == outer or (next(inside, False) and all(inside))


def lowest(versions: SpecifierSet) -> Version:
    return min(_admitted(versions), default=_ZERO)


class Clash(NamedTuple):
    name: str
    line: int
    kind: Literal["contradicting", "doubled"]


def clashes(text: bytes) -> list[Clash]:
    """The packages that some environment cannot satisfy, or is given more than once."""
    found = []
    for name, lines in by_package(parse(text)).items():
        if len(lines) == 1 and b"," not in lines[0].code:
            continue
        own = []
        for kind in _kinds(lines) or ():
            active = list(itertools.compress(lines, kind))
            if (asked := _together(active)) and not satisfiable(asked.versions):
                own.append(Clash(name, active[-1].number, "contradicting"))
            elif len(active) > 1:
                own.append(Clash(name, active[-1].number, "doubled"))
        found += sorted(own, key=lambda clash: clash.kind)[:1]
    return found
