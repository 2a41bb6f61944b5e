"""Shared benchmark code: test data paths, a release build of the service, and table output.

Run a benchmark from the repository root on an idle machine, with PHYLOCAST_TEST_DATA set.
"""

import json
import os
import secrets
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import requests

BENCHMARK_DIRECTORY = Path(__file__).parent
THREAD_COUNT = 2
FOREST_KINDS = ["pirf", "one_cluster_forest", "random_forest", "paam_rf"]
OTHER_KINDS = [
    "mkmr",
    "ridge",
    "lasso",
    "elastic_net",
    "gradient_boosting",
    "neural_network",
    "svm",
]
METHOD_KINDS = ["auto", *FOREST_KINDS, *OTHER_KINDS]
TASK_FILES = {"table": "table.tsv.gz", "tree": "tree.nwk", "metadata": "metadata.tsv"}


def get_data_path(path: str) -> Path:
    return Path(os.environ["PHYLOCAST_TEST_DATA"]) / path


def run_command(*command: object) -> str:
    """Returns the standard output of `command`. Raises if its exit status is not 0."""
    arguments = [str(argument) for argument in command]
    return subprocess.run(arguments, check=True, stdout=subprocess.PIPE, text=True).stdout


@cache
def build_executable(name: str) -> str:
    """Builds the service and the Rust benchmarks, and returns the path of target `name`."""
    build_command = ["cargo", "build", "--release", "--workspace", "--bins", "--bench", "*"]
    messages = map(
        json.loads, run_command(*build_command, "--quiet", "--message-format=json").splitlines()
    )
    executables = {
        message["target"]["name"]: message["executable"]
        for message in messages
        if message.get("executable")
    }
    return str(executables[name])


def measure_in_process(
    task: str, method: Mapping[str, object], **settings: object
) -> dict[str, Any]:
    """Times one fit without validation, and single predictions, with no HTTP."""
    request = {"outcome": "outcome", "method": method, "validation": None, **settings}
    task_directory = get_data_path(f"tasks/{task}")
    output = run_command(build_executable("in_process"), task_directory, json.dumps(request))
    return dict(json.loads(output))


def measure_seconds(function: Callable[[], object], repeats: int = 1) -> float:
    """Returns the minimum wall-clock time of `repeats` calls of `function`."""

    def measure_once() -> float:
        start = time.perf_counter()
        function()
        return time.perf_counter() - start

    return min(measure_once() for _ in range(repeats))


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Prints a Markdown table, flushing after each row."""
    print("\n| " + " | ".join(header) + " |\n|" + "---|" * len(header), flush=True)
    for row in rows:
        cells = (f"{cell:.4g}" if isinstance(cell, float) else str(cell) for cell in row)
        print("| " + " | ".join(cells) + " |", flush=True)


@dataclass
class Service:
    url: str
    pid: int
    session: requests.Session

    def send_request(self, method: str, path: str, **options: Any) -> requests.Response:
        response = self.session.request(method, self.url + path, **options)
        if not response.ok:
            raise RuntimeError(f"{method} {path}: {response.text}")
        return response

    def upload_files(self, parts: Mapping[str, Path], path: str = "/v1/datasets") -> str:
        files = {part: (file.name, file.read_bytes()) for part, file in parts.items()}
        return str(self.send_request("POST", path, files=files).json()["id"])

    def upload_task(self, task: str) -> str:
        return self.upload_files(
            {part: get_data_path(f"tasks/{task}/{file}") for part, file in TASK_FILES.items()}
        )

    def run_job(self, path: str, request: Mapping[str, object]) -> str:
        """Posts a job, waits for it to succeed, and returns its `result_url`."""
        job = self.send_request("POST", path, json=request).json()
        while job["status"] in ("queued", "running"):
            job = self.send_request("GET", f"/v1/jobs/{job['id']}?wait=600").json()
        if job["status"] != "succeeded":
            raise RuntimeError(f"{path}: {job}")
        return str(job["result_url"])

    def train_model(self, dataset: str, method: Mapping[str, object], **settings: object) -> str:
        request = {"dataset_id": dataset, "outcome": "outcome", "method": method, **settings}
        return self.run_job("/v1/training-jobs", {"group_by": "group", **request})

    def get_cpu_seconds(self) -> float:
        """Returns the user and system CPU time of all threads since the process started."""
        user, system = Path(f"/proc/{self.pid}/stat").read_text().split()[13:15]
        return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")

    def get_peak_megabytes(self) -> float:
        status = Path(f"/proc/{self.pid}/status").read_text()
        return int(status.split("VmHWM:")[1].split()[0]) * 1024 / 1e6


@contextmanager
def start_service(thread_count: int = THREAD_COUNT) -> Iterator[Service]:
    """Starts a service on loopback, with a new SQLite database unless DATABASE_URL is set."""
    key = secrets.token_hex()
    with tempfile.TemporaryDirectory() as directory, requests.Session() as session:
        command = [
            build_executable("phylocast"),
            "serve",
            "--listen=127.0.0.1:0",
            "--data-dir",
            directory,
        ]
        settings = {
            "PHYLOCAST_ADMIN_KEY": key,
            "PHYLOCAST_THREADS": str(thread_count),
            "RUST_LOG": "error",
        }
        session.headers["Authorization"] = f"Bearer {key}"
        session.trust_env = False
        environment = {**os.environ, **settings}
        with subprocess.Popen(
            command, env=environment, stdout=subprocess.PIPE, text=True
        ) as process:
            try:
                assert process.stdout is not None
                yield Service(process.stdout.readline().split()[-1], process.pid, session)
            finally:
                process.terminate()
