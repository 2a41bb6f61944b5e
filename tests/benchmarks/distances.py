"""UniFrac against Striped UniFrac's `ssu`, from BIOM file to matrix: `distances.py [TASK ...]`.

phylocast is timed from the upload until the job has stored the matrix, which corresponds to `ssu`
writing its binary file. The last columns include the download as TSV.
"""

import os
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import biom
import h5py
import numpy as np
import skbio

from harness import (
    THREAD_COUNT,
    Service,
    get_data_path,
    measure_seconds,
    print_table,
    run_command,
    start_service,
)
from simulated import write_hdf5

METRICS = {
    "weighted_unifrac": ["weighted_normalized_fp32"],
    "generalized_unifrac_0.5": ["generalized_fp32", "-a", "0.5"],
    "unweighted_unifrac": ["unweighted_fp32"],
}


def compare_with_ssu(
    server: Service, parts: dict[str, Path], metric: str, directory: Path
) -> list[float]:
    result_urls: list[str] = []

    def run_distance_job() -> None:
        request = {"dataset_id": server.upload_files(parts), "metrics": [metric]}
        result_urls.append(server.run_job("/v1/distance-jobs", request))

    def download_matrix() -> None:
        with (directory / "ours.tsv").open("wb") as file:
            response = server.send_request("GET", f"{result_urls[0]}/{metric}.tsv", stream=True)
            file.writelines(response.iter_content(1 << 20))

    job_seconds = measure_seconds(run_distance_job, repeats=3)
    download_seconds = measure_seconds(download_matrix, repeats=2)
    files = ["-i", parts["table"], "-t", parts["tree"], "-o", directory / "ssu.h5"]
    command = ["ssu", *files, "--format", "hdf5_fp32", "--pcoa", "0", "-m", *METRICS[metric]]
    ssu_seconds = measure_seconds(partial(run_command, *command))

    matrix = skbio.DistanceMatrix.read(str(directory / "ours.tsv"))
    with h5py.File(directory / "ssu.h5") as ssu_output:
        ordered = matrix.filter([name.decode() for name in ssu_output["order"]])
        max_difference = float(np.abs(ordered.data - ssu_output["matrix"][:]).max())
    total_seconds = job_seconds + download_seconds
    return [
        job_seconds,
        ssu_seconds,
        ssu_seconds / job_seconds,
        total_seconds,
        ssu_seconds / total_seconds,
        max_difference,
    ]


def benchmark_tasks(tasks: list[str]) -> Iterator[list[object]]:
    for task in tasks:
        with tempfile.TemporaryDirectory() as directory_name, start_service() as server:
            table = biom.load_table(str(get_data_path(f"tasks/{task}/table.tsv.gz")))
            tree = get_data_path(f"tasks/{task}/tree.nwk")
            parts = {"table": write_hdf5(table, Path(directory_name) / "table"), "tree": tree}
            for metric in METRICS:
                yield [task, metric, *compare_with_ssu(server, parts, metric, Path(directory_name))]


if __name__ == "__main__":
    os.environ["OMP_NUM_THREADS"] = str(THREAD_COUNT)
    header = ["Task", "Metric", "phylocast, s", "ssu, s", "Ratio", "With TSV, s", "Ratio"]
    print_table(
        [*header, "Largest difference"], benchmark_tasks(sys.argv[1:] or ["crohns", "body-site"])
    )
