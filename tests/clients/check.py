"""Third-party clients against the service binary: `check.py PHYLOCAST [CHECK ...]`.

Run it with `requirements.txt` installed, and that environment's executables on PATH.
EXAMPLES=50 raises schemathesis's `--max-examples`, and enables its slower phases.
"""

import importlib
import json
import os
import secrets
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from typing import Any

import numpy as np
import requests
import standardwebhooks
import tritonclient.http as triton

FEATURES = ["A", "B", "C"]
COUNTS = [910, 101, 53]
SCHEMATHESIS_CHECKS = [
    "not_a_server_error",
    "status_code_conformance",
    "content_type_conformance",
    "response_headers_conformance",
    "response_schema_conformance",
]


@dataclass
class Service:
    url: str
    key: str
    directory: Path
    receiver: HTTPServer
    dataset: str = ""

    def send_request(self, method: str, path: str, body: object = None) -> Any:
        headers = {"Authorization": f"Bearer {self.key}"}
        response = requests.request(method, self.url + path, json=body, headers=headers)
        assert response.ok, response.text
        return response.json()

    def train_model(self, **overrides: str) -> Any:
        method = {"kind": "random_forest", "trees": 20}
        request = {"dataset_id": self.dataset, "name": "gut", "outcome": "ill", "method": method}
        job = self.send_request("POST", "/v1/training-jobs", {**request, **overrides})
        return self.send_request("GET", f"/v1/jobs/{job['id']}?wait=60")

    def get_expected_probability(self) -> float:
        sample = {"id": "s", "abundances": dict(zip(FEATURES, COUNTS, strict=True))}
        response = self.send_request("POST", "/v1/models/gut/predictions", {"samples": [sample]})
        return float(response["predictions"][0]["probabilities"]["yes"])


def build_sample(index: int) -> dict[str, object]:
    abundances = {"A": 100 + 800 * (index % 2) + index, "B": 307, "C": 53}
    return {
        "id": f"s{index}",
        "abundances": abundances,
        "metadata": {"ill": ["no", "yes"][index % 2]},
    }


@contextmanager
def start_service(binary: str) -> Iterator[Service]:
    """Starts a service, and trains the model `gut`."""
    key = secrets.token_hex()
    receiver = HTTPServer(("127.0.0.1", 0), BaseHTTPRequestHandler)
    with tempfile.TemporaryDirectory() as directory, receiver:
        command = [binary, "serve", "--listen=127.0.0.1:0", "--data-dir", directory]
        command.append(f"--webhook-allow=http://127.0.0.1:{receiver.server_port}")
        environment = {**os.environ, "PHYLOCAST_ADMIN_KEY": key, "RUST_LOG": "error"}
        with subprocess.Popen(
            command, env=environment, stdout=subprocess.PIPE, text=True
        ) as process:
            try:
                assert process.stdout is not None
                service = Service(
                    process.stdout.readline().split()[-1], key, Path(directory), receiver
                )
                upload = {
                    "samples": [build_sample(i) for i in range(20)],
                    "tree": "((A:1,B:1):1,C:2);",
                }
                service.dataset = service.send_request("POST", "/v1/datasets", upload)["id"]
                assert service.train_model()["status"] == "succeeded"
                yield service
            finally:
                process.terminate()


def check_generated(service: Service) -> None:
    """Calls the service through a client generated from the OpenAPI specification."""
    generate_command = ["openapi-python-client", "generate", "--meta=none", "--fail-on-warning"]
    path_options = [
        f"--url={service.url}/openapi.json",
        f"--output-path={service.directory}/generated",
    ]
    # The generator does not support SVG, and would omit the plot routes.
    config_path = service.directory / "generator.json"
    config_path.write_text(json.dumps({"content_type_overrides": {"image/svg+xml": "text/plain"}}))
    subprocess.run([*generate_command, *path_options, f"--config={config_path}"], check=True)
    sys.path.append(str(service.directory))
    package, models, predict, describe, report = (
        importlib.import_module(f"generated{name}")
        for name in [
            "",
            ".models",
            ".api.models.predict",
            ".api.models.get_model",
            ".api.models.get_report",
        ]
    )
    client = package.AuthenticatedClient(
        service.url, token=service.key, raise_on_unexpected_status=True
    )
    abundances = dict(zip(FEATURES, COUNTS, strict=True))
    body = models.PredictionRequest.from_dict({"samples": [{"id": "s", "abundances": abundances}]})
    response = predict.sync("gut", client=client, body=body)
    assert response.predictions[0].probabilities["yes"] == service.get_expected_probability()
    assert describe.sync("gut", client=client).name == "gut"
    assert len(report.sync("gut", client=client).folds) == 5


def check_open_inference(service: Service) -> None:
    """Calls the service through Triton's client, with binary and with JSON tensors."""
    client = triton.InferenceServerClient(service.url.removeprefix("http://"))
    headers = {"Authorization": f"Bearer {service.key}"}
    assert client.is_server_ready() and client.is_model_ready("gut", "1", headers=headers)
    assert client.get_model_metadata("gut", headers=headers)["versions"] == ["1"]
    arrays = [
        ("abundances", "FP32", np.array([COUNTS, [0, 0, 0]], dtype=np.float32)),
        ("feature_ids", "BYTES", np.array(FEATURES, dtype=object)),
        ("sample_ids", "BYTES", np.array(["s", "empty"], dtype=object)),
    ]
    for is_binary in (True, False):
        inputs = [
            triton.InferInput(name, array.shape, datatype).set_data_from_numpy(array, is_binary)
            for name, datatype, array in arrays
        ]
        result = client.infer("gut", inputs, headers=dict(headers))
        accepted, refused = result.as_numpy("probability_yes")
        assert accepted == service.get_expected_probability() and np.isnan(refused)
        assert list(result.as_numpy("status")) == ["ok", "refused"]


def check_webhook(service: Service) -> None:
    """Verifies a webhook's signature with the Standard Webhooks library."""
    verifier = standardwebhooks.Webhook(
        service.send_request("GET", "/v1/project")["webhook_secret"]
    )
    verified_payloads = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            body = self.rfile.read(int(self.headers["Content-Length"]))
            verified_payloads.append(verifier.verify(body, dict(self.headers)))
            self.send_response_only(204)
            self.end_headers()

    service.receiver.RequestHandlerClass = Handler
    service.receiver.timeout = 60
    job = service.train_model(webhook_url=f"http://127.0.0.1:{service.receiver.server_port}/ended")
    service.receiver.handle_request()
    assert verified_payloads[0]["data"]["id"] == job["id"]


def build_schemathesis_config(service: Service) -> str:
    """Returns a configuration with existing resource ids, because random ids return 404."""
    fasta = ">A\n0011\n>B\n0010\n>C\n1100\n>D\n1101\n"
    matrix = service.send_request("POST", "/v1/character-matrices", {"matrix": fasta})["id"]
    ids = {"datasets": service.dataset, "character-matrices": matrix}
    for kind, request in [
        ("distance", {"dataset_id": service.dataset, "metrics": ["bray_curtis"]}),
        ("prediction", {"dataset_id": service.dataset, "model": "gut"}),
        ("parsimony", {"matrix_id": matrix}),
        ("sweep", {"matrix_id": matrix}),
        ("screening", {"matrix_id": matrix}),
    ]:
        ids["jobs"] = ids[f"{kind}-jobs"] = service.send_request(
            "POST", f"/v1/{kind}-jobs", request
        )["id"]
        assert (
            service.send_request("GET", f"/v1/jobs/{ids['jobs']}?wait=60")["status"] == "succeeded"
        )
    global_parameters = {
        "path.model": "gut",
        "path.version": "1",
        "path.plot": "tree.svg",
        "path.file": "bray_curtis.tsv",
        "body.dataset_id": service.dataset,
        "body.matrix_id": matrix,
        "body.outcome": "ill",
    }
    lines = [
        "[parameters]",
        *(f'"{name}" = "{value}"' for name, value in global_parameters.items()),
    ]
    for collection, resource_id in ids.items():
        lines += ["[[operations]]", f'include-path-regex = "^/v1/{collection}/"']
        lines.append(f'parameters = {{ "path.id" = "{resource_id}" }}')
    return "\n".join(lines)


def check_conformance(service: Service) -> None:
    """Checks that generated requests get no 5xx and no response outside the specification."""
    command = [
        "schemathesis",
        "run",
        f"{service.url}/openapi.json",
        f"--checks={','.join(SCHEMATHESIS_CHECKS)}",
    ]
    command += [
        f"--max-examples={os.environ.get('EXAMPLES', '10')}",
        "--seed=1",
        "--phases=fuzzing",
    ]
    command += ["--suppress-health-check=all", "--header", f"Authorization: Bearer {service.key}"]
    config_path = service.directory / "schemathesis.toml"
    config_path.write_text(build_schemathesis_config(service))
    subprocess.run([*command, "--exclude-method=DELETE"], check=True, cwd=service.directory)
    if "EXAMPLES" in os.environ:
        config_path.unlink()
        subprocess.run(
            [*command, "--phases=coverage,fuzzing,stateful"], check=True, cwd=service.directory
        )


if __name__ == "__main__":
    os.environ["no_proxy"] = "*"
    for check in (check_generated, check_open_inference, check_webhook, check_conformance):
        check_name = check.__name__.removeprefix("check_")
        if check_name in sys.argv[2:] or not sys.argv[2:]:
            with start_service(sys.argv[1]) as running_service:
                check(running_service)
            print(f"{check_name}: passed", flush=True)
