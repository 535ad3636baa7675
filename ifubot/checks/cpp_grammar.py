"""C++ and CUDA by tree-sitter: text that does not parse, and what one scope defines twice."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from ifubot.checks.candidate import Candidate
from ifubot.checks.cpp_branches import Branch, branches_of, one_build
from ifubot.checks.source import Problem, Source, shown
from ifubot.text.diff import squeeze, words

if TYPE_CHECKING:
    from tree_sitter import Node

_MAX_BYTES = 1_000_000
_HEADING = re.compile(rb"^(?:[ \t]*+\w[\w:<>,*& ]{0,200}?[ *&:])?(\w++)(?: ?[(\[{=;]| :|:(?!:)|\r?$)", re.MULTILINE)
_BODY = re.compile(rb"(\)(?: const)?\s{1,2}\{\r?(?:\n[ \t#\r].*+|\n(?=\n))++(?:\n\})?)")
_STATEMENT = re.compile(rb"\n[ \t]++[^#\n].*+")  # directives stay, so that each `#if` keeps its end
_TYPES = ("class_specifier", "struct_specifier", "union_specifier", "enum_specifier")
_SCOPES = ("namespace_definition", "linkage_specification", *_TYPES)


def sides_meet(candidate: Candidate) -> bool:
    """Parsing is slow, and tells nothing new of edits that lie apart and have no name in common."""
    if len(candidate.merged) > _MAX_BYTES:
        return False
    if candidate.has_seam:
        return True
    headings = set(_HEADING.findall(b"\n".join(candidate.beyond_upstream)))
    return bool(headings) and not headings.isdisjoint(words(b"\n".join(candidate.beyond_fork)))


def without_known_bodies(candidate: Candidate) -> Candidate:
    """Empty, in every version, the functions whose body the merge took whole from a parent. They are most of a file."""
    known = set(_BODY.findall(candidate.merged)) & {*_BODY.findall(candidate.upstream), *_BODY.findall(candidate.fork)}
    known = {body for body in known if body.endswith(b"\n}") and body.count(b"{") == body.count(b"}")}  # no method's

    def emptied(text: bytes) -> bytes:
        parts = _BODY.split(text)
        parts[1::2] = [_STATEMENT.sub(b"\n", body) if body in known else body for body in parts[1::2]]
        return b"".join(parts)

    texts = (candidate.merged, candidate.base, candidate.fork, candidate.upstream)
    return Candidate(candidate.path, *map(emptied, texts))


def find(source: Source) -> Iterator[Problem]:
    import tree_sitter
    import tree_sitter_cuda

    parser = tree_sitter.Parser(tree_sitter.Language(tree_sitter_cuda.language()))
    lines = source.text.split(b"\n")
    branches = branches_of(source)
    found: set[Problem] = set()
    for text in {one_build(lines, branches, first) for first in (True, False)}:
        root = parser.parse(text).root_node
        found.update(_errors(root, lines), _doubled(root, branches))
    yield from sorted(found, key=lambda problem: (problem.line, problem))


def _errors(root: Node, lines: list[bytes]) -> Iterator[Problem]:
    """The innermost errors. Macros cause many, so each goes by its line's text, which a parent then has too."""
    pending = [root] if root.has_error else []
    while pending:
        node = pending.pop()
        if faulty := [child for child in node.children if child.has_error]:
            pending += reversed(faulty)
        else:
            row = node.start_point[0]
            text = shown(lines[row][:1000])
            yield Problem("syntax", text, row + 1, f"The C++ does not parse at `{text}`.")


def _text(node: Node | None) -> bytes:
    return (node.text or b"") if node else b""


def _doubled(root: Node, branches: list[Branch]) -> Iterator[Problem]:
    pending = [root]
    while pending:
        seen = set()
        for member in pending.pop().named_children:
            node, template = member, b""
            if node.type == "template_declaration":
                node, template = node.named_children[-1], _text(node.child_by_field_name("parameters"))
            if node.type in _SCOPES and (body := node.child_by_field_name("body")):
                pending.append(body)
            elif node.type.endswith(("function_definition", "_statement", "_loop")):
                pending += _blocks(node)
            if not (definition := _definition(node)):
                continue
            name, signature = definition
            identity = squeeze(template + signature + (_text(node.child_by_field_name("type")) if template else b""))
            if (scoped := (branches[node.start_point[0]].start, identity)) in seen:
                yield Problem("redefined", shown(name), node.start_point[0] + 1, f"`{shown(name)}` is defined twice.")
            seen.add(scoped)


def _blocks(node: Node) -> Iterator[Node]:
    """The outermost blocks of a function or statement. Those that the grammar could not read tell nothing."""
    pending = [] if node.has_error else [node]
    while pending:
        if (node := pending.pop()).type == "compound_statement":
            yield node
        elif node.type.endswith(("_statement", "_clause", "_loop", "function_definition")):
            pending += node.named_children


def _definition(node: Node) -> tuple[bytes, bytes] | None:
    """The name, and what tells it from an overload."""
    if node.type in _TYPES and node.child_by_field_name("body") and (name := _text(node.child_by_field_name("name"))):
        return name, name
    if node.type == "case_statement" and (label := _text(node.child_by_field_name("value"))):
        return b"case " + label, b"case " + label
    declarator = node.child_by_field_name("declarator")
    if not declarator or declarator.has_error:
        return None
    if node.type == "declaration" and declarator.type == "init_declarator":
        name = _text(declarator.child_by_field_name("declarator"))
        return name, name
    if node.type == "field_declaration" and declarator.type == "field_identifier":
        return _text(declarator), _text(declarator)
    if node.type != "function_definition":
        return None
    name, signature = _text(declarator).partition(b"(")[0], _text(declarator)
    parameters = declarator.child_by_field_name("parameters")
    for parameter in reversed(parameters.named_children if parameters else []):
        inner = parameter.child_by_field_name("declarator")
        while inner and inner.type != "identifier":
            inner = inner.named_children[-1] if inner.named_children else None
        if inner:  # a parameter's name makes no overload
            start, end = inner.start_byte - declarator.start_byte, inner.end_byte - declarator.start_byte
            signature = signature[:start] + signature[end:]
    return (signature if name.isupper() else name), signature  # a test is a macro, named by its arguments
