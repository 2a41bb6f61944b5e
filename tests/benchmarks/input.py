"""Reading tables and trees, against biom-format and scikit-bio, and at ten times the size.

`read` is the server-side time from bytes to a validated data set, including hashing; it corresponds
to the other libraries' work. `upload` is the whole request, including transfer and storage.
"""

import gzip
import sys
import tempfile
import time
import zipfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import biom
import skbio

from harness import Service, get_data_path, measure_seconds, print_table, start_service
from simulated import simulate_table, simulate_tree, write_biom

TASKS = ["inflammation", "crohns", "bmi", "body-site"]
REPEATS = 5


def measure_upload(server: Service, part: str, file: Path, repeats: int) -> tuple[float, float]:
    """Returns the minimum parse time and the minimum request time, in seconds."""
    route = "/v1/trees" if part == "tree" else "/v1/datasets"
    files = {part: (file.name, file.read_bytes())}
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        response = server.send_request("POST", route, files=files)
        read_seconds = float(response.headers["Server-Timing"].split("dur=")[1]) / 1000
        times.append((read_seconds, time.perf_counter() - start))
    return min(read_seconds for read_seconds, _ in times), min(
        request_seconds for _, request_seconds in times
    )


def build_comparison_row(
    server: Service, part: str, file: Path, peer_seconds: float
) -> list[object]:
    read_seconds, request_seconds = measure_upload(server, part, file, REPEATS)
    return [
        file.name,
        file.stat().st_size / 1e6,
        peer_seconds,
        read_seconds,
        peer_seconds / read_seconds,
        request_seconds,
        peer_seconds / request_seconds,
    ]


def benchmark_against_peers(directory: Path) -> Iterator[list[object]]:
    with start_service() as server:
        for task in TASKS:
            tsv = directory / f"{task}.tsv"
            tsv.write_bytes(
                gzip.decompress(get_data_path(f"tasks/{task}/table.tsv.gz").read_bytes())
            )
            for file in [tsv, *write_biom(biom.load_table(tsv), tsv)]:
                repeats = REPEATS if file.suffix == ".hdf5" else 2
                peer_seconds = measure_seconds(partial(biom.load_table, file), repeats)
                yield build_comparison_row(server, "table", file, peer_seconds)
        tree = directory / "insertion-tree.nwk"
        with zipfile.ZipFile(get_data_path("formats/large/insertion-tree.qza")) as artifact:
            name = next(name for name in artifact.namelist() if name.endswith("data/tree.nwk"))
            tree.write_bytes(artifact.read(name))
        peer_seconds = measure_seconds(partial(skbio.TreeNode.read, str(tree), format="newick"), 2)
        yield build_comparison_row(server, "tree", tree, peer_seconds)


def measure_cost(part: str, file: Path) -> tuple[float, float]:
    """Returns the parse time in seconds, and one upload's increase of peak memory in MB."""
    with start_service() as server:
        idle_megabytes = server.get_peak_megabytes()
        measure_upload(server, part, file, 1)
        added_megabytes = server.get_peak_megabytes() - idle_megabytes
        return measure_upload(server, part, file, 3)[0], added_megabytes


def benchmark_scaling(directory: Path) -> Iterator[list[object]]:
    small_files, large_files = (
        [
            *simulate_table(5000 * scale, directory / f"x{scale}"),
            simulate_tree(50_000 * scale, directory / f"x{scale}.nwk"),
        ]
        for scale in (1, 10)
    )
    for files in zip(small_files, large_files, strict=True):
        part = "tree" if files[0].suffix == ".nwk" else "table"
        (time_1, memory_1), (time_10, memory_10) = (measure_cost(part, file) for file in files)
        times = [time_1, time_10, time_10 / time_1]
        yield [files[0].suffix, *times, memory_1, memory_10, memory_10 / memory_1]


def main() -> None:
    """Runs the sections named on the command line, `peers` and `growth`, or both."""
    sections = sys.argv[1:] or ["peers", "growth"]
    with tempfile.TemporaryDirectory() as directory:
        if "peers" in sections:
            header = ["file", "MB", "peer s", "read s", "ratio", "upload s", "ratio"]
            print_table(header, benchmark_against_peers(Path(directory)))
        if "growth" in sections:
            header = ["format", "read s", "at 10x", "ratio", "MB", "at 10x", "ratio"]
            print_table(header, benchmark_scaling(Path(directory)))


if __name__ == "__main__":
    main()
