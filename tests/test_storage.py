import contextlib
import copy
import json
import pickle
import random
import warnings

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from saved_models import FOLDER, FRAME, KINDS, X, fitted, results

import tsdisc
from tsdisc import _storage, hmm
from tsdisc._discretize.methods import METHODS


@pytest.fixture
def path(tmp_path):
    return tmp_path / "model.json"


def saved(name, path):
    tsdisc.save(fitted(name), path)
    return path.read_text()


def write_signed(path, body):
    """A file whose checksum is right, whatever it holds."""
    document = {"format": _storage.FORMAT, "version": 1, "sha256": _storage._digest(body)}
    path.write_text(json.dumps(document | {"model": body}))


@pytest.mark.parametrize("name", KINDS)
def test_a_loaded_or_unpickled_model_gives_the_same_bits(name, path):
    model = fitted(name)
    tsdisc.save(model, path)
    text, loaded = path.read_text(), tsdisc.load(path)
    assert type(loaded) is type(model)
    assert {*vars(loaded)} == {key for key in vars(model) if not key.startswith("_")}
    tsdisc.save(loaded, path)
    assert path.read_text() == text
    for restored in (loaded, pickle.loads(pickle.dumps(model))):
        for found, expected in zip(results(name, restored), results(name, model), strict=True):
            assert_array_equal(found, expected, strict=True)


@pytest.mark.parametrize("method", METHODS)
def test_every_method_of_discretize_is_saved_with_its_stream(method, path):
    result = tsdisc.discretize(FRAME["value"], 3, method=method)
    tsdisc.save(result.model, path)
    for model in (tsdisc.load(path), pickle.loads(pickle.dumps(result.model))):
        again = model.apply(FRAME["value"])
        assert again.intervals.tobytes() == result.intervals.tobytes()
        assert_array_equal(again.confidence, result.confidence)
        assert_array_equal(model.stream().update(X), result.stream().update(X))


@pytest.mark.parametrize("name", KINDS)
def test_files_of_version_1_give_the_results_that_they_gave_when_written(name):
    loaded = tsdisc.load(FOLDER / f"{name}.json")
    written = json.loads((FOLDER / f"{name}.results").read_text())
    for found, expected in zip(map(np.asarray, results(name, loaded)), written, strict=True):
        if found.dtype.kind == "f":
            assert_allclose(found, expected, rtol=1e-9, atol=1e-12)
        else:
            assert_array_equal(found, expected)


def test_symbols_of_any_plain_type_keep_their_type(path):
    symbols = [False, 2, 2.5, float("inf"), 10**30, "2", "=1+1\n", b"\xff", (1, "a")]
    x = np.fromiter(symbols * 3, object)
    tsdisc.save(hmm.CategoricalHMM(1, symbols=symbols).fit(x), path)
    assert repr(tsdisc.load(path).symbols_.tolist()) == repr(symbols)


@pytest.mark.parametrize(
    ("model", "error", "message"),
    [
        (hmm.GaussianHMM(2), ValueError, "not fitted"),
        (tsdisc.discretize(X, 2, method="kmeans"), TypeError, "save its .model"),
        (hmm.GaussianHMM(2, random_state=np.random.default_rng(0)).fit(X), TypeError, "Generator"),
    ],
)
def test_what_cannot_be_saved_leaves_the_old_file(model, error, message, path):
    path.write_text("old")
    with pytest.raises(error, match=message):
        tsdisc.save(model, path)
    assert path.read_text() == "old"


def test_a_failed_write_leaves_the_old_file_and_no_other(path, monkeypatch):
    def full_disk(descriptor):
        raise OSError("no space left")

    path.write_text("old")
    monkeypatch.setattr("os.fsync", full_disk)
    with pytest.raises(OSError, match="no space"):
        tsdisc.save(fitted("gaussian_hmm"), path)
    assert [(file, file.read_text()) for file in path.parent.iterdir()] == [(path, "old")]


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text[:-40], "is damaged"),
        (lambda text: "", "is damaged"),
        (lambda text: "[" * 100_000, "is damaged"),
        (lambda text: "[1]", "JSON of another kind"),
        (lambda text: text.replace('"n_states": 3', '"n_states": 4'), "checksum"),
        (lambda text: text.replace('"version": 1', '"version": 2'), "version 2.*upgrade"),
        (lambda text: text.replace('"version": 1', '"version": NaN'), "is damaged"),
    ],
)
def test_a_damaged_or_newer_file_is_named(damage, message, path):
    path.write_text(damage(saved("gaussian_hmm", path)))
    with pytest.raises(ValueError, match=message) as error:
        tsdisc.load(path)
    assert str(path) in str(error.value)


def test_a_file_can_name_only_the_classes_of_tsdisc(path):
    class Intruder(hmm.GaussianHMM):
        pass

    _storage._classes.cache_clear()
    for name in (Intruder.__name__, "pathlib.Path", "dict"):
        write_signed(path, {"is": name, "params": {}, "state": {}})
        with pytest.raises(ValueError, match="is damaged"):
            tsdisc.load(path)


def test_no_changed_byte_goes_unnoticed(path):
    rng, content = random.Random(0), saved("mixed_hmm", path).encode()
    for _ in range(300):
        changed = bytearray(content)
        changed[rng.randrange(len(changed))] = rng.randrange(256)
        path.write_bytes(changed)
        try:
            tsdisc.load(path)
        except ValueError:
            continue
        assert json.loads(changed) == json.loads(content)


def slots(node):
    for key in list(node) if isinstance(node, dict) else range(len(node))[:3]:
        yield node, key
        if isinstance(node[key], dict | list):
            yield from slots(node[key])


EDITS = 25
ODD_VALUES = [
    None,
    True,
    -1,
    0,
    1,
    2,
    300,
    2**70,
    -0.5,
    1e308,
    "",
    "<f4",
    "V9",
    [],
    [-1],
    [0],
    {},
]


@pytest.mark.parametrize("name", KINDS)
def test_an_edited_file_is_refused_or_loads_a_model_that_cannot_crash(name, path):
    rng, original = random.Random(0), json.loads(saved(name, path))["model"]
    for _ in range(EDITS):
        body = copy.deepcopy(original)
        places = list(slots(body))
        (node, key), (other, other_key) = rng.choices(places, k=2)
        node[key] = copy.deepcopy(rng.choice([other[other_key], rng.choice(ODD_VALUES)]))
        write_signed(path, body)
        try:
            model = tsdisc.load(path)
        except ValueError:
            continue
        assert type(model).__module__.startswith("tsdisc.")
        with contextlib.suppress(Exception), warnings.catch_warnings(action="ignore"):
            results(name, model)
