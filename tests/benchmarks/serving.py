"""Predictions over HTTP against FastAPI and ONNX Runtime: `serving.py speed|memory`.

Requires wrk. Each request contains one crohns sample, and the requests cycle through all samples.
"""

import json
import os
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import pandas as pd
import sklearn.ensemble
from skl2onnx import to_onnx

from harness import (
    BENCHMARK_DIRECTORY,
    THREAD_COUNT,
    Service,
    get_data_path,
    print_table,
    run_command,
    start_service,
)

TREE_COUNT = 1000
DURATION_SECONDS = 5


@cache
def load_table() -> Any:
    return pd.read_csv(get_data_path("tasks/crohns/table.tsv.gz"), sep="\t", index_col=0).T


@dataclass
class Target:
    url: str
    authorization: str
    bodies: Path

    def run_load(
        self, connections: int, duration_seconds: int = DURATION_SECONDS, delay_ms: int = 0
    ) -> dict[str, float]:
        """Returns requests per second, and the median and 99th percentile latency in ms."""
        headers = [
            "-H",
            f"Authorization: {self.authorization}",
            "-H",
            "Content-Type: application/json",
        ]
        options = ["-t1", f"-c{connections}", f"-d{duration_seconds}", "--timeout=30", *headers]
        output = run_command(
            "wrk",
            *options,
            "-s",
            BENCHMARK_DIRECTORY / "serving.lua",
            self.url,
            "--",
            self.bodies,
            delay_ms,
        )
        measurements: dict[str, float] = json.loads(output.splitlines()[-1])
        assert measurements["errors"] == 0, output
        return measurements

    def measure_row(self, name: str) -> list[object]:
        self.run_load(8, duration_seconds=1)
        concurrent = self.run_load(64)
        sequential = self.run_load(1)
        return [name, round(concurrent["rate"]), sequential["median"], sequential["p99"]]


def write_bodies(directory: Path) -> Path:
    def build_body(name: str, counts: Any) -> str:
        abundances = {str(feature): int(count) for feature, count in counts[counts > 0].items()}
        return json.dumps({"samples": [{"id": name, "abundances": abundances}]}) + "\n"

    path = directory / "bodies"
    path.write_text("".join(build_body(*sample) for sample in load_table().iterrows()))
    return path


def write_peer_model(directory: Path) -> None:
    """Fits and exports a forest on the features that pass phylocast's abundance filter."""
    outcome = pd.read_csv(get_data_path("tasks/crohns/metadata.tsv"), sep="\t", index_col=0)[
        "outcome"
    ]
    filtered = load_table().loc[:, load_table().div(load_table().sum(axis=1), axis=0).mean() > 1e-5]
    x = filtered.div(filtered.sum(axis=1), axis=0).to_numpy("float32")
    forest = sklearn.ensemble.RandomForestClassifier(
        TREE_COUNT, n_jobs=THREAD_COUNT, random_state=1
    )
    forest.fit(x, pd.factorize(outcome.loc[filtered.index])[0])
    model = to_onnx(forest, x[:1], options={"zipmap": False})
    (directory / "forest.onnx").write_bytes(model.SerializeToString())
    (directory / "features.json").write_text(
        json.dumps([str(feature) for feature in filtered.columns])
    )


@contextmanager
def start_peer(directory: Path, bodies: Path) -> Iterator[Target]:
    """Starts `onnx_server.py` with THREAD_COUNT worker processes."""
    write_peer_model(directory)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
    command = [sys.executable, "-m", "uvicorn", "onnx_server:app", "--no-access-log"]
    command += [f"--port={port}", f"--workers={THREAD_COUNT}"]
    environment = {**os.environ, "PEER_MODEL_DIRECTORY": str(directory)}
    with subprocess.Popen(
        command, cwd=BENCHMARK_DIRECTORY, env=environment, stderr=subprocess.PIPE, text=True
    ) as process:
        try:
            assert process.stderr is not None
            started = (line for line in process.stderr if "startup complete" in line)
            for _ in range(THREAD_COUNT):
                next(started)
            yield Target(f"http://127.0.0.1:{port}/predictions", "none", bodies)
        finally:
            process.terminate()


def deploy_model(server: Service, dataset: str, bodies: Path) -> Target:
    server.train_model(
        dataset, {"kind": "random_forest", "trees": TREE_COUNT}, name="crohns", validation=None
    )
    key = server.send_request("POST", "/v1/keys", json={"name": "load", "role": "predict"}).json()[
        "key"
    ]
    return Target(f"{server.url}/v1/models/crohns/predictions", f"Bearer {key}", bodies)


def benchmark_speed(directory: Path) -> Iterator[list[object]]:
    bodies = write_bodies(directory)
    with start_peer(directory, bodies) as target:
        yield target.measure_row("FastAPI and ONNX Runtime")
    with start_service() as server:
        dataset = server.upload_task("crohns")
        target = deploy_model(server, dataset, bodies)
        yield target.measure_row("phylocast, audit on")
        server.send_request("PUT", "/v1/project/audit", json={"record_predictions": False})
        yield target.measure_row("phylocast, audit off")

        request = {"dataset_id": dataset, "outcome": "outcome", "method": {"kind": "pirf"}}
        job = server.send_request(
            "POST", "/v1/training-jobs", json={**request, "validation": {"repeats": 200}}
        )
        yield target.measure_row("phylocast, audit off, while training")
        assert server.send_request("GET", job.headers["Location"]).json()["status"] == "running"


def benchmark_memory(directory: Path) -> Iterator[list[object]]:
    """Samples resident memory for ten minutes, with audit on, at up to 1,600 requests/s."""
    with start_service() as server, ThreadPoolExecutor() as pool:
        target = deploy_model(server, server.upload_task("crohns"), write_bodies(directory))
        future = pool.submit(target.run_load, 64, duration_seconds=601, delay_ms=40)
        start = time.monotonic()
        for minute in range(1, 11):
            time.sleep(max(0, start + 60 * minute - time.monotonic()))
            status = Path(f"/proc/{server.pid}/status").read_text()
            yield [minute, int(status.split("VmRSS:")[1].split()[0]) * 1024 / 1e6]
        yield ["Requests a second", round(future.result()["rate"])]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary_directory:
        if sys.argv[1:] == ["memory"]:
            print_table(["Minute", "Resident MB"], benchmark_memory(Path(temporary_directory)))
        else:
            header = ["Server", "Requests/s, 64 connections", "Median ms, one connection", "p99 ms"]
            print_table(header, benchmark_speed(Path(temporary_directory)))
