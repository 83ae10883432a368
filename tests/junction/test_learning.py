import json

import numpy as np
import pytest

import streetform as sf
from junctions import as_flow, drive, layout
from streetform._core import junction as core
from streetform.junction.learning.surroundings import simulate_approach
from streetform.junction.scene import prepare

TRUTH = layout([0, 90, 180], center=(15, 2))
CASE = sf.JunctionEvidence(flow=as_flow([drive(TRUTH, 0, 1), drive(TRUTH, 2, 0)])), TRUTH


def test_the_gradient_matches_finite_differences():
    rng = np.random.default_rng(0)
    seen, tracks = simulate_approach(TRUTH, rng), [drive(TRUTH, 0, 1), drive(TRUTH, 2, 0)]
    scene = prepare(sf.JunctionEvidence(seen.grid, as_flow(tracks), tracks), (0, 0, 0), False)
    prior, built = sf.JunctionPrior.built_in(), scene.core()
    truth, blocks = scene.frame.to_row(TRUTH), prior.blocks()
    posterior = core.Posterior(built, *prior.core_parts())
    # The score steps where a point passes the start of a lane's arc. No point is near one here.
    other = scene.frame.to_row(layout([5, 70, 170, 260], 6, (12.3, 0)))

    def contrast(name, step):
        weights = core.Weights(blocks | {name: blocks[name] + step})
        moved = core.Posterior(built, prior.core_parts()[0], weights)
        return moved.density(truth)[1] - moved.density(other)[1]

    for name, gradient in posterior.contrast(truth, other[None]).items():
        size = np.linalg.norm(gradient)
        step = 1e-3 * gradient / size
        assert (contrast(name, step) - contrast(name, -step)) / 2e-3 == pytest.approx(
            size, rel=0.1
        ), name


def test_labelled_cases_teach_another_convention():
    """Here a road counts as far wider than its traffic suggests."""
    rng = np.random.default_rng(0)

    def case():
        driven = layout(np.array([0, 90, 180, 270]) + rng.uniform(0, 90), 6, rng.normal(0, 5, 2))
        flow = as_flow([drive(driven, *turn) for turn in [(0, 2), (2, 0), (1, 3), (3, 1)]])
        return sf.JunctionEvidence(flow=flow), sf.Layout(
            driven.center, driven.headings_deg, driven.widths * 2
        )

    prior, (unseen, _) = sf.learn_junction_prior(cases=[case() for _ in range(40)]), case()
    assert sf.infer_junction(unseen).layout.widths.mean() < 8
    assert sf.infer_junction(unseen, prior=prior).layout.widths.mean() > 9.5


def test_headings_alone_replace_only_the_angles(tmp_path):
    rng = np.random.default_rng(0)
    prior = sf.learn_junction_prior(rng.normal([0, 120, 240], 3, (60, 3)))
    prior.save(tmp_path / "prior.json")
    assert sf.JunctionPrior.load(tmp_path / "prior.json") == prior
    built_in, star = sf.JunctionPrior.built_in(), np.radians([10, 130, 250])
    assert prior.weights == built_in.weights
    assert prior.angles.log_density(star) > built_in.angles.log_density(star) + 2


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda content: content | {"version": 2}, "version 2"),
        (lambda content: content | {"weights": {}}, "damaged"),
        (lambda content: {"format": "other"}, "not a junction prior"),
        (lambda content: [1, 2], "not a junction prior"),
    ],
)
def test_other_files_are_refused(tmp_path, change, message):
    path = tmp_path / "prior.json"
    sf.JunctionPrior.built_in().save(path)
    path.write_text(json.dumps(change(json.loads(path.read_text()))))
    with pytest.raises(sf.InputError, match=message):
        sf.JunctionPrior.load(path)


def test_saving_needs_a_path():
    with pytest.raises(sf.InputError, match="must be a str or a Path"):
        sf.JunctionPrior.built_in().save(None)


def test_nothing_to_learn_from_is_refused():
    with pytest.raises(sf.InputError, match="no junctions"):
        sf.learn_junction_prior()


@pytest.mark.parametrize(
    "argument", [{"seed": -1}, {"observer": (0, 0)}, {"observer": (0, 0, np.nan)}, {"progress": 1}]
)
def test_bad_arguments_are_named(argument):
    with pytest.raises(sf.InputError, match=next(iter(argument))):
        sf.learn_junction_prior(cases=[CASE], **argument)


def test_cases_may_come_from_an_iterator():
    assert sf.learn_junction_prior(cases=iter([CASE])) == sf.learn_junction_prior(cases=[CASE])


def test_cases_without_turns_are_refused_before_training_from_scratch():
    stages = set()
    with pytest.raises(sf.InputError, match="the turns that are driven"):
        sf.learn_junction_prior(
            cases=[CASE], from_scratch=True, progress=lambda stage, _: stages.add(stage)
        )
    assert stages == {"angles"}
