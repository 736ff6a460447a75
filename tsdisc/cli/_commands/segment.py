"""tsdisc segment FILE"""

from argparse import Namespace

from tsdisc._segment import segment
from tsdisc.cli._input import read_input
from tsdisc.cli._report import report
from tsdisc.cli._terminal import progress


def run(options: Namespace) -> None:
    recording = read_input(options)
    recording.check_numbers("segment")
    with progress("segmenting"):
        result = segment(
            recording.x,
            options.segments,
            method=options.method,
            cost=options.cost,
            penalty=options.penalty,
            min_duration=options.min_duration,
            max_gap=options.max_gap,
            **recording.keywords,
        )
    report(options, recording, result)
