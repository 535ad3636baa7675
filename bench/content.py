"""Seeded source text that parses, passes the checks and compresses about as well as real code."""

import difflib
import random
from itertools import accumulate

BLOCK_BYTES = 620  # the mean length of a function
_SYLLABLES = [a + b for a in "bcdfgklmnprstvz" for b in ("a", "e", "i", "o", "u", "ar", "en", "or")]


class Writer:
    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self._words = ["".join(self.random.choices(_SYLLABLES, k=self.random.randint(2, 4))) for _ in range(5000)]
        self._odds = list(accumulate(1 / rank for rank in range(1, 5001)))
        self._bodies = {kind: [self._body(kind) for _ in range(8000)] for kind in ("py", "cpp")}
        self._count = 0

    def words(self, count: int) -> list[str]:
        return self.random.choices(self._words, cum_weights=self._odds, k=count)

    def message(self, number: int) -> bytes:
        lines = "\n".join(" ".join(self.words(10)) for _ in range(self.random.randint(2, 11)))
        link = f"Pull Request resolved: https://example.com/upstream/project/pull/{number}"
        return f"{' '.join(self.words(6))} (#{number})\n\n{lines}\n\n{link}\n".encode()

    def function(self, path: str) -> bytes:
        self._count += 1
        kind = "py" if path.endswith(".py") else "cpp"
        head = b"def step_%d" if kind == "py" else b"int step_%d"
        return head % self._count + self.random.choice(self._bodies[kind])

    def _body(self, kind: str) -> bytes:
        a, b = (f"{word}_{suffix}" for word, suffix in zip(self.words(2), ("in", "out"), strict=True))
        steps = [
            f"{b} = {a}.{'_'.join(self.words(2))}({b}, {self.random.randrange(512)})"
            for _ in range(self.random.randint(3, 13))
        ]
        comment = " ".join(self.words(9))
        if kind == "py":
            lines = [f"({a}, {b}):", f"    # {comment}", *(f"    {step}" for step in steps), f"    return {b}", ""]
        else:
            statements = [f"  {step};" for step in steps]
            if self.random.random() < 0.01:
                statements[0] = (
                    f"#if ROCM_VERSION >= {self.random.choice((50700, 60200, 70000))}\n{statements[0]}\n#endif"
                )
            lines = [f"(Tensor {a}, int {b}) {{", f"  // {comment}", *statements, f"  return {b};", "}"]
        return "\n".join([*lines, "", ""]).encode()


def hipify_table(entries: int, changed: int = 0, own: str = "") -> bytes:
    """`changed` keys have a new target, and `own` names one more key at the end."""
    pairs = [(f"cudaCall{n}", f"hip{'New' * (n < changed)}Call{n}") for n in range(entries)]
    rows = "".join(f'    ("{key}", "{value}"),\n' for key, value in pairs + [(f"cuda{own}", f"hip{own}")] * bool(own))
    return f"import collections\n\nCUDA_IDENTIFIER_MAP = collections.OrderedDict([\n{rows}])\n".encode()


def requirements(entries: int, numpy: str) -> bytes:
    return "".join(
        [f"numpy{numpy}\n\n", *(f"package{n}==1.{n}\n# Used by the tests\n\n" for n in range(entries))]
    ).encode()


def patch(path: str, old: bytes, new: bytes) -> bytes:
    lines = difflib.diff_bytes(
        difflib.unified_diff, old.splitlines(True), new.splitlines(True), f"a/{path}".encode(), f"b/{path}".encode()
    )
    return b"".join(lines)
