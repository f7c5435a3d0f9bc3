"""Section 5.4 of the ReGAT-Summ paper on NYTimes800k. Every size is `Config`'s default.

    python -m regat_jax.main --config=configs/nyt.py

The paper reports ROUGE 25.31 / 9.02 / 20.54. This config has not been run on that corpus.
"""

from regat_jax.config import Config, DataConfig, Selection


def get_config() -> Config:
    return Config(
        name="nyt",
        data=DataConfig(
            folders=("data/nyt",),
            converter="data_prep.nytimes",
            vectors="data/glove.42B.300d.txt",
            max_sentences=100,  # its articles have 46 on average
        ),
        selection=Selection(sentences=2, images=2),
    )
