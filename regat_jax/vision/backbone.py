"""A timm network that turns pictures into vectors. The only module that imports torch."""

import hashlib
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import platformdirs
from jaxtyping import Float, UInt8
from PIL import Image

from regat_jax.errors import RegatError, import_extra

DEFAULT_BACKBONE = "resnet152.a1_in1k"
MAX_ASPECT = 4


class Backbone:
    """`name` is a timm name, or `ARCHITECTURE@HASH` from `register_weights`."""

    def __init__(self, name: str = DEFAULT_BACKBONE, bfloat16: bool = False) -> None:
        timm = import_extra("timm", "vision")
        self._torch = torch = import_extra("torch", "vision")
        self.name = canonical_name(name)
        self.device = torch.accelerator.current_accelerator(check_available=True) or "cpu"
        # On a CPU, a larger batch only falls out of the cache: 16 ran at half the rate of 4.
        self.batch_size = 4 if self.device == "cpu" else 64
        self.dtype = torch.bfloat16 if bfloat16 else torch.float32
        network = _load(timm, self.name).eval()
        config = timm.data.resolve_model_data_config(network)
        if isinstance(network, timm.models.ResNet):
            # Batch norm takes a fifth of the time, and folds into the convolution before it.
            network = import_extra("torch.fx.experimental.optimization", "vision").fuse(network)
        self.network = network.to(self.device, self.dtype, memory_format=torch.channels_last)

        self.side: int = max(config["input_size"])
        self._resize_and_crop = timm.data.create_transform(**config, use_prefetcher=True)
        self._mean, self._std = (
            255 * torch.tensor(config[key], device=self.device).view(1, 3, 1, 1)
            for key in ("mean", "std")
        )

    def crop(self, picture: Image.Image) -> UInt8[np.ndarray, "3 height width"]:
        """The network's own resizing and centre crop."""
        # That scales by the short side, which would blow a thin banner up to gigabytes.
        width, height = (min(side, MAX_ASPECT * min(picture.size)) for side in picture.size)
        if (width, height) != picture.size:
            left, top = (picture.width - width) // 2, (picture.height - height) // 2
            picture = picture.crop((left, top, left + width, top + height))
        return np.asarray(self._resize_and_crop(picture))

    def __call__(
        self, crops: Sequence[UInt8[np.ndarray, "3 height width"]]
    ) -> Float[np.ndarray, "pictures dim"]:
        """What the classifier would see: 2,048 pooled channels of a ResNet, fc7 of a VGG."""
        torch, vectors = self._torch, []
        with torch.inference_mode():
            for batch in torch.from_numpy(np.stack(crops)).split(self.batch_size):
                pixels = batch.to(self.device).float().sub_(self._mean).div_(self._std)
                pixels = pixels.to(self.dtype, memory_format=torch.channels_last)
                vectors.append(self.network(pixels))
            return np.asarray(torch.cat(vectors).float().cpu())


def canonical_name(name: str) -> str:
    """One name for one set of weights: `resnet50` is `resnet50.a1_in1k`."""
    timm = import_extra("timm", "vision")
    model, at, digest = name.removeprefix("timm/").partition("@")
    try:
        config = timm.models.get_pretrained_cfg(model, allow_unregistered=False)
    except RuntimeError as error:
        raise RegatError(
            f"timm has no backbone {model}: give a name such as {DEFAULT_BACKBONE}, "
            "and a file of weights with --weights"
        ) from error
    architecture = model.partition(".")[0]
    return ".".join(filter(None, (architecture, config.tag))) + at + digest


def register_weights(architecture: str, weights: Path) -> str:
    """Names local weights by their content, and keeps a copy where that name finds them.

    A model trained on their features can then extract its own when it summarizes.
    """
    with weights.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()[:16]
    copy = _weights_folder() / (digest + weights.suffix)
    if not copy.exists():
        copy.parent.mkdir(parents=True, exist_ok=True)
        Path(shutil.copyfile(weights, copy.with_name(f".{copy.name}"))).replace(copy)
    return f"{canonical_name(architecture)}@{digest}"


def _weights_folder() -> Path:
    return platformdirs.user_cache_path("regat_jax") / "backbones"


def _load(timm: Any, name: str) -> Any:
    model, _, digest = name.partition("@")
    copies = [path for path in _weights_folder().glob("*") if path.stem == digest]
    if digest and not copies:
        raise RegatError(
            f"{name} came from a local weights file: copy that to {_weights_folder() / digest}, "
            "keeping its extension"
        )
    overlay = {"file": str(copies[0])} if digest else None
    try:
        return timm.create_model(
            model, pretrained=True, num_classes=0, pretrained_cfg_overlay=overlay
        )
    except Exception as error:  # the hub, torch and safetensors share no error class
        cause = " ".join(str(error).split())[:200]
        raise RegatError(
            f"can't load the weights of {name} ({cause}): "
            "choose another --backbone, or give a file with --weights"
        ) from error
