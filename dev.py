"""Set up .venv with tsdisc built in place, then run one job in it.

python3 dev.py example              the main job on the ventilation example
python3 dev.py test [PYTEST ARGS]   the tests
python3 dev.py lint                 ruff, cython-lint and mypy
python3 dev.py bench NAME [ARGS]    benchmarks/NAME.py, beside its peers
"""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PROGRAMS = VENV / ("Scripts" if os.name == "nt" else "bin")
KERNEL_SOURCES = sorted(path for path in (ROOT / "_ext").rglob("*") if path.is_file())


def call(program: str, *arguments: str | Path) -> None:
    status = subprocess.call([PROGRAMS / program, *arguments], cwd=ROOT)
    if status:
        sys.exit(status)


def install(name: str, inputs: list[Path], *arguments: str) -> None:
    """Run pip, unless it already ran with these input files as they are."""
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in inputs)).hexdigest()
    stamp = VENV / f"{name}.installed"
    if not stamp.exists() or stamp.read_text() != digest:
        print(f"Installing {name} ...", file=sys.stderr, flush=True)
        call("python", "-m", "pip", "install", "--quiet", *arguments)
        stamp.write_text(digest)


def set_up(*groups: str) -> None:
    if not PROGRAMS.exists():
        venv.create(VENV, with_pip=True)
    project = ROOT / "pyproject.toml"
    install("pip", [], "pip>=25.1")  # the first with dependency groups
    install("tsdisc", [project, ROOT / "setup.py", *KERNEL_SOURCES], "--editable", ".[cli]")
    for group in groups:
        install(group, [project], "--group", group)


def main() -> None:
    match sys.argv[1:]:
        case ["example"]:
            set_up()
            call("tsdisc", "tsdisc/datasets/ventilation.csv")
        case ["test", *arguments]:
            set_up("test")
            call("pytest", *arguments)
        case ["lint"]:
            set_up("lint")
            call("ruff", "check")
            call("ruff", "format", "--check")
            call("cython-lint", *(path for path in KERNEL_SOURCES if path.suffix != ".h"))
            call("mypy")
        case ["bench", name, *arguments]:
            set_up("test", "peers")
            call("python", f"benchmarks/{name}.py", *arguments)
        case _:
            sys.exit(__doc__)


if __name__ == "__main__":
    main()
