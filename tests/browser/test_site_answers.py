"""How a typed answer is read and judged."""

import pytest

from tools.notebooks import ROOT


@pytest.fixture(scope="module")
def judge(browser):
    with browser.new_page() as page:
        page.add_script_tag(path=ROOT / "docs/_static/answers.js")
        script = "([right, exact, text]) => clusterlabAnswers.field(right, exact).judge(text)"
        yield lambda *question: page.evaluate(script, list(question))


@pytest.mark.parametrize(
    ("right", "exact", "accepted", "refused"),
    [
        (
            "9.33",
            False,
            ["28/3", "9,33", " 9.333 ", "+9.33", "9 1/3", "9⅓"],
            ["9.3", "9.335", "933"],
        ),
        ("−2", True, ["-2", "−2.0", "-4/2", "S = -2", "S=−2", "- 2", "= -2"], ["2", "-2.4"]),
        ("1,250", None, ["1250", "1,250", "1 250", "1.25e3"], ["1.25", "1250.2"]),
        ("45%", None, ["45", "45 %", "0.45", "45.3%"], ["46", "0.45%"]),
        ("0.5", True, ["1/2", ".5", "50%", "0,500", "½", "1 / 2"], ["0.55", "0.54", "5", "0.5%"]),
        ("0.5", None, ["0.45", "0.54"], ["0.55", "0.44"]),
        ("4.5", True, ["4 1/2", "4½", "4 ½", "9/2", "4,5", "SSE = 4.5"], ["41/2", "-4 1/2"]),
        ("−4.5", True, ["-4 1/2", "−4½"], ["-3 1/2", "-5 1/2"]),
        ("0.55", False, ["Q ≈ 0.545", "6/11", "d1 = 0.55"], ["0.555", "0.5"]),
        ("19", False, ["19", "19.4"], ["19.5"]),
        ("X2", None, ["x2", " X 2"], ["2"]),
    ],
)
def test_numbers_are_read_as_people_type_them(judge, right, exact, accepted, refused):
    verdicts = {text: judge(right, exact, text) for text in accepted + refused}
    assert verdicts == {text: [text in accepted] for text in verdicts}


def test_what_is_not_one_number_gets_advice_and_no_verdict(judge):
    for text in ["1 2", "7, 5", "7 5", "1; 2", "1 2 3/4"]:
        assert judge("12", True, text) == [False, "One number, please."], text
    for text in ["nine", "1/0", "1.2.3", "2²", "3 = 12", "-", "6+6"]:
        assert judge("12", True, text)[1].startswith("Type a number"), text
