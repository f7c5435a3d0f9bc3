"""What every script here does around its own work."""

import sys
from collections.abc import Callable
from typing import NoReturn

from regat_jax.errors import RegatError


def run(main: Callable[[], None]) -> NoReturn:
    """Exits with one line, and no traceback, for what a user can put right."""
    try:
        main()
    except (RegatError, OSError) as error:
        sys.exit(f"error: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
    sys.exit(0)
