"""Every feature through HTTP: `features.py [tour] [lists] [threads] [large] [METHOD ...]`.

Set DATABASE_URL to an empty Postgres database. Each METHOD restricts the run to the named kinds.
"""

import statistics
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from harness import (
    FOREST_KINDS,
    METHOD_KINDS,
    Service,
    get_data_path,
    measure_seconds,
    print_table,
    start_service,
)
from simulated import simulate_cohort

# The forests were not tuned on these tasks.
SMALL_TASK = "colorectal"
LARGE_TASK = "infant-age"
RECORD_COUNT = 100_000
LARGE_COHORT_TREE_COUNT = 200


def measure_milliseconds(function: Callable[[], object], repeats: int = 5) -> float:
    return 1e3 * statistics.median(measure_seconds(function) for _ in range(repeats))


def load_json_samples(task: str, count: int) -> list[dict[str, Any]]:
    table = pd.read_csv(get_data_path(f"tasks/{task}/table.tsv.gz"), sep="\t", index_col=0)
    table.index = table.index.astype(str)
    counts = [table[name][table[name] > 0].to_dict() for name in table.columns[:count]]
    return [{"id": f"s{i}", "abundances": counts[i % len(counts)]} for i in range(count)]


def measure_serving(server: Service, model: str, dataset: str, sample: object) -> list[float]:
    def bind_request(method: str, path: str, **options: Any) -> Callable[[], object]:
        return partial(server.send_request, method, model + path, **options)

    single_request = {"samples": [sample]}
    batch_request = {"dataset_id": dataset, "model": model.rsplit("/", 1)[1]}
    return [
        measure_milliseconds(bind_request("POST", "/predictions", json=single_request), repeats=1),
        measure_milliseconds(
            bind_request("POST", "/predictions", json=single_request), repeats=101
        ),
        measure_milliseconds(
            bind_request("POST", "/predictions?explain=true", json=single_request)
        ),
        measure_milliseconds(
            partial(server.run_job, "/v1/prediction-jobs", batch_request), repeats=3
        ),
        measure_milliseconds(bind_request("GET", "/report.html"), repeats=3),
        measure_milliseconds(bind_request("GET", "/export"), repeats=3),
    ]


def benchmark_methods(kinds: list[str]) -> Iterator[list[object]]:
    with start_service() as server:
        small_dataset = server.upload_task(SMALL_TASK)
        large_dataset = server.upload_task(LARGE_TASK)
        (sample,) = load_json_samples(LARGE_TASK, 1)
        for kind in kinds:
            fit_columns = [
                measure_seconds(
                    partial(server.train_model, dataset, {"kind": kind}, name=kind, **settings)
                )
                for dataset in (small_dataset, large_dataset)
                for settings in ({"validation": None}, {"validation": {"folds": 5}})
            ]
            model = (
                f"/v1/models/{server.send_request('GET', '/v1/models').json()['items'][0]['id']}"
            )
            yield [kind, *fit_columns, *measure_serving(server, model, large_dataset, sample)]


def benchmark_record_lists() -> Iterator[list[object]]:
    with start_service() as server:
        forest = {"kind": "random_forest", "trees": 10}
        model = server.train_model(server.upload_task(SMALL_TASK), forest, validation=None)
        request = {"samples": load_json_samples(SMALL_TASK, RECORD_COUNT)}
        predict = partial(server.send_request, "POST", f"{model}/predictions", json=request)
        yield [
            "Predicting and recording them, in one request",
            measure_milliseconds(predict, repeats=1),
        ]
        records_url = "/v1/prediction-records"
        cursor = server.send_request("GET", f"{records_url}?sample_id=s2000").json()["items"][0][
            "id"
        ]
        for name, query in [
            ("The first 50", ""),
            ("A page of 1,000, far down", f"?limit=1000&after={cursor}"),
            ("One sample's", "?sample_id=s77"),
            ("All, as JSON", "/export?format=json"),
            ("All, as CSV", "/export?format=csv"),
        ]:
            yield [
                name,
                measure_milliseconds(
                    partial(server.send_request, "GET", records_url + query), repeats=3
                ),
            ]

        def start_replica() -> None:
            with start_service() as replica:
                replica.send_request("GET", "/health/ready")

        yield [
            "Starting another replica, and stopping it",
            measure_milliseconds(start_replica, repeats=3),
        ]


def benchmark_thread_scaling(kinds: list[str]) -> Iterator[list[object]]:
    with start_service(thread_count=1) as server:
        dataset = server.upload_task(LARGE_TASK)
        one_thread_times = [
            measure_seconds(partial(server.train_model, dataset, {"kind": kind}), repeats=2)
            for kind in kinds
        ]
    with start_service(thread_count=2) as server:
        dataset = server.upload_task(LARGE_TASK)
        for kind, one_thread_seconds in zip(kinds, one_thread_times, strict=True):
            two_thread_seconds = measure_seconds(
                partial(server.train_model, dataset, {"kind": kind}), repeats=2
            )
            yield [
                kind,
                one_thread_seconds,
                two_thread_seconds,
                one_thread_seconds / two_thread_seconds,
            ]


def benchmark_large_cohorts(kinds: list[str]) -> Iterator[list[object]]:
    for size in [(1000, 5000), (10_000, 50_000)]:
        with tempfile.TemporaryDirectory() as directory:
            parts = simulate_cohort(*size, Path(directory))
            for kind in kinds:
                with start_service() as server:
                    method = {
                        "kind": kind,
                        **({"trees": LARGE_COHORT_TREE_COUNT} if kind in FOREST_KINDS else {}),
                    }
                    model = server.train_model(server.upload_files(parts), method, validation=None)
                    costs = [server.get_cpu_seconds(), server.get_peak_megabytes()]
                    yield [
                        *size,
                        server.send_request("GET", model).json()["n_features"],
                        kind,
                        *costs,
                    ]


def main(arguments: list[str]) -> None:
    all_sections = ["tour", "lists", "threads", "large"]
    sections = [section for section in all_sections if section in arguments] or all_sections
    kinds = [kind for kind in METHOD_KINDS if kind in arguments]
    if "tour" in sections:
        fit_columns = [
            f"{task}{suffix}, s"
            for task in (SMALL_TASK, LARGE_TASK)
            for suffix in ("", ", validated")
        ]
        operations = ["First", "One", "Explained", "Batch job", "Page", "Export"]
        print_table(
            ["Method", *fit_columns, *(f"{operation}, ms" for operation in operations)],
            benchmark_methods(kinds or METHOD_KINDS),
        )
    if "lists" in sections:
        print_table([f"{RECORD_COUNT} records", "ms"], benchmark_record_lists())
    if "threads" in sections:
        print_table(
            [f"{LARGE_TASK}, validated", "One thread, s", "Two", "Ratio"],
            benchmark_thread_scaling(kinds or METHOD_KINDS),
        )
    if "large" in sections:
        header = ["Samples", "Features", "Past the filter", "Method", "Processor s", "Peak MB"]
        print_table(header, benchmark_large_cohorts(kinds or ["pirf"]))


if __name__ == "__main__":
    main(sys.argv[1:])
