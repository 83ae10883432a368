"""What a model is made of: states, and the densities on them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

Vector: TypeAlias = NDArray[np.float64]


class State(NamedTuple):
    """A topology, such as a number of components, and its parameters.

    The sampler makes `values` read-only: a move returns a new array.
    """

    topology: int
    values: Vector


Quantities: TypeAlias = Mapping[str, Callable[[State], float]]


@dataclass(frozen=True)
class Model:
    """Both densities must keep every constant that depends on the topology.

    `log_prior` includes the topology's own prior, and is -inf outside the support, where
    `log_likelihood` is not called. `single_topology` says that there is no other topology to
    find, so that chains which keep theirs are not suspected of being stuck.
    """

    log_prior: Callable[[State], float]
    log_likelihood: Callable[[State], float]
    single_topology: bool = False
