"""A small table with a headline, as text and as HTML."""

import html
import math
from typing import Any

import numpy as np

from tsdisc._series import Series
from tsdisc._series.frames import as_pandas, flat_columns
from tsdisc._series.stamps import on_wall_clock
from tsdisc._text import duration_text, number_texts, one_line
from tsdisc._typing import Array

MOST_ROWS = 20
MOST_COLUMNS = 12
ABSENT = "..."


class Summary:
    """Prints as a table. `summary["share"]` is a column, and `table` the structured array."""

    def __init__(self, headline: str, table: Array, notes: list[str], series: Series) -> None:
        self.headline, self.table, self.notes, self._series = headline, table, notes, series

    def __getitem__(self, field: Any) -> Any:
        return self.table[field]

    def __len__(self) -> int:
        return len(self.table)

    def to_pandas(self) -> Any:
        return as_pandas(flat_columns(self.table, self._series), self._series)

    def __repr__(self) -> str:
        rows = self._cells()
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines = ["  ".join(map(str.rjust, row, widths)) for row in rows]
        notes = [one_line("; ".join(self.notes))] * bool(self.notes)
        return "\n".join([one_line(self.headline), *lines, *notes])

    def _repr_html_(self) -> str:
        def element(tag: str, text: str) -> str:
            return f"<{tag}>{html.escape(text)}</{tag}>"

        head, *body = (
            "<tr>" + "".join(element("td" if i else "th", cell) for cell in row) + "</tr>"
            for i, row in enumerate(self._cells())
        )
        # The classes keep a notebook from reading $...$ as mathematics.
        return (
            f'<div class="tex2jax_ignore mathjax_ignore">{element("p", self.headline)}'
            f"<table><thead>{head}</thead><tbody>{''.join(body)}</tbody></table>"
            f"{element('p', '; '.join(self.notes)) * bool(self.notes)}</div>"
        )

    def _cells(self) -> list[list[str]]:
        """The header and the rows, with the middle of a long or wide table left out."""
        table, half = self.table, MOST_ROWS // 2
        shown = table if len(table) <= MOST_ROWS else table[np.r_[:half, -half:0]]
        columns = [
            [one_line(name), *self._texts(name, column)]
            for name, column in flat_columns(shown, self._series).items()
        ]
        if len(columns) > MOST_COLUMNS:
            columns[MOST_COLUMNS - 5 : -4] = [[ABSENT] * len(columns[0])]
        rows = list(map(list, zip(*columns, strict=True)))
        if len(shown) < len(table):
            rows.insert(1 + half, [ABSENT] * len(columns))
        return rows

    def _texts(self, name: Any, column: Array) -> list[str]:
        if column.dtype.kind == "m":
            return list(map(duration_text, (column / np.timedelta64(1, "s")).tolist()))
        if column.dtype.kind == "M":
            return self._date_texts(column)
        if name == "share" and column.dtype.kind == "f":
            return ["-" if math.isnan(share) else f"{share:.1%}" for share in column]
        if column.dtype.kind == "f" or {*map(type, column.tolist())} == {float}:
            return number_texts(column.astype(np.float64))
        return list(map(one_line, column.tolist()))

    def _date_texts(self, dates: Array) -> list[str]:
        if self._series.zone is not None:
            dates = on_wall_clock(dates, self._series.zone)
        units = (unit for unit in ("D", "m", "s") if (dates.astype(f"M8[{unit}]") == dates).all())
        texts = np.datetime_as_string(dates.astype(f"M8[{next(units, 'ms')}]"))
        return [text.replace("T", " ") for text in texts.tolist()]
