"""A file as people save it reads like a clean one, or is refused with the cause."""

import io
import random
from datetime import datetime, timedelta

import numpy as np
import pandas as pd
import pytest

from tsdisc.cli._reading import files, table
from tsdisc.cli._reading.options import ReadOptions
from tsdisc.cli._reading.recording import read_recording

TIMES = [datetime(2024, 1, 9) + timedelta(hours=13 * k) for k in range(60)]
VALUES = np.round(np.random.default_rng(0).normal(500, 2000, 60), 2).tolist()


def text(separator=",", date="%Y-%m-%d %H:%M:%S", number=str, header=("time", "Temp °C")):
    rows = [(t.strftime(date), number(v)) for t, v in zip(TIMES, VALUES, strict=True)]
    return "".join(separator.join(row) + "\n" for row in [header] * bool(header) + rows)


def with_comma(value):
    return str(value).replace(".", ",")


def with_line(number, line, content=None):
    lines = (content or text()).splitlines()
    return "\n".join([*lines[: number - 1], line, *lines[number:]]) + "\n"


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        path = tmp_path / "file"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_recording(str(path), ReadOptions(**options))

    return read


def saved(write):
    write(buffer := io.BytesIO())
    return buffer.getvalue()


CLEAN = text()
FRAME = pd.DataFrame({"time": TIMES, "Temp °C": VALUES})
SAME_AS_CLEAN = {
    "clean": CLEAN,
    "semicolons": text(";"),
    "tabs": text("\t"),
    "bars": text("|"),
    "padded": text(" , ").replace("\n", " \n"),
    "quoted": FRAME.to_csv(index=False, quoting=1),
    "decimal comma": text(";", number=with_comma),
    "quoted decimal comma": text(number=lambda v: f'"{with_comma(v)}"'),
    "thousands": text("\t", number="{:,}".format),
    "german thousands": text(";", number=lambda v: with_comma(f"{v:_}").replace("_", ".")),
    "french thousands": text(";", number=lambda v: with_comma(f"{v:_}").replace("_", "\xa0")),
    "typeset minus": text(number=lambda v: str(v).replace("-", "\u2212")),
    "units in cells": text(number="{} °C".format),
    "currency": text(number="${}".format),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.strip(),
    "utf-8 with a mark": CLEAN.encode("utf-8-sig"),
    "utf-16": text("\t").encode("utf-16"),
    "windows-1252": CLEAN.encode("cp1252"),
    "titles": "Report, 2024\n\nStation,Oslo\nRate,10\n\n" + CLEAN,
    "padded title": "Report,\n,\n" + CLEAN,
    "comments": "# logger 7\n# " + CLEAN,
    "separator line": "sep=;\n" + text(";"),
    "units row": CLEAN.replace("\n", "\n,°C\n", 1),
    "dashes for units": CLEAN.replace("\n", "\n,-\n", 1),
    "group row": "When,Readings\n" + CLEAN,
    "empty rows": CLEAN.replace("\n", "\n\n  \n,\n", 5) + ",\n\n",
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "some trailing separators": CLEAN.replace("\n", ",,\n", 9),
    "totals": CLEAN + "Total,12345\n",
    "footer": CLEAN + "\nExported by the logger\n",
    "pandas index": FRAME.to_csv(),
    "R row names": FRAME.to_csv(index_label=False),
    "day first": text(date="%d/%m/%Y %H:%M"),
    "month first": text(date="%m/%d/%Y %I:%M:%S %p"),
    "dots": text(date="%d.%m.%y %H:%M"),
    "month name": text(date="%d %B %Y %H:%M"),
    "short month name": text(date="%d-%b-%y %H:%M"),
    "month name first": text(";", date="%b %d, %Y %H:%M"),
    "fractions": text(date="%Y/%m/%dT%H:%M:%S.%f"),
    "midnight left out": CLEAN.replace(" 00:00:00", ""),
    "day and clock": text(date="%d.%m.%Y,%H:%M", header=("time", "clock", "Temp °C")),
    "parquet": saved(FRAME.to_parquet),
    "parquet with an index": saved(FRAME.set_index("time").to_parquet),
}


@pytest.mark.parametrize("variant", SAME_AS_CLEAN)
def test_reads_like_the_clean_file(read, variant):
    found = read(SAME_AS_CLEAN[variant])
    assert found.data.to_dict(as_series=False) == {"Temp °C": VALUES}
    assert (found.axis.name, found.axis.to_list()) == ("time", TIMES)


@pytest.mark.parametrize(
    "content",
    [
        text(header=None),
        text(";", number=with_comma, header=None),
        text("   ", header=("#", "day", "clock", "T (K)")),
        text(" ", header=("time", "value")),
        text(" \t", date=" %Y-%m-%dT%H:%M", header=None),
        text(header=("time", "7")),
    ],
)
def test_other_headers(read, content):
    found = read(content)
    assert (found.x.to_list(), found.axis.to_list()) == (VALUES, TIMES)


@pytest.mark.parametrize(
    "content",
    [
        "\n".join(map(str, VALUES)),
        "power in kW\n" + "\n".join(map(with_comma, VALUES)),
        "\n".join(map(with_comma, VALUES)),
        "power, kW\n" + "\n".join(map(with_comma, VALUES)),
        "\n".join(f"{value} V" for value in VALUES),
        pd.Series(VALUES).to_csv(),
        saved(lambda file: np.savetxt(file, VALUES, header="power")),
        saved(lambda file: np.save(file, np.array(VALUES, ">f8"))),
    ],
    ids=range(8),
)
def test_one_column(read, content):
    assert read(content).x.to_list() == VALUES


@pytest.mark.parametrize("marker", ['""', "NaN", "n/a", "#DIV/0!", "-999"])
def test_a_missing_first_value_is_a_row(read, marker):
    found = read(f"power\n{marker}\n1.5\n2.5\n", missing=["-999"])
    assert found.x.fill_nan(None).to_list() == [None, 1.5, 2.5]


@pytest.mark.parametrize("name", ["t \uff08s\uff09", "Щит", "\u2212 µ", "温度"])
def test_utf_8_is_never_taken_for_another_encoding(read, name):
    assert read(f"{name}\n1\n2\n").x.name == name


def test_a_row_of_missing_values_is_a_row(read):
    found = read("a,b\n5,1\nNA,NA\n3,NA\n6,2\n")
    assert found.data.rows() == [(5, 1), (None, None), (3, None), (6, 2)]


def test_encoding_option(read):
    assert read("温度\n1\n2\n".encode("shift_jis"), encoding="shift_jis").x.name == "温度"


@pytest.mark.parametrize(
    ("content", "axis", "data"),
    [
        ("km,a,b\n0,5,1\n1.5,3,2\n4,6,1\n", "km", ["a", "b"]),
        ("depth,a\n9,5\n7,3\n1,6\n", "depth", ["a"]),
        ("x,a\n5,1\n3,2\n6,4\n", None, ["x", "a"]),
        ("a\n1\n2\n3\n", None, ["a"]),
        ("a,a,*,^a$\n5,1,1,1\n3,2,2,2\n6,4,4,4\n", None, ["a", "a_2", "*_3", "^a$_4"]),
        ("a,time\n5,1\n3,2\n6,4\n", "time", ["a"]),
        ("PK;seen\n0;wood\n1;wood\n2;none\n", "PK", ["seen"]),
        ("km;seen;remark\n0;a;\n1;a;ok\n2;b;\n3;b;\n", "km", ["seen"]),
        ("t;v\n1;1.120\n2;7.400\n3;1.053\n", "t", ["v"]),
        ("sky\nlight rain\nlight rain\nbright sun\n", None, ["sky"]),
        ("a,note,day\n5,x,2020-01-01\n3,x,2020-01-02\n", "day", ["a"]),
        ("on,a\n" + "0,5\n0,3\n" * 9 + "1,5\n1,3\n" * 9, None, ["on", "a"]),
    ],
)
def test_roles(read, content, axis, data):
    found = read(content)
    assert (getattr(found.axis, "name", None), found.data.columns) == (axis, data)


def test_columns_by_name_in_any_case_or_by_position(read):
    found = read("A,B,C,D\n1,2,x,?!\n3,1,y,4\n5,0,x,5\n", column=["a"], time="2", by="C")
    assert (found.x.name, found.axis.name, found.groups.name) == ("A", "B", "C")
    found = read("a;b;c,d\n5;1;7\n3;2;8\n", column=["c,d", "b,a"], separator=";")
    assert found.data.columns == ["c,d", "b", "a"]


@pytest.mark.parametrize(
    ("cells", "options", "expected"),
    [
        (["20231231", "20240101"], {}, [datetime(2023, 12, 31), datetime(2024, 1, 1)]),
        (["2023-12", "2024-01"], {}, [datetime(2023, 12, 1), datetime(2024, 1, 1)]),
        (["23:59:30", "00:00:30"], {}, [timedelta(seconds=s) for s in (86370, 86430)]),
        (["12:30 AM", "11:00 AM", "1:00 PM"], {}, [timedelta(hours=h) for h in (0.5, 11, 13)]),
        (["6:00", "21:00"], {}, [timedelta(hours=h) for h in (6, 21)]),
        (["45292.5"], {"date_format": "serial", "time": "t"}, [datetime(2024, 1, 1, 12)]),
        (["86400"], {"date_format": "unix", "time": "t"}, [datetime(1970, 1, 2)]),
        (["01/02/2024"], {"date_format": "%d/%m/%Y"}, [datetime(2024, 2, 1)]),
        (
            ["11/01/2024", "12/01/2024", "01/02/2024", "02/02/2024"],
            {},
            [datetime(2024, m, d) for m, d in [(1, 11), (1, 12), (2, 1), (2, 2)]],
        ),
    ],
)
def test_axes(read, cells, options, expected):
    assert (
        read("t,v\n" + "".join(f"{c},1.5\n" for c in cells), **options).axis.to_list() == expected
    )


@pytest.mark.parametrize("second", ["2024-10-27T02:40+02:00", "2024-10-27T02:10+01:00"])
def test_offsets(read, second):
    stamps = ["2024-10-27T02:30+02:00", second]
    found = read("t,v\n" + "".join(f"{stamp},1\n" for stamp in stamps)).axis.to_list()
    assert [t.timestamp() for t in found] == [datetime.fromisoformat(s).timestamp() for s in stamps]
    assert found[0].hour == (2 if second.endswith("+02:00") else 0)


def test_the_end_of_summer_time_is_in_order(read):
    clocks = ["02:30", "02:40", "02:50", "02:00", "02:10"]
    assert len(read("".join(f"2024-10-27 {clock},1.5\n" for clock in clocks)).axis) == 5


@pytest.mark.parametrize(
    ("row", "form"),
    [
        ("2020-01-0{} 10:00:00,500;1", "%Y-%m-%d %H:%M:%S,%3f"),
        ("Day {} of Jan 2020,1", "Day %d of %b %Y"),
    ],
)
def test_dates_that_are_not_known_do_not_mislead_the_separator(read, row, form):
    content = f"t{row[-2]}v\n" + "\n".join(map(row.format, range(1, 9)))
    assert read(content).x.to_list() == [1] * 8
    assert "--date-format" in read(content).notes[-1]
    assert read(content, date_format=form).axis.dt.day().to_list() == [*range(1, 9)]


def test_sort(read):
    found = read("day,v\n2020-01-03,3\n2020-01-01,1\n2020-01-02,2\n", sort=True)
    assert found.x.to_list() == [1, 2, 3]


def test_another_column_settles_the_decimal_mark(read):
    assert read("a;b\n1,250;0,5\n1,125;2\n2,5e0;1\n").data["a"].to_list() == [1.25, 1.125, 2.5]
    assert read("a;b\n1.250;0,5\n1.125;2\n1.300;1\n").data["a"].to_list() == [1250, 1125, 1300]


@pytest.mark.parametrize("day", ["13.01.2024", "2024-01-13"])
def test_thousands_that_first_come_late(read, day):
    found = read("d;v\n" + f"{day};999,5\n" * 500 + f"{day};1.234\n")
    assert found.x[-2:].to_list() == [999.5, 1234]


def test_whatever_is_skipped_is_said(read):
    notes = read("Title\n" + CLEAN.replace("\n", "\n\n", 3) + "Total,5\n").notes
    assert [note.split()[1:3] for note in notes[:3]] == [
        ["1", "line"],
        ["2", "empty"],
        ["line", "66"],
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "it is empty"),
        ("time,value\n", "no rows"),
        ("d,v\n01/02/2024,1\n02/02/2024,2\n", r"line 2.*ambiguous.*'%d/%m/%Y'.*'%m/%d/%Y'"),
        ("d,v\n13/01/2024,1\n14/01/2024,2\n01/15/2024,2\n", "line 4: '01/15/2024'.*not a date"),
        ("t;v\n1;1,234\n2;5,678\n", "line 2: '1,234'.*--decimal"),
        ("t;v\n1;1.120\n2;740\n3;1.053\n", "line 2: '1.120'.*--decimal"),
        ("km,flow\n1,\n2,\n3,\n", "no column of numbers"),
        ("3,25\n1,75\n4,5\n2,5\n", "two columns or one number.*--separator"),
        (with_line(2, "2024-01-09,about 1.5"), "line 2: 'about 1.5'.*not a number"),
        ("power\nabout 1.5\n2.5\n3.5\n", "line 2: 'about 1.5'"),
        ("PK,seen\n,wood\n1,wood\n2,no\n3,no\n", "line 2: the empty cell.*no time"),
        ("v\n1 kW\n2 kW\n900 W\n", "line 4: '900 W'"),
        (with_line(9, "2024-01-12 19:00:00,inf"), "line 9.*infinite"),
        (with_line(9, "2024-01-12 19:00:00,1,5"), "line 9 has 3 cells"),
        (with_line(9, '2024-01-12 19:00:00,"1'), "line 9 has a quote"),
        ('t,v,n\n1,2,"a\n2,3,b\n3,4,c"\n4,5,d\n5,6,e\n', "line 2 has a quote.*swallows"),
        (CLEAN + '2025-01-01 00:00:00,"', "line 62"),
        (with_line(9, "2024-02-30 10:00:00,1"), "line 9.*not a date"),
        ("\n\n" + with_line(9, "2023-01-01 10:00:00,1"), "line 11.*out of order.*--sort"),
        ("x,v\n" + "".join(f"{k % 99},1\n" for k in range(198)), "line 101.*out of order.*--by"),
        ("a,b\nx,u\nx,v\ny,u\ny,v\n", "--column"),
        ("word\n" + "\n".join("abcdefgh"), "neither numbers nor categories"),
        (CLEAN.encode("utf-16-le"), "--encoding"),
        (b"PK\x03\x04" + bytes(20), "spreadsheet"),
        (b"PAR1" + bytes(20), "damaged Parquet"),
        (saved(lambda file: np.save(file, np.zeros((2, 2, 2)))), "shape"),
        (saved(lambda file: np.save(file, np.array([{}]))), "not a plain .npy"),
        ("1," * 20_000, "limit of 10,000"),
        ("1" * 2_000_000, "first line is above the limit"),
    ],
    ids=lambda value: ascii(value[:24]),
)
def test_refusals(read, content, message):
    with pytest.raises(ValueError, match=message):
        read(content)


def test_limits(read, monkeypatch):
    monkeypatch.setattr(table, "MOST_CELLS", 100)
    for content in (CLEAN, SAME_AS_CLEAN["parquet"]):
        with pytest.raises(ValueError, match="120 cells, above the limit"):
            read(content)
    monkeypatch.setattr(files, "MOST_BYTES", 100)
    with pytest.raises(ValueError, match=r"above the limit of .* GiB"):
        read(CLEAN)


PIECES = [*',;\t "\n\r\0.-:/#%e', "\n\n", "NaN", "inf", "1e999", "99999999999999999999", "é", "²"]
PIECES += ["2024-13-45", "12:00", "Total", "+01:00", " PM", "\ufeff", "\u0663", "\x1f", "^a$", "*"]


def mutated(rng):
    content = rng.choice([*SAME_AS_CLEAN.values(), saved(lambda f: np.save(f, VALUES))])
    content = bytearray(content.encode() if isinstance(content, str) else content)
    if rng.random() < 0.5 and not content.startswith(b"PAR1"):
        del content[rng.randrange(200) :]
    for _ in range(rng.choice([1, 2, 5, 40])):
        at = rng.randrange(min(len(content), rng.choice([60, 10**6])) + 1)
        piece = rng.choice([b"", rng.randbytes(1), *(rng.choice(PIECES).encode() for _ in "12")])
        content[at : at + rng.choice([0, 1, 1, 12])] = piece
    return bytes(content)


def test_any_bytes_give_a_recording_or_a_message(read, tmp_path):
    rng, messages = random.Random(0), []
    for _ in range(300):
        try:
            assert len(read(mutated(rng)).data) > 0
        except ValueError as error:
            messages.append(str(error))
    assert 50 < len(messages) < 280
    assert all(message.startswith(str(tmp_path)) for message in messages)
