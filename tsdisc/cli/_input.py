"""The file and the model that a command was given."""

from argparse import Namespace
from collections.abc import Sequence
from dataclasses import fields
from typing import Any

from tsdisc._discretize import Discretizer, SeparateDiscretizers
from tsdisc._storage import load
from tsdisc.cli._outputs import check_outputs
from tsdisc.cli._reading.options import ReadOptions
from tsdisc.cli._reading.recording import Recording, read_recording
from tsdisc.cli._terminal import note, progress


def read_input(options: Namespace, expected: Sequence[str] = ()) -> Recording:
    """Says which columns it took. A bad output path is refused first, before any long work."""
    check_outputs(options)
    known: dict[str, Any] = vars(options) | {"expected": expected}
    how = ReadOptions(**{field.name: known[field.name] for field in fields(ReadOptions)})
    with progress("reading"):
        recording = read_recording(options.file, how)
    for text in recording.notes:
        note(text)
    return recording


def load_model(path: str) -> Discretizer | SeparateDiscretizers:
    model = load(path)
    if not isinstance(model, Discretizer | SeparateDiscretizers):
        raise ValueError(
            f"{path} holds a {type(model).__name__}, not the model of a discretization"
        )
    return model


def column_names(model: Discretizer | SeparateDiscretizers) -> list[str]:
    """Of the data that it was fitted to, if they had names."""
    return [str(name) for name in getattr(model, "feature_names_in_", model.columns_.names or ())]
