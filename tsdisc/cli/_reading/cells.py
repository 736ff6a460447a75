"""What one cell looks like. These tests are loose: reading a whole column is strict."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from typing import Literal

Kind = Literal["number", "date", "text", "empty"]

NO_TEXT = ("", "na", "n/a", "nan", "null", "<na>", "#n/a")
NO_VALUE = (
    *NO_TEXT, "none", "nat", "-", "--", "?", ".",
    "#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!",
)  # fmt: skip
UNIT = r"[^\d\s.,;:|()+-][^\d\s,;|]{0,7}[23]?"
NUMBER = re.compile(
    rf"[-+(\u2212$€£]{{0,2}}(\d{{1,3}}([.,'\u2019\s]\d{{3}})+|\d+|(?=[.,]\d))(\.\d*|,\d+)?"
    rf"(e[-+\u2212]?\d+)?([-)]|\s?{UNIT})?|[-+]?inf(inity)?",
    re.IGNORECASE,
)
MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
DAY = (
    rf"\d{{1,4}}(?P<mark>[-/.])\d\d?(?P=mark)\d{{1,4}}|\d{{4}}[-/]\d\d"
    rf"|\d\d?[-/. ]{{0,2}}{MONTH}[-/ ]?\d{{2,4}}|{MONTH}[- ](\d\d?,? )?\d{{2,4}}"
)
CLOCK = r"\d+:\d\d(:\d\d)?(\.\d+)?( ?[ap]m)?( ?(z|utc|gmt|[a-z]{2,3}t|[-+]\d\d:?(\d\d)?))?"
DATE = re.compile(rf"([a-z]{{3,9}},? )?({DAY})(([T_ ]|, ){CLOCK}( \d{{4}})?)?|{CLOCK}", re.I)
LONGEST_VALUE = 400


def kind_of(cell: str) -> Kind:
    cell = unicodedata.normalize("NFKC", cell).strip()
    if cell.lower() in NO_VALUE:
        return "empty"
    if len(cell) > LONGEST_VALUE:
        return "text"
    return "date" if DATE.fullmatch(cell) else "number" if NUMBER.fullmatch(cell) else "text"


def is_value(cell: str) -> bool:
    return kind_of(cell) in ("number", "date")


def usual_kind(cells: Iterable[str]) -> Kind:
    """The commonest kind of the cells that are not empty. Numbers win a tie, then dates."""
    counts = Counter(map(kind_of, cells))
    kinds: tuple[Kind, ...] = ("number", "date", "text")
    kind = max(kinds, key=counts.__getitem__)
    return kind if counts[kind] else "empty"


def quoted(cell: object) -> str:
    """For a message: short, and with control characters spelled out."""
    text = str(cell)
    return repr(text if len(text) <= 60 else text[:57] + "...")
