"""The paper's network on CNN/Daily Mail text, with learned word vectors.

    python -m regat_jax.main --config=configs/cnndm.py --data=DATA/cnndm

docs/papers.md has its scores.
"""

from regat_jax.config import Config, DataConfig, ModelConfig, TrainConfig


def get_config() -> Config:
    return Config(
        name="cnndm",
        data=DataConfig(
            folders=("data/cnndm",), converter="data_prep.cnndm", vocabulary_size=10_000
        ),
        model=ModelConfig(word_dim=128, learn_vectors=True, word_dropout=0.1),
        train=TrainConfig(epochs=3, schedule="cosine"),
    )
