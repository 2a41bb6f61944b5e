"""`auto` and the other learners: `auto.py [methods] [seeds] [shuffled] [time] [NAME ...]`.

Each NAME is a task or a method kind, and restricts the run to the named ones.
"""

import statistics
import sys
import tempfile
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from harness import (
    BENCHMARK_DIRECTORY,
    METHOD_KINDS,
    TASK_FILES,
    THREAD_COUNT,
    Service,
    get_data_path,
    measure_seconds,
    print_table,
    run_command,
    start_service,
)

UNCORRECTED_TASKS = [
    "throat",
    "crohns",
    "colorectal",
    "nugent",
    "immunotherapy-raw",
    "infant-age",
    "bmi",
]
CORRECTED_TASKS = ["inflammation", "immunotherapy", "t1d", "cytokine", "age-oral"]
TASKS = [*UNCORRECTED_TASKS, "body-site", *CORRECTED_TASKS]
SEEDS = range(1, 6)


def run_comparison(server: Service, dataset: str, kinds: Sequence[str], **settings: object) -> Any:
    request = {"dataset_id": dataset, "outcome": "outcome", "group_by": "group", **settings}
    job = {"methods": [{"kind": kind} for kind in kinds], **request}
    return server.send_request("GET", server.run_job("/v1/comparison-jobs", job)).json()


def score_on_fixed_folds(server: Service, dataset: str, kinds: Sequence[str]) -> list[Any]:
    """Returns the metrics of each method in `kinds`, on the task's `fold` column."""
    result = run_comparison(server, dataset, kinds, validation={"fold_by": "fold"})
    return [method["metrics"] for method in result["comparison"]["methods"][: len(kinds)]]


def get_primary_metric(metrics: Any) -> float:
    return float(metrics["auc" if "auc" in metrics else "rmse"]["mean"])


def compute_error(metrics: Any) -> float:
    return 1 - get_primary_metric(metrics) if "auc" in metrics else get_primary_metric(metrics)


def benchmark_methods(
    server: Service, tasks: list[str], kinds: list[str]
) -> Iterator[list[object]]:
    reference = pd.read_csv(get_data_path("expected/ranger.tsv"), sep="\t", index_col=0)
    ratios = {}
    coverages = {}
    for task in tasks:
        dataset = server.upload_task(task)
        metrics = score_on_fixed_folds(server, dataset, kinds)
        ranger_metrics = {reference.at[task, "metric"]: {"mean": reference.at[task, "mean"]}}
        ratios[task] = [compute_error(scores) / compute_error(ranger_metrics) for scores in metrics]
        sample_count = server.send_request("GET", f"/v1/datasets/{dataset}").json()["n_samples"]
        coverages[task] = [
            sample_count,
            *(sample_count * scores["coverage"]["pooled"] for scores in metrics),
        ]
        yield [task, get_primary_metric(ranger_metrics), *map(get_primary_metric, metrics)]
    if columns := list(
        zip(*(ratios[task] for task in tasks if task in UNCORRECTED_TASKS), strict=True)
    ):
        yield ["Error ratio, uncorrected", 1, *map(statistics.geometric_mean, columns)]
    total, *covered_counts = map(sum, zip(*coverages.values(), strict=True))
    yield [f"Coverage of {total} samples", "", *(count / total for count in covered_counts)]


def benchmark_seeds(server: Service, tasks: list[str]) -> Iterator[list[object]]:
    ratios = []
    for task in (task for task in tasks if task in UNCORRECTED_TASKS):
        dataset = server.upload_task(task)
        results = [run_comparison(server, dataset, ["auto"], seed=seed) for seed in SEEDS]
        folds = [
            {row["sample_id"]: row["fold"] for row in result["predictions"]} for result in results
        ]
        with tempfile.NamedTemporaryFile() as file:
            pd.DataFrame(folds).T.to_csv(file.name, sep="\t", index_label="sample_id")
            directory = get_data_path(f"tasks/{task}")
            output = run_command(
                "Rscript",
                BENCHMARK_DIRECTORY / "peers.R",
                "folds",
                directory,
                THREAD_COUNT,
                file.name,
            )
        phylocast_error = statistics.mean(compute_error(result["metrics"]) for result in results)
        ranger_error = statistics.mean(map(float, output.split()))
        ratios.append(phylocast_error / ranger_error)
        yield [task, phylocast_error, ranger_error, ratios[-1]]
    yield ["Geometric mean", "", "", statistics.geometric_mean(ratios)]


def upload_shuffled(server: Service, task: str, seed: int) -> str:
    paths = {part: get_data_path(f"tasks/{task}/{file}") for part, file in TASK_FILES.items()}
    metadata = pd.read_csv(paths["metadata"], sep="\t", dtype=str)
    metadata["outcome"] = metadata["outcome"].sample(frac=1, random_state=seed).to_numpy()
    with tempfile.NamedTemporaryFile() as file:
        metadata.to_csv(file.name, sep="\t", index=False)
        return server.upload_files({**paths, "metadata": Path(file.name)})


def benchmark_shuffled_outcomes(server: Service, kinds: list[str]) -> Iterator[list[object]]:
    tasks = ["throat", "immunotherapy-raw"]
    datasets = [upload_shuffled(server, task, seed) for task in tasks for seed in SEEDS]
    by_method = zip(
        *(score_on_fixed_folds(server, dataset, kinds) for dataset in datasets), strict=True
    )
    for kind, runs in zip(kinds, by_method, strict=True):
        above_chance_count = sum(metrics["auc"]["interval"][0] > 0.5 for metrics in runs)
        yield [kind, statistics.mean(map(get_primary_metric, runs)), above_chance_count]


def benchmark_training_time(server: Service) -> Iterator[list[object]]:
    phylocast_seconds = measure_seconds(
        partial(server.train_model, server.upload_task("crohns"), {"kind": "auto"})
    )
    ranger_seconds = 5 * float(
        run_command(
            "Rscript",
            BENCHMARK_DIRECTORY / "peers.R",
            "pirf",
            get_data_path("tasks/crohns"),
            THREAD_COUNT,
        )
    )
    yield [
        phylocast_seconds,
        ranger_seconds,
        ranger_seconds / phylocast_seconds,
        server.get_peak_megabytes(),
    ]


def main(server: Service, arguments: list[str]) -> None:
    def select_names(names: list[str]) -> list[str]:
        return [name for name in names if name in arguments] or names

    sections = select_names(["time", "methods", "seeds", "shuffled"])
    tasks = select_names(TASKS)
    kinds = select_names(METHOD_KINDS)
    if "time" in sections:
        header = ["`auto` with five folds, s", "Five PIRF fits on ranger, s", "Ratio", "Peak MB"]
        print_table(header, benchmark_training_time(server))
    if "methods" in sections:
        print_table(["AUC or RMSE", "ranger", *kinds], benchmark_methods(server, tasks, kinds))
    if "seeds" in sections:
        print_table(
            ["Mean error, five seeds", "auto", "ranger", "Ratio"], benchmark_seeds(server, tasks)
        )
    if "shuffled" in sections:
        print_table(
            ["Ten shuffles", "Mean AUC", "Intervals above 0.5"],
            benchmark_shuffled_outcomes(server, kinds),
        )


if __name__ == "__main__":
    with start_service() as running_server:
        main(running_server, sys.argv[1:])
