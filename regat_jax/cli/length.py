"""The options for a summary's length and language, which summarize and evaluate share."""

import argparse


def add_length_arguments(parser: argparse.ArgumentParser) -> None:
    length = parser.add_argument_group("length (default: the model chooses)")
    budget = length.add_mutually_exclusive_group()
    budget.add_argument("--sentences", type=int, metavar="N", help="N sentences")
    budget.add_argument("--words", type=int, metavar="N", help="at most N words")
    budget.add_argument("--ratio", type=float, metavar="R", help="at most this share of the words")
    length.add_argument("--images", type=int, metavar="N", help="N pictures")
    parser.add_argument(
        "--lang", metavar="L", help="such as en or hi (default: told from the text)"
    )
