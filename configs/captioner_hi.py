"""The Hindi paper's captioner on Flickr8k's Hindi captions. Its export ships as captioner-hi.

    python -m regat_jax.main --config=configs/captioner_hi.py --data=DATA/flickr8k-hi

docs/captioner.md makes that folder, and has the time and scores.
"""

from regat_jax.captioning.config import CaptionerConfig
from regat_jax.config import override


def get_config() -> CaptionerConfig:
    changes = {"name": "captioner-hi", "data.folders": ["data/flickr8k-hi"]}
    return override(CaptionerConfig(), changes)
