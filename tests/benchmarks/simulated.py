"""Simulated inputs of any size, in the formats that labs upload."""

from pathlib import Path

import biom
import h5py
import numpy as np
from scipy import sparse


def write_biom(table: biom.Table, stem: Path) -> list[Path]:
    json_path = stem.with_suffix(".json")
    json_path.write_text(table.to_json("benchmark"))
    return [json_path, write_hdf5(table, stem)]


def write_hdf5(table: biom.Table, stem: Path) -> Path:
    with h5py.File(stem.with_suffix(".hdf5"), "w") as file:
        table.to_hdf5(file, "benchmark")
    return stem.with_suffix(".hdf5")


def simulate_table(feature_count: int, stem: Path) -> list[Path]:
    """Writes 2,000 samples with 2% non-zero cells, as TSV and both BIOM formats."""
    rng = np.random.default_rng(1)
    counts = sparse.random(feature_count, 2000, 0.02, "csr", random_state=rng)
    counts.data = rng.geometric(0.02, counts.nnz).astype(float)
    features = [f"f{i}" for i in range(feature_count)]
    samples = [f"s{i}" for i in range(2000)]
    tsv = stem.with_suffix(".tsv")
    with tsv.open("w") as file:
        print("#OTU ID", *samples, sep="\t", file=file)
        for feature, start, end in zip(features, counts.indptr, counts.indptr[1:], strict=False):
            cells = ["0"] * len(samples)
            for sample, count in zip(
                counts.indices[start:end], counts.data[start:end], strict=True
            ):
                cells[sample] = str(int(count))
            print(feature, "\t".join(cells), sep="\t", file=file)
    return [tsv, *write_biom(biom.Table(counts, features, samples), stem)]


def simulate_tree(tip_count: int, file: Path) -> Path:
    clades = [f"f{i}:0.0{i}" for i in range(tip_count)]
    while len(clades) > 1:
        clades = [f"({','.join(clades[i : i + 2])}):0.0{i}" for i in range(0, len(clades), 2)]
    file.write_text(clades[0] + ";")
    return file


def simulate_cohort(sample_count: int, feature_count: int, directory: Path) -> dict[str, Path]:
    """Dirichlet-multinomial counts of 10,000 reads. The outcome depends on 2% of the features."""
    rng = np.random.default_rng(1)
    base_proportions = rng.lognormal(0, 1.5, feature_count)
    base_proportions /= base_proportions.sum()

    def draw_sample() -> sparse.csr_matrix:
        return sparse.csr_matrix(rng.multinomial(10_000, rng.dirichlet(100 * base_proportions)))

    counts = sparse.vstack([draw_sample() for _ in range(sample_count)], format="csr")
    signal = np.log1p(counts[:, : feature_count // 50].sum(axis=1).A1)
    is_case = rng.logistic(size=sample_count) < 4 * (signal - signal.mean()) / signal.std()
    features = [f"f{i}" for i in range(feature_count)]
    samples = [f"s{i}" for i in range(sample_count)]
    rows = (f"{name}\t{case}\t{name}\n" for name, case in zip(samples, is_case, strict=True))
    (directory / "metadata.tsv").write_text("sample_id\toutcome\tgroup\n" + "".join(rows))
    return {
        "table": write_hdf5(biom.Table(counts.T, features, samples), directory / "table"),
        "tree": simulate_tree(feature_count, directory / "tree.nwk"),
        "metadata": directory / "metadata.tsv",
    }
