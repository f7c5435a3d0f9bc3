"""`python -m regat_jax.main`, which is `regat train`."""

import sys

from regat_jax.cli import main

if __name__ == "__main__":
    sys.exit(main(["train", *sys.argv[1:]]))
