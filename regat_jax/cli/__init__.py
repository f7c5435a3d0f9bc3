"""Illustrated extractive news summaries in English and Hindi."""

import argparse
import importlib
import os
import sys
from collections.abc import Callable, Sequence

from regat_jax.errors import RegatError
from regat_jax.process import keep_freed_memory

_COMMANDS = ("summarize", "extract", "evaluate", "train", "fit", "caption", "serve")


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="regat", description=__doc__)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name in _COMMANDS:
        module = importlib.import_module(f"{__name__}.{name}")
        summary = (module.__doc__ or "").partition("\n")[0]
        command = commands.add_parser(name, help=summary, description=module.__doc__)
        module.add_arguments(command)
        command.set_defaults(run=module.run)
    args = parser.parse_args(_with_settings(sys.argv[1:] if argv is None else argv))
    keep_freed_memory()
    return exit_status(lambda: args.run(args))


def _with_settings(arguments: Sequence[str]) -> list[str]:
    """argparse has no options of open-ended name, so `--config.key=value` becomes `--set`."""
    rewritten = []
    remaining = iter(arguments)
    for argument in remaining:
        if argument.startswith("--config."):
            setting = argument.removeprefix("--config.")
            if "=" not in setting and not (value := next(remaining, "--")).startswith("--"):
                setting += f"={value}"
            argument = f"--set={setting}"
        rewritten.append(argument)
    return rewritten


def exit_status(command: Callable[[], int | None]) -> int:
    """Runs a command, and turns what a user can fix into one line."""
    try:
        status = command() or 0
        sys.stdout.flush()
        return status
    except BrokenPipeError:
        # Python flushes standard output again at exit, which would complain.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except KeyboardInterrupt:
        return 130
    except (RegatError, OSError) as error:
        print(f"regat: {error}", file=sys.stderr)
        return 1
