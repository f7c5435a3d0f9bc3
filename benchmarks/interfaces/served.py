"""Through `regat serve` on loopback, with the clients on the same cores."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from http.client import HTTPConnection
from pathlib import Path

from benchmarks.interfaces.inputs import LANGUAGES, ONE_BY_ONE, lines_of, pages_of
from benchmarks.interfaces.rows import Row, beside, peak_megabytes
from benchmarks.server import Server, post, running_server

_CLIENTS = 8


def _requests(
    server: Server, task: str, bodies: list[bytes], clients: int = 1, card: bool = False
) -> Row:
    def client(number: int) -> None:
        connection = HTTPConnection("127.0.0.1", server.port)
        for body in bodies[number::clients]:
            assert post(connection, body, card)

    def run() -> None:
        with ThreadPoolExecutor(clients) as pool:
            list(pool.map(client, range(clients)))

    return beside(task, len(bodies), run, megabytes=partial(peak_megabytes, server.pid))


def serve(folder: Path) -> list[Row]:
    with running_server() as server:
        rows = [Row("Start", server.start_up, peak_megabytes(server.pid))]
        for lang, name in LANGUAGES.items():
            usual, long = (
                [line.encode() for line in lines_of(folder / f"{lang}-{size}.jsonl")]
                for size in ("usual", "long")
            )
            rows += [
                _requests(server, f"{name}: one client", usual[:ONE_BY_ONE]),
                _requests(server, f"{name}: one client, ten times as long", long),
                _requests(server, f"{name}: {_CLIENTS} clients", usual, _CLIENTS),
            ]
        return [*rows, _requests(server, "A page to a card", pages_of(folder, "usual"), card=True)]


def cases(data: Path, folder: Path) -> Iterator[partial[list[Row]]]:
    yield partial(serve, folder)
