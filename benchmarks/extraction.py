"""Times feature extraction from files against the bare backbone, in alternating rounds.

python -m benchmarks.extraction DATA/illustrated-news --backbone resnet50
"""

import argparse
import json
import statistics
import tempfile
import time
from collections.abc import Callable
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import timm
import torch
from PIL import Image

from data_prep.extract_features import picture_paths
from regat_jax import vision
from regat_jax.cli import exit_status


def bare(backbone: vision.Backbone, count: int) -> Callable[[], None]:
    """The same network and settings on a tensor that is ready: no files, cache or store."""
    pixels = torch.randn(backbone.batch_size, 3, backbone.side, backbone.side)
    pixels = pixels.to(backbone.device, backbone.dtype, memory_format=torch.channels_last)

    def forward() -> None:
        with torch.inference_mode():
            for start in range(0, count, len(pixels)):
                backbone.network(pixels[: count - start]).cpu()

    return forward


def extraction(backbone: vision.Backbone, files: list[str]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        vision.extract_features(Path(folder), files, backbone)


def usual(name: str, files: list[str]) -> Callable[[], None]:
    """The loop of timm's documentation, batched: float32, on the CPU."""
    network = timm.create_model(name, pretrained=True, num_classes=0).eval()
    transform = timm.data.create_transform(**timm.data.resolve_model_data_config(network))

    def loop() -> None:
        with torch.inference_mode():
            for start in range(0, len(files), 16):
                pictures = (Image.open(file).convert("RGB") for file in files[start : start + 16])
                network(torch.stack([transform(picture) for picture in pictures]))

    return loop


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="an article folder with pictures")
    parser.add_argument("--backbone", default=vision.DEFAULT_BACKBONE)
    parser.add_argument("--bfloat16", action="store_true")
    parser.add_argument("--pictures", type=int, default=64, help="in each round (default: 64)")
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()

    found = (args.data.absolute() / path for path in dict.fromkeys(picture_paths(args.data)))
    files = [str(file) for file in islice(filter(Path.is_file, found), args.pictures)]
    backbone = vision.Backbone(args.backbone, args.bfloat16)
    systems: dict[str, Callable[[], None]] = {
        "bare": bare(backbone, len(files)),
        "extraction": partial(extraction, backbone, files),
        "usual": usual(backbone.name, files),
    }
    bare(backbone, 2 * backbone.batch_size)()
    rates: dict[str, list[float]] = {name: [] for name in systems}
    for _ in range(args.rounds):
        for name, system in systems.items():
            start = time.perf_counter()
            system()
            rates[name].append(len(files) / (time.perf_counter() - start))

    medians = {name: statistics.median(rate) for name, rate in rates.items()}
    result: dict[str, Any] = {f"{name}_per_s": round(rate, 1) for name, rate in medians.items()}
    result["share_of_bare"] = round(medians["extraction"] / medians["bare"], 3)
    result["ratio_to_usual"] = round(medians["extraction"] / medians["usual"], 2)
    print(json.dumps({"backbone": backbone.name, "dtype": str(backbone.dtype), **result}))


if __name__ == "__main__":
    raise SystemExit(exit_status(main))
