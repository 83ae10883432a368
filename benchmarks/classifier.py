"""The image classifier on CamVid: accuracy, training time and seconds an image."""

import tempfile
import time
from pathlib import Path

import numpy as np

from harness import measure, print_table, shared_folder
from streetform.io.images import read_colors
from streetform.io.labels.images import pair_files, read_label_image
from streetform.perception.classifier import Classifier

VOID = 11

data = shared_folder(__doc__) / "data" / "camvid"
with tempfile.TemporaryDirectory() as scratch:
    file = Path(scratch) / "camvid.json"
    command = ("-m", "streetform", "learn", "classifier", data / "train", data / "trainannot")
    training, memory = measure(*command, "--classes", "camvid", "-o", file)
    command = ("-m", "streetform", "classify", data / "test", "--classifier", file, "-o", scratch)
    classifying, _ = measure(*command)
    model, megabytes = Classifier.load(file), file.stat().st_size / 1e6

pairs, _ = pair_files(data / "test", data / "testannot")
confusion, seconds = np.zeros((VOID + 1, VOID)), []
for image_file, label_file in pairs:
    image = read_colors(image_file)
    start = time.perf_counter()
    labels = model.labels(image)
    seconds.append(time.perf_counter() - start)
    np.add.at(confusion, (read_label_image(label_file, {}), labels), 1)
confusion = confusion[:VOID]
right, truth = confusion.diagonal(), confusion.sum(axis=1)
overlap = right / (truth + confusion.sum(axis=0) - right)

summary = {
    "Pixel accuracy": right.sum() / truth.sum(),
    "Mean IoU": overlap.mean(),
    "Training, s": training,
    "Training, GB": memory,
    "File, MB": megabytes,
    "Labels, s an image": np.median(seconds),
    "Whole command, s an image": classifying / len(pairs),
}
print_table([summary])
names = ("sky", *model.classes.names[1:])
print_table(
    {"Class": name, "Recall": right[id_] / truth[id_], "IoU": overlap[id_]}
    for id_, name in enumerate(names)
)
