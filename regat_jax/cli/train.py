"""Prepare the data, train or resume, evaluate, and export to WORKDIR/model.

Any setting can be changed with --config.section.key=value, as in --config.train.epochs=3.
"""

import argparse
import sys
from pathlib import Path
from typing import Any

from regat_jax.errors import RegatError

_ABLATIONS: dict[str, tuple[str, dict[str, Any]]] = {
    "no_rel_head": ("drop the relation-attentional heads", {"model.relation_heads": False}),
    "no_node_head": ("drop the node-attentional heads", {"model.node_heads": False}),
    "no_contrastive": ("drop the contrastive loss", {"loss.contrastive": 0.0}),
    "no_image_features": ("use captions in place of pixels", {"model.image_features": False}),
    "no_images": ("drop the picture nodes", {"model.images": False, "selection.images": 0}),
}
_TERMINATED = 143  # what a shell reports for SIGTERM: the run is not finished


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--config", type=Path, help="a file with get_config() (default: the shipped model's)")
    add("--data", action="append", metavar="DIR", help="a folder of articles; may be repeated")
    add("--workdir", metavar="DIR", help="where the run is kept (default: runs/NAME)")
    add("--prepared", metavar="DIR", help="keep the graphs here, to share them between runs")
    add("--init_from", metavar="MODEL", help="fine-tune this exported model, or news-en")
    add("--set", action="append", default=[], help=argparse.SUPPRESS)
    for name, (purpose, _) in _ABLATIONS.items():
        add(f"--{name}", action="store_true", help=purpose)
    add = parser.add_argument_group("several hosts").add_argument
    add("--distributed", action="store_true", help="join other hosts through jax.distributed")
    add("--coordinator", metavar="HOST:PORT", help="of process 0, where no cluster tells it")
    add("--processes", type=int, metavar="N")
    add("--process_id", type=int, metavar="I")


def run(args: argparse.Namespace) -> int:
    changes: dict[str, Any] = {"data.folders": args.data} if args.data else {}
    for setting in args.set:
        key, equals, value = setting.partition("=")
        if not equals:
            raise RegatError(f"write --config.{key}=VALUE, with an equals sign")
        changes[key] = value
    for name, (_, ablation) in _ABLATIONS.items():
        changes |= ablation if getattr(args, name) else {}
    cluster = (args.coordinator, args.processes, args.process_id)
    if cluster != (None, None, None) and not args.distributed:
        raise RegatError("--coordinator, --processes and --process_id need --distributed")

    from regat_jax.training import hosts
    from regat_jax.training.interrupts import Stopped
    from regat_jax.training.job import Job, run_job

    if args.distributed:
        hosts.connect(*cluster)
    try:
        run_job(Job(args.config, changes, args.workdir, args.prepared, args.init_from))
    except Stopped as stopped:
        print(stopped, file=sys.stderr)
        return _TERMINATED
    return 0
