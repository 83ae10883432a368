import numpy as np
import pytest
from PIL import Image

import streetform as sf
from command_line import run
from painted import paint, train_briefly
from streetform.perception.classifier import Classifier


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("painted")
    palette = np.array([(1, 2, 3), *sf.load_classes("urban").colors[1:3]], np.uint8)
    for name in ("images", "ids", "colors"):
        (folder / name).mkdir()
    for index in range(4):
        image, labels = paint(index, (60, 80 + 40 * (index % 2)))
        Image.fromarray(image).save(folder / "images" / f"{index}.png")
        Image.fromarray(labels).save(folder / "ids" / f"{index}.png")
        Image.fromarray(palette[labels]).save(folder / "colors" / f"{index}_L.png")
    Image.fromarray(paint(99)[0]).save(folder / "images" / "new.png")
    with pytest.MonkeyPatch.context() as patch:
        train_briefly(patch)
        said = run("learn", "classifier", folder / "images", folder / "ids", "-o", folder / "model")
        (folder / "said").write_text(said)
        yield folder


def classify(folder, output, *arguments):
    return run("classify", *arguments, "--classifier", folder / "model", "-o", output)


def test_learning_names_what_it_left_out_and_what_it_lacks(folder):
    said = (folder / "said").read_text()
    assert "new.png" in said and "--classes" in said and "0, 1, 2 from 4 images" in said


def test_coloured_labels_teach_the_same_as_ids(folder, tmp_path):
    options = ("--classes", "urban", "--color", "0=#010203", "-o", tmp_path / "model")
    run("learn", "classifier", folder / "images", folder / "colors", *options)
    model = Classifier.load(tmp_path / "model")
    assert model.trees == Classifier.load(folder / "model").trees
    assert model.classes == sf.load_classes("urban")


def test_classify_writes_ids_scores_and_a_picture(folder, tmp_path):
    classify(folder, tmp_path, folder / "images" / "new.png")
    image, truth = paint(99)
    assert (np.asarray(Image.open(tmp_path / "new.png")) == truth).mean() > 0.93
    logits = Classifier.load(folder / "model").logits(image)
    assert np.array_equal(np.load(tmp_path / "new.npy"), logits)
    assert np.asarray(Image.open(tmp_path / "pictures" / "new.png")).std() > 10


def test_a_broken_image_does_not_stop_the_others(folder, tmp_path):
    (broken := tmp_path / "broken.png").write_text("no image")
    with pytest.raises(sf.InputError, match=r"broken\.png"):
        classify(folder, tmp_path / "out", broken, folder / "images" / "0.png", "--no-pictures")
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == ["0.npy", "0.png"]


def test_nothing_is_overwritten_by_mistake(folder, tmp_path):
    images, ids = folder / "images", folder / "ids"
    with pytest.raises(sf.InputError, match=r"both would be written as 0\.png"):
        classify(folder, tmp_path, images, ids)
    assert not list(tmp_path.iterdir())
    with pytest.raises(sf.InputError, match="is an input"):
        classify(folder, images, images)
    with pytest.raises(sf.InputError, match="an input"):
        run("learn", "classifier", images, ids, "-o", ids / "0.png")
