import io
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image, ImageCms

from regat_jax.article import Article
from regat_jax.errors import RegatError
from regat_jax.features import write_features
from regat_jax.vision import PictureError, PictureFeatures, open_picture, pictures


def saved(picture, format, **options):
    picture.save(file := io.BytesIO(), format, **options)
    return file.getvalue()


def flag():
    """Red on the left, blue on the right."""
    picture = Image.new("RGB", (64, 32), (200, 30, 30))
    picture.paste((30, 30, 200), (32, 0, 64, 32))
    return picture


def sides(content):
    picture = open_picture(content)
    assert (picture.mode, picture.size) == ("RGB", (64, 32))
    return [*picture.getpixel((8, 16)), *picture.getpixel((56, 16))]


@pytest.mark.parametrize(
    ("mode", "format"),
    [("RGB", format) for format in pictures.FORMATS]
    + [("CMYK", "JPEG"), ("CMYK", "TIFF"), ("RGBA", "PNG"), ("RGBA", "WEBP")],
)
def test_formats_give_the_same_colours(mode, format):
    expected = [200, 30, 30, 30, 30, 200]
    assert sides(saved(flag().convert(mode), format)) == pytest.approx(expected, abs=6)


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP", "AVIF", "TIFF"])
def test_a_sideways_photo_is_turned_upright(format):
    exif = Image.Exif()
    exif[0x0112] = 6
    content = saved(flag().transpose(Image.Transpose.ROTATE_90), format, exif=exif)
    assert sides(content) == pytest.approx([200, 30, 30, 30, 30, 200], abs=6)
    assert not open_picture(content).getexif()


@pytest.mark.parametrize(
    ("dtype", "white", "format"),
    [("u1", 255, "PNG"), ("<u2", 65535, "PNG"), (">u2", 65535, "TIFF"), ("f4", 1, "TIFF")],
)
def test_grey_keeps_its_shades_at_any_depth(dtype, white, format):
    shades = np.repeat([[0.2 * white, 0.8 * white]], 32, axis=0).repeat(32, axis=1).astype(dtype)
    assert sides(saved(Image.fromarray(shades), format)) == [51] * 3 + [204] * 3


@pytest.mark.parametrize(("mode", "format"), [("RGBA", "PNG"), ("LA", "PNG"), ("RGBA", "GIF")])
def test_what_is_transparent_is_white(mode, format):
    picture = Image.new("RGBA", (64, 32), (0, 0, 0, 0))
    picture.paste((0, 0, 0, 255), (32, 0, 64, 32))
    assert sides(saved(picture.convert(mode), format)) == [255] * 3 + [0] * 3


def test_an_animation_gives_its_first_frame():
    content = saved(flag(), "GIF", save_all=True, append_images=[Image.new("RGB", (64, 32))])
    assert sides(content) == [200, 30, 30, 30, 30, 200]


def test_a_colour_profile_is_applied_and_a_broken_one_is_ignored():
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = srgb.replace(b"rXYZ", b"????").replace(b"bXYZ", b"rXYZ").replace(b"????", b"bXYZ")
    expected = [30, 30, 200, 200, 30, 30]
    assert sides(saved(flag(), "PNG", icc_profile=swapped)) == pytest.approx(expected, abs=2)
    assert sides(saved(flag(), "PNG", icc_profile=b"junk")) == [200, 30, 30, 30, 30, 200]


def test_bad_files_are_told_apart(tmp_path, monkeypatch):
    def kind(source):
        with pytest.raises(PictureError) as caught:
            open_picture(source)
        return caught.value.kind

    jpeg = saved(flag(), "JPEG")
    assert (
        kind(tmp_path / "none.jpg") == kind(tmp_path) == kind(tmp_path / ("x" * 999)) == "missing"
    )
    assert kind(b"") == kind(b"<html>404</html>") == kind(jpeg[:-20]) == "corrupt"
    assert kind(saved(Image.new("1", (9000, 9000)), "PNG")) == "enormous"
    (tmp_path / "big.jpg").write_bytes(jpeg)
    monkeypatch.setattr(pictures, "MAX_BYTES", 100)
    assert kind(tmp_path / "big.jpg") == "enormous"


def test_another_backbones_features_are_refused(tmp_path):
    write_features(tmp_path, "toy", {"a.jpg": np.ones(3)})
    article = Article("Text.", images=[{"path": "a.jpg"}], folder=tmp_path)
    with pytest.raises(RegatError, match="from toy, and the model needs resnet18"):
        PictureFeatures("resnet18.a1_in1k").of(article)


def test_stored_features_and_bad_files_need_no_torch(tmp_path):
    write_features(tmp_path, "toy", {"a.jpg": np.ones(2)})
    (tmp_path / "bad.jpg").write_text("not a picture")
    script = """
import sys
from regat_jax import Article, vision
images = [{"path": "gone.jpg"}, {"caption": "No file."}, {"path": "a.jpg"}, {"path": "bad.jpg"}]
print(vision.PictureFeatures("toy").of(Article("Text.", images=images)), "torch" in sys.modules)
"""
    run = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True, check=True
    )
    assert run.stdout == "[None, None, array([1., 1.], dtype=float32), None] False\n"
    assert "gone.jpg: missing picture" in run.stderr
    assert "bad.jpg: corrupt picture" in run.stderr
