"""tsdisc FILE"""

from argparse import Namespace
from functools import partial

from tsdisc._discretize import discretize
from tsdisc._storage import save
from tsdisc.cli._input import read_input
from tsdisc.cli._report import report
from tsdisc.cli._terminal import progress


def run(options: Namespace) -> None:
    recording = read_input(options)
    if options.method != "auto":
        recording.check_numbers("any --method but auto")
    with progress("fitting"):
        result = discretize(
            recording.x,
            options.levels,
            method=options.method,
            min_duration=options.min_duration,
            max_gap=options.max_gap,
            topology=options.topology,
            smooth=options.smooth,
            names=options.names,
            shared=not options.separate,
            n_jobs=options.jobs,
            **recording.keywords,
        )
    if recording.has_names:  # so that `apply` and `stream` can find even a single column again
        vars(result.model)["feature_names_in_"] = recording.data.columns
    report(options, recording, result, save_model=partial(save, result.model))
