"""A column of text to categories, or to the keys of several series."""

import unicodedata

import polars as pl

from tsdisc.cli._reading.cells import NO_TEXT, quoted
from tsdisc.cli._reading.options import ReadOptions
from tsdisc.cli._reading.table import Table, blanked, first_true, listed

MOST_CATEGORIES = 1000


def read_categories(table: Table, name: str, options: ReadOptions) -> pl.Series:
    labels = _text(table, name, [*NO_TEXT, *options.missing])
    distinct = labels.drop_nulls().unique(maintain_order=True)
    if len(distinct) > min(MOST_CATEGORIES, max(2, 0.9 * len(labels))):
        raise ValueError(
            f"the column {quoted(name)} holds {len(distinct):,} different texts, such as "
            f"{quoted(distinct[-1])}, so it is neither numbers nor categories; "
            "pass --separator or --column"
        )
    spellings: dict[str, str] = {}
    for label in distinct:
        plain = unicodedata.normalize("NFKC", label).casefold().rstrip(".")
        if (other := spellings.setdefault(plain, label)) != label:
            table.notes.append(f"{listed([other, label])} count as different categories")
    return labels


def read_groups(table: Table, name: str) -> pl.Series:
    groups = _text(table, name, [""])
    if (row := first_true(groups.is_null())) is not None:
        raise table.refusal(row, name, "puts the row in no series; mend it")
    return groups


def _text(table: Table, name: str, markers: list[str]) -> pl.Series:
    return blanked(table.frame[name].cast(pl.String), markers).str.normalize("NFC")
