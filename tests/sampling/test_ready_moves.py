import math
import pickle
import sys
from dataclasses import replace

import numpy as np
import pytest

from streetform import InputError
from streetform.sampling import (
    Aux,
    Jumps,
    Model,
    Pair,
    State,
    birth_and_death,
    check_move,
    check_prior,
    random_walk,
    sample,
)

LOW, HIGH, CHANCES = [-1, 2], [1, 5], [0.1, 0.2, 0.3, 0.4]
WALK = random_walk(1)
POINTS = birth_and_death(0, 1, most=5, ordered=True)
FLAT = Model(lambda x: 0.0, lambda x: 0.0)


class Boxes:
    """A standard normal value, then up to three pairs: a uniform value and a triangular one."""

    def __init__(self, ordered):
        self.ordered = ordered
        self.model = Model(self.log_prior, lambda x: -(x.values.sum() ** 2) / 50)
        self.pair = birth_and_death(LOW, HIGH, most=3, ordered=ordered)

    def log_prior(self, state):
        k, (lead, *values) = state.topology, state.values.tolist()
        firsts, seconds = values[::2], values[1::2]
        inside = all(-1 < a < 1 for a in firsts) and all(2 < b < 5 for b in seconds)
        if not inside or (self.ordered and firsts != sorted(firsts)):
            return -math.inf
        density = CHANCES[k] * math.prod((b - 2) / 9 for b in seconds)
        return math.log(density) + self.ordered * math.lgamma(k + 1) - lead**2 / 2

    def draw_prior(self, rng):
        k = int(np.searchsorted(np.cumsum(CHANCES), rng.random()))
        pairs = [(rng.uniform(-1, 1), rng.triangular(2, 5, 5)) for _ in range(k)]
        return State(k, np.append(rng.normal(), sorted(pairs) if self.ordered else pairs))


def overstated(pair):
    birth, death = pair
    return Pair(replace(birth, log_density=lambda x, u: birth.log_density(x, u) + 0.5), death)


@pytest.mark.parametrize("ordered", [False, True])
def test_births_and_deaths_are_in_balance(ordered):
    boxes = Boxes(ordered)
    states = [State(k, [0.3, -0.5, 3, 0.1, 4, 0.7, 2.5][: 1 + 2 * k]) for k in (0, 2, 3)]
    report = check_move(boxes.model, boxes.pair, states, trials=4, draws=500)
    assert report, str(report)
    assert "density" in check_move(boxes.model, overstated(boxes.pair), states, draws=500).failures
    mismatched = Pair(boxes.pair.forward, Boxes(not ordered).pair.reverse)
    assert not check_move(Boxes(True).model, mismatched, states[1:2], draws=500)


@pytest.mark.parametrize("ordered", [False, True])
def test_births_and_deaths_return_the_prior(ordered):
    boxes = Boxes(ordered)

    def check(pair):
        return check_prior(boxes.model, Jumps(pair, WALK), boxes.draw_prior, draws=1500, thin=8)

    assert (report := check(boxes.pair)), str(report)
    assert "topology" in check(overstated(boxes.pair)).failures


def test_the_count_keeps_to_its_limits():
    pair = birth_and_death(0, 1, fewest=2, most=4)
    drawn = sample(FLAT, pair, State(3, [0.1, 0.2, 0.3])).diagnostics.probability
    assert drawn == pytest.approx({2: 1 / 3, 3: 1 / 3, 4: 1 / 3}, abs=0.04)


def test_the_draws_are_the_generators_own():
    state, ours, theirs = State(1, [0.5]), np.random.default_rng(1), np.random.default_rng(1)
    assert WALK.draw(state, ours).values == theirs.standard_normal()
    theirs.random()
    assert POINTS.forward.draw(state, ours).values == theirs.random()


def test_any_vector_is_read():
    for values in ([0, 1], np.array([0, 1], np.float32), np.array([1.0, 7, 0])[::-2]):
        after, back, _ = POINTS.forward.apply(State(np.int64(2), values), Aux([0.5]))
        assert (after.topology, after.values.tolist(), back.choice) == (3, [0, 0.5, 1], 1)


def test_nothing_is_leaked():
    state, rng = State(2, np.array([0.2, 0.6])), np.random.default_rng(0)
    watched = State, Aux, state, state.values, rng, rng.bit_generator, Aux().values
    before = [sys.getrefcount(one) for one in watched]
    for move in (*POINTS, WALK):
        move.apply(state, move.draw(state, rng))
    State(2, values=state.values), Aux(choice=1)
    assert [sys.getrefcount(one) for one in watched] == before


@pytest.mark.parametrize(
    ("use", "words"),
    [
        (lambda: birth_and_death(1, 1, most=3), "low below high"),
        (lambda: birth_and_death([0, 0], [1], most=3), "one length"),
        (lambda: birth_and_death([], [], most=3), "vectors"),
        (lambda: birth_and_death(0, math.inf, most=3), "high must be finite"),
        (lambda: birth_and_death(0, 1, fewest=-1, most=3), "fewest"),
        (lambda: birth_and_death(0, 1, fewest=3, most=3), "most"),
        (lambda: sample(FLAT, POINTS, State(2, [0.5])), "topology 2 has 1"),
        (lambda: sample(FLAT, POINTS, State(-1, [0.5])), "topology -1"),
        (lambda: sample(FLAT, Jumps(POINTS, WALK), State(1, [0.5])), "rising order"),
        (lambda: POINTS.reverse.apply(State(1, [0.5]), Aux(choice=1)), "cannot draw"),
        (lambda: WALK.apply(State(1, [0.5]), Aux()), "cannot draw"),
        (lambda: WALK.weight(None), "expected a State"),
    ],
)
def test_bad_input_is_named(use, words):
    with pytest.raises(InputError, match=words):
        use()


def test_states_and_auxes_are_made_as_named_tuples_are():
    not_interned = {"values ".strip(): 2}
    made = State(1, 2), State(1, values=2), State(values=2, topology=1), State(1, **not_interned)
    assert all(type(state) is State and state == (1, 2) for state in made)
    assert pickle.loads(pickle.dumps(made)) == made
    assert (Aux(5), Aux(choice=3).choice, Aux().values.size) == ((5, 0), 3, 0)
    for faulty in (State, lambda: Aux(1, 2, 3), lambda: Aux(1, values=1), lambda: Aux(other=1)):
        with pytest.raises(TypeError, match="argument"):
            faulty()
