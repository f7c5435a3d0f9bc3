"""The one error that is a user's to fix."""

import importlib
from types import ModuleType


class RegatError(ValueError):
    """Bad input, settings or files. Commands print the message and no traceback."""


def import_extra(module: str, extra: str) -> ModuleType:
    """Imports a module of an optional extra, or says how to install it."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise RegatError(
            f'{error.name} is not installed: run pip install ".[{extra}]" in the regat_jax folder'
        ) from error
