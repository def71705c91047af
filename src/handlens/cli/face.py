"""handlens face"""

import logging
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

import handlens
from handlens.cli import options
from handlens.cli.text import print_json, print_table, say
from handlens.support.words import counted, percent, quoted

if TYPE_CHECKING:
    from handlens.face.gallery import Gallery, Match

app = typer.Typer(
    name="face", no_args_is_help=True, help="Identify enrolled people, even from tiny pictures."
)
GalleryFile = Annotated[Path, Argument(metavar="GALLERY", help="A file of enrolled people.")]
Crops = Annotated[bool, Option("--crops", help="The pictures are face crops: search for no face.")]
NoCache = Annotated[
    bool, Option("--no-cache", help="Faces are never cached, so this changes nothing.")
]


@app.command()
def enroll(
    gallery: GalleryFile,
    data: Annotated[
        list[Path],
        Argument(
            metavar="DATA",
            help="A folder of people's folders, a zip or a table; with --name, photos.",
        ),
    ],
    name: Annotated[
        str | None, Option("--name", metavar="NAME", help="Whose photos these are.")
    ] = None,
    crops: Crops = False,
    no_pretrained: options.NoPretrained = False,
    as_json: options.AsJson = False,
    jobs: options.Jobs = None,
    no_cache: NoCache = False,
    weights: options.Weights = None,
) -> None:
    """Add people who have agreed to it."""
    enrolled = handlens.enroll(
        gallery,
        data[0] if len(data) == 1 else data,
        name=name,
        crops=crops,
        pretrained=not no_pretrained,
        jobs=jobs,
    )
    _show(gallery, enrolled, as_json, skipped=[*map(asdict, enrolled.skipped)])


@app.command()
def identify(
    gallery: GalleryFile,
    photos: options.Photos,
    candidates: Annotated[int, Option(metavar="N", help="How many people to suggest.")] = 3,
    crops: Crops = False,
    csv: Annotated[Path | None, Option(metavar="FILE", help="Also write the rows as CSV.")] = None,
    as_json: options.AsJson = False,
    jobs: options.Jobs = None,
    no_cache: NoCache = False,
    weights: options.Weights = None,
) -> None:
    """Suggest who each photo shows: a lead for a person to check, never proof."""
    from handlens.photos.find import require_photos
    from handlens.photos.outputs import check_output
    from handlens.photos.source import report_unreadable, unreadable_among

    if csv is not None:
        check_output(csv, [gallery, *photos])
    rows = handlens.load_gallery(gallery).identify(
        photos, candidates=candidates, crops=crops, jobs=jobs
    )
    require_photos(rows, photos)
    skipped = unreadable_among(rows)
    if csv is not None and len(skipped) < len(rows):
        rows.save_csv(csv)
    if as_json:
        print_json([asdict(row) for row in rows])
    else:
        lines = [[row.path, row.status, *_cells(row)] for row in rows]
        print_table(
            [["photo", "status", "best candidate", "confidence", "others, or why not"], *lines],
            left=[0, 1, 2, 4],
        )
        say("", "A match is a lead for a person to check, never proof.")
    report_unreadable(skipped, len(rows))


def _cells(row: Match) -> list[str]:
    if row.status == "ok":
        return [str(row.label), percent(row.confidence or 0), row.others]
    leads = ", ".join(candidate.name for candidate in row.candidates)
    return ["-", "-", f"{row.reason}; unconfirmed leads: {leads}" if leads else row.reason or ""]


@app.command("list")
def list_people(
    gallery: GalleryFile,
    page: Annotated[
        Path | None, Option(metavar="FILE.html", help="Write a page of the enrolled photos.")
    ] = None,
    as_json: options.AsJson = False,
) -> None:
    """Show who is enrolled."""
    from handlens.photos.outputs import check_output

    enrolled = handlens.load_gallery(gallery)
    if page is not None:
        check_output(page, [gallery])
        handlens.write_gallery_page(enrolled, page)
        logging.getLogger("handlens").info("Wrote %s.", page)
    if not as_json:
        people = sorted(enrolled.people.items())
        print_table([["name", "photos"], *([name, str(count)] for name, count in people)])
        say()
    _show(gallery, enrolled, as_json)


@app.command()
def remove(
    gallery: GalleryFile,
    name: Annotated[str, Argument(metavar="NAME")],
    photo: Annotated[
        str | None, Option(metavar="FILE|ID", help="Erase only this photo of theirs.")
    ] = None,
    as_json: options.AsJson = False,
    jobs: options.Jobs = None,
) -> None:
    """Erase a person, or one photo, from the gallery and from the cache."""
    _show(gallery, handlens.unenroll(gallery, name, photo=photo, jobs=jobs), as_json)


@app.command()
def rename(
    gallery: GalleryFile,
    name: Annotated[str, Argument(metavar="NAME")],
    new_name: Annotated[str, Argument(metavar="NEW_NAME")],
    as_json: options.AsJson = False,
) -> None:
    """Give a person another name."""
    _show(gallery, handlens.rename_person(gallery, name, new_name), as_json)


def _show(path: Path, gallery: Gallery, as_json: bool, **more: Any) -> None:
    from handlens.face.fitting import FEWEST_PEOPLE

    accepted = gallery.accepted
    if as_json:
        people = [{"name": name, "photos": count} for name, count in gallery.people.items()]
        about = {"people": people, "photos": [*map(asdict, gallery.photos)], "accepted": accepted}
        print_json({"gallery": str(path), **about, **more})
        return
    count = len(gallery.names)
    say(
        f"{path} holds {counted(len(gallery.crops), 'face picture')} of {count} "
        f"{'person' if count == 1 else 'people'}. It is biometric data: keep it private."
    )
    for name in gallery.names:
        if ids := [one.id for one in gallery.photos if one.name == name and one.questioned]:
            say(f"Questioned, as unlike the other photos of {name}: {quoted(ids)}.")
    if 0 < count < FEWEST_PEOPLE:
        say(
            f"No match is `ok` until {FEWEST_PEOPLE} people are enrolled: strangers cannot be "
            "told apart."
        )
    if accepted:
        say("", "Left-out photos of enrolled people that pass the bar for strangers, by face size:")
        print_table([list(accepted), [f"{share:.0%}" for share in accepted.values()]], left=[])
