"""Draws the pictures of the example story, and with `--card` photographs its card for the README.

python examples/story_pictures.py [--card docs/card.png]
"""

import argparse
import io
import random
import shutil
from pathlib import Path

from PIL import Image, ImageDraw

HERE = Path(__file__).parent
WIDTH, HEIGHT = 1920, 1200  # drawn large and reduced, since Pillow doesn't smooth edges


def river(sky, water, sun, hills):
    """`sky` and `water` are pairs of colours, from top to bottom."""
    picture = Image.new("RGB", (WIDTH, HEIGHT))
    for (top, bottom), start, end in ((sky, 0, 680), (water, 680, HEIGHT)):
        size = (WIDTH, end - start)
        ends = Image.new("RGB", size, bottom), Image.new("RGB", size, top)
        picture.paste(Image.composite(*ends, Image.linear_gradient("L").resize(size)), (0, start))
    pen = ImageDraw.Draw(picture)
    pen.circle(sun, 110, "#fff4d0")
    for colour, spans in zip(
        hills, ([(-400, 900, 270), (1100, 2500, 230)], [(400, 1600, 130)]), strict=True
    ):
        for left, right, height in spans:
            pen.chord((left, 680 - height, right, 680 + height), 180, 360, colour)
    ripples = random.Random(0)
    for _ in range(45):
        x, y = ripples.randrange(WIDTH), ripples.randrange(740, HEIGHT)
        pen.rounded_rectangle((x, y, x + (y - 600) // 4, y + 6), 3, water[0])
    return picture, pen


def boat(pen, x, y, size, hull, cabin, glass):
    def at(*points):
        return [(x + size * across, y + size * down) for across, down in points]

    pen.rounded_rectangle(at((30, -33), (58, -18)), size * 2, cabin)
    pen.rounded_rectangle(at((10, -21), (82, 2)), size * 3, cabin)
    pen.rounded_rectangle(at((46, -30), (56, -24)), size, glass)
    for left in range(15, 76, 11):
        pen.rounded_rectangle(at((left, -16), (left + 8, -7)), size, glass)
    pen.polygon(at((0, -2), (102, -4), (92, 13), (5, 13)), hull)
    pen.line(at((2, 2), (98, 1)), cabin, round(size))


def ferry():
    picture, pen = river(
        ("#8fd0e6", "#fdeccb"), ("#8ccfd0", "#1d7f93"), (1560, 230), ("#8dbfa3", "#5fa387")
    )
    boat(pen, 400, 820, 11, "#0b6a70", "#ffffff", "#28485c")
    pen.polygon([(950, 832), (900, 900), (938, 900), (915, 955), (990, 880), (950, 880)], "#ffd24a")
    return picture


def pier():
    picture, pen = river(
        ("#69b7e8", "#dff1f7"), ("#7cc3dc", "#246f9b"), (1620, 190), ("#9cc7b0", "#74b096")
    )
    boat(pen, 1190, 850, 6.4, "#0b6a70", "#ffffff", "#28485c")
    for x in range(60, 1150, 200):
        pen.rectangle((x, 860, x + 36, 1060), "#5b4636")
    for x in (170, 900):
        pen.rectangle((x, 480, x + 24, 830), "#e8edf0")
    pen.rectangle((0, 820, 1150, 875), "#b98c5f")
    pen.polygon([(170, 290), (1080, 290), (1000, 510), (60, 510)], "#e8edf0")
    for row in range(3):
        for column in range(8):
            x, y = 180 + 111 * column - 33 * row, 302 + 67 * row
            pen.polygon([(x, y), (x + 104, y), (x + 76, y + 60), (x - 28, y + 60)], "#21407a")
    pen.rounded_rectangle((980, 620, 1090, 820), 20, "#ffd24a")
    pen.rounded_rectangle((1005, 650, 1065, 705), 8, "#28485c")
    pen.arc((1080, 610, 1290, 810), 20, 175, "#1d2429", 12)
    return picture


def old_boat():
    picture, pen = river(
        ("#5a4a86", "#f9b56e"), ("#e59a6c", "#43386b"), (330, 400), ("#7b5a83", "#5d476f")
    )
    for step in range(5):
        pen.circle((960 - 70 * step, 400 - 55 * step), 34 + 14 * step, "#8a7a92")
    pen.rectangle((950, 470, 1020, 680), "#33283f")
    boat(pen, 750, 860, 9, "#8c3b2e", "#e9d9bd", "#ffcf70")
    return picture


def photograph_card(target):
    from playwright.sync_api import sync_playwright

    from regat_jax import Summarizer
    from regat_jax.readers import read_articles
    from regat_jax.render.card import render_cards

    articles = read_articles([HERE / "story.html"])
    html = "".join(render_cards(Summarizer.load().analyse_many(articles, sentences=3, images=2)))
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 900, "height": 600}, device_scale_factor=1.5)
        page.set_content(html)
        card = page.locator(".card").bounding_box()
        clip = {"x": 0, "y": 0, "width": 900, "height": card["y"] + card["height"] + 290}
        Image.open(io.BytesIO(page.screenshot(full_page=True, clip=clip))).save(
            target, optimize=True
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--card", type=Path)
    args = parser.parse_args()
    for draw in (ferry, pier, old_boat):
        draw().reduce(2).save(HERE / "story_files" / f"{draw.__name__}.jpg", quality=88)
    if args.card:
        photograph_card(args.card)
