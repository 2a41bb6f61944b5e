"""Forests against other libraries: `forest.py [grow] [pirf] [predict] [explain] [TASK ...]`."""

import json
import math
import statistics
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

import numpy as np
import onnxruntime
import pandas as pd
import shap
import sklearn.ensemble
import sklearnex.ensemble
import ydf
from skl2onnx import to_onnx

from harness import (
    BENCHMARK_DIRECTORY,
    THREAD_COUNT,
    build_executable,
    get_data_path,
    measure_in_process,
    measure_seconds,
    print_table,
    run_command,
    start_service,
)

TASKS = ["t1d", "immunotherapy", "inflammation", "age-oral", "crohns"]
TREE_COUNT = 1000


@dataclass
class Task:
    """The features that pass phylocast's abundance filter, and the outcome."""

    x: Any
    y: Any
    is_regression: bool

    @property
    def mtry(self) -> int:
        return math.ceil(int(self.x.shape[1]) / 10)


@cache
def load_task(name: str) -> Task:
    table = pd.read_csv(get_data_path(f"tasks/{name}/table.tsv.gz"), sep="\t", index_col=0).T
    metadata = pd.read_csv(get_data_path(f"tasks/{name}/metadata.tsv"), sep="\t", index_col=0)
    outcome = metadata["outcome"].loc[table.index]
    filtered = table.loc[:, table.div(table.sum(axis=1), axis=0).mean() > 1e-5]
    x = np.ascontiguousarray(filtered.div(filtered.sum(axis=1), axis=0), dtype=np.float32)
    is_regression = outcome.nunique() > 2
    return Task(
        x, outcome.to_numpy(float) if is_regression else pd.factorize(outcome)[0], is_regression
    )


def fit_scikit_forest(module: Any, task: Task, **options: int) -> Any:
    """Fits with ranger's minimum node size, which phylocast also uses."""
    estimator = (
        module.RandomForestRegressor if task.is_regression else module.RandomForestClassifier
    )
    min_samples_split = 6 if task.is_regression else 2
    forest = estimator(
        TREE_COUNT,
        max_features=task.mtry,
        min_samples_split=min_samples_split,
        n_jobs=THREAD_COUNT,
        **options,
    )
    return forest.fit(task.x, task.y)


def fit_ydf_forest(task: Task) -> Any:
    learner = ydf.RandomForestLearner(
        label="y",
        task=ydf.Task.REGRESSION if task.is_regression else ydf.Task.CLASSIFICATION,
        num_trees=TREE_COUNT,
        num_candidate_attributes=task.mtry,
        max_depth=-1,
        min_examples=3 if task.is_regression else 1,
        compute_oob_performances=False,
        num_threads=THREAD_COUNT,
    )
    return learner.train_model({"x": task.x, "y": task.y}, verbose=0)


def measure_ranger(mode: str, name: str) -> float:
    return float(
        run_command(
            "Rscript",
            BENCHMARK_DIRECTORY / "peers.R",
            mode,
            get_data_path(f"tasks/{name}"),
            THREAD_COUNT,
        )
    )


def measure_model(name: str) -> dict[str, Any]:
    forest = {"kind": "random_forest", "trees": TREE_COUNT, "mtry": load_task(name).mtry}
    measurements = measure_in_process(name, forest)
    assert measurements["n_features"] == load_task(name).x.shape[1]
    return measurements


def compute_geometric_means(rows: list[list[float]]) -> list[float]:
    return [statistics.geometric_mean(column) for column in zip(*rows, strict=True)]


def benchmark_growth(names: list[str]) -> Iterator[list[object]]:
    ratios = []
    for name in names:
        task = load_task(name)
        # One bin per sample makes oneDAL's splits exact.
        one_dal = partial(
            fit_scikit_forest, sklearnex.ensemble, task, max_bins=len(task.y), min_bin_size=1
        )
        peer_times = [
            measure_ranger("forest", name),
            measure_seconds(one_dal, repeats=3),
            measure_seconds(partial(fit_ydf_forest, task)),
            measure_seconds(partial(fit_scikit_forest, sklearn.ensemble, task)),
        ]
        phylocast_times = [
            measure_forest_engine(name)["grow_seconds"],
            min(measure_model(name)["fit_seconds"] for _ in range(3)),
        ]
        ratios.append([min(peer_times) / time for time in phylocast_times])
        yield [name, *phylocast_times, *peer_times, *ratios[-1]]
    yield ["geometric mean", *[""] * 6, *compute_geometric_means(ratios)]


def benchmark_pirf(names: list[str]) -> Iterator[list[object]]:
    ratios = []
    for name in names:
        with start_service() as server:
            fit = partial(
                server.train_model, server.upload_task(name), {"kind": "pirf"}, validation=None
            )
            uncalibrated = measure_seconds(partial(fit, calibrate=False), 3)
            calibrated = measure_seconds(fit, 3)
            peak = server.get_peak_megabytes()
        peer = measure_ranger("pirf", name)
        ratios.append([peer / uncalibrated, peer / calibrated])
        yield [name, peer, uncalibrated, calibrated, *ratios[-1], peak]
    yield ["geometric mean", "", "", "", *compute_geometric_means(ratios), ""]


def create_onnx_sessions(task: Task) -> Iterator[Any]:
    """Yields two sessions of the same forest, with 1 and THREAD_COUNT threads."""
    converter_options = None if task.is_regression else {"zipmap": False}
    model = to_onnx(
        fit_scikit_forest(sklearn.ensemble, task), task.x[:1], options=converter_options
    )
    for thread_count in (1, THREAD_COUNT):
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = thread_count
        yield onnxruntime.InferenceSession(model.SerializeToString(), options)


def measure_onnx_latency(task: Task, session: Any) -> float:
    """Returns the median seconds per single-sample prediction."""

    def measure_median() -> float:
        rows = (task.x[i % len(task.x)][np.newaxis] for i in range(1000))
        return statistics.median(
            measure_seconds(partial(session.run, None, {"X": row})) for row in rows
        )

    return min(measure_median() for _ in range(3))


def measure_forest_engine(name: str) -> dict[str, float]:
    return dict(
        json.loads(run_command(build_executable("forest_alone"), get_data_path(f"tasks/{name}")))
    )


def benchmark_explanation(names: list[str]) -> Iterator[list[object]]:
    for name in names:
        task = load_task(name)
        forest = fit_scikit_forest(sklearn.ensemble, task)
        split_count = sum(tree.tree_.node_count // 2 for tree in forest.estimators_)
        explainer = shap.TreeExplainer(forest, feature_perturbation="tree_path_dependent")
        peer = (
            measure_seconds(partial(explainer.shap_values, task.x[:10], check_additivity=False))
            / 10
        )
        engine = measure_forest_engine(name)
        single = engine["explain_seconds"]
        batched = engine["explain_ten_seconds"] / 10
        milliseconds = [1e3 * time for time in (single, batched, peer)]
        yield [name, engine["n_splits"], split_count, *milliseconds, peer / single]


def benchmark_prediction(names: list[str]) -> Iterator[list[object]]:
    """Yields microseconds per sample, for single samples and for batches."""
    ratios = []
    for name in names:
        task = load_task(name)
        engine = measure_forest_engine(name)
        pipeline = measure_model(name)
        sessions = create_onnx_sessions(task)
        session = next(sessions)
        model = fit_ydf_forest(task)
        peer_batch_times = [
            measure_seconds(partial(session.run, None, {"X": task.x}), repeats=5),
            measure_seconds(partial(model.predict, {"x": task.x}, num_threads=1), repeats=5),
        ]
        onnx_single_times = [
            measure_onnx_latency(task, session),
            measure_onnx_latency(task, next(sessions)),
        ]
        single_sample_times = [
            engine["predict_seconds"],
            pipeline["predict_seconds"],
            *onnx_single_times,
        ]
        batch_times = [
            engine["batch_seconds"],
            pipeline["batch_seconds"],
            *(x / len(task.x) for x in peer_batch_times),
        ]
        ratios.append(
            [
                single_sample_times[2] / single_sample_times[0],
                min(single_sample_times[2:]) / single_sample_times[0],
                min(batch_times[2:]) / batch_times[0],
            ]
        )
        yield [name, *(1e6 * x for x in single_sample_times + batch_times), *ratios[-1]]
    yield ["geometric mean", *[""] * 8, *compute_geometric_means(ratios)]


def main(arguments: list[str]) -> None:
    sections = [
        argument for argument in arguments if argument in ("grow", "pirf", "predict", "explain")
    ]
    names = [argument for argument in arguments if argument not in sections] or TASKS
    if "grow" in sections or not sections:
        peers = ["ranger", "oneDAL", "YDF", "scikit-learn"]
        print_table(
            ["One forest, s", "Ours", "Whole fit", *peers, "Ratio", "Whole fit"],
            benchmark_growth(names),
        )
    if "pirf" in sections or not sections:
        header = ["PIRF, s", "ranger and cluster", "phylocast", "Calibrated", "Ratio", "Calibrated"]
        print_table([*header, "Peak MB"], benchmark_pirf(names))
    if "predict" in sections or not sections:
        single_columns = ["One: ours", "with ids", "ONNX Runtime", "on two threads"]
        batch_columns = ["Batch: ours", "with ids", "ONNX Runtime", "YDF"]
        ratios = ["One, one thread", "One, their best", "Batch"]
        print_table(
            ["µs a sample", *single_columns, *batch_columns, *ratios], benchmark_prediction(names)
        )
    if "explain" in sections or not sections:
        header = ["ms a sample", "Our splits", "shap's", "Ours", "Of ten", "shap", "Ratio, alone"]
        print_table(header, benchmark_explanation(names))


if __name__ == "__main__":
    main(sys.argv[1:])
