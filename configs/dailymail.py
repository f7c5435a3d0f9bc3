"""Section 5.4 of the ReGAT-Summ paper on E-DailyMail. Every size is `Config`'s default.

    python -m regat_jax.main --config=configs/dailymail.py

The paper reports ROUGE 43.09 / 19.85 / 40.96. This config has not been run on that corpus.
"""

from regat_jax.config import Config, DataConfig, Selection


def get_config() -> Config:
    return Config(
        name="dailymail",
        data=DataConfig(
            folders=("data/dailymail",),
            converter="data_prep.e_dailymail",
            vectors="data/glove.42B.300d.txt",
        ),
        selection=Selection(sentences=3, images=2),
    )
