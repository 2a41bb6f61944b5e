"""The MKMR paper's Table 2, over HTTP: `throat.py`."""

import statistics
from collections.abc import Iterator, Mapping
from typing import Any

from harness import Service, print_table, start_service

ALPHAS = ["0", "0.25", "0.5", "0.75"]
KERNELS = ["bray_curtis", "weighted_unifrac", "unweighted_unifrac"]


def train_and_get_report(
    server: Service, dataset: str, method: Mapping[str, object], **validation: object
) -> Any:
    return server.send_request(
        "GET", server.train_model(dataset, method, validation=validation) + "/report"
    ).json()


def benchmark_throat(server: Service) -> Iterator[list[object]]:
    dataset = server.upload_task("throat")
    single_kernels = [*KERNELS, *(f"generalized_unifrac_{alpha}" for alpha in ALPHAS)]
    methods: dict[str, Mapping[str, object]] = {
        **{kind: {"kind": kind, "trees": 500} for kind in ["random_forest", "paam_rf", "pirf"]},
        **{name: {"kind": "mkmr", "kernels": [name]} for name in single_kernels},
        **{f"MKMR({count})": {"kind": "mkmr", "kernels": count} for count in [3, 7]},
    }
    for name, method in methods.items():
        folds = train_and_get_report(server, dataset, method, folds=2, repeats=250)["folds"]
        aucs = [fold["metrics"]["auc"] for fold in folds]
        lower_quantile, *_, upper_quantile = statistics.quantiles(aucs, n=40)
        yield [name, statistics.mean(aucs), lower_quantile, upper_quantile]


if __name__ == "__main__":
    with start_service() as running_server:
        print_table(
            ["throat, 500 halves", "Mean AUC", "2.5%", "97.5%"], benchmark_throat(running_server)
        )
