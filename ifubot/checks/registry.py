"""Every check of a single file. Where two find broken syntax, the earlier one's word stands."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from ifubot.checks import (
    balance,
    cpp_doubles,
    cpp_grammar,
    hipify_keys,
    json_data,
    markers,
    pin_files,
    python_doubles,
    python_names,
    python_syntax,
    requirements,
    script_doubles,
    toml_data,
    yaml_data,
)
from ifubot.checks.candidate import Candidate
from ifubot.checks.source import Problem, Source

FindAll = Callable[[Sequence[Source]], list[list[Problem]]]


class Check(NamedTuple):
    languages: tuple[str, ...]  # empty for every file
    find_all: FindAll
    is_needed: Callable[[Candidate], bool] = lambda candidate: True
    narrow: Callable[[Candidate], Candidate] = lambda whole: whole  # to what needs a look; lines keep their numbers


def _each(find: Callable[[Source], Iterable[Problem]]) -> FindAll:
    return lambda sources: [list(find(source)) for source in sources]


_BLOCK_LANGUAGES = ("c++", "braces", "cmake", "shell")
CHECKS = (
    Check((), _each(markers.find)),
    Check(("python",), _each(python_syntax.find), python_syntax.needs_parser),
    Check(("python",), _each(python_doubles.find), python_doubles.may_bind_twice),
    Check(("python",), python_names.find_all),
    Check(("python",), _each(hipify_keys.find)),
    Check(("requirements",), _each(requirements.find)),
    Check(("text",), _each(pin_files.find)),
    Check(("yaml",), _each(yaml_data.find), yaml_data.has_new_item),
    Check(("yaml",), _each(yaml_data.find_doubled_items)),
    Check(("json",), _each(json_data.find)),
    Check(("toml",), _each(toml_data.find)),
    Check(_BLOCK_LANGUAGES, _each(balance.find_blocks), balance.may_cross),
    Check(_BLOCK_LANGUAGES, _each(balance.find_brackets), lambda candidate: not candidate.is_sum),
    Check(("cmake", "shell"), _each(script_doubles.find)),
    Check(("c++",), _each(cpp_doubles.find_directives)),
    Check(("c++", "braces"), _each(cpp_doubles.find_enums), lambda candidate: b"enum" in candidate.merged),
    Check(("c++",), _each(cpp_grammar.find), cpp_grammar.sides_meet, cpp_grammar.without_known_bodies),
)
