"""Lesson 9 runs unattended on a reader's table, and what it shows and saves follows that table."""

import os
import re
import subprocess
import sys

import nbformat
import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

from tools.notebooks import KERNEL_ENVIRONMENT, ROOT

LESSON = ROOT / "notebooks/09_your_own_data.ipynb"


def run_lesson(source, *arguments):
    """Run the lesson's own command in the table's folder. Return the text of each cell's output."""
    original = source.read_bytes()
    command = [sys.executable, "-m", "papermill", LESSON, "out.ipynb", "-p", "FILE", source.name]
    finished = subprocess.run(
        [*command, *arguments],
        cwd=source.parent,
        env=os.environ | KERNEL_ENVIRONMENT,
        capture_output=True,
    )
    assert finished.returncode == 0, finished.stderr.decode(errors="replace")
    assert source.read_bytes() == original

    shown = {}
    for cell in nbformat.read(source.with_name("out.ipynb"), as_version=4).cells:
        outputs = cell.get("outputs", [])
        assert [output.text for output in outputs if output.get("name") == "stderr"] == []
        shown[cell.id] = "".join(out.get("text") or out.data["text/plain"] for out in outputs)
    assert not re.search("penguin|bill_|Gentoo", "".join(shown.values()))
    return shown


def files_in(folder):
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}


def test_a_long_table_is_played_on_a_sample_and_saved_whole(tmp_path):
    rng = np.random.default_rng(0)
    groups = rng.permutation(np.repeat([0, 1, 2], [300, 250, 150]))
    values = np.array([[20, 500, 3], [40, 500, 9], [30, 900, 3]])[groups]
    values = (values + rng.normal(0, [1, 20, 0.3], values.shape)).round(2)
    table = pd.DataFrame(values, columns=["age", "spending", "distance"])
    table.insert(0, "customer", [f"C{n:04}" for n in range(len(table))])
    table.to_csv(source := tmp_path / "my shop.csv", index=False)

    shown = run_lesson(source)

    results = {"results/my shop_clustered.csv", "results/my shop_report.html"}
    assert files_in(tmp_path) == {"my shop.csv", "out.ipynb", *results}
    saved = pd.read_csv(tmp_path / "results/my shop_clustered.csv")
    pd.testing.assert_frame_equal(saved, table.assign(cluster=groups))
    assert "700 rows in 3 groups" in (tmp_path / "results/my shop_report.html").read_text("utf-8")
    assert re.search(r"K-means: 50\d points, K = 3.*K-medoids: 50\d points, K = 3", shown["race"])


def test_categories_and_missing_values(tmp_path):
    rng = np.random.default_rng(1)
    groups = np.repeat([0, 1], [50, 40])
    table = pd.DataFrame(
        {
            "height": rng.normal(30 + 40 * groups, 4).round(1),
            "soil": np.array(["clay", "sand"])[groups],
            "leaf": np.array(["broad", "narrow"])[groups],
            "width": rng.normal(9 - 5 * groups, 0.5).round(1),
        }
    )
    for row in range(len(table)):  # No row is complete.
        table.iloc[row, row % 4] = np.nan
    table.loc[7, ["height", "soil"]] = np.nan  # This one has too few values for a label.
    table.to_csv(source := tmp_path / "plants.csv", sep=";", decimal=",", index=False)

    shown = run_lesson(source, "-y", "COLUMNS: [height, soil, leaf, width]")

    saved = pd.read_csv(tmp_path / "results/plants_clustered.csv", sep=";", decimal=",")
    expected = table.assign(cluster=np.where(table.index == 7, np.nan, groups))
    pd.testing.assert_frame_equal(saved, expected)
    assert "soil = clay" in shown["points"]
    assert "Gower" in shown["report"]


def test_a_small_workbook_with_one_measurement_and_every_option(tmp_path):
    minutes = np.array([11.5, 52.1, 12.2, 31.4, 50.3, 30.8, 10.9, 32.6, 51.7])
    table = pd.DataFrame({"runner": list("ABCDEFGHI"), "minutes": minutes})
    with pd.ExcelWriter(source := tmp_path / "race.xlsx") as book:
        table[:4].to_excel(book, sheet_name="heats", index=False)
        table.to_excel(book, sheet_name="final", index=False)

    options = ["-p", "K", "3", "-p", "RESULTS", ".", "-y", "OPTIONS: {sheet: final, scale: false}"]
    shown = run_lesson(source, *options)

    assert files_in(tmp_path) == {
        source.name,
        "out.ipynb",
        "race_clustered.xlsx",
        "race_report.html",
    }
    saved = pd.read_excel(tmp_path / "race_clustered.xlsx", sheet_name=None)
    pd.testing.assert_frame_equal(saved["heats"], table[:4])
    pd.testing.assert_frame_equal(saved["final"].drop(columns="cluster"), table)
    assert adjusted_rand_score(saved["final"]["cluster"], minutes // 20) == 1
    spread = re.search(r"SSE falls from ([\d,.]+) to", shown["sse"])[1]
    assert float(spread.replace(",", "")) == pytest.approx(len(minutes) * minutes.var(), abs=0.05)
