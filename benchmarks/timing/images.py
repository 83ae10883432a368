"""Images"""

from pathlib import Path

import numpy as np
from PIL import Image

import painted
import streetform as sf
from streetform.io.images import read_colors
from streetform.io.labels.images import pair_files, read_label_image
from timing import inputs
from timing.bench import Bench
from timing.job import OUT, Figures, timed

PAINTED, SCORED, VOID = 8, 8, 11


def write_painted(folder: str) -> None:
    """In CamVid's layout and size."""
    for start, part in enumerate(("train", "test")):
        for seed in range(start * PAINTED, (start + 1) * PAINTED):
            for name, array in zip(
                (part, f"{part}annot"), painted.paint(seed, (360, 480)), strict=True
            ):
                Path(folder, name).mkdir(exist_ok=True)
                Image.fromarray(array).save(Path(folder, name, f"{seed}.png"))


def labels(file: str, folder: str, scale: int) -> Figures:
    model, pairs = (
        sf.Classifier.load(file),
        pair_files(Path(folder, "test"), Path(folder, "testannot"))[0][:SCORED],
    )
    images = [read_colors(image).repeat(scale, 0).repeat(scale, 1) for image, _ in pairs]
    truth = np.array([read_label_image(ids, {}) for _, ids in pairs])
    found, cost = timed(lambda: [model.labels(image) for image in images], len(images))
    right = np.array(found)[:, ::scale, ::scale] == truth
    return cost | {"pixels right": right[truth != VOID].mean()}


def stereo_depth() -> Figures:
    import stereo_planes as planes

    camera, pair = sf.StereoCamera(planes.INTRINSICS, planes.BASELINE), planes.pair(0)
    (depth, _), cost = timed(lambda: camera.depth(*pair))
    return cost | {"within 5%": (abs(depth / planes.render((0, 0, 0))[1] - 1) < 0.05).mean()}


def stereo_frames(folder: str) -> Figures:
    count = len(sf.read_frames(folder, stereo=True))
    return timed(lambda: list(sf.read_frames(folder, stereo=True)), count)[1]


def rows(bench: Bench) -> None:
    bench.time("`StereoCamera.depth`", "rendered, 480x160", stereo_depth, needs="cv2")
    if bench.shared:
        sequence = inputs.kitti(bench.shared, "00")
        bench.time(
            "Depth and flow, a pair", "SemanticKITTI 00", stereo_frames, sequence, needs="cv2"
        )
        name, folder, flags = "CamVid", bench.shared / "data" / "camvid", ("--classes", "camvid")
    else:
        name, folder, flags = "painted images", bench.made(write_painted), ()
    flags = folder / "train", folder / "trainannot", *flags, "-o", f"{OUT}/classifier.json"
    if (learned := bench.command("learn classifier", name, *flags, needs="lightgbm")).absent:
        return
    file = Path(learned.out, "classifier.json")
    for scale in bench.sizes(1, 3):
        given = f"{name}, {480 * scale}x{360 * scale}"
        bench.time("`Classifier.labels`, an image", given, labels, file, folder, scale)
    given = f"{name}, {len(list((folder / 'test').iterdir()))} images"
    bench.command("classify", given, folder / "test", "--classifier", file, "-o", OUT)
    if bench.shared:
        flags = sequence, "--classifier", file, "-o", OUT
        bench.command("reconstruct --stereo", "SemanticKITTI 00", *flags, needs="cv2")
