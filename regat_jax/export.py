"""A model folder: `model.json`, `vocabulary.json` and `weights.safetensors`."""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import safetensors.numpy

from regat_jax.errors import RegatError

FORMAT_VERSION = 1
MANIFEST = "model.json"
_VOCABULARY = "vocabulary.json"
_WEIGHTS = "weights.safetensors"


@dataclass(frozen=True)
class ExportedModel:
    kind: str  # which code runs it: regat, ranker or captioner
    config: dict[str, Any]
    vocabulary: list[str]
    weights: dict[str, np.ndarray]


@dataclass(frozen=True)
class _Version:
    format_version: int


@dataclass(frozen=True)
class _Manifest(_Version):
    kind: str
    config: dict[str, Any]
    sha256: dict[str, str]


def write_model(folder: Path, model: ExportedModel) -> None:
    """Builds the folder under another name, so that a reader never finds half of it."""
    weights = {name: np.asarray(array, order="C") for name, array in model.weights.items()}
    files = {
        _VOCABULARY: msgspec.json.encode(model.vocabulary),
        _WEIGHTS: safetensors.numpy.save(weights),
    }
    checksums = {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}
    manifest = _Manifest(FORMAT_VERSION, model.kind, model.config, checksums)
    files[MANIFEST] = msgspec.json.format(msgspec.json.encode(manifest)) + b"\n"

    staging = folder.with_name(f".{folder.name}.partial")
    staging.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (staging / name).write_bytes(content)
    if not folder.exists():
        staging.rename(folder)
        return
    # Over an earlier export, other files in the folder stay. The manifest goes last, and until
    # then its checksums refuse the mixture.
    for name in files:
        (staging / name).replace(folder / name)
    if staging.exists():  # in a bucket, a folder goes with its last file
        staging.rmdir()


def read_model(folder: Path) -> ExportedModel:
    if not (folder / MANIFEST).is_file():
        inner = folder / "model"
        hint = f"; did you mean {inner}?" if (inner / MANIFEST).is_file() else ""
        raise RegatError(f"{folder} is not a model folder: it has no {MANIFEST}{hint}")
    try:
        text = (folder / MANIFEST).read_bytes()
        version = msgspec.json.decode(text, type=_Version).format_version
        if version != FORMAT_VERSION:
            raise RegatError(
                f"{folder} has model format {version}, and this release reads {FORMAT_VERSION}: "
                "upgrade regat_jax"
            )
        manifest = msgspec.json.decode(text, type=_Manifest)
    except msgspec.DecodeError as error:
        raise RegatError(f"{folder / MANIFEST} is damaged: {error}") from error

    files = {name: (folder / name).read_bytes() for name in (_VOCABULARY, _WEIGHTS)}
    for name, content in files.items():
        if hashlib.sha256(content).hexdigest() != manifest.sha256.get(name):
            raise RegatError(f"{folder / name} is damaged: its checksum is not the one exported")
    return ExportedModel(
        manifest.kind,
        manifest.config,
        msgspec.json.decode(files[_VOCABULARY], type=list[str]),
        safetensors.numpy.load(files[_WEIGHTS]),
    )
