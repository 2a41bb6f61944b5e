"""Searches against phangorn, over HTTP: `parsimony.py [exact] [heuristic] [screeners] [unseen]`."""

import csv
import statistics
import sys
import tempfile
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import Any

from sklearn.metrics import roc_auc_score

from harness import (
    BENCHMARK_DIRECTORY,
    Service,
    get_data_path,
    measure_seconds,
    print_table,
    run_command,
    start_service,
)

MATRICES_URL = "/v1/character-matrices"


def upload_matrix(server: Service, name: str) -> str:
    return server.upload_files({"matrix": get_data_path(f"characters/{name}")}, MATRICES_URL)


def run_timed_job(server: Service, kind: str, **request: object) -> tuple[float, Any]:
    """Returns the seconds from job submission to the downloaded result, and that result."""
    results = []

    def run_job() -> None:
        results.append(
            server.send_request("GET", server.run_job(f"/v1/{kind}-jobs", request)).json()
        )

    return measure_seconds(run_job), results[0]


def download_rows(server: Service, matrix: str) -> list[list[str]]:
    text = server.send_request("GET", f"{MATRICES_URL}/{matrix}/file?format=csv").text
    return list(csv.reader(text.splitlines()))


def compare_with_phangorn(
    server: Service, rows: list[list[str]], search: str, target_length: int = 0
) -> list[float]:
    """Returns both programs' tree lengths and seconds for the CSV matrix in `rows`."""
    with tempfile.NamedTemporaryFile("w") as file:
        csv.writer(file).writerows(rows)
        file.flush()
        matrix = server.upload_files({"matrix": Path(file.name)}, MATRICES_URL)
        phylocast_seconds, result = run_timed_job(
            server, "parsimony", matrix_id=matrix, search=search
        )
        length, phangorn_seconds = run_command(
            "Rscript", BENCHMARK_DIRECTORY / "phangorn.R", search, file.name, target_length
        ).split()
    return [
        result["length"],
        int(length),
        phylocast_seconds,
        float(phangorn_seconds),
        float(phangorn_seconds) / phylocast_seconds,
    ]


def benchmark_exact_search(server: Service) -> Iterator[list[object]]:
    scripts = upload_matrix(server, "scripts.nex")
    for taxon_count in [11, 12, 13, 14]:
        yield [
            taxon_count,
            *compare_with_phangorn(
                server, download_rows(server, scripts)[: taxon_count + 1], "exact"
            ),
        ]
    phylocast_seconds, result = run_timed_job(
        server, "parsimony", matrix_id=scripts, search="exact"
    )
    assert result["proven_optimal"]
    yield [19, result["length"], "", phylocast_seconds, "", ""]


def benchmark_heuristic_search(server: Service) -> Iterator[list[object]]:
    phylocast_seconds = phangorn_seconds = 0.0
    with get_data_path("expected/parsimony.tsv").open() as expected:
        for row in csv.DictReader(expected, delimiter="\t"):
            target_length = int(row["length_at_most"])
            rows = download_rows(server, upload_matrix(server, row["matrix"]))
            measurements = compare_with_phangorn(server, rows, "heuristic", target_length)
            phylocast_seconds += measurements[2]
            phangorn_seconds += measurements[3]
            yield [f"{Path(row['matrix']).stem}, {target_length}", *measurements]
    yield [
        "total",
        "",
        "",
        phylocast_seconds,
        phangorn_seconds,
        phangorn_seconds / phylocast_seconds,
    ]


def benchmark_screeners(server: Service) -> Iterator[list[object]]:
    scripts = upload_matrix(server, "scripts.nex")
    for classifier, description in product(
        ["network", "svm", "forest"], ["ds1", "ds2", "ds3", "conflict"]
    ):
        request = {"matrix_id": scripts, "classifier": classifier, "description": description}
        report = server.send_request(
            "GET", server.run_job("/v1/screener-jobs", request) + "/report"
        ).json()
        rates = [
            "auc",
            "equal_error_rate",
            "accuracy",
            "false_acceptance_rate",
            "false_rejection_rate",
        ]
        cells = (
            " / ".join(f"{folds_report[rate]['mean']:.3f}" for folds_report in report["validation"])
            for rate in rates
        )
        yield [f"{classifier}, {description}", *cells]


def compute_aucs(
    server: Service, model: str | None, matrix: str, character_fits: list[Any]
) -> list[float]:
    """Returns the AUC for zero homoplasy, among variable and among informative characters."""
    characters = run_timed_job(server, "screening", matrix_id=matrix, model=model)[1]["characters"]
    scored = [
        (
            fit["changes"] == fit["minimum_possible"],
            screened["probability"] if model else -screened["conflict_score"],
            screened["informative"],
        )
        for screened, fit in zip(characters, character_fits, strict=True)
        if fit["changes"] > 0
    ]
    subsets = [scored, [entry for entry in scored if entry[2]]]
    return [
        roc_auc_score([entry[0] for entry in subset], [entry[1] for entry in subset])
        for subset in subsets
    ]


def benchmark_unseen_matrices(server: Service) -> Iterator[list[object]]:
    files = sorted(get_data_path("characters/morphology").iterdir())
    morphology = [upload_matrix(server, f"morphology/{file.name}") for file in files]
    scripts = upload_matrix(server, "scripts.nex")
    languages = upload_matrix(server, "languages.nex")
    character_fits = {
        matrix: run_timed_job(server, "parsimony", matrix_id=matrix)[1]["characters"]
        for matrix in [*morphology, languages]
    }

    def score_screener(settings: dict[str, str], training: list[str], test: str) -> list[float]:
        matrices = {"matrix_id": training[0], "more_matrix_ids": training[1:]}
        # Training labels come from a search without the ratchet, because it runs for every fit.
        request = {
            **matrices,
            **settings,
            "validation": None,
            "tree_search": {"ratchet_patience": 0},
        }
        model = server.run_job("/v1/screener-jobs", request).split("/")[-1] if settings else None
        return compute_aucs(server, model, test, character_fits[test])

    combinations = product(["conflict", "ds2", "ds3"], ["svm", "network", "forest"])
    for settings in [
        {},
        *(
            {"description": descriptor, "classifier": classifier}
            for descriptor, classifier in combinations
        ),
    ]:
        held_out_aucs = [
            score_screener(
                settings, [matrix for matrix in morphology if matrix != held_out], held_out
            )
            for held_out in morphology
        ]
        means = map(statistics.mean, zip(*held_out_aucs, strict=True))
        name = ", ".join(settings.values()) or "conflict score alone"
        yield [name, *means, *score_screener(settings, [scripts], languages)]


if __name__ == "__main__":
    sections = sys.argv[1:] or ["exact", "heuristic", "screeners", "unseen"]
    columns = ["Our length", "phangorn's", "phylocast, s", "phangorn, s", "Ratio"]
    with start_service() as running_server:
        if "exact" in sections:
            print_table(["First taxa of scripts", *columns], benchmark_exact_search(running_server))
        if "heuristic" in sections:
            print_table(
                ["Matrix, known length", *columns], benchmark_heuristic_search(running_server)
            )
        if "screeners" in sections:
            print_table(
                ["2 / 3 / 4 folds", "AUC", "EER", "Accuracy", "FAR", "FRR"],
                benchmark_screeners(running_server),
            )
        if "unseen" in sections:
            header = ["Screen", "Matrix left out", "Informative", "Languages", "Informative"]
            print_table(header, benchmark_unseen_matrices(running_server))
