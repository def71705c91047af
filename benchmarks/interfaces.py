"""Every command, the Python calls and the web API, on drawn inputs that nothing was tuned to.

python -m benchmarks.interfaces [commands] [calls] [COMMAND...]
"""

import os
import shutil
import statistics
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import cycle
from pathlib import Path

import numpy as np
from PIL import Image

import handlens
from benchmarks.harness import HANDLENS, header, row, run
from benchmarks.scale import draw
from tests.face.drawing import write_people
from tests.grain.drawing import drawn_tray
from tests.leaf.drawing import draw_leaf, photograph, write_marked
from tests.ortho.drawing import cast, save_shot
from tests.web.serving import bare, client_of, serving, zip_of

_ONLY = set(sys.argv[1:]) - {"commands", "calls"}


def make_inputs(folder, scale):
    """Return each kind of input at one of two scales: 1 or 10."""
    draw(folder / "photos", 60 * scale, 3)
    write_people(folder / "people", range(5 * scale), 4)
    size = (800, 600) if scale == 1 else (4000, 3000)
    for number in range(1 if scale == 1 else 20):
        pictures = {
            "leaves": photograph([draw_leaf(0.1, "spots", number)], "spots", "white", number),
            "trays": drawn_tray(30 * scale, 3 * scale, number),
            "card": cast("upper", number),
        }
        for name, picture in pictures.items():
            save_shot(
                folder / f"{name}/{number}.jpg",
                np.asarray(Image.fromarray(picture).resize(size)),
                number,
            )
    for number in range(6 if scale == 1 else 24):
        write_marked(folder / "marked", number)
    return folder


def commands_on(folder):
    photos, model, gallery = folder / "photos", folder / "m.lens", folder / "g"
    one = min((folder / "leaves").iterdir())
    return {
        "`train`": ["train", photos, "-o", model],
        "`train --report`": ["train", photos, "-o", model, "--report", folder / "r.html"],
        "`predict`": ["predict", model, photos],
        "`evaluate`": ["evaluate", model, photos],
        "`explain`": ["explain", model, one, "-o", folder / "why.html"],
        "`train -o .onnx`": ["train", photos, "-o", folder / "m.onnx"],
        "`suggest`": ["suggest", photos],
        "`audit`": ["audit", photos],
        "`compare`": ["compare", photos],
        "`features --set glcm,lbp`": [
            "features",
            photos,
            "--set",
            "glcm,lbp",
            "-o",
            folder / "f.csv",
        ],
        "`teach`": ["teach", folder / "marked", "-o", folder / "o.lens"],
        "`leaf -o`": ["leaf", folder / "leaves", "-o", folder / "out/leaf"],
        "`grain -o`": ["grain", folder / "trays", "-o", folder / "out/grain"],
        "`ortho`": ["ortho", folder / "card", "-o", folder / "out/ortho"],
        "`face enroll`": ["face", "enroll", gallery, folder / "people"],
        "`face identify`": ["face", "identify", gallery, folder / "people"],
        "`face list`": ["face", "list", gallery],
    }


def commands(small, large):
    header(
        "seconds", "first after install", "small, cold", "small, warm", "large, cold", "large, warm"
    )
    cache = Path(os.environ["HANDLENS_CACHE_DIR"])
    for name in commands_on(small):
        if _ONLY and name.strip("`").split()[0] not in _ONLY:
            continue
        times = []
        for folder, is_first in ((small, True), (small, False), (large, False)):
            for path in cache.glob("features.*"):
                path.unlink()
            if "enroll" in name:
                (folder / "g").unlink(missing_ok=True)
            shutil.rmtree(folder / "out", ignore_errors=True)
            with tempfile.TemporaryDirectory() as empty:
                fresh = (
                    [
                        "env",
                        f"NUMBA_CACHE_DIR={empty}",
                        f"HANDLENS_CACHE_DIR={empty}",
                    ]
                    if is_first
                    else []
                )
                times += [
                    run([*fresh, *HANDLENS, *commands_on(folder)[name]]).seconds
                    for _ in range(1 if is_first else 2)
                ]
        row(name, *(f"{seconds:.1f}" for seconds in times))
    for name in ("--help", "demo"):
        with tempfile.TemporaryDirectory() as empty:
            row(
                f"`{name}`",
                "",
                f"{run(['env', '-C', empty, *HANDLENS, name]).seconds:.1f}",
                "",
                "",
                "",
            )


def medians(functions, rounds):
    """Call the functions in turn, so that both meet the same load."""
    times = []
    for function in functions * (rounds + 1):
        start = time.perf_counter()
        function()
        times.append(time.perf_counter() - start)
    return [statistics.median(times[at :: len(functions)][1:]) for at in range(len(functions))]


def megabytes(process):
    return (
        int(Path(f"/proc/{process.pid}/statm").read_text().split()[1])
        * os.sysconf("SC_PAGE_SIZE")
        / 2**20
    )


def calls(small, large):
    header("warm, ms", "Python", "web API", "ratio")
    with (
        serving("--folder", small / "home") as (link, process),
        client_of(link, "api/projects") as web,
    ):

        def project(kind, folder=None):
            wanted = {"name": kind, "kind": kind}
            project_id = web.post(f"{bare(link)}api/projects", json=wanted).json()["id"]
            if folder:
                web.post(
                    f"{project_id}/photos",
                    files={"files": ("a.zip", zip_of(folder))},
                    data={"by_folder": kind == "classifier"},
                ).raise_for_status()
            return project_id

        def job(project_id, path, **request):
            web.post(f"{project_id}/{path}", **request or {"json": {}}).raise_for_status()
            while (state := web.get(f"{project_id}/job").json())["running"]:
                time.sleep(0.02)
            assert not state["error"], state

        def compare(name, rounds, *functions):
            assert functions[1]() in (None, 200)
            here, there = medians([*functions], rounds)
            row(name, f"{1000 * here:,.0f}", f"{1000 * there:,.0f}", f"{there / here:.2f}")

        def ask(project_id, path, photo):
            return web.post(f"{project_id}/{path}", files={"files": photo.read_bytes()}).status_code

        mine, model = project("classifier", small / "photos"), handlens.train(small / "photos")
        compare(
            "train again, 60 photos",
            3,
            lambda: handlens.train(small / "photos"),
            lambda: job(mine, "train"),
        )
        tiny, huge = sorted(small.glob("photos/*/*")), sorted(large.glob("leaves/*"))
        for name, photos in (("160 x 160", tiny), ("12 MP", huge)):
            # In turn, because the network's answers for the last few pictures are remembered.
            here, there = cycle(photos), cycle(photos)
            compare(
                f"predict one photo, {name}",
                40,
                lambda photos=here: model.predict(next(photos), cache=False),
                lambda photos=there: ask(mine, "predict", next(photos)),
            )
        for kind, path, survey in (
            ("leaf", "leaves", handlens.survey_leaves),
            ("grain", "grains", handlens.survey_grains),
        ):
            folder = small / {"leaf": "leaves", "grain": "trays"}[kind]
            project_id = project(kind, folder)
            compare(
                f"{path}, one photo (the API adds the files)",
                5,
                partial(survey, folder),
                partial(job, project_id, path),
            )
        faces, gallery = project("face"), handlens.enroll(small / "g", small / "people")
        job(faces, "people", files={"files": ("a.zip", zip_of(small / "people"))})
        face = min(small.glob("people/*/*"))
        compare(
            "identify one face",
            40,
            partial(gallery.identify, face),
            partial(ask, faces, "identify", face),
        )
        header("16 clients, 12 MP and small photos mixed", "errors", "server's MB")
        for done in range(160, 641, 160):
            tasks = ThreadPoolExecutor(16).map(
                partial(ask, mine, "predict"), (tiny[:20] + huge) * 4
            )
            row(
                f"after {done} requests",
                sum(task != 200 for task in tasks),
                f"{megabytes(process):.0f}",
            )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["HANDLENS_CACHE_DIR"] = str(Path(scratch, "cache"))
        inputs = [
            make_inputs(Path(scratch, name), scale) for name, scale in (("small", 1), ("large", 10))
        ]
        for part in (commands, calls):
            if part.__name__ in sys.argv or len(sys.argv) == 1:
                part(*inputs)
