"""Pictures to features. Importing this needs Pillow and NumPy; torch comes in on first use."""

from regat_jax.vision.backbone import DEFAULT_BACKBONE, Backbone, register_weights
from regat_jax.vision.extraction import extract_features
from regat_jax.vision.lookup import PictureFeatures
from regat_jax.vision.pictures import PictureError, open_picture

__all__ = [
    "DEFAULT_BACKBONE",
    "Backbone",
    "PictureError",
    "PictureFeatures",
    "extract_features",
    "open_picture",
    "register_weights",
]
