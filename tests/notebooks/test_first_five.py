"""Lessons 1 to 5 take a reader from one step by hand to their own K-means with restarts."""

import ast
import inspect
import re

import nbformat
import pytest

import clusterlab as cl
from clusterlab.exercises.tasks import TASKS
from clusterlab.show.exhibits.challenges import GOALS
from tools.checks import render
from tools.notebooks import COURSE

LESSONS = {n: nbformat.read(path, as_version=4).cells for n, path in enumerate(COURSE[:5], start=1)}
WORDS_A_MINUTE = 150  # docs/teaching.md states this method


def code_cells(lesson):
    return [cell for cell in LESSONS[lesson] if cell.cell_type == "code"]


def solutions(lesson):
    prose = render("\n\n".join(c.source for c in LESSONS[lesson] if c.cell_type == "markdown"))
    return [block.get_text() for block in prose.select("details code.language-python")]


def lessons_with(text):
    return [n for n in LESSONS if any(text in cell.source for cell in code_cells(n))]


def test_each_topic_is_practised_and_then_written_whole():
    tasks = {"kmeans": "lloyd", "sse": "sse", "kmedoids": "pam", "q": "restarts"}
    for lesson, (topic, task) in enumerate(tasks.items(), start=2):
        assert lessons_with(f'cl.show.practice("{topic}")') == [lesson]
        assert lessons_with(f'cl.check("{task}"')[0] == lesson


def test_each_challenge_stands_in_one_lesson():
    assert {len(lessons_with(f'challenge="{name}"')) for name in GOALS} == {1}


@pytest.mark.parametrize("lesson", LESSONS)
def test_a_pasted_failing_case_overwrites_none_of_the_lessons_data(lesson):
    pasted = {name for task in TASKS.values() for name in inspect.signature(task).parameters}
    sources = [cell.source for cell in code_cells(lesson)] + solutions(lesson)
    assigned = {
        node.id
        for statement in ast.parse("\n".join(sources)).body
        if isinstance(statement, ast.Assign)
        for target in statement.targets
        for node in ast.walk(target)
        if isinstance(node, ast.Name)
    }
    assert assigned
    assert assigned & pasted == set()


@pytest.mark.parametrize("lesson", LESSONS)
def test_the_reading_time_follows_from_what_the_lesson_holds(lesson):
    minutes = 0.0
    for cell in LESSONS[lesson]:
        if cell.cell_type == "code":
            minutes += bool(cell.outputs)
            continue
        text, *after = re.split(r"^## (?:Practice|Exercises)", cell.source, flags=re.MULTILINE)
        minutes += len(render(text).get_text().split()) / WORDS_A_MINUTE
        if after:
            break
    assert f"About {5 * round(minutes / 5)} minutes to read" in LESSONS[lesson][0].source


def finale(answers, capsys):
    """What lesson 5's last two cells print and play, for a reader who gave these answers."""
    cells, names = {cell.id: cell.source for cell in code_cells(5)}, {}
    starters = [source for source in cells.values() if source.startswith("def my_")]
    setup = [code_cells(5)[0].source, cells["kmedoids-restarts"], cells["finale-library"]]
    exec("\n".join([*setup, *starters, *answers]), names)
    capsys.readouterr()
    exec(cells["finale-match"], names)
    return capsys.readouterr().out, eval(cells["finale-watch"], names), names


def test_the_solutions_match_the_library_on_iris(capsys):
    printed, player, names = finale(solutions(5), capsys)
    assert "The same clusters: True" in printed
    assert f"Your Q: {cl.q_index(names['flowers'], names['kept'].labels):.4f}" in printed
    assert player.agrees
    # The match means something: keeping the first, the last or the lowest SSE would miss it.
    runs = names["six_runs"]
    assert names["kept"] not in (runs[0], runs[-1], min(runs, key=lambda run: run.cost))


@pytest.mark.parametrize(
    ("change", "same"), [("[1, 2, 0]", True), ("[0, 1, 1]", False)], ids=["renamed", "merged"]
)
def test_the_finale_compares_clusters_and_not_their_numbers(change, same, capsys):
    relabel = f"""from types import SimpleNamespace
kept = SimpleNamespace(steps=kept.steps, labels=np.take({change}, kept.labels))"""
    assert f"The same clusters: {same}" in finale([*solutions(5), relabel], capsys)[0]


@pytest.mark.parametrize("missing", ["def my_", "def my_q", "def my_lloyd", "def my_restarts"])
def test_the_finale_waits_for_unsolved_exercises(missing, capsys):
    printed, player, _ = finale([code for code in solutions(5) if missing not in code], capsys)
    assert printed.startswith("Pass exercises 3 to 5 first")
    assert player.agrees or player.verdict.startswith("Write my_assign first")
