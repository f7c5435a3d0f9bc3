"""The models that come with the package, by name."""

from pathlib import Path

from regat_jax.errors import RegatError

SHIPPED = Path(__file__).parent / "models"


def find_model(model: str | Path, wanted: str) -> Path:
    """A shipped model's name wins over a folder of that name, which `./name` or a Path reaches."""
    shipped = {folder.name: folder for folder in SHIPPED.iterdir() if folder.is_dir()}
    folder = shipped[str(model)] if model in shipped else Path(model)
    if not folder.exists():
        raise RegatError(f"there is no model {model}: give {wanted}")
    return folder
