"""The baseline of `serving.py`: an ONNX forest behind FastAPI, with phylocast's request body."""

import json
import os
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from fastapi import FastAPI
from pydantic import BaseModel

model_directory = Path(os.environ["PEER_MODEL_DIRECTORY"])
feature_indices = {
    name: i for i, name in enumerate(json.loads((model_directory / "features.json").read_text()))
}
options = onnxruntime.SessionOptions()
options.intra_op_num_threads = 1
session = onnxruntime.InferenceSession(model_directory / "forest.onnx", options)


class Sample(BaseModel):  # type: ignore[misc, unused-ignore]
    id: str
    abundances: dict[str, float]


class Request(BaseModel):  # type: ignore[misc, unused-ignore]
    samples: list[Sample]


async def predict(request: Request) -> dict[str, Any]:
    x = np.zeros((len(request.samples), len(feature_indices)), dtype=np.float32)
    for row, sample in zip(x, request.samples, strict=True):
        known_counts = {
            feature_indices[name]: count
            for name, count in sample.abundances.items()
            if name in feature_indices
        }
        row[list(known_counts)] = list(known_counts.values())
    labels, probabilities = session.run(None, {"X": x / x.sum(axis=1, keepdims=True)})
    results = zip(request.samples, labels.tolist(), probabilities.tolist(), strict=True)
    return {
        "predictions": [
            {"sample_id": sample.id, "label": label, "probabilities": scores}
            for sample, label, scores in results
        ]
    }


app = FastAPI()
app.post("/predictions")(predict)
