"""Fit the conditional logit that ifubot/resolvers/ranking.py applies."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array

from ifubot.resolvers.ranking import Ballot, inputs

OWN_PENALTY = 1  # L2, on an answer's own signs and on the `always` terms
WHEN_PENALTY = 10  # on the other `when` terms, which are many and each weak
SMALLEST_WEIGHT = 0.005


class Example(NamedTuple):
    ballot: Ballot
    right: Sequence[bool]  # for each of its answers
    weight: float


def fit(examples: Sequence[Example]) -> dict[str, float]:
    """Maximise the odds of the right answers together, or of "none of these" where none is right."""
    rows = [inputs(example.ballot, answer) for example in examples for answer in example.ballot.answers]
    names = sorted({name for row in rows for name in row})
    column = {name: index for index, name in enumerate(names)}
    values = np.array([value for row in rows for value in row.values()], float)
    starts = np.cumsum([0, *map(len, rows)])
    signs = csr_array((values, [column[name] for row in rows for name in row], starts), (len(rows), len(names)))
    hunk = np.repeat(np.arange(len(examples)), [len(example.right) for example in examples])
    right = np.array([flag for example in examples for flag in example.right], float)
    none_right = np.array([not any(example.right) for example in examples])
    weight = np.array([example.weight for example in examples])
    penalty = np.array([WHEN_PENALTY if " when " in n and not n.endswith(" always") else OWN_PENALTY for n in names])

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        scores = np.exp(np.clip(signs @ weights, -500, 50))
        total = 1 + np.bincount(hunk, scores, len(examples))
        good = none_right + np.bincount(hunk, scores * right, len(examples))
        slope = signs.T @ (weight[hunk] * scores * (1 / total[hunk] - right / good[hunk]))
        return weight @ np.log(total / good) + penalty @ weights**2 / 2, slope + penalty * weights

    # Far past three places, so that the rounded weights do not depend on where the search stopped.
    found = minimize(loss, np.zeros(len(names)), jac=True, method="L-BFGS-B", options={"ftol": 1e-13})
    return {name: round(x, 3) for name, x in zip(names, found.x.tolist(), strict=True) if abs(x) >= SMALLEST_WEIGHT}
