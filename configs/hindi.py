"""ReGAT on a Hindi folder: the shipped English model's network, made smaller for little data.

    python -m regat_jax.main --config=configs/hindi.py --data=DATA/hindi

docs/hindi.md has its time and scores.
"""

from regat_jax.config import Config, override
from regat_jax.presets import NEWS


def get_config() -> Config:
    changes = {
        "name": "regat-hi",
        "data.folders": ["data/hindi"],
        "data.valid_share": 0.1,
        "data.vocabulary_size": 500,
        "data.oracle_sentences": 20,  # these references are extracts of two fifths of the text
        "model.word_dim": 32,
        "model.lstm_dim": 16,
        "model.hidden_dim": 32,
        "model.ffn_dim": 64,
        "model.dropout": 0.2,
        "model.word_dropout": 0.3,
        "train.epochs": 6,
        "train.batch_size": 4,
    }
    return override(NEWS, changes)
