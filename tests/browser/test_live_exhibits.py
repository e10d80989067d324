"""The playground and the map of starts on the site, where Python runs in the browser."""

import numpy as np
import pytest
from playwright.sync_api import expect

import clusterlab as cl
from clusterlab.show.plane import WIDTH, Plane
from tests.browser.gestures import (
    drag,
    expect_points,
    middle,
    press,
    shown_cost,
    spot,
    swipe,
    wait_for_answer,
)
from tools.redraw import open_on_site

X, _ = cl.datasets.blobs(150, 4, spread=1.8)
VIEW = Plane(X, margin=0.12)


@pytest.fixture(scope="module")
def shared(chromium, live):
    """One page for most tests, since Python takes seconds to load."""
    errors = []
    with chromium.new_context(viewport={"width": 900, "height": 1100}, has_touch=True) as context:
        page = context.new_page()
        page.on("pageerror", lambda error: errors.append(error))
        open_on_site(page, live, cl.show.playground(X, 4))
        press(page, "K-medoids")
        assert page.evaluate("clusterlabPython.status") == "idle"  # Recordings need no Python.
        yield page
    assert errors == []


@pytest.fixture
def playground(shared):
    press(shared, "Reset")
    return shared.locator(".cl-root")


def starts(playground):
    """Where the rings are drawn, in the data's units."""
    handles = playground.locator(".cl-handle").all()
    return VIEW.position([[float(h.get_attribute(a)) for a in ("cx", "cy")] for h in handles])


def in_picture(playground, point):
    x, y = VIEW.pixels(point)
    return spot(playground.locator(".cl-stage"), x / WIDTH, y / VIEW.height)


def test_a_drag_gives_the_cost_that_the_desktop_library_gives(playground):
    press(playground, metric := "Manhattan")
    recorded, handle = shown_cost(playground), playground.locator(".cl-handle").last
    drag(playground.page, middle(handle), spot(playground.locator(".cl-stage"), 0.75, 0.6))
    wait_for_answer(playground)
    means = cl.kmeans_steps(X, starts(playground), metric.lower())
    assert shown_cost(playground) == pytest.approx(means.cost, abs=0.051) != recorded
    expect(playground.locator(".cl-player")).to_have_attribute(
        "data-last", str(len(means.steps) - 1)
    )
    press(playground, "K-medoids")
    wait_for_answer(playground)
    rows = cl.distance_table(X, starts(playground)).argmin(axis=0)
    medoids = cl.kmedoids_steps(X, rows, metric.lower(), random_state=0)
    assert shown_cost(playground) == pytest.approx(medoids.cost, abs=0.051)


def test_a_finger_drags_a_point_and_otherwise_leaves_the_page_to_scroll(playground):
    page = playground.page
    page.evaluate("addEventListener('touchstart', (event) => (window.touched = event))")

    def is_held(*places):
        swipe(page, *places)
        return page.evaluate("touched.defaultPrevented")

    row, stage = X[:, 1].argmax(), playground.locator(".cl-stage")
    assert not is_held(*(spot(stage, 0.98, y) for y in (0.02, 0.1, 0.2)))
    edited = X.copy()
    edited[row] = VIEW.position([950, 36])
    assert is_held(in_picture(playground, X[row]), spot(stage, 0.8, 0.1), spot(stage, 0.95, 0.05))
    wait_for_answer(playground)
    expected = cl.kmeans_steps(edited, starts(playground)).cost
    assert shown_cost(playground) == pytest.approx(expected, abs=2)


def test_data_is_drawn_on_a_blank_picture(playground):
    press(playground, "blank")
    expect(playground.locator(".cl-heading")).to_have_text("Too few points")
    stage = playground.locator(".cl-stage")
    for x in 0.2, 0.8:
        drag(playground.page, spot(stage, x, 0.3), spot(stage, x, 0.6))
    playground.get_by_role("slider", name="K").fill("1")
    press(playground, "k-means++")
    expect_points(playground, "32 points, K = 2")
    expect(playground.locator(".cl-sizes span")).to_have_text(["16", "16"])


def test_a_shape_brings_its_own_k_and_earlier_frames_get_their_regions(playground):
    press(playground, "stripes")
    expect_points(playground, "300 points, K = 3")
    playground.locator(".cl-player").press("Home")
    expect(playground.locator(".cl-region")).to_have_count(3)
    expect(playground.locator(".cl-heading")).to_have_text("Initialisation")
    press(playground, "Forgy")
    wait_for_answer(playground)
    first = starts(playground)
    press(playground, "Draw again")
    wait_for_answer(playground)
    assert not np.allclose(first, starts(playground))


def test_the_keyboard_moves_a_start_and_draws(playground):
    before = starts(playground)
    playground.get_by_role("button", name="Start 1.").press("ArrowUp")
    np.testing.assert_allclose(starts(playground)[0] - before[0], [0, 20 * VIEW.unit], atol=1e-9)
    press(playground, "Brush")
    playground.get_by_role("button", name="Pointer.").focus()
    for key in "Enter", "ArrowRight", "ArrowRight", "Enter", "ArrowDown":
        playground.page.keyboard.press(key)
    expect_points(playground, "157 points")


def test_erasing_below_k_after_a_drag_and_brushing_again_clusters_the_new_points(playground):
    page, stage = playground.page, playground.locator(".cl-stage")
    places = [spot(stage, x, 0.5) for x in (0.1, 0.3, 0.5, 0.7, 0.9)]
    press(playground, "blank")
    for place in places[:4]:
        page.mouse.click(*place)
    expect_points(playground, "4 points, K = 4")
    press(playground, "Move")
    drag(page, places[0], spot(stage, 0.1, 0.2))
    press(playground, "Erase")
    page.mouse.click(*places[1])
    expect(playground.locator(".cl-heading")).to_have_text("Too few points")
    press(playground, "Brush")
    for place in places[1::3]:
        page.mouse.click(*place)
    expect_points(playground, "5 points, K = 4")


def test_own_numbers_are_typed_or_opened_and_two_columns_are_clustered(playground, tmp_path):
    page, requests = playground.page, []
    press(playground, "your own")
    wait_for_answer(playground)
    page.on("request", lambda request: requests.append(request.url))
    playground.get_by_role("slider", name="K").fill("1")
    playground.get_by_label("Your numbers").press_sequentially("0 0\n0 2\n90 0\n90 4")
    press(playground, "Use these numbers")
    expect_points(playground, "4 points, K = 2")
    assert shown_cost(playground) == 2 + 8

    table = tmp_path / "table.csv"
    table.write_text("who;a;<b>b;c\nu;0;0;0\nv;0;1,5;6\nw;90;0;\nx;90;3;1\ny;90;0;1\n")
    with page.expect_file_chooser() as chooser:
        press(playground, "Open a CSV file")
    chooser.value.set_files(table)
    expect_points(playground, "5 points, K = 2")
    expect(playground.get_by_label("across").locator("option")).to_have_text(["a", "<b>b", "c"])
    playground.get_by_role("combobox").last.select_option("c")
    expect_points(playground, "4 points, K = 2")
    expect(playground.locator(".cl-own .cl-note")).to_contain_text("Left out 1 ")
    assert shown_cost(playground) == 18

    playground.get_by_label("Your numbers").fill("no numbers")
    press(playground, "Use these numbers")
    expect(playground.locator(".cl-own [role=alert]")).to_contain_text("no two columns")
    assert requests == []
    assert "no numbers" in page.evaluate("clusterlabWork.all()[0].value")


def test_a_full_playground_says_so(playground, tmp_path):
    press(playground, "your own")
    playground.get_by_role("slider", name="K").fill("0")
    (tmp_path / "line.csv").write_text("".join(f"{i},{i}\n" for i in range(1998)))
    playground.locator("input[type=file]").set_input_files(tmp_path / "line.csv")
    expect_points(playground, "1,998 points")
    press(playground, "Brush")
    stage = playground.locator(".cl-stage")
    drag(playground.page, spot(stage, 0.1, 0.2), spot(stage, 0.4, 0.2))
    expect_points(playground, "2,000 points")
    wait_for_answer(playground)
    expect(playground.get_by_text("The playground is full")).to_be_visible()


def test_a_drawing_outlives_other_data_and_a_reload_until_reset(playground):
    page = playground.page
    press(playground, "Brush")
    page.mouse.click(*spot(playground.locator(".cl-stage"), 0.03, 0.04))
    expect_points(playground, "151 points")
    press(playground, "rings")
    expect_points(playground, "300 points")
    press(playground, "given")
    expect_points(playground, "151 points")
    cost = shown_cost(playground)
    with page.context.new_page() as other:
        open_on_site(other, page.url.removesuffix("exhibit.html"), cl.show.playground(X, 4))
        other.reload()
        expect_points(other, "151 points")
        assert shown_cost(other) == cost and other.evaluate("clusterlabPython.status") == "idle"
        assert other.evaluate("clusterlabWork.all().map(({ key }) => key.split(':')[0])") == [
            "playground"
        ]
        press(playground, "Reset")
        expect_points(other, "150 points")
        assert other.evaluate("localStorage.length") == 0


def test_a_challenge_is_met_by_mouse_finger_and_keyboard_and_keeps_its_verdict(open_page, live):
    points = [[0, 0], [0, 2], [5, 0], [5, 2]]
    page, view = open_page(has_touch=True), Plane(np.array(points), margin=0.12)
    open_on_site(page, live, cl.show.playground(points, 2, challenge="local optimum"))
    root, verdict = page.locator(".cl-root"), page.locator(".cl-verdict")
    stage, handles = root.locator(".cl-stage").first, root.locator(".cl-handle").all()
    targets = view.pixels(np.array([[2.5, -0.5], [2.5, 2.5]]))

    def by_keys(handle, target):
        steps = (target - [float(handle.get_attribute(a)) for a in ("cx", "cy")]) / 20
        for n, keys in zip(steps.round(), (("Left", "Right"), ("Up", "Down")), strict=True):
            for _ in range(int(abs(n))):
                handle.press(f"Arrow{keys[int(n > 0)]}")

    def by(gesture):
        size = [WIDTH, view.height]
        return lambda handle, target: gesture(page, middle(handle), spot(stage, *target / size))

    for move in by(drag), by(swipe), by_keys:
        press(root, "Reset")
        expect(verdict).to_have_text("Not yet. Your run ends at SSE 4, and the best restart at 4.")
        for handle, target in zip(handles, targets, strict=True):
            move(handle, target)
        wait_for_answer(root)
        expect(verdict).to_contain_text("You broke it. Your run ends at SSE 25,")
    page.reload()
    expect(verdict).to_contain_text("You broke it.")
    page.context.route("**/_static/python/**", lambda route: None)  # Python never answers.
    handles[0].press("ArrowLeft")
    expect(verdict).to_have_text("Not checked yet.")


def test_the_marker_run_and_legend_of_the_map_agree_before_python_and_after(page, live):
    points, fixed = np.array([[0, 0], [0, 2], [3, 0], [3, 2.0]]), np.array([[1.5, 0]])
    open_on_site(page, live, cl.show.start_map(points, fixed))
    root, plane, held = page.locator(".cl-root"), Plane(points, fixed), []
    title, legend = root.locator(".cl-player .cl-title"), root.locator("[aria-pressed=true]")
    opening = title.inner_text()
    page.context.route("**/manifest.json", lambda route: held.append(route))
    # The border between the two endings is where the start is as near to (0, 2) as `fixed` is.
    for place, cost in ([2.35, 2.0], 9), ([2.65, 2.0], 4):
        pixels = plane.pixels(np.array(place)) // 24 * 24 + 6  # Off the middle of a square.
        page.mouse.click(*spot(root.locator(".cl-map"), *pixels / [WIDTH, plane.height]))
        if not held:
            expect(root.locator(".cl-stale .cl-title")).to_have_text(opening)
            expect(root.locator(".cl-progress")).to_contain_text("Downloading Python")
            expect(legend).to_contain_text("SSE 4 ")
            while not held:
                page.wait_for_timeout(20)
            held[0].continue_()
        wait_for_answer(root)
        start = plane.position((pixels // 24 + 0.5) * 24)
        expect(title).to_contain_text(f"({start[0]:.2f}".rstrip("0"))
        root.locator(".cl-player").press("End")
        assert shown_cost(root) == cost == cl.kmeans_steps(points, [*fixed, start]).cost
        expect(legend).to_contain_text(f"SSE {cost} ")
        expect(root.locator(".cl-stale")).to_have_count(0)


def test_a_failed_download_leaves_the_recordings_and_can_be_tried_again(open_page, live):
    page = open_page(expected_errors="Failed to|ERR_FAILED")
    page.context.route("**/_static/python/**", lambda route: route.abort())
    open_on_site(page, live, cl.show.playground(X[:20], 2))
    press(root := page.locator(".cl-root"), "rings")
    expect(root.locator(".cl-hint")).to_contain_text("Python could not be loaded")
    press(root, "Chebyshev")
    expect(root.locator(".cl-title")).to_contain_text("Chebyshev")
    page.context.unroute("**/_static/python/**")
    press(root, "Try again")
    press(root, "rings")
    wait_for_answer(root)
    expect_points(root, "300 points")
