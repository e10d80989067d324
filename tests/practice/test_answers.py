"""Typed numbers are judged truly, and the exhibit gives no answer away."""

import json
import subprocess
import sys

import pytest

import clusterlab as cl
from clusterlab.practice import TOPICS, deal
from clusterlab.practice.problem import Question
from clusterlab.show.exhibits.practice import answer


@pytest.mark.parametrize(
    ("right", "outcome", "texts"),
    [
        (4.5, "right", ["4 1/2", "4½", "4 ½", "4.5", "4,5", "9/2", " 18 / 4 ", "4.50", "+4.5"]),
        (4.5, "wrong", ["41/2", "4", "5", "4.4", "-4.5"]),
        (12, "right", ["12", "12.", "12.00", "１２"]),
        (12, "unread", ["1 2", "", " ", "twelve", "12/0", "nan", "inf", "1.2.3", "6+6", "1_2"]),
        (32, "unread", ["3²"]),
        (7.5, "unread", ["7, 5", "7 5", "7 ,5"]),
        (0.5, "right", ["½", ".5", "0.500"]),
        (0.5, "wrong", ["0.55", "0.51", "1", "0"]),
        (-2, "right", ["S = -2", "−2", "S=−2", "– 2"]),
        (-2, "wrong", ["2", "-2.4", "-2.01"]),
        (2 / 3, "right", ["2/3", "0.67", "0.667"]),
        (2 / 3, "wrong", ["0.7", "0.66", "0.670", "67/100"]),
    ],
)
def test_a_typed_number_is_judged_truly(right, outcome, texts):
    question = Question("number", None, "", "", ["it"], right, [], [])
    assert {text: question.judge([text])[0] for text in texts} == dict.fromkeys(texts, outcome)


@pytest.mark.parametrize("topic", TOPICS)
def test_a_step_is_worked_only_once_it_is_done(topic):
    for step, question in enumerate([*deal(topic, 3, 2).questions.values()][:-1]):
        request = {"topic": topic, "level": 3, "seed": 2, "step": step}
        before, after = answer(request)["view"], answer(request | {"step": step + 1})["view"]
        assert (len(before["done"]), len(before["scene"]["frames"])) == (step, step + 1)
        assert after["done"][-1] == question.worked
        assert not before["scene"]["frames"][-1].get("caption")


@pytest.mark.parametrize(
    ("options", "message"),
    [({"topic": "pam"}, "topics are kmeans"), ({"level": 4}, "got 4"), ({"seed": -1}, "and -1")],
)
def test_misuse_is_explained(options, message):
    with pytest.raises(ValueError, match=message):
        cl.show.practice(**{"topic": "q"} | options)


def test_it_needs_only_what_the_site_has():
    program = """
import sys
sys.modules.update(dict.fromkeys(["numba", "scipy", "sklearn", "pandas", "matplotlib"]))
import clusterlab as cl, json
print(json.dumps(cl.show.practice("kmedoids").recorded()))
"""
    page = json.loads(subprocess.check_output([sys.executable, "-c", program]))
    assert page["view"]["task"] == deal("kmedoids", 1, 1).task
