"""MKMR's speed against forests, and its memory use: `mkmr.py [speed] [memory]`."""

import sys
from collections.abc import Iterator
from functools import partial

from forest import create_onnx_sessions, load_task, measure_onnx_latency, measure_ranger
from harness import measure_in_process, measure_seconds, print_table, start_service

METHOD = {"kind": "mkmr"}


def measure_fit(task: str) -> list[float]:
    """Returns the seconds from job submission to success, and the peak memory in MB."""
    with start_service() as server:
        train = partial(server.train_model, server.upload_task(task), METHOD, validation=None)
        return [measure_seconds(train), server.get_peak_megabytes()]


def benchmark_speed() -> Iterator[list[object]]:
    mkmr_time = measure_fit("crohns")[0]
    forest_time = measure_ranger("forest", "crohns")
    yield [
        "A fit with tuning, against one ranger forest, s",
        mkmr_time,
        forest_time,
        mkmr_time / forest_time,
    ]
    mkmr_time = measure_in_process("crohns", METHOD, group_by="group")["predict_seconds"] * 1e6
    forest_time = (
        measure_onnx_latency(load_task("crohns"), next(create_onnx_sessions(load_task("crohns"))))
        * 1e6
    )
    yield [
        "One sample, against a forest in ONNX Runtime on one thread, µs",
        mkmr_time,
        forest_time,
        mkmr_time / forest_time,
    ]


if __name__ == "__main__":
    sections = sys.argv[1:] or ["speed", "memory"]
    if "speed" in sections:
        print_table(["crohns", "MKMR(3)", "Peer", "Share of the peer's time"], benchmark_speed())
    if "memory" in sections:
        print_table(["Task", "Seconds", "Peak MB"], [["body-site", *measure_fit("body-site")]])
