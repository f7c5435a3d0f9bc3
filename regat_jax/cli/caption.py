"""Describe pictures in English or Hindi: a line for each, with its path, a tab and a caption."""

import argparse
import os
import sys
import unicodedata
from pathlib import Path

from regat_jax.errors import RegatError

_GROUP = 64  # pictures whose captions are printed together


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("pictures", nargs="+", metavar="PICTURE")
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument("--lang", default="en", metavar="L", help="en or hi (default: en)")
    choice.add_argument("--model", metavar="DIR", help="a captioner that you trained")


def run(args: argparse.Namespace) -> int:
    from regat_jax.captioning.describing import SHIPPED_CAPTIONERS
    from regat_jax.text.languages import language_code

    model = args.model or SHIPPED_CAPTIONERS.get(language_code(args.lang))
    if model is None:
        raise RegatError(f"there is no captioner for {args.lang}: give --lang en or hi, or --model")

    from regat_jax.captioning.captioner import Captioner
    from regat_jax.vision import PictureFeatures

    captioner = Captioner.load(model)
    pictures = PictureFeatures(captioner.description.backbone)
    status = 0
    for start in range(0, len(args.pictures), _GROUP):
        names = args.pictures[start : start + _GROUP]
        captions = captioner.caption(pictures.of_files(list(map(Path, names))))
        for name, caption in zip(names, captions, strict=True):
            if caption is None:  # `of_files` has said why
                status = 1
            else:
                sys.stdout.buffer.write(b"%s\t%s\n" % (_field(name), caption.encode()))
        sys.stdout.buffer.flush()
    return status


def _field(name: str) -> bytes:
    """The path as given, but escaped if it holds a tab, a line break or a control code."""
    unsafe = any(unicodedata.category(character) in ("Cc", "Zl", "Zp") for character in name)
    return os.fsencode(ascii(name) if unsafe else name)
