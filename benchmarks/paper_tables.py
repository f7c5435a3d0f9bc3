"""Trains ReGAT-Summ and its ablations on an article folder, for the paper's Tables 2-4 and 6.

    python -m benchmarks.paper_tables --config configs/guardian.py --data DATA/guardian \\
        --workdir runs/tables

Run it again to resume. Any --config.section.key=value goes to every run.
"""

import argparse
import subprocess
import sys
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import msgspec
import numpy as np

from regat_jax.cli import exit_status
from regat_jax.errors import RegatError, import_extra
from regat_jax.evaluation.pictures import PICTURE_BASELINES, link_rows
from regat_jax.evaluation.report import MANY_PICTURES, Evaluation
from regat_jax.evaluation.tables import Table, Tally
from regat_jax.export import MANIFEST
from regat_jax.features import FeatureStore
from regat_jax.readers import corpus, read_articles
from regat_jax.summarizer import Summarizer

FULL = "ReGAT-Summ"
STAND_IN = "HeterSumGraph stand-in"
# The name of each variant's folder: its row, and its flags.
VARIANTS = {
    "no_rel_head": ("w/o Rel", ["--no_rel_head"]),
    "no_node_head": ("w/o Nod", ["--no_node_head"]),
    "no_contrastive": ("w/o CL", ["--no_contrastive"]),
    "no_image_features": ("w/o Img (no pixels)", ["--no_image_features"]),
    "no_images": ("w/o Img (no picture nodes)", ["--no_images"]),
    "hetersumgraph": (STAND_IN, ["--no_rel_head", "--no_images"]),
}


def plan(seeds: int, variants: Sequence[str]) -> dict[str, tuple[str, list[str]]]:
    """The full model goes first, and its other seeds last."""
    first, *others = (
        (f"seed{seed}", (f"seed {seed}" if seeds > 1 else FULL, [f"--config.train.seed={seed}"]))
        for seed in range(seeds)
    )
    ablations = {name: (VARIANTS[name][0], [*VARIANTS[name][1], *first[1][1]]) for name in variants}
    return dict([first]) | ablations | dict(others)


def train(workdir: Path, name: str, arguments: Sequence[str]) -> None:
    """A finished run only checks that its data and settings are still the same."""
    folders = [f"--workdir={workdir / name}", f"--prepared={workdir / 'prepared'}"]
    command = [sys.executable, "-m", "regat_jax.main", *folders, *arguments]
    if status := subprocess.run(command, stdout=sys.stderr).returncode:
        raise RegatError(f"the run {name} stopped with status {status}: repeat this to resume")


def _add_mean(tally: Tally, name: str, rows: Sequence[str]) -> None:
    if tally:
        tally.measures[name] = list(np.mean([tally.measures[row] for row in rows], axis=0))


def make_tables(evaluation: Evaluation, seeds: Sequence[str]) -> dict[str, Table]:
    """With several seeds, the full model's row is their mean, article by article."""
    variants = [name for name in evaluation.models if name not in seeds]
    pictured = [
        row for row, flags in VARIANTS.values() if row in variants and "--no_images" not in flags
    ]
    full = list(dict.fromkeys([FULL, *seeds]))

    def table(title: str, tally: Tally, against: Mapping[str, str]) -> Table:
        return replace(tally.table(against), title=title)

    _add_mean(evaluation.text, FULL, seeds)
    stand_in = [STAND_IN] if STAND_IN in variants else []
    rows = dict.fromkeys(["lead", "oracle", "random", "textrank", *stand_in, *full], "lead")
    tables = {"2": table("Table 2: text, against Lead", evaluation.text, rows)}
    for key, which, pictures, links in (
        ("", "", evaluation.pictures, evaluation.links),
        ("b", f" among {MANY_PICTURES} or more", evaluation.many_pictures, evaluation.many_links),
    ):
        if not pictures:
            continue
        _add_mean(pictures, FULL, seeds)
        for name, *of_seeds in zip(*map(link_rows, [FULL, *seeds]), strict=True):
            _add_mean(links, name, of_seeds)
        rows = dict.fromkeys([*PICTURE_BASELINES, *full, *pictured], "first")
        tables[f"3{key}"] = table(
            f"Table 3{key}: pictures{which}, against the first", pictures, rows
        )
        rows = {
            row: link_rows(name)[1]
            for name in [*full, *pictured]
            for row in link_rows(name)[: 3 if name == FULL else 1]
        }
        tables[f"4{key}"] = table(f"Table 4{key}: links{which}, against random ones", links, rows)
    rows = dict.fromkeys([*full, *variants], FULL)
    tables["6"] = table("Table 6: ablations, against the full model", evaluation.text, rows)
    return dict(sorted(tables.items()))


def plot(tables: Mapping[str, Table], file: Path) -> None:
    panels = [
        (table, column, label)
        for keys, column, label in (
            (["6"], "R-1", "Text R-1, less the full model's"),
            (["3b", "3"], "F1", "Picture F1, less the first pictures'"),
            (["4b", "4"], "R-1", "Link R-1, less random links'"),
        )
        if (table := next((tables[key] for key in keys if key in tables), None))
    ]
    names = list(tables["6"].rows)
    size = (2 + 3.2 * len(panels), 1.3 + 0.3 * len(names))
    figure = import_extra("matplotlib.figure", "plot").Figure(size, layout="constrained")
    axes = figure.subplots(1, len(panels), sharey=True, squeeze=False)[0]
    for axis, (table, column, label) in zip(axes, panels, strict=True):
        for height, name in enumerate(names):
            if name in table.rows and (gain := table.rows[name].differences.get(column)):
                colour = "C0" if name == FULL or name.startswith("seed") else "C1"
                axis.plot([gain.low, gain.high], [height] * 2, color=colour)
                axis.plot(gain.value, height, "o", color=colour)
        axis.axvline(0, color="grey", linewidth=0.8)
        axis.set_xlabel(f"{label}\n({table.articles:,} articles, 95% interval)")
    axes[0].set(yticks=range(len(names)), yticklabels=names, ylim=(len(names) - 0.5, -0.5))
    figure.savefig(file, dpi=120)


def write_tables(tables: Mapping[str, Table], stem: Path) -> str:
    plot(tables, stem.with_name(f"{stem.name}.png"))
    text = "\n\n".join(table.markdown() for table in tables.values())
    stem.with_name(f"{stem.name}.md").write_text(
        f"{text}\n\n![Differences]({stem.name}.png)\n", "utf-8"
    )
    stem.with_name(f"{stem.name}.json").write_bytes(
        msgspec.json.encode({"version": 1, "tables": tables})
    )
    return text


def parse_arguments(argv: Sequence[str] | None) -> tuple[argparse.Namespace, list[str]]:
    parser = argparse.ArgumentParser(
        "python -m benchmarks.paper_tables",
        description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("--config", type=Path, required=True, help="as for regat_jax.main")
    add("--data", type=Path, required=True, help="an article folder")
    add("--workdir", type=Path, required=True, help="holds a folder for each run, and the tables")
    add("--epochs", type=int, help="of each run (default: the config's)")
    add("--seeds", type=int, default=3, help="runs of the full model (default: 3)")
    add("--variants", nargs="*", choices=VARIANTS, help="default: all that apply to the data")
    add("--test", type=Path, metavar="DIR", help="score this folder's test files, not DATA's")
    add(
        "--no-training", action="store_true", help="make the tables from the runs that are finished"
    )
    args, settings = parser.parse_known_args(argv)
    if unknown := [setting for setting in settings if not setting.startswith("--config.")]:
        parser.error(f"unrecognized arguments: {' '.join(unknown)}")
    if args.seeds < 1:
        parser.error("--seeds must be 1 or more")
    if args.epochs is not None:
        settings.append(f"--config.train.epochs={args.epochs}")
    return args, settings


def main(argv: Sequence[str] | None = None) -> None:
    args, settings = parse_arguments(argv)
    import_extra("matplotlib", "plot")  # now, and not after hours of training
    if not (files := corpus.split_files(args.test or args.data, "test")):
        raise RegatError(f"{args.test or args.data} has no test.jsonl or test.jsonl.gz")
    if args.variants is None:
        # With no features, captions already stand in for pixels in the full model.
        pixels = FeatureStore.open(args.data) is not None
        args.variants = [name for name in VARIANTS if pixels or name != "no_image_features"]

    runs = plan(args.seeds, args.variants)
    for number, (name, (_, flags)) in enumerate(runs.items(), 1):
        if not args.no_training:
            print(f"Run {number} of {len(runs)}: {name}", file=sys.stderr, flush=True)
            train(
                args.workdir,
                name,
                [f"--config={args.config}", f"--data={args.data}", *settings, *flags],
            )
    finished = [name for name in runs if (args.workdir / name / "model" / MANIFEST).is_file()]
    if "seed0" not in finished:
        raise RegatError(f"{args.workdir / 'seed0'} holds no finished run")
    if unfinished := [name for name in runs if name not in finished]:
        print(f"Left out, as unfinished: {', '.join(unfinished)}", file=sys.stderr)

    models = {runs[name][0]: Summarizer.load(args.workdir / name / "model") for name in finished}
    evaluation = Evaluation(read_articles(files), models)
    if evaluation.failures:
        raise RegatError(evaluation.failures[0].error)
    tables = make_tables(evaluation, [runs[name][0] for name in finished if name not in VARIANTS])
    stem = args.workdir / (f"tables-{args.test.resolve().name}" if args.test else "tables")
    print(write_tables(tables, stem))
    print(
        f"\nWritten to {stem}.md. Test articles with no summary: {evaluation.without_reference:,}"
    )


if __name__ == "__main__":
    raise SystemExit(exit_status(main))
