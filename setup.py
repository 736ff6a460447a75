"""Build each `_ext/*.pyx` into `tsdisc._kernels`; those that use vectors, once per CPU level.

TSDISC_BOUNDSCHECK=1 turns Cython's index checks on. TSDISC_ONE_LANE=1 builds the scalar fallback.
"""

import os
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
ONE_LANE = os.environ.get("TSDISC_ONE_LANE") == "1"

LEVEL_FLAGS: dict[str, list[str]] = {"baseline": []}
if PLATFORM.endswith("x86_64") and not ONE_LANE:
    LEVEL_FLAGS["avx2"] = ["-march=x86-64-v3"]
    if not PLATFORM.startswith("macosx"):
        LEVEL_FLAGS["avx512"] = ["-march=x86-64-v4", "-mprefer-vector-width=512"]

# Hidden symbols keep one level's code from being linked into another's.
GNU_FLAGS = ["-O3", "-g0", "-fvisibility=hidden", "-fno-math-errno", "-ffp-contract=fast"]


class BuildKernels(build_ext):
    def finalize_options(self) -> None:
        super().finalize_options()
        self.parallel = self.parallel or os.cpu_count()

    def build_extension(self, ext: Extension) -> None:
        if self.compiler.compiler_type != "msvc":
            ext.extra_compile_args = GNU_FLAGS + ext.extra_compile_args
        super().build_extension(ext)


def extension(name: str, source: Path, flags: list[str]) -> Extension:
    return Extension(
        f"{PACKAGE}.{name}",
        [str(source)],
        include_dirs=[str(SOURCES)],
        depends=[str(header) for header in SOURCES.glob("*.h")],
        define_macros=[("TSDISC_ONE_LANE", "1")] if ONE_LANE else [],
        extra_compile_args=flags,
    )


def builds_of(source: Path) -> list[Extension]:
    if "from vector cimport" not in source.read_text(encoding="utf-8"):
        return [extension(source.stem, source, [])]
    builds = []
    for level, flags in LEVEL_FLAGS.items():
        # Cython makes one module of one file, so each level gets a file that includes the source.
        stub = GENERATED / f"{source.stem}_{level}.pyx"
        if not stub.exists():
            stub.write_text(f'include "{source.name}"\n', encoding="utf-8")
        builds.append(extension(stub.stem, stub, flags))
    return builds


GENERATED.mkdir(parents=True, exist_ok=True)
shared_utility = Extension(f"{PACKAGE}._cyutility", [str(GENERATED / "_cyutility.c")])
kernels = [build for source in sorted(SOURCES.glob("*.pyx")) for build in builds_of(source)]

setup(
    cmdclass={"build_ext": BuildKernels},
    ext_modules=cythonize(
        [*kernels, shared_utility],
        build_dir=str(GENERATED),
        include_path=[str(SOURCES)],
        shared_utility_qualified_name=shared_utility.name,
        compiler_directives={
            "language_level": 3,
            "boundscheck": BOUNDSCHECK,
            "initializedcheck": BOUNDSCHECK,
            "wraparound": False,
            "cdivision": True,
            "auto_pickle": False,
            "freethreading_compatible": True,
        },
    ),
)
