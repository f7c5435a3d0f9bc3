"""Settings for the tests, and for the processes that they start."""

import os
import tempfile

# Compiling is most of the suite's time, so it is done with less care, and once for all processes.
if "REGAT_TEST_CACHE" not in os.environ:
    _CACHE = tempfile.TemporaryDirectory(prefix="regat-tests-")
    os.environ["REGAT_TEST_CACHE"] = _CACHE.name
os.environ["JAX_COMPILATION_CACHE_DIR"] = os.environ["REGAT_TEST_CACHE"]
os.environ["JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS"] = "0.2"
os.environ["JAX_DISABLE_MOST_OPTIMIZATIONS"] = "1"
os.environ["JAX_PLATFORMS"] = "cpu"
os.environ["JAX_NUMPY_RANK_PROMOTION"] = "raise"
