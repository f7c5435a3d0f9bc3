"""Typed settings. The defaults are the ReGAT paper's (section 5.4)."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any, Literal, TypeVar

import msgspec

from regat_jax.errors import RegatError

MAX_TRAINING_TOKENS = 128  # of one sentence or caption

Count = Annotated[int, msgspec.Meta(ge=0)]
Positive = Annotated[int, msgspec.Meta(ge=1)]
Share = Annotated[float, msgspec.Meta(ge=0, lt=1)]
Weight = Annotated[float, msgspec.Meta(ge=0)]
Settings = TypeVar("Settings")


@dataclass(frozen=True)
class DataConfig:
    folders: tuple[str, ...] = ()
    converter: str = ""  # the module that makes the first folder, named when it is absent
    valid_share: Share = 0.05  # held out from a folder with no valid file
    valid_articles: Count = 0  # score only this many of each folder between epochs; 0 for all
    vocabulary_size: Positive = 50_000
    min_count: Positive = 2  # articles that a word needs to get a learned vector
    # A GloVe, word2vec or fastText text file; "" for vectors that start at random.
    vectors: str = ""
    # Training reads this much of an article. Inference reads all of it.
    max_sentences: Positive = 50
    max_tokens: Annotated[int, msgspec.Meta(ge=1, le=MAX_TRAINING_TOKENS)] = 100
    max_images: Positive = 20
    oracle_sentences: Positive = 3
    oracle_images: Positive = 3
    # Names of folders whose references are teasers, so that their length is not learned.
    teasers: tuple[str, ...] = ()
    # The share of training articles whose title, and whose pictures, are hidden.
    hide_titles: Share = 0.0
    hide_images: Share = 0.0


@dataclass(frozen=True)
class ModelConfig:
    word_dim: Positive = 300
    learn_vectors: bool = False
    conv_widths: tuple[Positive, ...] = (2, 3, 4, 5, 6, 7)
    conv_channels: Positive = 50
    lstm_dim: Positive = 128
    lstm_layers: Positive = 2
    hidden_dim: Positive = 128
    edge_dim: Positive = 128
    heads: Positive = 8
    ffn_dim: Positive = 512
    layers: Positive = 2
    dropout: Share = 0.1
    relation_heads: bool = True
    node_heads: bool = True
    images: bool = True
    image_features: bool = True
    compute_dtype: Literal["float32", "bfloat16"] = "float32"
    # Beyond the paper: every stem a node, counts as inputs, a state for each token from a window
    # this wide, and heads for the reference's words, word pairs and length. 0 turns it all off.
    context_width: Count = 0
    word_dropout: Share = 0.0

    @property
    def predicts_words(self) -> bool:
        return self.context_width > 0


@dataclass(frozen=True)
class LossConfig:
    sentences: Weight = 1.0
    images: Weight = 1.0
    contrastive: Weight = 0.5  # lambda of Eq. 14
    margin: Weight = 0.2
    words: Weight = 1.0
    pairs: Weight = 1.0
    length: Weight = 1.0


@dataclass(frozen=True)
class TrainConfig:
    seed: Annotated[int, msgspec.Meta(ge=0, lt=2**31)] = 0
    epochs: Positive = 10
    batch_size: Positive = 16  # for each device; articles are packed, so this is their mean
    learning_rate: Weight = 1e-3
    vector_rate: Weight = 1.0  # word vectors learn at this share of the rate: they overfit first
    schedule: Literal["constant", "cosine"] = "constant"
    weight_decay: Weight = 0.0
    clip: Weight = 1.0
    average_decay: Share = 0.0  # evaluate and export a moving average of the weights
    checkpoint_seconds: Weight = 300.0
    log_steps: Positive = 50
    export_dtype: Literal["float32", "float16"] = "float32"


@dataclass(frozen=True)
class Selection:
    """How a scorer's output becomes a summary when the caller does not say."""

    sentences: Positive = 3  # under expected ROUGE, the most that it may choose
    images: Count = 2
    expected_rouge: bool = False
    length_scale: Weight = 1.0  # on the predicted reference length
    cued_length_scale: Weight = 1.0  # on it too, where the article has a title or captions
    blocking: bool = True
    readable: bool = False
    fill: bool = True  # pass over a sentence that overflows a word budget, rather than stop
    link_by_caption: bool = False  # link only where caption and sentence share enough words


@dataclass(frozen=True)
class Config:
    task: Literal["regat"] = "regat"
    name: str = "regat"
    show_example: bool = False  # print a test article's summary at the end
    data: DataConfig = DataConfig()
    model: ModelConfig = ModelConfig()
    loss: LossConfig = LossConfig()
    train: TrainConfig = TrainConfig()
    selection: Selection = Selection()


def to_dict(settings: Any) -> dict[str, Any]:
    """Settings as they stand in JSON."""
    plain: dict[str, Any] = msgspec.json.decode(msgspec.json.encode(settings))
    return plain


def from_dict(plain: Mapping[str, Any], kind: type[Settings]) -> Settings:
    """Checks types and ranges. Strings such as "1e4" and "false" become what the field wants."""
    try:
        return msgspec.convert(plain, kind, strict=False)
    except msgspec.ValidationError as error:
        raise RegatError(str(error).replace("`$.", "`config.")) from error


def override(settings: Settings, changes: Mapping[str, Any]) -> Settings:
    """A copy with dotted keys changed: `override(config, {"train.epochs": 3})`."""
    from difflib import get_close_matches

    plain = to_dict(settings)
    known = flatten(plain)
    for key, value in changes.items():
        if key not in known:
            near = [k for k in known if k.endswith(f".{key}")] or get_close_matches(key, known, 1)
            hint = f"; did you mean config.{near[0]}?" if near else ""
            raise RegatError(f"there is no setting config.{key}{hint}")
        if isinstance(known[key], list) and isinstance(value, str):
            value = [item.strip() for item in value.strip("[]()").split(",") if item.strip()]
        *sections, name = key.split(".")
        target = plain
        for section in sections:
            target = target[section]
        target[name] = value
    return from_dict(plain, type(settings))


def flatten(plain: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """Nested settings under dotted keys."""
    flat: dict[str, Any] = {}
    for key, value in plain.items():
        flat |= (
            flatten(value, f"{prefix}{key}.") if isinstance(value, dict) else {prefix + key: value}
        )
    return flat
