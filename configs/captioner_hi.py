"""The Hindi paper's captioner on Flickr8k's Hindi captions. Its export ships as captioner-hi.

    python -m regat_jax.main --config=configs/captioner_hi.py --data=DATA/flickr8k-hi

docs/captioner.md makes that folder, and has the time and scores.
"""

from regat_jax.captioning.config import CaptionerConfig
from regat_jax.config import override


def get_config() -> CaptionerConfig:
    changes = {
        "name": "captioner-hi",
        "data.folders": ["data/flickr8k-hi"],
        "train.epochs": 12,
        "model.dropout": 0.35,
        "model.picture_dropout": 0.6,
        "train.batch_size": 48,
        "train.weight_decay": 0.3,
        "search.length_penalty": 1.0,
    }
    return override(CaptionerConfig(), changes)
