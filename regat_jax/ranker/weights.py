"""The weights of Eq. 1, which the paper leaves open: a logistic regression on oracle labels."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from jaxtyping import Bool, Float

from regat_jax.ranker.features import FEATURES

MIN_ARTICLES = 10  # in which a feature must vary for its weight to be fitted
_NEWTON_STEPS = 8


class Example(NamedTuple):
    features: Float[np.ndarray, "sentences features"]
    chosen: Bool[np.ndarray, " sentences"]  # by the oracle


def informed(examples: Sequence[Example]) -> Bool[np.ndarray, " features"]:
    """The features that these articles say something about: with no titles, not the headline's."""
    varying = np.sum([np.ptp(example.features, axis=0) > 0 for example in examples], axis=0)
    return np.asarray(varying >= min(MIN_ARTICLES, len(examples)))


def fit_weights(examples: Sequence[Example], penalty: float) -> Float[np.ndarray, " features"]:
    """Weights that sum to 1. None is negative: each feature is evidence for a sentence.

    A feature that the articles can't inform gets the mean of the fitted weights, which is what
    equal weights would give it.
    """
    features = np.concatenate([example.features for example in examples])
    chosen = np.concatenate([example.chosen for example in examples])
    sizes = np.array([len(example.chosen) for example in examples])
    shares = np.repeat(1 / sizes / len(examples), sizes)  # every article counts alike

    known = informed(examples)
    free = known.copy()
    while free.any():
        weights = np.zeros(len(FEATURES))
        weights[free] = _logistic_regression(features[:, free], chosen, shares, penalty)
        if weights[free].min() > 0:
            weights[~known] = weights[known].mean()
            return weights / weights.sum()
        free[np.flatnonzero(free)[weights[free].argmin()]] = False
    return equal_weights()


def _logistic_regression(
    features: Float[np.ndarray, "sentences used"],
    chosen: Bool[np.ndarray, " sentences"],
    shares: Float[np.ndarray, " sentences"],
    penalty: float,
) -> Float[np.ndarray, " used"]:
    """Newton's method, with an L2 penalty on all but the intercept."""
    inputs = np.column_stack([features, np.ones(len(features))])
    ridge = np.append(np.full(features.shape[1], penalty), 1e-9)
    solution = np.zeros(inputs.shape[1])
    for _ in range(_NEWTON_STEPS):
        chance = 0.5 + 0.5 * np.tanh(inputs @ solution / 2)
        gradient = inputs.T @ (shares * (chance - chosen)) + ridge * solution
        curvature = (inputs.T * (shares * chance * (1 - chance))) @ inputs + np.diag(ridge)
        solution -= np.linalg.solve(curvature, gradient)
    return solution[:-1]


def equal_weights() -> Float[np.ndarray, " features"]:
    return np.full(len(FEATURES), 1 / len(FEATURES))
