import numpy as np
import pytest

import handlens
from handlens.descriptors import packed_pixels
from handlens.grain.cnn_fit import epochs_of
from handlens.grain.pixels import unpacked
from tests.helpers import python, scene

pytest.importorskip("torch")


def test_pixels_survive_packing():
    picture = scene(0, 9, 9)
    picture[0, 0] = 255
    np.testing.assert_array_equal(unpacked(packed_pixels(picture).values[None])[0], picture)


@pytest.mark.parametrize("filters", [[32, 32, 32], [32, 64, 64]])
def test_numpy_gives_pytorchs_scores(filters):
    values = np.array([packed_pixels(scene(seed, 224, 224)).values for seed in range(6)])
    held_out = np.arange(6) > 2
    (epoch,) = epochs_of(values, np.arange(6) % 3, held_out, filters, 1)
    np.testing.assert_allclose(epoch.head.raw_scores(values[held_out]), epoch.held_out, atol=1e-3)


def test_a_cnn_learns_and_predicts_without_pytorch(tmp_path):
    from tests.helpers import encoded, write

    for seed in range(16):
        picture = scene(seed) // 2
        picture[..., seed % 2] += 120
        write(tmp_path / "data" / ("red", "green")[seed % 2] / f"{seed}.png", encoded(picture))
    model = handlens.train(
        tmp_path / "data", method="shadaksharappa-cnn-32-32-32", epochs=12, folds=2
    )
    assert model.score.accuracy > 0.8
    model.save(tmp_path / "cnn.lens")
    code = (
        "import sys; sys.modules['torch'] = None; import handlens;"
        "print(handlens.load(sys.argv[1]).predict(sys.argv[2])[0].label);"
        "handlens.train(sys.argv[2], method='shadaksharappa-cnn-32-32-32')"
    )
    result = python(code, tmp_path / "cnn.lens", tmp_path / "data/red/0.png")
    assert result.stdout == "red\n"
    assert "needs the 'cnn' extra" in result.stderr


def test_reproduce_gives_the_epochs_table_and_curves(cli, seeds, tmp_path):
    result = cli(
        "reproduce",
        "grain",
        seeds,
        "--no-pretrained",
        "--cnn",
        "--epochs",
        2,
        "--figures",
        tmp_path,
    )
    assert result.status == 0
    assert [
        line.split()[0]
        for line in result.out.splitlines()
        if line.startswith("32") and line.count(" / ") == 2
    ] == [
        "32-32-32",
        "32-32-64",
        "32-64-64",
    ]
    assert len(list(tmp_path.glob("cnn-*.svg"))) == 6
    assert cli("train", seeds, "-o", tmp_path / "m.lens", "--epochs", 3).status == 2
