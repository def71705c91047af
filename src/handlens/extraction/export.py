"""A feature table as a CSV, Parquet or npz file."""

import importlib.util
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

import numpy as np

from handlens.catalog import FEATURE_SETS
from handlens.extraction.extract import extract
from handlens.extraction.workers import Reading
from handlens.photos.dataset import read_dataset
from handlens.photos.outputs import check_output, output_file
from handlens.photos.source import Skipped, report_unreadable
from handlens.photos.tabular import Tabular
from handlens.support.errors import HandlensError, UsageError, missing_extra
from handlens.support.public import public, require
from handlens.support.spreadsheet import write_csv
from handlens.support.typed import Floats, PathLike


@dataclass(frozen=True, eq=False)
class LabelledFeatures(Tabular):
    """`values` has a row for each of `paths` and `labels`, and a column for each of `names`."""

    paths: list[str]
    labels: list[str]
    names: list[str]
    values: Floats
    skipped: list[Skipped]

    @public
    def save(self, path: PathLike) -> None:
        """Write the table as a file.

        Parameters
        ----------
        path : path
            Its name ends in .csv, .parquet or .npz.

        Returns
        -------
        None

        Examples
        --------
        >>> handlens.features("photos", "lbp").save("lbp.npz")
        """
        target = Path(path)
        check_table_output(target)
        with output_file(target) as stream:
            _WRITERS[target.suffix.lower()](self, stream)

    def _table(self) -> Iterator[Sequence[object]]:
        yield ["path", "label", *self.names]
        for path, label, values in zip(self.paths, self.labels, self.values, strict=True):
            yield [path, label, *values.tolist()]


@public
def features(
    data: PathLike,
    sets: str | Sequence[str],
    *,
    scheduler: str | None = None,
    jobs: int | None = None,
    cache: bool = True,
    progress: bool = True,
) -> LabelledFeatures:
    """Measure every photo. Those in a folder without classes have empty labels.

    Parameters
    ----------
    sets : str or sequence of str
        From "colour", "glcm", "lbp", "hog", "gabor", "wavelet", "shape", "embedding", "leaf-26" and
        "grain-56".

    Returns
    -------
    LabelledFeatures

    Examples
    --------
    >>> handlens.features("photos", ["grain-56"]).values.shape
    (36, 56)
    """
    require(sets, (str, Sequence), "the names of feature sets")
    names = [name.strip() for name in sets.split(",")] if isinstance(sets, str) else sets
    steps = [step for name in dict.fromkeys(names or [""]) for step in FEATURE_SETS.named(name)]
    dataset = read_dataset(data, need_labels=False)
    photos = [sample.photo for sample in dataset.samples]
    table = extract(photos, steps, Reading(jobs, cache, progress, scheduler), dtype="float64")
    report_unreadable(table.skipped, len(dataset.samples), dataset.skipped)
    samples = [dataset.samples[index] for index in table.kept]
    return LabelledFeatures(
        [sample.photo.path for sample in samples],
        [sample.label for sample in samples],
        table.columns.names,
        table.values,
        dataset.skipped + table.skipped,
    )


def check_table_output(path: Path, inputs: Sequence[Path] = ()) -> None:
    if path.suffix.lower() not in _WRITERS:
        raise UsageError(f"the output's name must end in {', '.join(_WRITERS)}, unlike {path}")
    if path.suffix.lower() == ".parquet" and importlib.util.find_spec("pyarrow") is None:
        raise HandlensError(missing_extra("a Parquet file", "parquet"))
    check_output(path, inputs)


def _write_csv(table: LabelledFeatures, stream: BinaryIO) -> None:
    write_csv(stream, table._table())


def _write_parquet(table: LabelledFeatures, stream: BinaryIO) -> None:
    import pyarrow
    import pyarrow.parquet

    texts = [
        [text.encode(errors="backslashreplace").decode() for text in column]
        for column in (table.paths, table.labels)
    ]
    columns = pyarrow.table([*texts, *table.values.T], names=["path", "label", *table.names])
    pyarrow.parquet.write_table(columns, stream, use_dictionary=["label"])


def _write_npz(table: LabelledFeatures, stream: BinaryIO) -> None:
    np.savez(stream, path=table.paths, label=table.labels, names=table.names, values=table.values)


_WRITERS = {".csv": _write_csv, ".parquet": _write_parquet, ".npz": _write_npz}
