"""A picture file to the pixels that a person sees."""

import io
from functools import lru_cache
from pathlib import Path

from PIL import Image, ImageCms, ImageOps, UnidentifiedImageError

from regat_jax.errors import RegatError

MAX_PIXELS = 80_000_000
MAX_BYTES = 200_000_000
# Pillow reads many more, some by starting other programs.
FORMATS = ("JPEG", "PNG", "GIF", "WEBP", "AVIF", "TIFF", "BMP")


class PictureError(RegatError):
    """`kind` is missing, corrupt or enormous."""

    def __init__(self, kind: str, detail: str) -> None:
        super().__init__(kind, detail)
        self.kind = kind

    def __str__(self) -> str:
        return "{} picture: {}".format(*self.args)


def read_picture(path: Path) -> bytes:
    """The bytes of an ordinary file of a picture's size."""
    try:
        if not path.is_file():
            raise PictureError("missing", "no such file")
        if (size := path.stat().st_size) > MAX_BYTES:
            raise PictureError("enormous", f"{size:,} bytes, and the limit is {MAX_BYTES:,}")
        return path.read_bytes()
    except OSError as error:
        raise PictureError("missing", str(error.strerror)) from error


def open_picture(source: Path | str | bytes, at_least: int | None = None) -> Image.Image:
    """Upright, in sRGB, over white; the first frame of an animation.

    With `at_least`, a large JPEG may be decoded smaller, down to that many pixels a side.
    """
    content = source if isinstance(source, bytes) else read_picture(Path(source))
    try:
        picture = Image.open(io.BytesIO(content), formats=FORMATS)
        if picture.width * picture.height > MAX_PIXELS:
            raise Image.DecompressionBombError
        if at_least:
            picture.draft(None, (at_least, at_least))
        ImageOps.exif_transpose(picture, in_place=True)
        return _to_srgb(picture)
    except Image.DecompressionBombError as error:
        raise PictureError("enormous", f"over {MAX_PIXELS:,} pixels") from error
    except UnidentifiedImageError as error:
        raise PictureError("corrupt", f"not one of {', '.join(FORMATS)}") from error
    except Exception as error:  # Pillow's decoders share no error class
        raise PictureError("corrupt", str(error)) from error


def _to_srgb(picture: Image.Image) -> Image.Image:
    profile = picture.info.get("icc_profile")
    if picture.mode.startswith("I") or picture.mode == "F":
        picture = _to_8_bits(picture)
    alpha = None
    if picture.has_transparency_data:
        picture = picture.convert("RGBA")
        alpha = picture.getchannel("A")
    if picture.mode not in ("RGB", "L", "CMYK"):
        picture = picture.convert("RGB")
    picture = _apply_profile(picture, profile) if profile else picture.convert("RGB")
    if alpha is not None:
        picture = Image.composite(picture, Image.new("RGB", picture.size, "white"), alpha)
    picture.info = {}  # saving would write out a profile or a location that no longer belongs
    return picture


def _to_8_bits(grey: Image.Image) -> Image.Image:
    """Pillow's own conversion clips at 255, which turns a 16-bit picture white."""
    scale = 255 if grey.mode == "F" else 255 / 65535
    return grey.convert("F").point(lambda value: value * scale + 0.5).convert("L")


def _apply_profile(picture: Image.Image, profile: bytes) -> Image.Image:
    try:
        converted = ImageCms.applyTransform(picture, _transform(profile, picture.mode))
    except ImageCms.PyCMSError:  # browsers too ignore a profile that doesn't fit
        converted = None
    return converted or picture.convert("RGB")


@lru_cache(maxsize=8)  # a publisher uses few profiles, and building one outlasts decoding a photo
def _transform(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform:
    srgb, flags = ImageCms.createProfile("sRGB"), ImageCms.Flags.NOCACHE  # threads share it
    return ImageCms.buildTransform(io.BytesIO(profile), srgb, mode, "RGB", flags=flags)
