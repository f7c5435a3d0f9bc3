"""The shipped English model's settings, which `regat train` also starts from."""

from regat_jax.config import Config, DataConfig, LossConfig, ModelConfig, Selection, TrainConfig

NEWS = Config(
    name="news",
    data=DataConfig(vocabulary_size=30_000, min_count=3, max_sentences=60, oracle_images=1),
    model=ModelConfig(
        word_dim=64,
        learn_vectors=True,
        conv_widths=(),
        lstm_dim=48,
        lstm_layers=1,
        hidden_dim=64,
        edge_dim=32,
        heads=4,
        ffn_dim=128,
        context_width=5,
        word_dropout=0.1,
    ),
    loss=LossConfig(sentences=0.5, images=2.0, contrastive=0.0, words=0.1, pairs=0.1, length=3.0),
    train=TrainConfig(epochs=4, learning_rate=3e-3, schedule="cosine", weight_decay=0.05),
    selection=Selection(
        sentences=5,
        expected_rouge=True,
        length_scale=0.85,
        blocking=False,
        readable=True,
        link_by_caption=True,
    ),
)
