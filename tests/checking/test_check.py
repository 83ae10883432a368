from collections import Counter
from dataclasses import replace
from functools import partial

import numpy as np
import pytest

import streetform as sf
from scenes import BUILDING
from small_streets import drive, line, pose, reposed
from streetform.io.source import FrameSource
from streetform.memory import Budget


def finding(result, topic):
    (found,) = (finding for finding in result.findings if finding.topic == topic)
    return found


@pytest.mark.parametrize(("factor", "word"), [(1000, "larger"), (0.001, "smaller")])
def test_absurd_depths_are_refused_unless_the_voxels_match(factor, word):
    (frame,) = drive("camera", places=line(1))
    frames = [replace(frame, depth=factor * frame.depth)]
    with pytest.raises(sf.InputError, match=f"median range.*not metres.*{word} --voxel-size"):
        sf.reconstruct(frames)
    assert not sf.check(frames, 0.15 * factor).problems


def test_a_pose_past_the_grid_is_refused():
    frames = reposed(drive("lidar"), lambda matrix: pose((1e12, 0, 0)) @ matrix)
    with pytest.raises(sf.InputError, match=r"1e\+12 m from the origin"):
        sf.reconstruct(frames, origin=(0, 0, 0))


def test_unknown_ids_are_counted_and_unexplained_labels_are_a_problem():
    frames = drive("lidar", places=line(2), labelled=True)
    frames = [replace(f, labels=np.where(f.labels == BUILDING, 77, f.labels)) for f in frames]
    result = sf.check(frames, classes="urban")
    assert not result.problems
    assert f"77 ({sum((f.labels == 77).sum() for f in frames):,})" in finding(result, "labels").text
    assert "--classes" in sf.check(frames).problems[0].fix


@pytest.mark.parametrize(
    ("points", "place"), [(np.zeros((5, 3)), np.eye(4)), (np.ones((5, 3)), np.full((4, 4), np.inf))]
)
def test_nothing_usable_is_a_problem_only_if_all_frames_were_seen(points, place):
    useless = sf.LidarScan(points, place)
    assert sf.check([useless]).problems[0].topic == "frames"
    assert not sf.check(iter([useless] * 9 + drive("lidar"))).problems


@pytest.mark.parametrize("sensor", ["camera", "lidar"])
def test_the_memory_estimate_is_near_the_need(sensor, monkeypatch):
    frames = drive(sensor)
    needed = sf.reconstruct(frames, 0.4).volume.voxels * 75
    estimate = sf.check(frames, 0.4).memory
    assert 0.6 < Budget(estimate).working / needed < 1.6
    monkeypatch.setattr(Budget, "total", Budget.total_for(needed / 2))
    words = finding(sf.check(frames, 0.4), "memory").fix.split()
    advised = (
        {"tile_size": int(words[1])} if "--tile-size" in words else {"voxel_size": float(words[-4])}
    )
    assert finding(sf.check(frames, **({"voxel_size": 0.4} | advised)), "memory").level == "ok"


def test_each_frame_is_loaded_once_and_the_readers_notes_are_kept():
    frames, loads = drive("lidar", places=line(12)), Counter()

    def load(index):
        loads[index] += 1
        return frames[index]

    source = FrameSource([partial(load, i) for i in range(12)], None, notes=("3 were dropped",))
    assert sf.reconstruct(source, 1.0).summary.notes() == ["3 were dropped"]
    assert loads == Counter(range(12))


def test_a_generator_is_read_once_a_few_frames_ahead_and_may_reuse_its_arrays():
    frames, made, ahead = drive("camera", places=line(9)), [], []

    def generate():
        depth = np.empty_like(frames[0].depth)
        for frame in frames:
            depth[:] = frame.depth
            made.append(1)
            yield replace(frame, depth=depth)

    def listen(stage, share):
        if stage == "reading":
            ahead.append(len(made) - len(ahead))

    mesh = sf.reconstruct(generate(), 1.0, progress=listen).mesh()
    assert np.array_equal(mesh.vertices, sf.reconstruct(frames, 1.0).mesh().vertices)
    assert max(ahead) <= 5


def test_a_bad_class_set_built_by_hand_is_an_input_error():
    with pytest.raises(sf.InputError, match=r"ClassSet: classes 1 ids 1: .*greater than"):
        sf.ClassSet(classes=[{"name": "a", "ids": [-1]}])
    with pytest.raises(sf.InputError, match="needs 1 to 63 classes"):
        sf.ClassSet(classes=[{"name": f"c{i}", "ids": [i]} for i in range(64)])


def test_several_classes_without_labels_are_noted():
    frames = drive("lidar", places=line(2))
    note = finding(sf.check(frames, classes="semantickitti"), "labels")
    assert note.level == "note" and "'car'" in note.text
    assert str(note) in sf.reconstruct(frames, 0.5, classes="semantickitti").summary.notes()
    assert finding(sf.check(frames), "labels").level == "ok"
    labelled = drive("lidar", places=line(2), labelled=True)
    assert finding(sf.check(labelled, classes="urban"), "labels").level == "ok"
