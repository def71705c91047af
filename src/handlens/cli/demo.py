"""handlens demo"""

import os
import shlex
import shutil
import sys
from dataclasses import asdict
from pathlib import Path

import handlens
from handlens.cli import options
from handlens.cli.text import print_json, say


def demo(as_json: options.AsJson = False) -> None:
    """Try handlens on drawn pictures: no photos or network needed."""
    from handlens.cli.predict import print_predictions
    from handlens.cli.scores import print_score, score_document
    from handlens.photos.drawn import KINDS, draw_set
    from handlens.photos.made import note_output, output_of
    from handlens.support.files import numbered_names

    folder = next(
        path for path in numbered_names(Path("handlens-demo")) if not os.path.lexists(path)
    )
    draw_set(folder / "seeds", each=30, seed=1)
    draw_set(folder / "new", each=2, seed=2)
    for path in sorted(folder.rglob("*.jpg")):  # lest they be read with photos that lie around them
        file = path.relative_to(folder).as_posix()
        note_output(folder, output_of(file, path.read_bytes(), drawn=False))
    if not as_json:
        say(
            f"These pictures are drawn, not photographed: {len(KINDS)} look-alike kinds of seed.",
            "Training on measured descriptors alone, which needs no download.",
            "",
        )
    model = handlens.train(folder / "seeds", pretrained=False, cache=False)
    assert model.score is not None
    model.save(folder / "seeds.lens")
    rows = model.predict(folder / "new", cache=False)
    following = (
        f"{_command()} predict {folder / 'seeds.lens'} {folder / 'new'} "
        f"--sort-into {folder / 'sorted'}"
    )
    if as_json:
        about = {"drawn": True, "predictions": [asdict(row) for row in rows], "next": following}
        print_json(score_document(model.score, model.skipped) | about)
        return
    print_score(model.score)
    say("", "New drawings, which the model has not seen:")
    print_predictions(rows)
    say(
        "",
        "Try next:",
        f"  {following}",
        "Then put your own photos in one folder for each class, and run:",
        f"  {_command()} train YOUR_FOLDER -o my.lens",
        "Or do it all in your browser:",
        f"  {_command()} serve",
    )


def _command() -> str:
    """Return how to call handlens again, also from an environment that is not activated."""
    if shutil.which("handlens"):
        return "handlens"
    if Path(sys.argv[0]).stem == "handlens":
        return shlex.quote(sys.argv[0]) if os.name == "posix" else sys.argv[0]
    return f"{sys.executable} -m handlens"
