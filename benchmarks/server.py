"""Concurrent clients against `regat serve` on loopback: errors, memory and compilations.

    python -m benchmarks.server DATA/guardian/valid.jsonl.gz [--pages DATA/pages/en]

Of every ten requests one asks for a card and, with --pages, one sends a saved page. Linux only.
"""

import argparse
import gzip
import http.client
import itertools
import json
import os
import re
import statistics
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from regat_jax.readers.corpus import read_records

SERVE = "import sys; from regat_jax.cli import main; sys.exit(main())"


def resident_megabytes(pid: int) -> float:
    pages = int(Path(f"/proc/{pid}/statm").read_text().split()[1])
    return round(pages * os.sysconf("SC_PAGE_SIZE") / 1e6, 1)


def compilations(log: list[str]) -> int:
    """With JAX_LOG_COMPILES, a program is logged even when it comes from the cache on disk."""
    return sum("Compiling " in line for line in log)


class Server(NamedTuple):
    pid: int
    port: int
    start_up: float  # seconds
    warm_up_log: list[str]
    later_log: list[str]


@contextmanager
def running_server(model: str | None = None) -> Iterator[Server]:
    command = [sys.executable, "-c", SERVE, "serve", "--port=0"]
    command += [f"--model={model}"] if model else []
    environment = {**os.environ, "JAX_LOG_COMPILES": "1"}
    launched = time.perf_counter()
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=environment) as process:
        assert process.stderr
        warm_up: list[str] = []
        for line in process.stderr:
            warm_up.append(line)
            if address := re.match(r"Serving on .*:(\d+)", line):
                break
        else:
            sys.exit("".join(warm_up))
        try:
            later: list[str] = []
            threading.Thread(target=later.extend, args=[process.stderr], daemon=True).start()
            start_up = time.perf_counter() - launched
            yield Server(process.pid, int(address[1]), start_up, warm_up, later)
        finally:
            process.terminate()


def post(connection: http.client.HTTPConnection, body: bytes, card: bool) -> bool:
    """Sends an article or a page, and tells whether a summary came back."""
    kind = "application/json" if body.startswith(b"{") else "text/html"
    format = "html" if card else "json"
    try:
        connection.request("POST", f"/summarize?format={format}", body, {"Content-Type": kind})
        reply = connection.getresponse()
        return (b"<mark" if card else b'"start"') in reply.read() and reply.status == 200
    except (OSError, http.client.HTTPException):
        connection.close()
        return False


def client(
    number: int, port: int, articles: list[bytes], pages: list[bytes], until: float
) -> list[tuple[float, bool]]:
    """The seconds that each request took, and whether it gave a summary."""
    connection = http.client.HTTPConnection("127.0.0.1", port)
    results = []
    for turn in itertools.count(number * 311):
        if (start := time.perf_counter()) > until:
            break
        is_page = pages and turn % 10 == 5
        body = pages[turn // 10 % len(pages)] if is_page else articles[turn % len(articles)]
        good = post(connection, body, card=turn % 10 == 0)
        results.append((time.perf_counter() - start, good))
    return results


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("articles", type=Path)
    parser.add_argument("--pages", type=Path)
    parser.add_argument("--model")
    parser.add_argument("--clients", type=int, default=8)
    parser.add_argument("--seconds", type=float, default=60)
    args = parser.parse_args()
    articles = [record.text.encode() for record in read_records(args.articles)]
    files = sorted(args.pages.glob("*.html.gz")) if args.pages else []
    pages = [gzip.decompress(file.read_bytes()) for file in files]

    with running_server(args.model) as server:
        memory = [resident_megabytes(server.pid)]
        work = (server.port, articles, pages, time.perf_counter() + args.seconds)
        with ThreadPoolExecutor(args.clients) as pool:
            clients = [pool.submit(client, number, *work) for number in range(args.clients)]
            for _ in range(6):
                time.sleep(args.seconds / 6)
                memory.append(resident_megabytes(server.pid))
        results = [result for finished in clients for result in finished.result()]
    percentiles = statistics.quantiles([seconds for seconds, _ in results], n=100)
    report = {
        "start_up_s": round(server.start_up, 1),
        "requests": len(results),
        "requests_per_s": round(len(results) / args.seconds),
        "errors": sum(not good for _, good in results),
        "median_ms": round(1000 * percentiles[49]),
        "p99_ms": round(1000 * percentiles[98]),
        "resident_mb_each_sixth": memory,
        "compilations_in_warm_up": compilations(server.warm_up_log),
        "compilations_after": compilations(server.later_log),
    }
    print(json.dumps(report))


if __name__ == "__main__":
    main()
