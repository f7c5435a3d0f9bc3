"""The captioner's settings."""

from dataclasses import dataclass
from typing import Annotated, Literal

import msgspec

from regat_jax.config import Positive, Share, TrainConfig, Weight

_TRAIN = TrainConfig(
    epochs=20,
    batch_size=64,
    learning_rate=4e-3,
    schedule="cosine",
    weight_decay=0.1,
    log_steps=200,
    export_dtype="float16",
)


@dataclass(frozen=True)
class CaptionData:
    """Folders of articles with one picture each, whose `sentences` are its captions."""

    folders: tuple[str, ...] = ()
    converter: str = "data_prep.flickr8k"
    valid_share: Share = 0.05
    vocabulary_size: Positive = 2_000
    min_count: Positive = 3
    max_words: Positive = 31  # training reads this much of a caption


@dataclass(frozen=True)
class DecoderConfig:
    units: Positive = 128  # of each LSTM layer, and of the word and picture vectors
    layers: Positive = 2
    dropout: Share = 0.2
    picture_dropout: Share = 0.5


@dataclass(frozen=True)
class SearchConfig:
    beam: Positive = 3
    max_words: Annotated[int, msgspec.Meta(ge=2)] = 24
    length_penalty: Weight = 0.5  # a caption's log chance is divided by its length to this power


@dataclass(frozen=True)
class CaptionerConfig:
    task: Literal["captioner"] = "captioner"
    name: str = "captioner"
    data: CaptionData = CaptionData()
    model: DecoderConfig = DecoderConfig()
    search: SearchConfig = SearchConfig()
    train: TrainConfig = _TRAIN
