"""The captioner and folders of captioned pictures, as a task for the training loop."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax
from jax import Array
from jaxtyping import Bool, Float, Int

from regat_jax.captioning.captioner import Captioner, Description, compress
from regat_jax.captioning.config import CaptionerConfig
from regat_jax.captioning.decoder import Decoder
from regat_jax.captioning.words import END, UNKNOWN, bleu, build_vocabulary, caption_words
from regat_jax.config import DataConfig
from regat_jax.errors import RegatError
from regat_jax.export import ExportedModel
from regat_jax.features import FeatureStore
from regat_jax.readers.corpus import Record
from regat_jax.training.corpus import SPLITS, DataFolder
from regat_jax.training.task import Shard, Tree


class Photo(NamedTuple):
    store: FeatureStore
    path: str
    captions: list[str]

    @property
    def features(self) -> Float[np.ndarray, " dim"]:
        return np.asarray(self.store.get(self.path))


class Caption(NamedTuple):
    photo: Photo
    words: list[int]  # with END


class Batch(NamedTuple):
    features: Float[np.ndarray, "captions dim"]
    picture: Int[np.ndarray, "steps lanes"]
    previous: Int[np.ndarray, "steps lanes"]
    following: Int[np.ndarray, "steps lanes"]
    real: Bool[np.ndarray, "steps lanes"]


def read_photo(record: Record, store: FeatureStore) -> Photo | None:
    """None for a picture that has no features, as when its file was absent."""
    article = record.article()
    if len(article.images) != 1 or not (path := article.images[0].path) or not article.sentences:
        raise RegatError(
            f"{record.file}:{record.line}: the captioner needs one picture with a `path`, "
            "and its captions as `sentences`"
        )
    captions = list(filter(caption_words, article.sentences))
    return Photo(store, path, captions) if captions and store.get(path) is not None else None


class CaptionerTask:
    def __init__(self, config: CaptionerConfig) -> None:
        self.config, data = config, config.data
        self.identity: dict[str, str] = {}
        self.photos: dict[str, list[Photo]] = {split: [] for split in SPLITS}
        left_out = self._read_folders()
        train = self.photos["train"]
        texts = (caption_words(text) for photo in train for text in photo.captions)
        self.vocabulary = build_vocabulary(texts, data.vocabulary_size, data.min_count)
        if len(self.vocabulary) <= UNKNOWN + 1:
            raise RegatError(f"no word occurs {data.min_count} times: lower config.data.min_count")
        self.train, self.valid = self._captions(train), self._captions(self.photos["valid"])
        self.feature_mean = np.asarray(sum(compress(photo.features) for photo in train)) / len(
            train
        )

        self.decoder = Decoder(config.model, len(self.vocabulary))
        self.constants: Tree = {}
        self._steps = data.max_words + 1
        mean_length = np.mean([len(caption.words) for caption in self.train])
        self._lanes = math.ceil(config.train.batch_size * mean_length / self._steps)
        self._most_captions = max(config.train.batch_size * 5 // 4, self._steps)
        self._valid_loss = jax.jit(lambda params, batch: self.loss(params, {}, batch, None))
        self.report = {
            "training pictures": len(train),
            "captions": len(self.train),
            "words": len(self.vocabulary),
            "pictures left out for no features or caption": left_out,
        }

    def initial_params(self, key: Array) -> Tree:
        batch = self.batch(())
        inputs = (batch.features, batch.picture, batch.previous, batch.real)
        params = jax.jit(self.decoder.init)(key, *inputs)["params"]
        # Starting from the words' frequencies saves the first hundreds of steps.
        words = np.concatenate([caption.words for caption in self.train])
        counts = np.bincount(words, minlength=len(self.vocabulary)) + 1
        return {**params, "word_bias": np.log(counts / counts.mean(), dtype=np.float32)}

    def plan(self, epoch: int) -> list[list[int]]:
        order = np.random.default_rng([self.config.train.seed, epoch]).permutation(len(self.train))
        return list(self._pack(self.train, order.tolist()))

    def batch(self, examples: Sequence[int]) -> Batch:
        return self._lay_out([self.train[example] for example in examples])

    def loss(
        self, params: Tree, constants: Tree, batch: Batch, key: Array | None
    ) -> tuple[dict[str, Float[Array, ""]], Float[Array, ""]]:
        """Cross-entropy for each word. With no key there is no dropout."""
        inputs = (batch.features, batch.picture, batch.previous, batch.previous == END)
        rngs = {} if key is None else {"dropout": key}
        logits = self.decoder.apply({"params": params}, *inputs, rngs=rngs)
        surprise = optax.softmax_cross_entropy_with_integer_labels(logits, batch.following)
        return {"loss": jnp.sum(surprise * batch.real)}, jnp.sum(batch.real, dtype=jnp.float32)

    def evaluate(self, params: Tree, split: str, shard: Shard) -> dict[str, tuple[float, float]]:
        """The mean log chance of a word picks the epoch, and BLEU from 0 to 100 is the test."""
        if split == "test":
            # Corpus BLEU is no mean over pictures, so the first host scores them all.
            photos = self.photos["test"] if shard.number == 0 else []
            scores = score_photos(self.captioner(params), photos) if photos else {}
            names = [f"bleu{order}" for order in range(1, 5)]
            return {name: (100 * scores.get(name, 0), float(bool(photos))) for name in names}
        captions = self.valid[shard.number :: shard.hosts]
        total = words = 0.0
        for rows in self._pack(captions, range(len(captions))):
            terms, count = self._valid_loss(params, self._lay_out([captions[i] for i in rows]))
            total, words = total + float(terms["loss"]), words + float(count)
        return {"score": (-total, words)}

    def export(self, params: Tree) -> ExportedModel:
        return self.captioner(params).export(self.config.train.export_dtype)

    def captioner(self, params: Tree) -> Captioner:
        config, backbone = self.config, self.photos["train"][0].store.backbone
        description = Description(config.name, backbone, config.model, config.search)
        return Captioner(description, self.vocabulary, params, self.feature_mean)

    def _read_folders(self) -> int:
        """Returns how many pictures it left out."""
        data = self.config.data
        if not data.folders:
            raise RegatError("no training data is named: give --data=FOLDER")
        settings = replace(DataConfig(), converter=data.converter, valid_share=data.valid_share)
        backbone, left_out = None, 0
        for number, name in enumerate(data.folders, 1):
            folder = DataFolder(name, settings)
            if (store := folder.features(backbone)) is None:
                raise RegatError(
                    f"{name} has no picture features: "
                    f"run python -m data_prep.extract_features {name} --backbone resnet50"
                )
            backbone = store.backbone
            self.identity[f"the captions of folder {number}"] = str(folder.checksums)
            self.identity[f"the features of folder {number}"] = store.fingerprint
            for split in SPLITS:
                photos = [read_photo(record, store) for record in folder.records(split)]
                self.photos[split] += filter(None, photos)
                left_out += photos.count(None)
        for split in ("train", "valid"):
            if not self.photos[split]:
                raise RegatError(f"no {split} picture has both features and a caption")
        return left_out

    def _captions(self, photos: Sequence[Photo]) -> list[Caption]:
        number = {word: i for i, word in enumerate(self.vocabulary)}
        limit = self.config.data.max_words
        return [
            Caption(photo, [*(number.get(word, UNKNOWN) for word in words[:limit]), END])
            for photo in photos
            for words in map(caption_words, photo.captions)
        ]

    def _pack(self, captions: Sequence[Caption], order: Sequence[int]) -> Iterator[list[int]]:
        """Batches of captions, lane after lane. Each goes to the fullest lane with room for it."""
        lanes: list[list[int]] = []
        with_room: list[list[list[int]]] = [[] for _ in range(self._steps + 1)]
        for example in order:
            size = len(captions[example].words)
            room = next((r for r in range(size, self._steps) if with_room[r]), self._steps)
            if room == self._steps:
                lanes.append(lane := [])
            else:
                lane = with_room[room].pop()
            lane.append(example)
            with_room[room - size].append(lane)
        batch: list[int] = []
        used = 0
        for lane in lanes:
            if used == self._lanes or len(batch) + len(lane) > self._most_captions:
                yield batch
                batch, used = [], 0
            batch, used = batch + lane, used + 1
        if batch:
            yield batch

    def _lay_out(self, captions: Sequence[Caption]) -> Batch:
        features = np.zeros((self._most_captions, len(self.feature_mean)), np.float32)
        picture, previous, following = np.full((3, self._steps, self._lanes), END, np.int32)
        real = np.zeros((self._steps, self._lanes), bool)
        lane = start = 0
        for number, (photo, words) in enumerate(captions):
            if start + len(words) > self._steps:
                lane, start = lane + 1, 0
            cells = slice(start, start + len(words)), lane
            picture[cells], following[cells], real[cells] = number, words, True
            previous[cells] = [END, *words[:-1]]
            features[number] = photo.features
            start += len(words)
        return Batch(compress(features) - self.feature_mean, picture, previous, following, real)


def score_photos(captioner: Captioner, photos: Sequence[Photo]) -> dict[str, float]:
    captions = captioner.caption([photo.features for photo in photos])
    return bleu([caption or "" for caption in captions], [photo.captions for photo in photos])
