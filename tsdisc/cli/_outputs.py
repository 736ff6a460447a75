"""Files are checked before the work starts, and replaced only once all of them are written."""

import os
import sys
from argparse import Namespace
from collections.abc import Callable, Mapping
from contextlib import ExitStack, suppress
from pathlib import Path

import polars as pl

from tsdisc._files import replacing
from tsdisc._optional import require
from tsdisc.cli._reading.table import evaluate
from tsdisc.cli._terminal import progress

TABLES = (".csv", ".parquet", ".json")
SUFFIXES = {
    "labels": TABLES,
    "intervals": TABLES,
    "plot": (".png", ".svg", ".pdf"),
    "save_model": (),
}
ROWS_WRITTEN_AT_ONCE = 1 << 18
FORMULA = r"^(\s*[-=+@]|[\t\r])"

Writer = Callable[[Path], object]


def check_outputs(options: Namespace) -> None:
    taken = {_identity(options.file, 0): "the input"}
    if options.model:
        taken[_identity(options.model, None)] = "the model"
    for name, suffixes in SUFFIXES.items():
        if (path := getattr(options, name)) is None:
            continue
        option = "--" + name.replace("_", "-")
        if path == "-" and suffixes != TABLES:
            raise ValueError(f"{option} needs the name of a file")
        identity = path if path == "-" else _identity(path, None)
        if identity in taken:
            raise ValueError(f"{option} {path} would overwrite {taken[identity]}")
        taken[identity] = f"the output of {option}"
        if path == "-":
            continue
        if suffixes and Path(path).suffix.lower() not in suffixes:
            raise ValueError(f"{option} {path}: the name must end in {' or '.join(suffixes)}")
        if not (folder := Path(path).resolve().parent).is_dir():
            raise ValueError(f"{option} {path}: the folder {folder} does not exist")
        if not os.access(folder, os.W_OK) or (
            os.path.exists(path) and not os.access(path, os.W_OK)
        ):
            raise ValueError(f"{option} {path}: there is no permission to write it")
    if options.plot:
        require("matplotlib", "cli").use("agg")


def _identity(path: str, descriptor: int | None) -> object:
    """The same for every name of one file."""
    with suppress(OSError):
        status = os.stat(path if path != "-" or descriptor is None else descriptor)
        return status.st_dev, status.st_ino
    return os.path.normcase(os.path.realpath(path))


def write_outputs(
    options: Namespace, tables: Mapping[str, Callable[[], pl.DataFrame]], **others: Writer
) -> bool:
    """Those that the options ask for. Returns whether standard output is still free."""
    paths = {name: path for name in [*tables, *others] if (path := getattr(options, name))}
    files = {name: path for name, path in paths.items() if path != "-"}
    with progress("writing", len(files)) as advance, ExitStack() as drafts:
        for name, path in files.items():
            draft = drafts.enter_context(replacing(path))
            if name in tables:
                _write_table(tables[name](), draft, Path(path).suffix.lower())
            else:
                others[name](draft)
            advance()
    for name in paths.keys() - files.keys():
        table = _for_csv(tables[name]())
        for start in range(0, len(table) or 1, ROWS_WRITTEN_AT_ONCE):
            rows = table.slice(start, ROWS_WRITTEN_AT_ONCE)
            sys.stdout.buffer.write(rows.write_csv(include_header=not start).encode())
    return len(files) == len(paths)


def _write_table(table: pl.DataFrame, path: Path, suffix: str) -> None:
    with path.open("wb") as file:
        if suffix == ".parquet":
            table.write_parquet(file)
        elif suffix == ".json":
            _times_as_text(table).write_json(file)
        else:
            _for_csv(table).write_csv(file)


def _times_as_text(table: pl.DataFrame) -> pl.DataFrame:
    """Dates in ISO 8601, and durations in seconds."""
    for column in table:
        if column.dtype == pl.Duration:
            table = table.with_columns(column.dt.total_seconds(fractional=True))
        elif column.dtype == pl.Datetime:
            table = table.with_columns(
                evaluate(column, pl.first().dt.to_string(_stamp_format(column)))
            )
    return table


def _stamp_format(stamps: pl.Series) -> str:
    """As short as will lose nothing."""
    zone = "%:z" * bool(getattr(stamps.dtype, "time_zone", None))
    if not zone and (stamps.dt.time().to_physical() == 0).all():
        return "%Y-%m-%d"
    return "%Y-%m-%d %H:%M:%S" + "%.f" * bool(stamps.dt.nanosecond().max()) + zone


def _for_csv(table: pl.DataFrame) -> pl.DataFrame:
    """A spreadsheet would run text that starts like a formula, unless a ' comes first."""
    texts = [_defused(column) for column in table if column.dtype == pl.String]
    table = _times_as_text(table.with_columns(texts))
    table.columns = _defused(pl.Series(table.columns)).to_list()
    return table


def _defused(texts: pl.Series) -> pl.Series:
    """A plain number with a sign is harmless."""
    risky = texts.str.contains(FORMULA) & ~texts.str.contains(r"^[-+]\d+(\.\d+)?$")
    return ("'" + texts).zip_with(risky, texts).alias(texts.name) if risky.any() else texts
