"""The forms that the body of `POST /summarize` can take."""

from collections.abc import Mapping
from dataclasses import replace
from email.message import Message
from itertools import zip_longest
from pathlib import PureWindowsPath
from typing import Any

import msgspec
from starlette.datastructures import UploadFile
from starlette.exceptions import HTTPException
from starlette.requests import Request

from regat_jax.article import MAX_IMAGES
from regat_jax.errors import RegatError
from regat_jax.readers.corpus import decode_json
from regat_jax.readers.streams import MAX_BYTES
from regat_jax.server.service import Picture, Submission

MAX_REQUEST_BYTES = 64_000_000

# Anything else, such as curl's default, is told by how it starts.
_SUFFIXES = {"application/json": ".json", "text/plain": ".txt", "text/html": ".html"}
_BUDGETS = {"sentences": int, "words": int, "ratio": float, "images": int}


async def read_submission(request: Request, options: Mapping[str, Any]) -> Submission:
    """`options` are the query's, and win over those in the body."""
    header = Message()
    header["content-type"] = request.headers.get("content-type", "application/octet-stream")
    kind = header.get_content_type()
    if kind == "multipart/form-data":
        submission = await _from_form(_limited(request, MAX_REQUEST_BYTES))
    else:
        content = await _limited(request, MAX_BYTES).body()
        name = f"request{_SUFFIXES.get(kind, '')}"
        submission = _lift_budgets(Submission(name, content, header.get_content_charset()))
    given = {key: value for key, value in options.items() if value is not None}
    return replace(submission, options={**submission.options, **given})


def _limited(request: Request, limit: int) -> Request:
    too_large = HTTPException(413, f"the request is larger than the limit of {limit // 10**6} MB")
    if int(request.headers.get("content-length", 0)) > limit:
        raise too_large
    size = 0

    async def receive() -> Any:
        nonlocal size
        message = await request.receive()
        size += len(message.get("body", b""))
        if size > limit:  # a chunked request declares no length
            raise too_large
        return message

    return Request(request.scope, receive)


def _lift_budgets(submission: Submission) -> Submission:
    """Takes `{"text": ..., "sentences": 2}` as it is meant, where an article would have a list."""
    if submission.name.endswith((".txt", ".html")):
        return submission
    try:
        record = decode_json(submission.content.decode(submission.encoding or "utf-8-sig"), "")
    except (ValueError, LookupError):  # the reader will name the cause
        return submission
    if not isinstance(record, dict):
        return submission
    options = {key: record.pop(key) for key in _BUDGETS if type(record.get(key)) in (int, float)}
    return Submission("request.json", msgspec.json.encode(record), options=options)


async def _from_form(request: Request) -> Submission:
    async with request.form(max_files=MAX_IMAGES + 1, max_part_size=MAX_BYTES) as form:
        if unknown := set(form) - {"text", "page", "pictures", "captions", "lang", *_BUDGETS}:
            raise RegatError(f"unknown field {min(unknown)!r}: use text or page, and pictures")
        files = [file for file in form.getlist("pictures") if isinstance(file, UploadFile)]
        captions = [text for text in form.getlist("captions") if isinstance(text, str)]
        pictures = [
            Picture(_name(file), await file.read(), caption or None)
            for file, caption in zip_longest(files, captions[: len(files)])
            if file.filename
        ]
        parts = [
            (key, part)
            for key, part in form.multi_items()
            if key in ("text", "page") and (part.size if isinstance(part, UploadFile) else part)
        ]
        if len(parts) != 1:
            raise RegatError("send one article: either `text` or a `page` file")
        key, part = parts[0]
        if isinstance(part, UploadFile):
            name, content, encoding = _name(part), await part.read(), None
        else:
            name, content, encoding = (
                key + (".txt" if key == "text" else ""),
                part.encode(),
                "utf-8",
            )
        options = {}
        for key, kind in {**_BUDGETS, "lang": str}.items():
            try:
                options[key] = msgspec.convert(form.get(key) or None, kind | None, strict=False)
            except msgspec.ValidationError as error:
                raise RegatError(f"{key}: {error}") from error
    if len({picture.name for picture in pictures}) < len(pictures):
        raise RegatError("two pictures have the same file name")
    return Submission(name, content, encoding, pictures, options)


def _name(file: UploadFile) -> str:
    return PureWindowsPath(file.filename or "").name or "upload"
