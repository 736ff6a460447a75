"""The commands and their options."""

from argparse import (
    ArgumentParser,
    ArgumentTypeError,
    BooleanOptionalAction,
    Namespace,
    RawDescriptionHelpFormatter,
)
from collections.abc import Callable
from typing import Any, NoReturn

from tsdisc import __version__

OVERVIEW = """\
Find the levels of a noisy series, and when it was at each.

other commands, each with its own --help:
  tsdisc segment FILE        find where its behaviour changes
  tsdisc apply MODEL FILE    label a file with the levels of a saved model
  tsdisc stream MODEL        label standard input, line by line
  tsdisc compare FILE        the methods side by side"""
SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}


class Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"tsdisc: error: {message}\nSee {self.prog} --help.\n")


def parse_arguments(arguments: list[str]) -> Namespace:
    is_named = bool(arguments) and arguments[0] in COMMANDS
    command = arguments[0] if is_named else "discretize"
    operands, description, add_options = COMMANDS[command]
    parser = Parser(
        prog="tsdisc" + f" {command}" * is_named,
        usage=f"%(prog)s {operands} [options]",
        description=description,
        formatter_class=RawDescriptionHelpFormatter,
    )
    parser.set_defaults(command=command, model=None, labels=None, intervals=None, save_model=None)
    parser.add_argument("--version", action="version", version=f"tsdisc {__version__}")
    if "MODEL" in operands:
        parser.add_argument("model", metavar="MODEL", help="a file written by --save-model")
    add_options(parser)
    if "FILE" in operands:
        _add_input(parser)
    return parser.parse_args(arguments[is_named:])


def _add_discretize(parser: Parser) -> None:
    add = parser.add_argument_group("fitting").add_argument
    add("--levels", type=_count, metavar="N", help="the number of levels (default: found)")
    add(
        "--method",
        default="auto",
        metavar="NAME",
        help="auto (default), hmm, variational, hybrid, equal_width, equal_frequency, kmeans, "
        "mixture, single_link, mdl, persist or sax",
    )
    _add_durations(add)
    add("--topology", choices=["cyclic", "left_right"], help="the order that levels come in")
    add("--smooth", metavar="NAME", help="mean, median, savgol, paa or tree, applied first")
    add("--names", type=_list, metavar="A,B", help="a name for each level, lowest first")
    add("--separate", action="store_true", help="with --by: each series has levels of its own")
    _add_jobs(add)
    _add_outputs(parser)("--save-model", metavar="PATH", help="the model, for apply and stream")


def _add_segment(parser: Parser) -> None:
    add = parser.add_argument_group("fitting").add_argument
    add("--segments", type=_count, metavar="N", help="the number of segments (default: found)")
    methods = "optimal (default), tree, smerg, stmerg, gmerg, optmerg or saxmerg"
    add("--method", default="optimal", metavar="NAME", help=methods)
    costs = "auto (default), mean, gaussian, linear or robust"
    add("--cost", default="auto", metavar="NAME", help=costs)
    add("--penalty", type=float, metavar="X", help="the price of a break, in units of the cost")
    _add_durations(add)
    _add_outputs(parser)


def _add_compare(parser: Parser) -> None:
    add = parser.add_argument_group("fitting").add_argument
    add("--levels", type=_count, metavar="N", help="for every method (default: as auto finds)")
    add("--methods", type=_list, metavar="A,B", help="the first is the reference (default: all)")
    _add_jobs(add)
    add = parser.add_argument_group("output").add_argument
    add("--labels", metavar="PATH", help="a column for each method: .csv, .parquet, .json or -")
    add("--plot", metavar="PATH", help="a panel for each method: .png, .svg or .pdf")


def _add_stream(parser: Parser) -> None:
    add = parser.add_argument
    add("--lag", type=_whole, default=0, metavar="N", help="wait for N more samples to be surer")
    add("--column", action="append", default=[], help="by name or position from 1; may be repeated")
    add("--separator", type=_separator, metavar="CHAR", help="a character, tab or space")
    add("--decimal", choices=[".", ","], metavar="CHAR", help=". or ,")


def _add_durations(add: Callable[..., Any]) -> None:
    add("--min-duration", type=_duration, metavar="D", help="the shortest run: samples, or like 2h")
    add("--max-gap", type=_duration, metavar="D", help="a longer gap ends an interval")


def _add_jobs(add: Callable[..., Any]) -> None:
    add("--jobs", type=_count, default=-1, metavar="N", help="threads for the fit (default: all)")


def _add_outputs(parser: Parser) -> Callable[..., Any]:
    add = parser.add_argument_group("output").add_argument
    formats = ".csv, .parquet, .json, or - for CSV alone on standard output"
    add("--labels", metavar="PATH", help=f"a row for each sample: {formats}")
    add("--intervals", metavar="PATH", help="a row for each interval, in the same formats")
    add("--plot", metavar="PATH", help="a picture: .png, .svg or .pdf")
    return add


def _add_input(parser: Parser) -> None:
    formats = "CSV, TSV, whitespace-separated text, Parquet or .npy; - is standard input"
    parser.add_argument("file", metavar="FILE", help=formats)
    columns = parser.add_argument_group("columns, by name or by position from 1")
    add, axis = columns.add_argument, columns.add_mutually_exclusive_group()
    add("--column", action="append", default=[], metavar="A,B", help="the data; may be repeated")
    axis.add_argument("--time", metavar="NAME", help="the axis: dates or numbers")
    axis.add_argument("--no-time", action="store_true", help="take the rows as evenly spaced")
    add("--by", metavar="NAME", help="a series for each value of this column")
    add("--sort", action="store_true", help="sort the rows along the axis")
    add = parser.add_argument_group("for a file that is ambiguous").add_argument
    add("--separator", type=_separator, metavar="CHAR", help="a character, tab or space")
    add("--decimal", choices=[".", ","], metavar="CHAR", help=". or ,")
    add("--date-format", metavar="FORMAT", help="like '%%d/%%m/%%Y %%H:%%M', serial or unix")
    add("--missing", action="append", default=[], metavar="TEXT", help="a code for no value")
    add("--skip", type=_whole, metavar="N", help="lines above the table")
    add("--header", action=BooleanOptionalAction, help="whether the first row holds names")
    add("--encoding", type=_encoding, metavar="NAME", help="if not UTF-8, UTF-16 or Windows-1252")


COMMANDS: dict[str, tuple[str, str, Callable[[Parser], object]]] = {
    "discretize": ("FILE", OVERVIEW, _add_discretize),
    "segment": ("FILE", "Find the stretches in which a series behaves alike.", _add_segment),
    "apply": ("MODEL FILE", "Label a file with the levels of a saved model.", _add_outputs),
    "stream": ("MODEL", "Write a label for each line of standard input as it comes.", _add_stream),
    "compare": ("FILE", "Run the methods side by side on one file.", _add_compare),
}


def _whole(text: str) -> int:
    if not text.isdecimal() or len(text) > 9:
        raise ArgumentTypeError(f"{text!r} is not a whole number below a billion")
    return int(text)


def _count(text: str) -> int:
    if not _whole(text):
        raise ArgumentTypeError("it must be at least 1")
    return int(text)


def _duration(text: str) -> float | str:
    try:
        return int(text) if text.isdecimal() else float(text)
    except ValueError:
        return text


def _list(text: str) -> list[str]:
    return [name.strip() for name in text.split(",")]


def _separator(text: str) -> str:
    character = SEPARATOR_NAMES.get(text, text)
    if len(character.encode(errors="replace")) != 1 or character in '"\r\n':
        raise ArgumentTypeError(f"{text!r} is not one plain character, tab or space")
    return character


def _encoding(text: str) -> str:
    try:
        "a".encode(text)
    except (LookupError, ValueError):
        raise ArgumentTypeError(f"{text!r} is not an encoding that Python knows") from None
    return text
