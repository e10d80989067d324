"""scikit-learn's own tests of KMeans, run from the installed package with ours in its place."""

import subprocess
import sys
from collections import Counter
from xml.etree import ElementTree

import pytest

SWAP = "import sklearn.cluster, clusterlab; sklearn.cluster.KMeans = clusterlab.KMeans"
PRIVATE = {
    "test_kmeans_init_auto_with_initial_centroids",  # _n_init
    "test_n_init_auto",
    "test_sample_weight_init",  # _init_centroids
    "test_sample_weight_zero",
}
# docs/scikit-learn.md gives the reasons.
DELIBERATE = {
    "test_float_precision",  # Centres are float64.
    "test_kmeans_warns_less_centers_than_unique_points",  # Too few distinct rows is an error.
    "test_relocating_with_duplicates",
    "test_wrong_params",  # One case: left out, K is the number of given centres.
}


def test_scikit_learns_own_tests(tmp_path):
    pytest.importorskip("sklearn.cluster.tests.test_k_means")
    arguments = ["--pyargs", "sklearn.cluster.tests.test_k_means", "--junitxml=found.xml"]
    arguments += ["-k", "not minibatch", "-p", "no:cacheprovider"]
    code = f"{SWAP}; import pytest; pytest.main({arguments})"
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, capture_output=True, check=True)
    passed, failed = 0, Counter()
    for case in ElementTree.parse(tmp_path / "found.xml").iter("testcase"):
        passed += len(case) == 0
        if case.find("failure") is not None or case.find("error") is not None:
            failed[case.get("name").partition("[")[0]] += 1
    assert set(failed) == PRIVATE | DELIBERATE
    assert failed["test_wrong_params"] == 1
    assert passed >= 120
