"""The changes that the report's control asks for, and the call that repeats them."""

import sys

import numpy as np
import pandas as pd
import pytest

import clusterlab as cl
from clusterlab.tables.control import Control

CHANGES = [
    [["bill_depth_mm", "role", "compared"], ["island", "role", "ignored"]],
    [["body_mass_g", "scale", "log"]],
    [["year", "role", "used"], [None, "k", 3]],
    [["year", "scale", "category"], ["sex", "role", "used"]],
    [["year", "scale", "linear"], ["sex", "role", "ignored"], ["body_mass_g", "role", "ignored"]],
    [[None, "scale", False]],
]


def test_each_change_is_made_and_the_call_repeats_it(write, penguins_text):
    path = write(penguins_text.replace(",", "|"), "it's.csv")
    control = Control(cl.cluster_table(path, np.array([2]), sep="|", random_state=np.int64(4)))
    for changes in CHANGES:
        view = control._answer({"changes": changes})
        for name, field, value in changes:
            assert (control.report.columns[field][name] if name else view[field]) == value
        again = eval(view["call"], {"cl": cl})
        pd.testing.assert_series_equal(again.labels, control.report.labels)
        assert str(again) == str(control.report)


def test_a_change_that_fails_leaves_the_report(penguins, quick):
    control = Control(report := quick(penguins, columns=["sex", "body_mass_g"]))
    with pytest.raises(ValueError, match="'male' is not a number"):
        control._answer({"changes": [["sex", "scale", "log"]]})
    assert control.report is report


def test_the_call_uses_the_name_of_the_users_variable(penguins, quick, monkeypatch):
    assert quick(penguins).call == "cl.cluster_table(table, k=[2])"
    monkeypatch.setattr(sys.modules["__main__"], "birds", penguins, raising=False)
    assert quick(penguins).at(3).call == "cl.cluster_table(birds, k=3)"
