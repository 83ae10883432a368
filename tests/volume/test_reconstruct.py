import numpy as np
import pytest
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

import streetform as sf
from scenes import (
    BUILDING,
    CLUTTER,
    FLOOR,
    FLOOR_HEIGHT,
    GROUND,
    INTRINSICS,
    MOVING,
    SKY,
    WALL,
    depth_frames,
    scan,
)

ORIGINS = [(-2, y, 1.7) for y in np.linspace(-3, 3, 6)]


def build(frames, voxel_size=0.2, **options):
    return sf.reconstruct(frames, voxel_size, classes="urban", **options)


def within(mesh, low, high):
    return ((mesh.vertices > low) & (mesh.vertices < high)).all(axis=1)


@pytest.fixture(scope="module")
def plain():
    return build(depth_frames()).mesh()


@pytest.mark.parametrize("sensor", ["camera", "lidar"])
def test_planes_are_placed_to_a_small_part_of_a_voxel(sensor, plain):
    mesh = plain if sensor == "camera" else build(scan([FLOOR, WALL], o) for o in ORIGINS).mesh()
    floor, wall = (
        within(mesh, (1, -2, -1), (3.4, 2, 1)),
        within(mesh, (3.5, -2, 0.6), (4.3, 2, 2.2)),
    )
    assert min(floor.sum(), wall.sum()) > 100
    assert mesh.vertices[floor, 2] == pytest.approx(FLOOR_HEIGHT, abs=0.005)
    assert mesh.vertices[wall, 0] == pytest.approx(4.06, abs=0.005)
    assert set(mesh.labels[floor]) == {GROUND}
    assert set(mesh.labels[wall]) == {BUILDING}
    assert mesh.observed[floor | wall].all()


def test_a_hole_in_the_ground_is_filled_and_flagged_as_inferred():
    def outside_hole(points):
        return np.abs(points[:, :2] - (1, 0)).max(axis=1) > 1.5

    mesh = build(scan([FLOOR], origin, outside_hole) for origin in ORIGINS).mesh()
    hole, seen = within(mesh, (0, -1, -9), (2, 1, 9)), within(mesh, (-6, -1, -9), (-4, 1, 9))
    assert hole.sum() > 50
    assert mesh.vertices[hole, 2] == pytest.approx(FLOOR_HEIGHT, abs=0.08)
    assert set(mesh.labels[hole]) == {GROUND}
    assert not mesh.observed[hole].any()
    assert mesh.observed[seen].all()
    assert mesh.confidence[hole].max() < mesh.confidence[seen].min()


def test_a_pole_thinner_than_a_voxel_is_kept():
    pole = (CLUTTER, (2.03, 0.41, 0), (2.13, 0.51, 2.5))
    mesh = build(scan([FLOOR, WALL, pole], origin) for origin in ORIGINS).mesh()
    axis = np.linspace((2.08, 0.46, 0.5), (2.08, 0.46, 2.3), 20)
    distance, nearest = KDTree(mesh.vertices).query(axis)
    assert distance.max() < 0.2
    assert set(mesh.labels[nearest]) == {CLUTTER}


def test_probabilities_and_logits_give_the_labels_too(plain):
    def probabilities(ids):
        return {"probabilities": 0.02 + 0.9 * np.eye(5)[ids]}

    def logits(ids):
        return {"logits": 7 + np.log(probabilities(ids)["probabilities"])}

    for evidence in (probabilities, logits):
        mesh = build(depth_frames(evidence=evidence)).mesh()
        assert (mesh.labels == plain.labels).all()
        assert mesh.vertices == pytest.approx(plain.vertices, abs=1e-3)


def test_an_unsure_classifier_does_not_erase_the_surface():
    flat = depth_frames(evidence=lambda ids: {"probabilities": np.full((*ids.shape, 5), 0.2)})
    model = build(flat)
    assert model.query([[4.3, 0, 1.5], [2, 0, -0.1]]).labels.min() > 0
    assert model.query([3.7, 0, 1.5]).labels == sf.FREE


def test_frames_without_labels_need_no_classes():
    model = sf.reconstruct(depth_frames(evidence=lambda ids: {}), 0.2)
    assert model.classes.names == ("free", "solid")
    assert model.query([[4.3, 0, 1.5], [3.7, 0, 1.5]]).labels.tolist() == [1, sf.FREE]


def test_one_dense_wrong_frame_is_outvoted_by_sparse_right_ones():
    sparse = [scan([FLOOR, WALL], origin) for origin in ORIGINS[2:5]]
    wrong = sparse[0]
    labels = np.where(wrong.labels == BUILDING, CLUTTER, wrong.labels)
    dense = sf.LidarScan(np.tile(wrong.points, (20, 1)), wrong.pose, labels=np.tile(labels, 20))
    assert build([dense, *sparse]).query([4.15, 0, 1.5]).labels == BUILDING


def test_sky_rays_carve_and_leave_no_surface():
    above_the_wall = [4.5, 0, 3.5]
    model = build(depth_frames())
    assert model.summary.sky > 0
    assert model.query(above_the_wall)[::2] == (sf.FREE, True)
    no_sky = depth_frames(evidence=lambda ids: {"labels": np.where(ids == SKY, 255, ids)})
    assert not build(no_sky).query(above_the_wall).observed


@pytest.mark.parametrize("id_", [MOVING, CLUTTER])
@pytest.mark.parametrize(("side", "height", "way"), [(1, 1.2, (-5, 4)), (0.4, 1.7, (-2, 2))])
def test_a_moving_car_or_person_leaves_no_trail_and_a_parked_car_stays(id_, side, height, way):
    parked = (CLUTTER, (-6, -1, 0), (-4.5, 1, 1.3))
    backdrop = (BUILDING, (5, -20, -5), (6, 20, 4))  # only a ray that returns shows free space
    origins = [(-2, y, 1.7) for y in np.linspace(-1, 1, 10)]
    frames = [
        scan([FLOOR, backdrop, parked, (id_, (1, y, 0), (1 + side, y + side, height))], origin)
        for origin, y in zip(origins, np.linspace(*way, 10), strict=True)
    ]
    model = build(frames)
    assert not within(model.mesh(), (0.5, -5, 0.4), (2.5, 5, 2)).any()
    assert model.query([-4.65, 0, 0.7]).labels == CLUTTER


def test_image_colours_reach_the_vertices(plain):
    palette = np.array([(0, 0, 0), (10, 200, 30), (250, 40, 90)], np.uint8)
    mesh = build(depth_frames(evidence=lambda ids: {"labels": ids, "colors": palette[ids]})).mesh()
    wall = within(mesh, (3.5, -2, 0.6), (4.3, 2, 2.2))
    assert (mesh.image_colors[wall] == palette[BUILDING]).all()
    assert (mesh.image_colors[~mesh.observed] == mesh.class_colors[~mesh.observed]).all()
    assert plain.image_colors is None


def test_map_coordinates_give_the_same_mesh(plain):
    move = np.eye(4)
    move[:3, 3] = 456_000, 5_428_000, 120
    mesh = build(depth_frames(move=move)).mesh()
    assert mesh.vertices - move[:3, 3] == pytest.approx(plain.vertices, abs=1e-3)


def test_another_up_gives_the_same_mesh_in_the_users_frame(plain):
    move = np.eye(4)
    move[:3, :3] = Rotation.from_euler("x", 90, degrees=True).as_matrix()
    model = build(depth_frames(move=move), up="-y")
    assert model.mesh().vertices @ move[:3, :3] == pytest.approx(plain.vertices, abs=1e-3)
    assert model.query(move[:3, :3] @ (4.15, 0, 1.5)).labels == BUILDING


def test_far_outliers_cost_little():
    frames = depth_frames()
    usual = build(frames).volume.voxels
    depth, far = frames[0].depth.copy(), frames[0].pose.copy()
    depth[100, 80], far[0, 3] = 1e7, 1e5
    model = build([*frames, sf.DepthFrame(depth, INTRINSICS, far, labels=frames[0].labels)])
    assert model.summary.out_of_range == 1
    assert model.volume.voxels < 2.2 * usual


def test_skipped_frames_and_unknown_ids_are_tallied():
    frames = depth_frames(evidence=lambda ids: {"labels": np.where(ids == BUILDING, 77, ids)})
    lost = sf.DepthFrame(frames[0].depth, INTRINSICS, np.full((4, 4), -np.inf))
    summary = build([lost, *frames]).summary
    assert (summary.frames, summary.skipped_frames) == (6, 1)
    assert summary.unknown_ids == {77: sum((frame.labels == 77).sum() for frame in frames)}
    assert len(summary.notes()) == 2


def test_a_prior_is_matched_to_the_classes_by_name(plain):
    prior = sf.load_classes("urban").prior()
    reordered = sf.SurfacePrior(prior.labels[::-1], prior.pairs)
    assert (build(depth_frames(), prior=reordered).mesh().vertices == plain.vertices).all()


def test_progress_is_reported_and_can_cancel():
    reports = []
    build(depth_frames(), progress=lambda *report: reports.append(report))
    assert [share for stage, share in reports if stage == "reading"] == [i / 6 for i in range(6)]
    assert reports[-1][0] == "solving"

    def cancel(stage, share):
        if stage == "solving" and share is not None:
            raise TimeoutError

    with pytest.raises(TimeoutError):
        build(depth_frames(), 0.03, progress=cancel)


def test_a_tile_too_large_is_refused_with_a_voxel_size():
    with pytest.raises(sf.InputError, match=r"a voxel size of [\d.]+ m should fit") as refusal:
        build(depth_frames(), 0.03, memory="240MB")
    voxel_size = float(str(refusal.value).split()[-4])
    assert build(depth_frames(), voxel_size, memory="240MB").summary.frames == 6


@pytest.mark.parametrize(
    ("frames", "options", "message"),
    [
        ([], {}, "no frames"),
        ("some/folder", {}, "read_frames"),
        ([np.zeros((5, 3))], {}, "LidarScan"),
        (depth_frames(), {}, "classes="),
        (depth_frames(), {"voxel_size": 0}, "voxel_size should be greater than 0"),
        (depth_frames(), {"voxel_size": np.nan}, "voxel_size should be a finite"),
        (depth_frames(), {"up": "sideways"}, "up must be an axis"),
        (depth_frames(), {"classes": "urban", "prior": sf.SurfacePrior(["a", "b"])}, "labels"),
        (
            [sf.LidarScan(np.full((5, 3), np.nan), np.eye(4))],
            {},
            "5 points read: 0 used, 5 invalid",
        ),
        ([sf.LidarScan(np.empty((0, 3)), np.eye(4))], {}, "0 points read"),
        ([sf.LidarScan(np.full((5, 3), 2e3), np.eye(4))], {}, "5 out of range.*metres"),
        ([sf.LidarScan(np.ones((5, 3)), np.full((4, 4), np.inf))], {}, "finite pose"),
    ],
)
def test_bad_input_is_refused(frames, options, message):
    with pytest.raises(sf.InputError, match=message):
        sf.reconstruct(frames, **options)


def test_a_real_street_explains_the_scans_left_out(shared_data):
    source = sf.read_frames(shared_data / "semantickitti" / "sequences" / "07")
    scans = list(source)
    mesh = sf.reconstruct(scans[:5:2], classes=source.classes).mesh()
    unseen = scans[1]
    near = (np.linalg.norm(unseen.points, axis=1) < 30) & np.isin(unseen.labels, source.classes.ids)
    points = unseen.points[near] @ unseen.pose[:3, :3].T + unseen.pose[:3, 3]
    distance, nearest = KDTree(mesh.vertices).query(points)
    assert (distance < 0.2).mean() > 0.98
    assert (mesh.labels[nearest] == unseen.labels[near]).mean() > 0.94
