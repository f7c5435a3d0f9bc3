"""Writes a pretrained encoder's token table, reduced by PCA, as a word-vector text file.

    python -m data_prep.token_vectors data/minilm-64.txt

The model is downloaded from huggingface.co. Any with a WordPiece `vocab.txt` works.
"""

import argparse
from pathlib import Path

import numpy as np
import safetensors

from regat_jax.cli import exit_status
from regat_jax.errors import import_extra


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("output", type=Path)
    parser.add_argument("--model", default="sentence-transformers/all-MiniLM-L6-v2")
    parser.add_argument("--dim", type=int, default=64)
    args = parser.parse_args()

    download = import_extra("huggingface_hub", "hub").hf_hub_download
    tokens = Path(download(args.model, "vocab.txt")).read_text(encoding="utf-8").split("\n")
    with safetensors.safe_open(download(args.model, "model.safetensors"), "numpy") as weights:
        names = weights.keys()
        table = weights.get_tensor(next(n for n in names if n.endswith("word_embeddings.weight")))

    whole = [row for row, token in enumerate(tokens) if token and not token.startswith(("##", "["))]
    centred = table[whole] - table[whole].mean(0)
    axes = np.linalg.eigh(centred.T @ centred).eigenvectors[:, ::-1][:, : args.dim]
    vectors = centred @ axes
    vectors *= 0.5 / vectors.std()
    args.output.parent.mkdir(parents=True, exist_ok=True)
    with args.output.open("w", encoding="utf-8") as file:
        for row, vector in zip(whole, vectors, strict=True):
            print(tokens[row], *(f"{value:.4f}" for value in vector), file=file)
    print(f"Wrote {len(whole):,} vectors to {args.output}")
    return 0


if __name__ == "__main__":
    raise SystemExit(exit_status(main))
