"""Convert NYTimes800k, from a MongoDB server or from a mongoexport file."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any, Literal

import msgspec

from data_prep.conversion import SPLITS, Drop, Item, convert, make_parser, require_summary
from regat_jax.article import Article
from regat_jax.cli import exit_status
from regat_jax.errors import RegatError, import_extra
from regat_jax.readers import corpus, streams
from regat_jax.readers.inputs import MAX_JSON_BYTES
from regat_jax.text.document import parse

PAPER = (168_535, 46.1, 1.8, 3.1, 20.9, 18.3)
# Records also hold face embeddings and tagged words, which are most of their bytes.
_FIELDS = ["split", "abstract", "headline.main"] + [
    f"parsed_section.{key}" for key in ("type", "text", "url", "hash")
]


class Section(msgspec.Struct):
    type: Literal["paragraph", "caption"]
    text: str | None = None
    url: str | None = None
    hash: str | None = None


class Headline(msgspec.Struct):
    main: str | None = None


class Story(msgspec.Struct):
    abstract: str | None = None
    headline: Headline | list[Any] | None = None  # the Times's API writes an empty one as []
    parsed_section: list[Section] | None = None


def _clean(text: str | None) -> str | None:
    return " ".join((text or "").split()) or None


def read_article(record: dict[str, Any]) -> dict[str, Any]:
    if record.get("split") not in SPLITS:
        raise Drop("in no split")
    try:
        story = msgspec.convert(record, Story)
    except msgspec.ValidationError as error:
        raise RegatError(str(error)) from error
    paragraphs: list[str] = []
    images = []
    for section in story.parsed_section or ():
        text = _clean(section.text)
        if section.type == "paragraph" and text:
            paragraphs.append(text)
        elif section.type == "caption":
            path = section.hash and f"images/{section.hash}.jpg"
            images.append(
                {"path": path, "url": section.url, "caption": text, "position": len(paragraphs)}
            )
    abstract = _clean(story.abstract)
    article = {
        "lang": "en",
        "title": _clean(story.headline.main) if isinstance(story.headline, Headline) else None,
        "text": "\n".join(paragraphs),
        "summary": abstract and split_abstract(abstract),
        "images": images,
    }
    return require_summary(article, captioned_picture=True)


def split_abstract(abstract: str) -> list[str]:
    """ROUGE-Lsum needs a sentence a line."""
    return [sentence.text for sentence in parse(Article(abstract, lang="en")).sentences]


def _item(record: Any, where: str) -> Item:
    if not isinstance(record, dict):
        raise RegatError(f"{where}: a record is a JSON object, not {type(record).__name__}")
    name = record.get("_id", where)
    name = name.get("$oid", where) if isinstance(name, dict) else name
    return Item(str(record.get("split")), str(name), partial(read_article, record))


def server_items(uri: str) -> Iterator[Item]:
    pymongo = import_extra("pymongo", "mongo")
    try:
        with pymongo.MongoClient(uri, serverSelectionTimeoutMS=5000) as client:
            articles = client.get_default_database("nytimes").articles
            if articles.find_one({}, ["_id"]) is None:
                raise RegatError(f"{articles.full_name} is empty: run mongorestore first")
            for number, record in enumerate(articles.find({}, _FIELDS, sort=[("_id", 1)])):
                yield _item(record, f"record {number}")
    except pymongo.errors.PyMongoError as error:
        raise RegatError(f"MongoDB: {str(error).partition(' (configured')[0]}") from error


def _raise(error: RegatError) -> Any:
    raise error


def export_items(file: Path) -> Iterator[Item]:
    for record in _export_records(file):
        try:
            value = corpus.decode_json(record.text, str(file), record.line)
            yield _item(value, f"{file}:{record.line}")
        except RegatError as error:
            yield Item("train", f"line {record.line}", partial(_raise, error))


def _export_records(file: Path) -> Iterable[corpus.Record]:
    """A record a line is streamed. What --jsonArray and --pretty write is held whole."""
    records = corpus.read_records(file)
    first = next(records, None)
    if first is None or not first.text.lstrip().startswith(("{", "[")):
        raise RegatError(
            f"{file} is not mongoexport's JSON. If it is the dump, load it with "
            "mongorestore --gzip --archive=FILE, and give mongodb://localhost as the source"
        )
    if not first.text.lstrip().startswith("[") and first.text.strip() != "{":
        return chain([first], records)
    name = f"{file} (export it without --jsonArray and --pretty)"
    with file.open("rb") as stream:
        chunks = streams.read_chunks(stream, str(file), packed=file.suffix == ".gz")
        chunks = streams.up_to(chunks, name, MAX_JSON_BYTES)
        return corpus.document_records("".join(streams.decode_chunks(chunks, name, None)), file)


def main(argv: Sequence[str] | None = None) -> None:
    parser = make_parser("nytimes", __doc__, "mongodb://HOST[/DATABASE], or a mongoexport file")
    parser.add_argument(
        "--images", type=Path, help="the pictures' folder (default: images_processed beside a file)"
    )
    args = parser.parse_args(argv)
    if args.images and not args.images.is_dir():
        raise RegatError(f"--images: {args.images} is not a folder")
    if args.source.startswith(("mongodb://", "mongodb+srv://")):
        items, folder = server_items(args.source), args.images
    else:
        file = Path(args.source)
        items, folder = export_items(file), args.images or file.parent / "images_processed"
    pictures = {"images": folder} if folder else None
    report = convert(items, args.out, pictures=pictures, overwrite=args.overwrite)
    print(report, report.statistics.table(PAPER), sep="\n\n")


if __name__ == "__main__":
    raise SystemExit(exit_status(main))
