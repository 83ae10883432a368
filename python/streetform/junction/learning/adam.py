"""Stochastic gradient ascent on named blocks of weights."""

from collections.abc import Mapping

import numpy as np

from streetform.junction.frame import Blocks


class Adam:
    """Adam (Kingma and Ba), with decay towards an anchor and a running average of the weights."""

    def __init__(
        self,
        start: Blocks,
        anchor: Blocks | None,
        rates: Mapping[str, float],
        decays: Mapping[str, float],
        steps: int,
    ) -> None:
        self.weights, self.average = dict(start), dict(start)
        self._anchor, self._rates, self._decays = anchor or {}, rates, decays
        self._steps, self._done = steps, 0
        self._moments = {name: np.zeros((2, *start[name].shape), np.float32) for name in start}

    def step(self, gradient: Blocks) -> None:
        self._done += 1
        for name, (mean, square) in self._moments.items():
            weights = self.weights[name]
            mean += 0.1 * (gradient[name] - mean)
            square += max(0.01, 1 / self._done) * (gradient[name] ** 2 - square)
            pull = self._decays[name] * (weights - self._anchor.get(name, 0))
            rate = self._rates[name] * (1 - 0.8 * self._done / self._steps)
            weights = self.weights[name] = weights + rate * (mean / (np.sqrt(square) + 1e-6) - pull)
            self.average[name] = self.average[name] + min(1, 4 / self._done) * (
                weights - self.average[name]
            )
