"""Practice in a page of its own. The tests' Python answers, as a kernel would."""

import json

import numpy as np
import pytest
from playwright.sync_api import expect

import clusterlab as cl
from clusterlab.practice import deal
from clusterlab.show.exhibits.practice import answer
from clusterlab.show.page import standalone
from clusterlab.show.plane import WIDTH
from tests.browser.gestures import drag, press, spot
from tools.redraw import open_on_site

ANSWER = f"{answer.__module__}:answer"
ADDRESS = "http://localhost/practice.html"
PYTHON = """<script>window.clusterlabPython = {
  subscribe: (listener) => listener({ status: "ready", message: "" }),
  call: async (_, request) => JSON.parse(await python(request)),
}</script>"""
PHONE = {"viewport": {"width": 390, "height": 720}, "has_touch": True, "is_mobile": True}


def show(page, exhibit, python=PYTHON, fragment=""):
    html = standalone("Practice", python + exhibit.html())
    page.expose_function("python", lambda request: json.dumps(answer(request)))
    page.route(ADDRESS, lambda route: route.fulfill(body=html, content_type="text/html"))
    page.goto(ADDRESS + fragment)
    return page.locator(".cl-root")


def place(root, point):
    view = answer({"topic": "q", "level": 1, "seed": 1, "step": 0})["view"]
    (left, bottom), (right, top) = view["window"]
    x, y = (point[0] - left) / (right - left), (top - point[1]) / (top - bottom)
    assert view["scene"]["height"] / WIDTH == pytest.approx((top - bottom) / (right - left))
    return spot(root.locator(".cl-stage"), x, y)


def type_in(root, question, values):
    """By keyboard alone, from the first blank."""
    keyboard = root.page.keyboard
    root.locator(".cl-blank input").first.focus()
    for i, value in enumerate(np.ravel(values).astype(float)):
        if i:
            keyboard.press("Tab")
        if question.options:
            keyboard.press("Space")
            row = root.locator(".cl-blank").nth(i)
            for _ in range(
                int(value - int(row.locator(":checked").input_value())) % len(question.options)
            ):
                keyboard.press("ArrowRight")
        else:
            keyboard.press("ControlOrMeta+a")
            keyboard.type(f"{value:.2f}".removesuffix(".00"))
    keyboard.press("Enter")


def expect_step(root, step):
    expect(root).to_have_attribute("data-step", str(step))


def kept(page, topic):
    return json.loads(page.evaluate(f"localStorage['clusterlab:practice:{topic}']"))


@pytest.mark.parametrize("topic", ["kmeans", "sse", "kmedoids", "q"])
def test_a_problem_is_solved_by_keyboard_with_a_mistake_at_each_step(page, topic):
    root = show(page, cl.show.practice(topic, seed=5, level=1))
    for step, question in enumerate([*deal(topic, 1, 5).questions.values()][:-1]):
        message, wrong = question.mistakes[0]
        type_in(root, question, wrong)
        expect(root.locator(".cl-verdict")).to_contain_text(message)
        type_in(root, question, question.answer)
        expect_step(root, step + 1)
    expect(root.locator(".cl-ask .cl-heading")).to_have_text("Solved")
    assert kept(page, topic)["solved"] == [1, 0, 0]
    page.keyboard.press("Enter")
    expect_step(root, 0)
    assert kept(page, topic)["solved"] == [1, 0, 0]


@pytest.mark.parametrize("options", [{}, PHONE], ids=["mouse", "touch"])
def test_points_are_given_and_means_placed_on_the_picture(open_page, options):
    page, problem = open_page(**options), deal("kmeans", 1, 1)
    root, tap = (
        show(page, cl.show.practice("kmeans")),
        page.touchscreen.tap if options else page.mouse.click,
    )
    distances, assign, update, *_ = problem.questions.values()
    type_in(root, distances, distances.answer)
    expect_step(root, 1)
    for point, label in zip(problem.X, assign.answer, strict=True):
        for _ in range(label + 1):
            tap(*place(root, point))
    press(root, "Check")
    expect_step(root, 2)
    for old, new in zip(update.shown.centers, update.answer, strict=True):
        tap(*place(root, new)) if options else drag(page, place(root, old), place(root, new))
    press(root, "Check")
    expect_step(root, 3)
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_a_centre_that_stays_is_placed_by_a_tap_on_it(page):
    root = show(page, cl.show.practice("sse"))
    center = deal("sse", 1, 1).questions["Update"].shown.centers[1]
    page.mouse.click(*place(root, center))
    expect(root.get_by_role("textbox", name="K2 y")).to_have_value(f"{center[1]:g}")


def test_a_hint_comes_before_the_worked_step_and_help_earns_no_tick(page):
    root, questions = show(page, cl.show.practice("q")), [*deal("q", 1, 1).questions.values()]
    verdict = root.locator(".cl-verdict")
    for values, told in ([98, 99], questions[0].hint), ([97, 99], questions[0].worked[0]):
        type_in(root, questions[0], values)
        expect(verdict).to_contain_text(told)
    for step, question in enumerate(questions[1:-1], 2):
        type_in(root, question, question.answer)
        expect_step(root, step)
    assert kept(page, "q")["solved"] == [0, 0, 0]


def test_a_link_names_a_problem_and_a_reload_keeps_the_work(page):
    root = show(page, cl.show.practice("kmedoids"), fragment="#practice-kmedoids-3-4711")
    expect(root.get_by_label("Problem", exact=True)).to_have_value("4711")
    first = deal("kmedoids", 3, 4711).questions["Assign"]
    type_in(root, first, first.answer)
    expect_step(root, 1)
    page.keyboard.type("1 2\n")
    expect(root.locator(".cl-verdict")).to_contain_text("One number, please")
    page.keyboard.type("3")
    expect(root.locator(".cl-verdict")).to_be_hidden()
    page.goto(ADDRESS)
    expect_step(root, 1)
    expect(root.get_by_role("textbox", name="Cost")).to_have_value("1 23")


def test_without_python_it_shows_a_problem_and_says_so(page):
    root = show(page, cl.show.practice("sse"), python="")
    expect(root).to_contain_text("cannot be checked")
    expect(root.get_by_text(deal("sse", 1, 1).task)).to_be_visible()
    expect(root.get_by_role("button", name="Check")).to_be_disabled()


def test_python_in_the_page_deals_the_same_problems(page, live):
    open_on_site(page, live, cl.show.practice("kmeans"))
    for topic in "kmeans", "sse", "kmedoids", "q":
        for seed in range(3):
            request = {"topic": topic, "level": 1 + seed % 3, "seed": seed, "step": 1}
            there = page.evaluate("asked => clusterlabPython.call(...asked)", [ANSWER, request])
            assert there == json.loads(json.dumps(answer(request)))
