"""The paper's network and its NYTimes800k setting on Guardian articles, with learned vectors.

    python -m regat_jax.main --config=configs/guardian.py --data=DATA/guardian

docs/papers.md has its scores.
"""

from regat_jax.config import Config, DataConfig, ModelConfig, Selection, TrainConfig


def get_config() -> Config:
    return Config(
        name="guardian",
        data=DataConfig(folders=("data/guardian",), vocabulary_size=10_000),
        model=ModelConfig(word_dim=128, learn_vectors=True, word_dropout=0.1),
        train=TrainConfig(epochs=3, schedule="cosine"),
        selection=Selection(sentences=2, images=2),
    )
