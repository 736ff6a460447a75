"""Build each `_ext/*.pyx` into `tsdisc._kernels`; those that use vectors, once per CPU level.

TSDISC_BOUNDSCHECK=1 turns Cython's index checks on. TSDISC_ONE_LANE=1 builds the scalar fallback.
"""

import os
import shutil
import sysconfig
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

SOURCES = Path("_ext")
GENERATED = Path("build/cython")
PACKAGE = "tsdisc._kernels"
PLATFORM = sysconfig.get_platform()
BOUNDSCHECK = os.environ.get("TSDISC_BOUNDSCHECK") == "1"

# MSVC has no vector types, so Windows takes clang-cl if there is one, and else gets one lane.
CLANG_CL = shutil.which("clang-cl") if PLATFORM.startswith("win") else None
ONE_LANE = os.environ.get("TSDISC_ONE_LANE") == "1" or (PLATFORM.startswith("win") and not CLANG_CL)

# Hidden symbols keep one level's code from being linked into another's.
FLAGS = ["-O3", "-g0", "-fvisibility=hidden", "-fno-math-errno", "-ffp-contract=fast"]
if "-g" in os.environ.get("CFLAGS", "").split():
    FLAGS.remove("-g0")
if "-fsanitize" in os.environ.get("CFLAGS", ""):
    FLAGS += ["-O1", "-g1"]  # instrumented code compiles far more slowly at -O3
AVX2 = ["-mavx2", "-mfma", "-mbmi", "-mbmi2"]
AVX512 = [*AVX2, *(f"-mavx512{part}" for part in ("f", "bw", "cd", "dq", "vl"))]

LEVEL_FLAGS: dict[str, list[str]] = {"baseline": []}
if PLATFORM.endswith(("x86_64", "amd64")) and not ONE_LANE:
    LEVEL_FLAGS["avx2"] = AVX2
    if not PLATFORM.startswith("macosx"):
        LEVEL_FLAGS["avx512"] = [*AVX512, "-mprefer-vector-width=512"]


class BuildKernels(build_ext):
    def run(self) -> None:
        self.parallel = self.parallel or os.cpu_count()
        if self.editable_mode:  # pip's folder is new each time, which would rebuild everything
            self.build_lib = "build/editable"
        super().run()

    def build_extensions(self) -> None:
        if self.compiler.compiler_type == "msvc":
            self.compiler.initialize()
            self.compiler.cc = CLANG_CL or self.compiler.cc
            for ext in self.extensions:
                flags = ext.extra_compile_args if CLANG_CL else []
                ext.extra_compile_args = [f"/clang:{flag}" for flag in flags]
        super().build_extensions()


def write(path: Path, text: str) -> bool:
    """Returns whether the file changed. If not, it keeps its date, and nothing is rebuilt."""
    if path.exists() and path.read_text(encoding="utf-8") == text:
        return False
    path.write_text(text, encoding="utf-8")
    return True


def translate() -> list[Extension]:
    """Each kernel as C, and the utility code that they share."""
    shared = Extension(f"{PACKAGE}._cyutility", [str(GENERATED / "_cyutility.c")])
    kernels = [Extension(f"{PACKAGE}.{x.stem}", [str(x)]) for x in sorted(SOURCES.glob("*.pyx"))]
    return cythonize(
        [shared, *kernels],
        build_dir=str(GENERATED),
        include_path=[str(SOURCES)],
        shared_utility_qualified_name=shared.name,
        force=write(GENERATED / "boundscheck", str(BOUNDSCHECK)),
        compiler_directives={
            "language_level": 3,
            "boundscheck": BOUNDSCHECK,
            "initializedcheck": BOUNDSCHECK,
            "wraparound": False,
            "cdivision": True,
            "auto_pickle": False,
            "embedsignature": True,  # tests/stubs.py reads them
            "freethreading_compatible": True,
        },
    )


def builds_of(module: Extension) -> list[Extension]:
    name, code = module.name.rpartition(".")[2], Path(module.sources[0])
    source = SOURCES / f"{name}.pyx"
    if not source.exists() or "from vector cimport" not in source.read_text(encoding="utf-8"):
        return [extension(name, code, code, [])]
    builds = []
    for level, flags in LEVEL_FLAGS.items():
        # The same C under another name: Python finds a module by that of its PyInit function.
        stub = code.with_stem(f"{name}_{level}")
        write(stub, f'#define PyInit_{name} PyInit_{stub.stem}\n#include "{code.name}"\n')
        builds.append(extension(stub.stem, stub, code, flags))
    return builds


def extension(name: str, source: Path, code: Path, flags: list[str]) -> Extension:
    return Extension(
        f"{PACKAGE}.{name}",
        [str(source)],
        include_dirs=[str(SOURCES)],
        depends=[str(path) for path in (code, GENERATED / "options", *SOURCES.glob("*.h"))],
        define_macros=[("TSDISC_ONE_LANE", "1")] if ONE_LANE else [],
        extra_compile_args=FLAGS + flags,
    )


GENERATED.mkdir(parents=True, exist_ok=True)
options = [ONE_LANE, FLAGS, LEVEL_FLAGS, *map(os.environ.get, ("CC", "CFLAGS", "LDFLAGS"))]
write(GENERATED / "options", str(options))

setup(
    cmdclass={"build_ext": BuildKernels},
    ext_modules=[build for module in translate() for build in builds_of(module)],
)
