"""The routes: `POST /summarize`, `GET /health`, the page at `/`, and the OpenAPI docs."""

import asyncio
from collections.abc import AsyncIterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from importlib import resources
from typing import Annotated, Any, Literal

import msgspec
from fastapi import FastAPI, Query, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, JSONResponse
from starlette.exceptions import HTTPException

from regat_jax.article import Article, Summary
from regat_jax.errors import RegatError
from regat_jax.render.card import TEMPLATES
from regat_jax.server.requests import read_submission
from regat_jax.server.service import Submission, answer
from regat_jax.summarizer import Summarizer

_MEDIA_TYPES = {"json": "application/json", "text": "text/plain", "html": "text/html"}
_PAGE_POLICY = (
    "default-src 'none'; script-src 'self'; connect-src 'self'; style-src 'unsafe-inline';"
    " img-src data: blob: http: https:"
)
_WARM_UP_PAGE = b"<html><body><h1>Dam opens</h1><p>The dam opened. It is the first of two.</p>"


def create_app(summarizer: Summarizer) -> FastAPI:
    """Warms the model up first, so that no request waits for an import or a compilation."""
    summarizer.warm_up()
    list(answer(summarizer, Submission("page.html", _WARM_UP_PAGE), "html"))
    # One thread, since Python runs one at a time and not every library is safe on more.
    worker = ThreadPoolExecutor(1, "regat")
    # Two articles keep the thread and the network busy, and memory doesn't grow with the clients.
    under_way = asyncio.Semaphore(2)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        yield
        worker.shutdown(cancel_futures=True)

    app = FastAPI(
        title="regat",
        summary="Illustrated extractive news summaries",
        lifespan=lifespan,
        redoc_url=None,
    )
    for kind in (RegatError, HTTPException, RequestValidationError):
        app.add_exception_handler(kind, _error_reply)
    files = resources.files("regat_jax.server")
    page = TEMPLATES.from_string(files.joinpath("page.html").read_text("utf-8")).render()
    script = files.joinpath("page.js").read_bytes()

    @app.post("/summarize", openapi_extra=_summarize_schema())
    async def summarize(
        request: Request,
        sentences: Annotated[int | None, Query(description="This many sentences")] = None,
        words: Annotated[int | None, Query(description="At most this many words")] = None,
        ratio: Annotated[float | None, Query(description="At most this share of words")] = None,
        images: Annotated[int | None, Query(description="This many pictures")] = None,
        lang: Annotated[str | None, Query(description="Such as en or hi")] = None,
        format: Literal["json", "text", "html"] = "json",
    ) -> Response:
        """Summarizes one article. No `path` is read and no `url` is fetched."""
        budget = {"sentences": sentences, "words": words, "ratio": ratio, "images": images}
        options = {**budget, "lang": lang}
        if unknown := set(request.query_params) - {*options, "format"}:
            raise RegatError(f"unknown option {min(unknown)!r}: use {', '.join(options)} or format")
        submission = await read_submission(request, options)
        # Between its two steps the thread serves other requests, while the network runs this one.
        steps = answer(summarizer, submission, format)
        async with under_way:
            for _ in range(2):
                body = await asyncio.wrap_future(worker.submit(next, steps))
        headers = {"X-Content-Type-Options": "nosniff"}
        return Response(body, media_type=_MEDIA_TYPES[format], headers=headers)

    @app.get("/health")
    async def health() -> dict[str, str]:
        """Answers once the model is warm, also while it is busy."""
        return {"status": "ok"}

    @app.get("/", include_in_schema=False)
    async def index() -> Response:
        return HTMLResponse(page, headers={"Content-Security-Policy": _PAGE_POLICY})

    @app.get("/page.js", include_in_schema=False)
    async def page_script() -> Response:
        return Response(script, media_type="text/javascript")

    return app


async def _error_reply(_: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return JSONResponse({"error": error.detail}, error.status_code, error.headers)
    if isinstance(error, RequestValidationError):
        first = error.errors()[0]
        return JSONResponse({"error": f"{first['loc'][-1]}: {first['msg']}"}, 422)
    return JSONResponse({"error": str(error)}, 422)


def _summarize_schema() -> dict[str, Any]:
    """FastAPI can't describe a body that has several media types, so this does."""
    article, summary = _schema(Article), _schema(Summary)
    del article["properties"]["folder"]
    article["example"] = {"text": "The dam opened on Monday. It took nine years to build."}
    text, file = {"type": "string"}, {"type": "string", "format": "binary"}
    form = {
        "text": text,
        "page": file,
        "pictures": {"type": "array", "items": file},
        "captions": {"type": "array", "items": text},
    }
    bodies = {
        "application/json": article,
        "text/plain": text,
        "text/html": text,
        "multipart/form-data": {"type": "object", "properties": form},
    }
    error = {"application/json": {"schema": {"type": "object", "properties": {"error": text}}}}
    replies = {"application/json": summary, "text/plain": text, "text/html": text}
    return {
        "requestBody": {"required": True, "content": {k: {"schema": v} for k, v in bodies.items()}},
        "responses": {
            "200": {"content": {kind: {"schema": schema} for kind, schema in replies.items()}},
            "413": {"description": "The request is too large", "content": error},
            "422": {"description": "The article or an option is wrong", "content": error},
        },
    }


def _schema(kind: type) -> dict[str, Any]:
    """With its parts written in place, since OpenAPI keeps shared ones elsewhere."""
    (root,), parts = msgspec.json.schema_components(
        [kind], schema_hook=lambda _: {"type": "string"}, ref_template="{name}"
    )

    def expand(node: Any) -> Any:
        if isinstance(node, dict):
            return (
                expand(parts[node["$ref"]])
                if "$ref" in node
                else {k: expand(v) for k, v in node.items()}
            )
        return [expand(item) for item in node] if isinstance(node, list) else node

    schema: dict[str, Any] = expand(root)
    return schema
