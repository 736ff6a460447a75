"""Writes a .pyi file for each compiled kernel, from the signatures that Cython embeds in it."""

import inspect
import re
from pathlib import Path

from tsdisc import _kernels

SOURCES = Path(__file__).parents[1] / "_ext"
FOLDER = Path(_kernels.__file__).parent
HEADER = "# Written by `python3 dev.py stubs`.\n"
IMPORTS = {"Any": "typing", "NDArray": "numpy.typing"}
SCALARS = {"Py_ssize_t": "int", "int": "int", "double": "float", "bint": "bool", "bool": "bool"}


def stubs():
    """The text of each file, by its path. `_all.pyi` makes them attributes of `_kernels`."""
    names = sorted(path.stem for path in SOURCES.glob("*.pyx"))
    texts = {name: module_stub(getattr(_kernels, name)) for name in names}
    texts["_all"] = "".join(f"from . import {name} as {name}\n" for name in names)
    return {FOLDER / f"{name}.pyi": HEADER + text for name, text in texts.items()}


def module_stub(module):
    lines = []
    for name, value in sorted(public(module)):
        if isinstance(value, int | float | tuple):
            lines.append(f"{name}: {'Any' if type(value) is tuple else type(value).__name__}")
        elif getattr(value, "__module__", "").startswith(_kernels.__name__):
            lines += class_stub(value) if inspect.isclass(value) else [function_stub(name, value)]
    text = "\n".join([*lines, ""])
    return "".join(f"from {IMPORTS[x]} import {x}\n" for x in IMPORTS if x in text) + text


def class_stub(kind):
    base = "" if kind.__base__ is object else f"({kind.__base__.__name__})"
    members = [
        function_stub(name, value) if callable(value) else f"{name}: Any"
        for name, value in sorted(public(kind))
    ]
    if "__init__" in vars(kind):
        members.insert(0, f"def __init__(self, {parameters(kind.__doc__)}) -> None: ...")
    return [f"class {kind.__name__}{base}:", *(f"    {line}" for line in members or ["..."])]


def function_stub(name, function):
    is_fused = "fused" in type(function).__name__  # what it embeds is its dispatcher's signature
    signature = str(inspect.signature(function)) if is_fused else function.__doc__
    return f"def {name}({parameters(signature)}) -> Any: ..."


def parameters(signature):
    """`f(const double[:, ::1] x, bint b=True)` gives `x: NDArray[Any], b: bool = ...`."""
    inside = re.sub(r"\[.*?\]", "[]", re.search(r"\((.*)\)", signature)[1])
    found = []
    for kind, name, default in re.findall(r"(?:([\w\[\]]+) )?(\w+)(=[^,]+)?(?:,|$)", inside):
        hint = "NDArray[Any] | None" if kind.endswith("[]") else SCALARS.get(kind, "Any")
        found.append(name if name == "self" else f"{name}: {hint}{' = ...' * bool(default)}")
    return ", ".join(found)


def public(owner):
    return [(name, value) for name, value in vars(owner).items() if not name.startswith("_")]


if __name__ == "__main__":
    for path in FOLDER.glob("*.pyi"):
        path.unlink()
    for path, text in stubs().items():
        path.write_text(text, encoding="utf-8")
