"""Set up .venv with tsdisc built in place, then run one job in it.

python3 dev.py example                  the main job on the ventilation example
python3 dev.py test [PYTEST ARGS]       the tests
python3 dev.py bounds [PYTEST ARGS]     the tests, with Cython's index checks on
python3 dev.py sanitize [PYTEST ARGS]   the tests under AddressSanitizer and UBSan (Linux, gcc)
python3 dev.py lint                     ruff, cython-lint and mypy
python3 dev.py stubs                    rewrite the kernels' .pyi files after a change of signature
python3 dev.py docs                     the manual, as a site in site/
python3 dev.py bench NAME [ARGS]        benchmarks/NAME.py, beside its peers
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
PROJECT = ROOT / "pyproject.toml"
KERNEL_SOURCES = sorted(path for path in (ROOT / "_ext").rglob("*") if path.is_file())
BUILD_VARIABLES = ("CC", "CFLAGS", "LDFLAGS", "TSDISC_BOUNDSCHECK", "TSDISC_ONE_LANE")
SANITIZERS = "-fsanitize=address,undefined -fno-sanitize-recover=all"


def call(program: str, *arguments: str | Path) -> None:
    environment = os.environ | {
        "PATH": f"{PROGRAMS}{os.pathsep}{os.environ['PATH']}",  # cython-lint runs pycodestyle
        "PYTHONWARNINGS": "ignore:Editable installation",  # setuptools' advice on every build
    }
    status = subprocess.call([PROGRAMS / program, *arguments], cwd=ROOT, env=environment)
    if status:
        sys.exit(status)


def install(name: str, inputs: object, *arguments: str) -> None:
    """Run pip, unless it last ran with these same inputs."""
    digest = hashlib.sha256(repr(inputs).encode()).hexdigest()
    stamp = VENV / f"{name}.installed"
    if not stamp.exists() or stamp.read_text() != digest:
        print(f"Installing {name} ...", file=sys.stderr, flush=True)
        stamp.unlink(missing_ok=True)
        call("python", "-m", "pip", "install", "--quiet", "--no-compile", *arguments)
        stamp.write_text(digest)


def set_up(*groups: str) -> None:
    if not PROGRAMS.exists():
        venv.create(VENV, with_pip=True)
    install("pip", None, "pip>=25.1")  # the first with dependency groups
    for group in ("build", *groups):
        install(group, PROJECT.read_bytes(), "--group", group)
    # Without isolation, a later build compiles only the kernels that have changed.
    sources = [path.read_bytes() for path in (PROJECT, ROOT / "setup.py", *KERNEL_SOURCES)]
    options = [os.environ.get(name) for name in BUILD_VARIABLES]
    install("tsdisc", (sources, options), "--no-build-isolation", "--editable", ".[cli]")


def sanitize(*arguments: str) -> None:
    os.environ.update(CC="gcc", CFLAGS=f"-g -fwrapv {SANITIZERS}", LDFLAGS=SANITIZERS)
    set_up("test")
    # Python is not built with the sanitizer, so its runtime is loaded first; it needs C++'s too.
    runtimes = (
        subprocess.check_output(["gcc", f"-print-file-name={name}"], text=True).strip()
        for name in ("libasan.so", "libstdc++.so")
    )
    os.environ.update(
        LD_PRELOAD=" ".join(runtimes),
        ASAN_OPTIONS="detect_leaks=0:allocator_may_return_null=1",
        PYTHONMALLOC="malloc",
    )
    call("pytest", "--capture=sys", *arguments)  # or a report would be lost with the process


def main() -> None:
    match sys.argv[1:]:
        case ["example"]:
            set_up()
            call("tsdisc", "tsdisc/datasets/ventilation.csv")
        case ["test", *arguments]:
            set_up("test")
            call("pytest", *arguments)
        case ["bounds", *arguments]:
            os.environ["TSDISC_BOUNDSCHECK"] = "1"
            set_up("test")
            call("pytest", *arguments)
        case ["sanitize", *arguments]:
            sanitize(*arguments)
        case ["lint"]:
            set_up("test", "lint")
            call("ruff", "check")
            call("ruff", "format", "--check")
            cython = [*KERNEL_SOURCES, *ROOT.glob("tsdisc/*.pxd"), *ROOT.glob("tests/*/*.pyx")]
            call("cython-lint", *(path for path in cython if path.suffix != ".h"))
            call("mypy")
        case ["stubs"]:
            set_up()
            call("python", "tests/stubs.py")
        case ["docs"]:
            set_up("docs")
            call("mkdocs", "build", "--strict")
        case ["bench", name, *arguments]:
            set_up("test", "peers")
            call("python", f"benchmarks/{name}.py", *arguments)
        case _:
            sys.exit(__doc__)


if __name__ == "__main__":
    main()
