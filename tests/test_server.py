"""The real `regat serve`, in a process of its own on loopback, and its page in Chromium."""

import base64
import re
import shutil
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import pytest
from playwright.sync_api import expect, sync_playwright

from regat_jax.cli import main

EXAMPLES = Path(__file__).parents[1] / "examples"
PICTURES = sorted((EXAMPLES / "story_files").iterdir())
TEXT = "The dam opened on Monday. It took nine years to build. Forty villages will get water."
REGAT = [sys.executable, "-c", "import sys; from regat_jax.cli import main; sys.exit(main())"]


@pytest.fixture(scope="module")
def address():
    command = [*REGAT, "serve", "--port=0", "--model=lead"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, cwd=EXAMPLES) as server:
        try:
            yield re.fullmatch(r"Serving on (http://127\.0\.0\.1:\d+)\n", server.stderr.readline())[
                1
            ]
        finally:
            server.terminate()
        assert server.stderr.read() == ""


@pytest.fixture(scope="module")
def client(address):
    with httpx.Client(base_url=address, trust_env=False, timeout=60) as client:
        yield client


def test_health_and_docs(client):
    assert client.get("/health").json() == {"status": "ok"}
    assert client.get("/docs").status_code == 200
    operation = client.get("/openapi.json").json()["paths"]["/summarize"]["post"]
    article = operation["requestBody"]["content"]["application/json"]["schema"]["properties"]
    assert "images" in article and "folder" not in article


@pytest.mark.parametrize("request_", [
    {"json": {"text": TEXT}, "params": {"sentences": 2}},
    {"json": {"text": TEXT, "sentences": 2}},
    {"json": {"text": TEXT, "words": 11, "images": 0}},
    {"content": TEXT, "params": {"ratio": 0.7}},
    {"content": TEXT.encode("utf-16"), "params": {"sentences": 2}},
    {"content": TEXT, "headers": {"content-type": "text/html"}, "params": {"words": 11}},
    {"files": {"text": (None, TEXT), "sentences": (None, "2")}},
    {"files": {"page": ("a.txt", TEXT)}, "params": {"sentences": 2}},
])  # fmt: skip
def test_ways_to_send_an_article(client, request_):
    sentences = client.post("/summarize", **request_).json()["sentences"]
    assert " ".join(s["text"] for s in sentences) == TEXT[: TEXT.index(" Forty")]


@pytest.mark.parametrize(("request_", "status", "cause"), [
    ({"json": {"text": ""}}, 422, "empty"),
    ({"json": {"text": 3}}, 422, "`text`"),
    ({"json": [{"text": TEXT}] * 2}, 422, "one article"),
    ({"content": '{"text": "cut'}, 422, "not valid JSON"),
    ({"content": b"caf\xe9"}, 422, "encoding"),
    ({"content": TEXT, "headers": {"content-type": "text/plain; charset=x"}}, 422, "unknown enc"),
    ({"content": TEXT, "params": {"sentences": "two"}}, 422, "sentences"),
    ({"content": TEXT, "params": {"sentence": 2}}, 422, "unknown option"),
    ({"content": TEXT, "params": {"words": 9, "ratio": 0.5}}, 422, "only one"),
    ({"files": {"text": (None, TEXT), "pictures": ("a.png", b"no")}}, 422, "a.png: corrupt"),
    ({"files": {"pictures": ("a.png", b"no")}}, 422, "one article"),
    ({"content": b"a" * 20_000_001}, 413, "20 MB"),
    ({"content": (b"a" * 1_000_000 for _ in range(21))}, 413, "20 MB"),
], ids=range(13))  # fmt: skip
def test_a_bad_request_names_its_cause(client, request_, status, cause):
    reply = client.post("/summarize", **request_)
    assert reply.status_code == status and cause in reply.json()["error"]


@pytest.mark.parametrize("path", [str(PICTURES[0]), "story_files/ferry.jpg"])
def test_no_path_is_read_and_no_url_is_fetched(client, path):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/a.jpg"
        article = {"text": TEXT, "folder": str(EXAMPLES), "images": [{"path": path, "url": url}]}
        (image,) = client.post("/summarize?images=1", json=article).json()["images"]
        assert (image["path"], image["url"]) == (path, url)
        page = (EXAMPLES / "story.html").read_text("utf-8").replace("story_files/pier.jpg", url)
        for body in ({"json": article}, {"content": page}):
            card = client.post("/summarize?format=html&images=3", **body).text
            assert url in card and "data:image" not in card
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()


def test_eight_clients_each_get_their_own_answer(client):
    def ask(number):
        reply = client.post(
            "/summarize", json={"id": number, "text": f"Dam {number} opened."}
        ).json()
        return reply["id"], reply["sentences"][0]["text"]

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(ask, range(80))) == [(n, f"Dam {n} opened.") for n in range(80)]


def test_a_taken_port_gets_one_line(address, capsys):
    assert main(["serve", "--port", address.rpartition(":")[2]]) == 1
    assert capsys.readouterr().err.startswith("regat: can't listen on 127.0.0.1:")


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def page(browser, address):
    page = browser.new_page(viewport={"width": 360, "height": 700})
    page.set_default_timeout(60_000)
    expect.set_options(timeout=30_000)
    errors = []
    page.on("pageerror", lambda error: errors.append(error))
    page.goto(address)
    yield page
    page.close()
    assert not errors


def test_pasting_text_and_choosing_a_picture(page):
    page.fill("#text", TEXT.replace("dam", "<b>dam</b>"))
    page.set_input_files("#files", PICTURES[0])
    page.get_by_placeholder("Caption").fill("The dam opened at dawn")
    page.fill("#sentences", "1")
    page.click("#go")
    panel = page.frame_locator("#card").locator(".panel")
    expect(panel.locator(".words")).to_have_text("The <b>dam</b> opened on Monday.")
    expect(panel.locator("figcaption")).to_have_text("The dam opened at dawn")

    page.fill("#text", "...")
    page.click("#go")
    expect(page.locator("#status")).to_contain_text("empty")
    expect(page.locator("#card")).to_be_hidden()


def test_dropping_a_hindi_page_and_its_pictures_on_a_phone(page):
    files = [
        (file.name, kind, base64.b64encode(file.read_bytes()).decode())
        for kind, group in (("text/html", [EXAMPLES / "story_hi.html"]), ("image/jpeg", PICTURES))
        for file in group
    ]
    transfer = page.evaluate_handle(
        """files => {
            const transfer = new DataTransfer();
            for (const [name, type, data] of files) {
                const bytes = Uint8Array.from(atob(data), (c) => c.charCodeAt(0));
                transfer.items.add(new File([bytes], name, { type }));
            }
            return transfer;
        }""",
        files,
    )
    page.dispatch_event("#drop", "drop", {"dataTransfer": transfer})
    page.fill("#images", "2")
    page.click("#go")
    card = page.frame_locator("#card")
    expect(card.locator("h1")).to_contain_text("बिजली से चलने वाली नाव")
    expect(card.locator("img")).to_have_count(2)
    for picture in card.locator("img").all():
        expect(picture).to_have_js_property("naturalWidth", 960)
    for root in (page.locator("html"), card.locator("html")):
        assert root.evaluate("root => root.scrollWidth <= root.clientWidth")
