"""tsdisc apply MODEL FILE"""

from argparse import Namespace

from tsdisc._discretize import SeparateDiscretizers
from tsdisc.cli._input import column_names, load_model, read_input
from tsdisc.cli._reading.table import listed
from tsdisc.cli._report import report
from tsdisc.cli._terminal import progress


def run(options: Namespace) -> None:
    model = load_model(options.model)
    getattr(model, "discretizer", model).set_params(n_jobs=-1)
    names = column_names(model)
    recording = read_input(options, expected=names)
    x, found = recording.x, recording.data.columns
    if {*found} != {*names}:
        goes_by_position = options.column or len(names) < 2 or not recording.has_names
        if len(found) != model.columns_.width or not goes_by_position:
            needed = listed(names) or f"{model.columns_.width} unnamed"
            raise ValueError(
                f"the model's columns are {needed}, but the file's are {listed(found)}; "
                "pass --column for each, in the model's order"
            )
        if model.columns_.is_table:
            x = recording.data.rename(dict(zip(found, model.columns_.names or found, strict=True)))
    if not model.columns_.symbols:
        recording.check_numbers("the model")
    if isinstance(model, SeparateDiscretizers) and options.by is None and len(model.models_) > 1:
        raise ValueError("the model has levels for each of several series; pass --by")
    with progress("labelling"):
        result = model.apply(x, **recording.keywords)
    report(options, recording, result)
