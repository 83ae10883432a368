"""How many normal components do the velocities of 82 galaxies have?

The model is Richardson and Green's (1997). A state holds the rate of the precisions' prior, then
(mass, mean, precision) for each of k components, in no order. The masses are independent and
exponential, which makes the weights, mass / total mass, uniform on the simplex.
"""

import argparse
import math
from pathlib import Path

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from streetform import sampling
from streetform.sampling import Aux, Move, State

MOST_COMPONENTS = 30
RATE_SHAPE = 0.2  # of the Gamma prior on the precisions' rate; the precisions' own shape is 2


class Mixture:
    def __init__(self, points: NDArray[np.float64]) -> None:
        self.powers = np.array([np.ones_like(points), points, points**2])
        self.middle = float(points.max() + points.min()) / 2
        self.range = float(np.ptp(points))
        self.rate_rate = 10 / self.range**2
        self.model = sampling.Model(self.log_prior, self.log_likelihood)
        self.birth_and_death = sampling.Pair(
            Move(
                "birth",
                self.draw_birth,
                self.log_birth,
                insert,
                lambda x: x.topology < MOST_COMPONENTS,
            ),
            Move(
                "death",
                draw=lambda state, rng: Aux(choice=int(rng.random() * state.topology)),
                log_density=lambda state, aux: -math.log(state.topology),
                apply=remove,
                weight=lambda state: state.topology > 1,
            ),
        )
        self.kernel = sampling.InTurn(
            sampling.Gibbs("parameters", self.update), *[self.birth_and_death] * 4
        )

    def draw_component(self, rate: float, rng: Generator) -> list[float]:
        return [rng.exponential(), rng.normal(self.middle, self.range), rng.gamma(2) / rate]

    def log_components(self, rate: float, values: list[float]) -> float:
        total = len(values) // 3 * math.log(rate**2 / (self.range * math.sqrt(math.tau)))
        for mass, mean, precision in zip(values[::3], values[1::3], values[2::3], strict=True):
            if mass <= 0 or precision <= 0:
                return -math.inf
            total += math.log(precision) - rate * precision - mass
            total -= ((mean - self.middle) / self.range) ** 2 / 2
        return total

    def log_prior(self, state: State) -> float:
        rate, *values = state.values.tolist()
        log_rate: float = (RATE_SHAPE - 1) * math.log(rate) - self.rate_rate * rate
        return log_rate + self.log_components(rate, values)

    def draw_prior(self, rng: Generator) -> State:
        k = int(rng.integers(1, MOST_COMPONENTS + 1))
        rate = rng.gamma(RATE_SHAPE) / self.rate_rate
        return State(
            k, np.concatenate([[rate], *(self.draw_component(rate, rng) for _ in range(k))])
        )

    def heights(self, state: State) -> NDArray[np.float64]:
        """(k, points): each component's density times its mass."""
        mass, mean, precision = state.values[1:].reshape(-1, 3).T[:, :, None]
        fall = np.exp((self.powers[1] - mean) ** 2 * (precision / -2))
        return np.asarray(fall * (mass * np.sqrt(precision / math.tau)))

    def log_likelihood(self, state: State) -> float:
        heights = self.heights(state).sum(axis=0) + 1e-300  # far from every component it underflows
        return float(np.log(heights).sum()) - len(heights) * math.log(
            sum(state.values[1::3].tolist())
        )

    def update(self, state: State, beta: float, rng: Generator) -> State:
        """Assign the points to components, draw the parameters, and forget the assignment."""
        if beta not in (0, 1):
            raise ValueError("a tempered mixture has no conjugate update")
        k, values = state.topology, state.values.copy()
        ladder = self.heights(state).cumsum(axis=0)
        owner = (ladder < ladder[-1] * rng.random(ladder.shape[1])).sum(axis=0)
        count, total, squares = beta * self.powers @ (owner[:, None] == np.arange(k))

        shares = rng.standard_gamma(1 + count)
        values[1::3] = shares * (rng.gamma(k) / shares.sum())
        certainty = values[3::3] * count + self.range**-2
        mean = (values[3::3] * total + self.middle / self.range**2) / certainty
        values[2::3] = mean = mean + rng.standard_normal(k) / np.sqrt(certainty)
        scatter = squares - 2 * mean * total + count * mean**2
        values[3::3] = rng.standard_gamma(2 + count / 2) / (values[0] + scatter / 2)
        values[0] = rng.gamma(RATE_SHAPE + 2 * k) / (self.rate_rate + values[3::3].sum())
        return State(k, values)

    def draw_birth(self, state: State, rng: Generator) -> Aux:
        component = self.draw_component(state.values.item(0), rng)
        return Aux(np.array(component), choice=int(rng.random() * (state.topology + 1)))

    def log_birth(self, state: State, aux: Aux) -> float:
        log_component = self.log_components(state.values.item(0), aux.values.tolist())
        return log_component - math.log(state.topology + 1)


def insert(state: State, aux: Aux) -> tuple[State, Aux, float]:
    at = 1 + 3 * aux.choice
    values = np.concatenate([state.values[:at], aux.values, state.values[at:]])
    return State(state.topology + 1, values), Aux(choice=aux.choice), 0.0


def remove(state: State, aux: Aux) -> tuple[State, Aux, float]:
    at = 1 + 3 * aux.choice
    values = np.concatenate([state.values[:at], state.values[at + 3 :]])
    return State(state.topology - 1, values), Aux(state.values[at : at + 3], aux.choice), 0.0


def posterior(table: Path, draws: int = 15_000) -> sampling.Samples:
    points = np.loadtxt(table, skiprows=1)
    mixture = Mixture(points)

    def start(rng: Generator) -> State:
        means = rng.choice(points, rng.integers(1, 16))
        components = [(1, mean, 1 / points.var()) for mean in means]
        return State(len(means), np.append(points.var(), components))

    return sampling.sample(
        mixture.model, mixture.kernel, start, warmup=draws // 10, draws=draws, thin=4
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", type=Path, help="a CSV file: a header, then one velocity a line")
    print(posterior(parser.parse_args().table).diagnostics)
