"""What people kept from each release: pickled models, and their copies of the lessons."""

import io
import json
import pickle
import subprocess
import sys
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from IPython.core.formatters import DisplayFormatter
from sklearn.base import clone

import clusterlab as cl
from tests import oracles

STORED = Path(__file__).with_name("stored")
MODELS = sorted(STORED.glob("*/*.pickle"))
LESSONS = {  # code cells and solutions
    f"{path.parent.name}/{name}": cells
    for path in sorted(STORED.glob("*/lessons.json"))
    for name, cells in json.loads(path.read_text("utf-8")).items()
}


def release_and_name(path):
    return f"{path.parent.name}/{path.stem}"


@pytest.mark.parametrize("path", MODELS, ids=release_and_name)
def test_a_model_loads_predicts_and_clones(path):
    model, X = pickle.loads(path.read_bytes()), oracles.TEN
    if "precomputed" in path.stem:
        X = oracles.table(X, X, "manhattan")
    elif "frame" in path.stem:
        X = pd.DataFrame(X, columns=["a", "b"])
    again = clone(model).fit(X)
    assert again.labels_.tolist() == oracles.TEN_LABELS
    if "unfitted" not in path.stem:
        assert model.predict(X).tolist() == oracles.TEN_LABELS
        if release_and_name(path) != "0.2.0/kmeans_dask":  # It was stored without its lazy labels.
            assert np.asarray(model.labels_).tolist() == oracles.TEN_LABELS
        assert model.transform(X).argmin(axis=1).tolist() == oracles.TEN_LABELS
        assert -model.score(X) == pytest.approx(again.inertia_)
        assert model.restarts_[model.best_restart_].cost == pytest.approx(model.inertia_)


def test_a_model_loads_before_clusterlab_is_imported():
    load = "import pickle, sys; print(pickle.load(sys.stdin.buffer).restarts_[0].cost)"
    stored = (STORED / "0.2.0/kmedoids.pickle").read_bytes()
    assert float(subprocess.check_output([sys.executable, "-c", load], input=stored)) == 18


@pytest.mark.parametrize("path", MODELS, ids=release_and_name)
def test_stored_again_it_is_whole_and_names_only_its_public_class(path):
    model, named = pickle.loads(path.read_bytes()), set()

    class Noting(pickle.Unpickler):
        def find_class(self, module, name):
            named.add(f"{module}.{name}")
            return super().find_class(module, name)

    again = Noting(io.BytesIO(pickle.dumps(model))).load()
    ours = {name for name in named if not name.startswith("numpy")}
    assert ours == {f"clusterlab.{type(model).__name__}"}
    assert set(vars(model)) - set(vars(again)) <= ({"labels_"} if "dask" in path.stem else set())
    np.testing.assert_equal(again.__getstate__(), model.__getstate__())


@pytest.mark.parametrize("name", LESSONS)
def test_a_readers_lesson_runs_with_its_solutions(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    results, check = {}, cl.check

    def recording(exercise, *args, **options):
        results[exercise] = check(exercise, *args, **options)

    monkeypatch.setattr(cl, "check", recording)
    names = {"display": DisplayFormatter().format}
    for cell in LESSONS[name]:
        exec(cell, names)
    plt.close("all")
    assert results
    assert all(results.values())  # Each exercise's last check is of its solution.
