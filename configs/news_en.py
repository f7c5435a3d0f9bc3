"""The shipped English model.

    launch/train_news_en.sh DATA runs/news-en

Its figures and training time are in docs/model-card.md.
"""

from regat_jax.config import Config, override
from regat_jax.presets import NEWS


def get_config() -> Config:
    return override(
        NEWS,
        {
            "name": "news-en",
            "data.folders": ["data/cnndm", "data/cnn-raw", "data/guardian"],
            "data.vectors": "data/minilm-64.txt",
            "data.valid_articles": 1000,
            # Only the Guardian has titles and pictures, and its references are one line long.
            "data.teasers": ["guardian"],
            "data.hide_titles": 0.35,
            "data.hide_images": 0.1,
            # What is left of that link would still shorten a titled article's summary by a tenth.
            "selection.cued_length_scale": 1.25,
            "train.vector_rate": 0.12,
            "train.export_dtype": "float16",
        },
    )
