"""Models as versioned JSON. Loading builds only tsdisc's own classes, and runs nothing else."""

import base64
import dataclasses
import datetime
import hashlib
import json
import math
import os
import re
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from tsdisc._checks import check_count
from tsdisc._estimator import Estimator
from tsdisc._files import replacing
from tsdisc.hmm._columns import Columns
from tsdisc.hmm._emissions import Emissions

FORMAT = "tsdisc model"
VERSION = 1
HOMES = (
    "_discretize", "_levels", "binning", "classify", "cluster", "features", "hmm", "preprocess",
    "segmentation", "symbolic",
)  # fmt: skip
DTYPES = re.compile(r"U|S|\|O|[<>|][biuf][1248]|[<>][mM]8(\[\w+\])?")


def save(model: Estimator, path: str | os.PathLike[str]) -> None:
    """Write a fitted model, such as the `model` of a result. A failure leaves `path` as it was."""
    if not isinstance(model, Estimator):
        hint = "; save its .model" * hasattr(model, "model")
        raise TypeError(f"a {type(model).__name__} is not a model of tsdisc{hint}")
    model._check_fitted()
    body = _encode(model)
    document = {"format": FORMAT, "version": VERSION, "sha256": _digest(body), "model": body}
    with replacing(path) as draft:
        draft.write_text(json.dumps(document, allow_nan=False) + "\n", encoding="utf-8")


def load(path: str | os.PathLike[str]) -> Any:
    """The model that `save` wrote. It gives the same results, bit for bit."""
    content = Path(path).read_bytes()
    try:
        document = json.loads(content)
        if not isinstance(document, dict) or document.get("format") != FORMAT:
            raise ValueError("it is JSON of another kind")
        if (version := check_count("its version", document["version"])) <= VERSION:
            if _digest(document["model"]) != document["sha256"]:
                raise ValueError("its checksum does not match")
            with np.errstate(all="raise", under="ignore"):
                model = _decode(document["model"])
            if not isinstance(model, Estimator):
                raise ValueError("it holds no model")
            return model
    except (
        ValueError,
        LookupError,
        TypeError,
        AttributeError,
        ArithmeticError,
        MemoryError,
        RecursionError,
    ) as error:
        raise ValueError(f"{path} is damaged, or is not a tsdisc model: {error}") from None
    raise ValueError(
        f"{path} has format version {version}, and this tsdisc reads up to {VERSION}: upgrade it"
    )


def _digest(body: Any) -> str:
    return hashlib.sha256(json.dumps(body, sort_keys=True).encode()).hexdigest()


def _encode(value: Any) -> Any:
    """What JSON lacks is an object whose "is" says what it is."""
    if isinstance(value, np.ndarray | np.generic):
        return _encode_numpy(value)
    if isinstance(value, float) and not math.isfinite(value):
        return {"is": "float", "value": repr(value)}
    if value is None or type(value) in (bool, int, float, str):
        return value
    if type(value) is list:
        return [_encode(item) for item in value]
    if type(value) in (tuple, range, dict):
        items = map(list, value.items()) if isinstance(value, dict) else value
        return {"is": "dict" if type(value) is dict else "tuple", "items": _encode(list(items))}
    if isinstance(value, bytes):
        return {"is": "bytes", "value": base64.b64encode(value).decode()}
    if isinstance(value, datetime.timedelta):
        return {"is": "timedelta", "items": [value.days, value.seconds, value.microseconds]}
    if _classes().get(type(value).__name__) is type(value):
        return {"is": type(value).__name__} | {
            part: {name: _encode(getattr(value, name)) for name in names}
            for part, names in zip(("params", "state"), _attributes(value), strict=True)
        }
    if hasattr(value, "__array__"):
        return _encode_numpy(np.asarray(value))
    raise TypeError(f"the model holds {value!r}, and a {type(value).__name__} cannot be saved")


def _encode_numpy(value: Any) -> dict[str, Any]:
    flat = np.ravel(value)
    items = flat.astype(np.int64) if flat.dtype.kind in "mM" else flat
    return {
        "is": "array" if isinstance(value, np.ndarray) else "scalar",
        "dtype": {"U": "U", "T": "U", "S": "S"}.get(flat.dtype.kind, flat.dtype.str),
        "shape": list(value.shape),
        "items": _encode(items.tolist()),
    }


def _attributes(value: Any) -> tuple[list[str], list[str]]:
    """The arguments of the constructor, and what `fit` added."""
    if isinstance(value, Estimator):
        return list(value.get_params(deep=False)), [name for name in vars(value) if _is_state(name)]
    return [field.name for field in dataclasses.fields(value)], []


def _is_state(name: str) -> bool:
    return name.endswith("_") and not name.startswith("_")


def _decode(node: Any) -> Any:
    if isinstance(node, list):
        return [_decode(item) for item in node]
    if not isinstance(node, dict):
        return node
    match node["is"]:
        case "float":
            return float(node["value"])
        case "bytes":
            return base64.b64decode(node["value"])
        case "tuple":
            return tuple(_decode(node["items"]))
        case "dict":
            return dict(_decode(node["items"]))
        case "timedelta":
            return datetime.timedelta(*node["items"])
        case "array" | "scalar" as kind:
            if not DTYPES.fullmatch(dtype := node["dtype"]):
                raise ValueError(f"it holds an array of {dtype!r}")
            array = np.fromiter(_decode(node["items"]), object).astype(dtype)
            array = array.reshape(node["shape"])
            return array if kind == "array" else array[()]
        case name if name in _classes():
            value = _classes()[name](**{key: _decode(item) for key, item in node["params"].items()})
            vars(value).update(
                {k: _decode(item) for k, item in node["state"].items() if _is_state(k)}
            )
            if not getattr(value, "_is_sound", lambda: True)():
                raise ValueError(f"the arrays of its {name} do not agree")
            return value
    raise ValueError(f"it holds a {node['is']!r}, which tsdisc does not know")


@cache
def _classes() -> dict[str, type]:
    """Files name a class without its module, so that modules are free to move."""
    for home in HOMES:
        import_module(f"tsdisc.{home}")
    found, waiting = {}, [Estimator, Emissions, Columns]
    while waiting:
        waiting += (cls := waiting.pop()).__subclasses__()
        if cls.__module__.startswith(tuple(f"tsdisc.{home}" for home in HOMES)):
            found[cls.__name__] = cls
    return found
