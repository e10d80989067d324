"""The page's kernel, run on the desktop."""

import json
import re

import pytest

from tools.site.page_kernel import LONGEST_OUTPUT, call


def run(*sources):
    """Run the last source after the others, and give the result and what was printed."""
    cells = [{"name": f"Exercise {n}", "source": source} for n, source in enumerate(sources, 1)]
    printed = []
    result = call(json.dumps(["tools.site.page_kernel:run_cell", cells]), printed.append)
    return json.loads(result), "".join(printed)


def shown(*sources):
    [output] = run(*sources)[0]["outputs"]
    return output


def test_earlier_exercises_are_in_scope_and_silent():
    result, printed = run("print(1)\ndef twice(x): return 2 * x\n1 / 0", "print(2)\ntwice(21)")
    assert (result["outputs"], printed) == ([{"text": "42"}], "2\n")


def test_a_deleted_name_is_gone_on_the_next_run():
    run("gone = 1")
    assert "NameError" in run("gone")[0]["error"]


def test_an_error_shows_the_readers_lines_and_not_numpys():
    error = run("def f():\n    return np.stack([])", "\nf()")[0]["error"]
    places = [line.strip() for line in error.splitlines() if ", line " in line]
    assert places == ["Exercise 2, line 2", "Exercise 1, line 2, in f"]
    assert "return np.stack([])" in error


def test_a_broken_earlier_exercise_is_named_and_stops_nothing():
    result, _ = run("def f(:", "x = 1", "x")
    assert result["outputs"] == [{"text": "1"}]
    assert [note[:23] for note in result["notes"]] == ["Exercise 1 has an error"]


@pytest.mark.parametrize(
    ("source", "said"),
    [("raise SystemExit", "SystemExit"), ("import absent", "NumPy only"), ("%time 1", "line 1")],
)
def test_whatever_is_raised_is_shown(source, said):
    assert said in run(source)[0]["error"]


@pytest.mark.parametrize("source", ["", "# a comment", "x = 1", "None", "..."])
def test_some_cells_show_nothing(source):
    assert run(source) == ({"outputs": [], "error": None, "notes": [], "uses": []}, "")


def test_rich_values_are_shown_as_html_but_their_classes_are_not():
    rich = "class Rich:\n    def _repr_html_(self): return '<b>rich</b>'"
    assert shown(rich, "Rich()")["html"] == "<b>rich</b>"
    assert shown(rich, "Rich")["text"] == "<class '__main__.Rich'>"


def test_output_is_bounded():
    result, printed = run("for i in range(50_000): print(i)\n'x' * 10**6")
    for text in (printed, result["outputs"][0]["text"]):
        assert len(text) < LONGEST_OUTPUT + 100 and text.count("The rest is not shown") == 1


def test_every_verdict_is_shown_whatever_follows_it():
    right = "cl.check('standardize', lambda X: (X - X.mean(0)) / X.std(0))"
    result, printed = run(f"{right}\ncl.check('standardize', abs)\n'unseen'\nprint('done')\n1 / 0")
    assert [output["passed"] for output in result["outputs"]] == [True, False]
    assert printed == "done\n" and "ZeroDivisionError" in result["error"]


def test_an_earlier_cell_keeps_a_last_line_that_changes_a_variable():
    assert shown("runs = []\nruns.append(1)", "np.absent()", "runs") == {"text": "[1]"}


def test_statements_that_need_a_missing_package_are_skipped_and_the_rest_run():
    cell = "import absent as pd\nX = 1\ntable = pd.f([X for X in 'a'])\nnp.sum(table)\nY = X + 1"
    result, _ = run(cell, "X, Y, np.__name__")
    assert (result["outputs"], result["notes"]) == ([{"text": "(1, 2, 'numpy')"}], [])


@pytest.mark.parametrize(
    "change", ["X = pd.f()", "X[0] = pd.f()", "for _ in 'a': X.append(pd.f())"]
)
def test_no_older_value_stands_in_for_one_that_needs_a_missing_package(change):
    result, _ = run("import absent as pd\nX = [0]", change, "X")
    assert result["outputs"] == [] and "This needs absent" in result["error"]


def test_a_result_names_the_cells_that_it_depends_on():
    cells = ["def f(X): return g(X)", "X = 5", "def g(X): return X + k", "k = 1", "y = 0"]
    cells.append("import numpy as np")
    uses = run(*cells, "y = 2\nnp.abs(f(y))")[0]["uses"]
    assert sorted(uses) == ["Exercise 1", "Exercise 3", "Exercise 4"]


def test_an_exercise_that_calls_an_unwritten_one_says_which_to_write_first():
    swap = "def my_swap(X, medoids, removed, candidate): return my_cost(X) - my_cost(X)"
    verdict = shown("def my_cost(X): ...", f"{swap}\ncl.check('swap', my_swap)")
    assert re.search("my_cost.*first", verdict["text"]) and not verdict["passed"]
