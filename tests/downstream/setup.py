from pathlib import Path

from Cython.Build import cythonize
from setuptools import setup

import tsdisc

# Cython searches sys.path by itself, so this is needed only for an editable install of tsdisc.
setup(ext_modules=cythonize("consumer.pyx", include_path=[str(Path(tsdisc.__file__).parents[1])]))
