"""ReGAT and a corpus, as a task for the training loop."""

from collections.abc import Sequence
from functools import partial
from itertools import islice, tee
from pathlib import Path

import jax
import numpy as np
from jax import Array
from jaxtyping import Float

from regat_jax.article import Summary
from regat_jax.config import Config
from regat_jax.errors import RegatError
from regat_jax.export import ExportedModel
from regat_jax.features import FeatureStore
from regat_jax.graph.batching import batch_graphs
from regat_jax.graph.packing import pack, training_shape
from regat_jax.graph.types import Graph, without_rows
from regat_jax.model.losses import losses
from regat_jax.model.network import ReGAT
from regat_jax.model.weights import Description, TrainedNetwork, as_arrays, as_tree
from regat_jax.network_scorer import NetworkScorer
from regat_jax.summarizer import Summarizer
from regat_jax.text.rouge import ROUGE_TYPES, rouge
from regat_jax.text.words import is_word, normalize, tokenize
from regat_jax.training.corpus import DataFolder
from regat_jax.training.dataset import PreparedData
from regat_jax.training.examples import stored_pixels
from regat_jax.training.task import Shard, Tree

_TEASER_SENTENCES = 2  # the model never learns a teaser's length, so it is told one


class RegatTask:
    def __init__(self, config: Config, prepared: Path, start: TrainedNetwork | None) -> None:
        self.config, self.start = config, start
        self.folders = check_inputs(config, start)
        self.stores = stores = _feature_stores(config, self.folders, start)
        store = next((store for store in stores if store is not None), None)
        pixels: tuple[str | None, int] = (
            (store.backbone, store.dim) if store is not None else (None, 0)
        )
        if start is not None and config.model.images and config.model.image_features:
            pixels = (start.description.backbone, start.description.pixel_dim)
        self.description = Description(config.name, config.model, config.selection, *pixels)

        settings = self.description.graph_settings
        self.data = PreparedData(prepared, config, self.folders, stores, settings, start)
        self.identity, self.report = self.data.identity, self.data.report
        self.shape = training_shape(self.data.sizes, config.train.batch_size)
        self.network = ReGAT(config.model, self.shape.longest)
        self.constants = {} if config.model.learn_vectors else {"vectors": self.data.vectors}
        self._nothing = without_rows(self.data.graphs([0])[0])

    def initial_params(self, key: Array) -> Tree:
        arguments = (key, self.data.vectors, self.batch(()))
        if self.start is None:
            network = jax.jit(self.network.init)(*arguments)["params"]
        else:
            network = as_tree(self.start.arrays)["network"]
            needed = jax.eval_shape(self.network.init, *arguments)["params"]
            if jax.tree.map(np.shape, needed) != jax.tree.map(np.shape, network):
                raise RegatError("--init_from can't change the sizes or the parts of the network")
        learned = {"vectors": self.data.vectors} if self.config.model.learn_vectors else {}
        return {"network": network, **learned}

    def plan(self, epoch: int) -> list[list[int]]:
        order = np.random.default_rng([self.config.train.seed, epoch]).permutation(
            len(self.data.sizes)
        )
        return [order[rows].tolist() for rows in pack(self.data.sizes[order], self.shape.room)]

    def batch(self, examples: Sequence[int]) -> Graph:
        graphs = self.data.graphs(examples) if examples else [self._nothing]
        return batch_graphs(graphs, self.shape.room)

    def loss(
        self, params: Tree, constants: Tree, batch: Graph, key: Array
    ) -> tuple[dict[str, Float[Array, ""]], Float[Array, ""]]:
        weights = params | constants
        predictions = self.network.apply(
            {"params": weights["network"]}, weights["vectors"], batch, rngs={"dropout": key}
        )
        return losses(predictions, batch, self.config.loss), batch.articles.real.sum()  # type: ignore[arg-type]

    def evaluate(self, params: Tree, split: str, shard: Shard) -> dict[str, tuple[float, float]]:
        """Through the summarizer that users call, on whole articles."""
        limit = (split == "valid" and self.config.data.valid_articles) or None
        metrics: dict[str, tuple[float, float]] = {}
        score = articles = 0.0
        for number, folder in enumerate(self.folders):
            records = islice(folder.records(split), shard.number, limit, shard.hosts)
            given, kept = tee(record.article() for record in records)
            sentences = _TEASER_SENTENCES if folder.teasers else None
            summaries = self.summarizer(params, number).summarize_many(given, sentences=sentences)
            sums, count = np.zeros(len(ROUGE_TYPES) + 1), 0
            for article, summary in zip(kept, summaries, strict=True):
                assert isinstance(summary, Summary)  # preparation checked every record
                sums[:-1] += 100 * rouge(article.reference, summary.text.split("\n"), summary.lang)
                sums[-1] += sum(map(is_word, tokenize(normalize(summary.text))))
                count += 1
            prefix = f"{number + 1}-{folder.name}/" if len(self.folders) > 1 else ""
            metrics |= {
                prefix + n: (s, count) for n, s in zip((*ROUGE_TYPES, "words"), sums, strict=True)
            }
            score, articles = score + sums[:-1].mean(), articles + count
        return {"score": (score, articles), **metrics}

    def summarizer(self, params: Tree, folder: int) -> Summarizer:
        """For one folder's articles. Like training, it reads stored features and no picture."""
        pixels = partial(stored_pixels, self.stores[folder])
        return Summarizer(NetworkScorer(self._trained(params), pixels))

    def export(self, params: Tree) -> ExportedModel:
        return self._trained(params).to_export(self.config.train.export_dtype)

    def _trained(self, params: Tree) -> TrainedNetwork:
        arrays = as_arrays(params | self.constants)
        return TrainedNetwork(self.description, self.data.vocabulary, arrays)


def check_inputs(config: Config, start: TrainedNetwork | None) -> list[DataFolder]:
    """Refuses settings that can't work, before anything is written."""
    data, model = config.data, config.model
    if not (model.node_heads or model.relation_heads):
        raise RegatError("--no_rel_head with --no_node_head leaves the network no attention head")
    if model.hidden_dim % model.heads:
        raise RegatError("config.model.hidden_dim must be a multiple of config.model.heads")
    if not (model.conv_widths or model.predicts_words):
        raise RegatError("the network needs config.model.conv_widths or config.model.context_width")
    if not data.folders:
        raise RegatError("no training data is named.\nGive --data=FOLDER: see docs/training.md.")
    folders = [DataFolder(name, data) for name in data.folders]
    if data.vectors and start is None and not Path(data.vectors).expanduser().is_file():
        raise RegatError(
            f"the word vectors {data.vectors} are absent (GloVe is at https://nlp.stanford.edu/projects/glove/).\n"
            "Name a file with --config.data.vectors, or learn them: see docs/training.md."
        )
    return folders


def _feature_stores(
    config: Config, folders: Sequence[DataFolder], start: TrainedNetwork | None
) -> list[FeatureStore | None]:
    """Each folder's picture features, which must all come from one backbone."""
    backbone = start.description.backbone if start else None
    wanted = config.model.images and config.model.image_features and (start is None or backbone)
    stores = []
    for folder in folders:
        stores.append(store := folder.features(backbone) if wanted else None)
        backbone = store.backbone if store is not None else backbone
    return stores
