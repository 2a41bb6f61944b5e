"""The elastic net against glmnet, on log abundances: `linear.py`."""

from collections import defaultdict
from collections.abc import Iterator

from harness import (
    BENCHMARK_DIRECTORY,
    Service,
    build_executable,
    get_data_path,
    print_table,
    run_command,
    start_service,
)

# The task, its outcome column and α.
CASES = [
    ("crohns", "outcome", 0.5),
    ("crohns", "outcome", 1.0),
    ("colorectal", "outcome", 0.0),
    ("infant-age", "outcome", 0.5),
    ("nugent", "outcome", 1.0),
    ("immunotherapy-raw", "study", 0.5),
]


def compare_with_glmnet(server: Service) -> Iterator[list[object]]:
    for task, outcome, alpha in CASES:
        directory = get_data_path(f"tasks/{task}")
        output = run_command(
            "Rscript", BENCHMARK_DIRECTORY / "peers.R", "elastic_net", directory, outcome, alpha
        )
        (glmnet_seconds,), lambda_path, *rows = (line.split() for line in output.splitlines())
        phylocast_seconds = float(
            run_command(
                build_executable("elastic_net_path"), directory, outcome, alpha, *lambda_path
            )
        )

        middle_lambda = float(lambda_path[(len(lambda_path) - 1) // 2])
        method = {"kind": "elastic_net", "alpha": alpha, "lambda": middle_lambda}
        settings = {"outcome": outcome, "validation": None, "calibrate": False}
        model = server.train_model(server.upload_task(task), method, **settings)
        equations = server.send_request("GET", model).json()["details"]["equations"]
        # The lasso can split a coefficient arbitrarily among perfectly correlated columns.
        differences: defaultdict[tuple[str, int], float] = defaultdict(float)
        for feature, first_duplicate, standard_deviation, *coefficients in rows:
            for score, (glmnet_coefficient, equation) in enumerate(
                zip(coefficients, equations, strict=True)
            ):
                difference = float(glmnet_coefficient) - equation["coefficients"].get(feature, 0.0)
                differences[first_duplicate if alpha == 1 else feature, score] += (
                    difference * float(standard_deviation)
                )
        max_coefficient = max(abs(float(x) * float(row[2])) for row in rows for x in row[3:])
        relative_difference = max(map(abs, differences.values())) / max_coefficient
        yield [
            f"{task}, {outcome}",
            alpha,
            relative_difference,
            len(lambda_path),
            phylocast_seconds,
            float(glmnet_seconds),
            float(glmnet_seconds) / phylocast_seconds,
        ]


if __name__ == "__main__":
    with start_service() as running_server:
        header = ["Task", "α", "Largest gap", "Steps", "phylocast, s", "glmnet, s", "Ratio"]
        print_table(header, compare_with_glmnet(running_server))
