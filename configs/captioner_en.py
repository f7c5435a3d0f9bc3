"""The Hindi paper's captioner on Flickr8k's English captions. Its export ships as captioner-en.

    python -m regat_jax.main --config=configs/captioner_en.py --data=DATA/flickr8k-en

docs/captioner.md makes that folder, and has the time and scores.
"""

from regat_jax.captioning.config import CaptionerConfig
from regat_jax.config import override


def get_config() -> CaptionerConfig:
    changes = {
        "name": "captioner-en",
        "data.folders": ["data/flickr8k-en"],
        "train.epochs": 12,
        "model.dropout": 0.25,
        "train.batch_size": 96,
        "train.weight_decay": 0.2,
        "search.beam": 5,
        "search.length_penalty": 0.3,
    }
    return override(CaptionerConfig(), changes)
