"""A small copy of the paper's network on the model-written corpus in examples/demo.

    python -m regat_jax.main --config=configs/demo.py

It takes under a minute on two cores, and ends by printing an illustrated summary.
"""

from pathlib import Path

from regat_jax.config import Config, DataConfig, ModelConfig, Selection, TrainConfig


def get_config() -> Config:
    return Config(
        name="demo",
        show_example=True,
        data=DataConfig(folders=(str(Path(__file__).parents[1] / "examples" / "demo"),)),
        model=ModelConfig(
            word_dim=32,
            learn_vectors=True,
            conv_widths=(2, 3),
            conv_channels=16,
            lstm_dim=16,
            lstm_layers=1,
            hidden_dim=32,
            edge_dim=16,
            heads=4,
            ffn_dim=64,
            layers=1,
        ),
        train=TrainConfig(epochs=10, batch_size=4, learning_rate=3e-3),
        selection=Selection(sentences=2, images=1),
    )
