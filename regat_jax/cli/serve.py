"""Serve summaries over HTTP, with a page for trying them."""

import argparse
import socket
import sys

from regat_jax.cli.summarize import add_model_arguments, load_summarizer
from regat_jax.errors import RegatError, import_extra


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--host", default="127.0.0.1", help="default: 127.0.0.1, this machine only")
    parser.add_argument("--port", type=int, default=8000, help="default: 8000; 0 takes a free one")
    add_model_arguments(parser)


def run(args: argparse.Namespace) -> int:
    uvicorn = import_extra("uvicorn", "serve")
    import_extra("python_multipart", "serve")
    create_app = import_extra("regat_jax.server.app", "serve").create_app
    with _bind(args.host, args.port) as listener:  # first, so that a taken port fails at once
        app = create_app(load_summarizer(args))
        listener.listen()
        host = f"[{args.host}]" if ":" in args.host else args.host
        print(f"Serving on http://{host}:{listener.getsockname()[1]}", file=sys.stderr, flush=True)
        config = uvicorn.Config(app, log_level="warning", limit_concurrency=256)
        uvicorn.Server(config).run([listener])
    return 0


def _bind(host: str, port: int) -> socket.socket:
    # asyncio turns Nagle's 40 ms delay off only for a socket that names its protocol.
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    listener = socket.socket(family, socket.SOCK_STREAM, socket.IPPROTO_TCP)
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    try:
        listener.bind((host, port))
    except (OSError, OverflowError) as error:
        listener.close()
        raise RegatError(f"can't listen on {host}:{port}: {error}") from error
    return listener
