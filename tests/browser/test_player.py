"""The recorded exhibits in Chromium and Firefox, opened from a file with no kernel."""

from io import BytesIO

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect
from scipy.spatial.distance import pdist

import clusterlab as cl
from clusterlab.show.page import standalone
from clusterlab.show.pictures import CSS_DPI
from tests.browser.gestures import middle, press

X, _ = cl.datasets.blobs(200, 4, spread=1.8)
PHONE = {"viewport": {"width": 390, "height": 720}, "has_touch": True}
SITE_HEADER = 56
MIDDLES = """nodes => nodes.map(node => node.getBoundingClientRect())
    .map(box => [box.x + box.width / 2, box.y + box.height / 2])"""
# VS Code sets an output's HTML, which runs no script. Then it runs a copy of each, beside the HTML.
AS_IN_VS_CODE = """html => {
    const wrapper = document.body.appendChild(document.createElement("div"));
    wrapper.innerHTML = html;
    for (const { text } of [...wrapper.querySelectorAll("script")]) {
        const copy = Object.assign(document.createElement("script"), { text });
        wrapper.appendChild(copy).parentNode.removeChild(copy);
    }
}"""
VS_CODE_COLORS = "--vscode-editor-foreground: #ccc; --vscode-editor-background: #1f1f1f"
# For each of the scene's points, the clusters whose markers and the last region that cover it.
WHAT_COVERS = """(stage, places) => places.map(([x, y]) => ['.cl-points', '.cl-region'].map(part =>
    [...stage.querySelectorAll(part)].filter(path => path.isPointInFill(new DOMPoint(x, y)))
        .map(path => path.style.getPropertyValue('--c'))))"""
# For what engines are likely to do differently: geometry, keys, history, layers and filters.
in_firefox_too = pytest.mark.parametrize("browser", ["chromium", "firefox"], indirect=True)


def run(k=4, metric="euclidean"):
    return cl.kmeans_steps(X, X[: 4 * k : 4], metric)


@pytest.fixture
def browser(request):
    return request.getfixturevalue(getattr(request, "param", "chromium"))


@pytest.fixture
def show(browser, open_page, tmp_path):
    def show(*exhibits, motion="reduce", **options):
        path = tmp_path / "page.html"
        path.write_text(standalone("", "".join(each.html() for each in exhibits)), "utf-8")
        page = open_page(reduced_motion=motion, **options)
        if browser.browser_type.name == "firefox" and motion == "reduce":
            page.add_init_script("matchMedia = () => ({ matches: true })")
        page.clock.install()
        page.goto(path.as_uri())
        return page

    return show


def step(page):
    return int(page.locator(".cl-player").get_attribute("data-step"))


@pytest.mark.parametrize(
    ("browser", "metric"),
    [("chromium", "euclidean"), ("firefox", "manhattan")],
    indirect=["browser"],
)
def test_every_step_is_drawn_as_it_was_recorded(show, metric):
    trace = run(metric=metric)
    player = cl.play(trace)
    page, plane = show(player), player.scenes[0].plane
    for index, recorded in enumerate(trace.steps[1:], start=1):
        page.locator(".cl-next").click()
        covers = page.locator(".cl-stage").evaluate(WHAT_COVERS, plane.pixels(X).tolist())
        colors = [f"var(--cl-{label})" for label in recorded.labels]
        assert all(color in markers for color, (markers, _) in zip(colors, covers, strict=True))
        if recorded.kind == "assign":
            assert np.mean(np.equal([regions[-1] for _, regions in covers], colors)) > 0.97
        changed = (recorded.labels != trace.steps[index - 1].labels).sum() if index > 1 else 0
        rings = [path.get_attribute("d") for path in page.locator(".cl-stage .cl-changed").all()]
        assert "".join(rings).count("M") == changed
        sizes = page.locator(".cl-sizes span").all_inner_texts()
        assert list(map(int, sizes)) == np.bincount(recorded.labels, minlength=4).tolist()
        cost = page.locator(".cl-cost b").inner_text().replace(",", "")
        assert float(cost) == pytest.approx(recorded.cost, abs=0.06)


@in_firefox_too
def test_play_pause_scrub_and_keys(show):
    trace = run()
    page, last = show(cl.play(trace)), len(trace.steps) - 1
    page.get_by_role("button", name="Play").click()
    page.clock.run_for(2300)
    page.get_by_role("button", name="Pause").click()
    paused = step(page)
    page.clock.run_for(9000)
    assert 2 <= paused == step(page) < last
    page.locator(".cl-scrub").fill("4")
    page.locator(".cl-player").focus()
    for key, expected in [("ArrowLeft", 3), ("End", last), ("ArrowRight", last), ("Home", 0)]:
        page.keyboard.press(key)
        assert step(page) == expected
    page.keyboard.press("Space")
    page.clock.run_for(60_000)
    assert step(page) == last
    expect(page.get_by_role("button", name="Play again")).to_be_visible()


@pytest.mark.parametrize(("motion", "glides"), [("no-preference", True), ("reduce", False)])
def test_centres_glide_unless_motion_is_reduced(show, motion, glides):
    page = show(cl.play(run()), motion=motion)
    page.locator(".cl-scrub").fill("1")
    page.clock.pause_at(page.evaluate("Date.now() / 1000") + 5)
    page.locator(".cl-next").click()
    seen = set()
    for _ in range(4):
        page.clock.run_for(120)
        seen.add(page.locator(".cl-center").first.get_attribute("d"))
        assert "NaN" not in page.locator(".cl-stage").inner_html()
    assert len(seen) == (4 if glides else 1)


@pytest.mark.parametrize(("motion", "plays"), [("no-preference", "true"), ("reduce", "false")])
def test_autoplay_loops_unless_motion_is_reduced(show, motion, plays):
    trace = cl.kmeans_steps([[0], [9]], 1)
    page = show(cl.play(trace, autoplay=True, loop=True), motion=motion)
    page.screenshot()  # A painted frame tells the player that it is in view.
    page.clock.run_for(15_000)
    expect(page.locator(".cl-player")).to_have_attribute("data-playing", plays)


@pytest.fixture(scope="module")
def start_map():
    return cl.show.start_map([[0, 0], [0, 2], [3, 0], [3, 2]], [[1.5, 0]])


def test_a_race_or_a_map_and_its_run_fit_a_phone_and_answer_to_touch(show, start_map):
    runs = {"K-means": run(), "K-medoids": cl.kmedoids_steps(X, 4, random_state=0)}
    for exhibit, part in (cl.show.race(runs), ".cl-player"), (start_map, ".cl-body"):
        page = show(exhibit, **PHONE)
        page.locator(".cl-player").press("Home")
        page.locator(".cl-next").tap()
        assert step(page) == 1 and page.evaluate("document.documentElement.scrollWidth") <= 390
        assert [s.bounding_box()["width"] > 230 for s in page.locator(".cl-stage").all()] == [1, 1]
        assert page.locator(part).bounding_box()["height"] < 720 - SITE_HEADER


def test_a_phone_gets_figures_at_nearly_the_size_they_were_drawn_at(show):
    explorer = cl.show.explore(lambda k: cl.show.panels(k)[0], k=[2, 3])
    for options, inches in ({}, 8), (PHONE, 4):
        page = show(explorer, **options)
        press(page, "3")
        image = page.get_by_alt_text("K = 3")
        drawn = image.evaluate("image => image.decode().then(() => image.naturalWidth)")
        assert drawn == 1.6 * CSS_DPI * inches
        assert image.bounding_box()["width"] > 0.95 * CSS_DPI * inches


@in_firefox_too
def test_a_player_fills_the_screen_and_comes_back(show):
    page = show(cl.play(run()), viewport={"width": 1600, "height": 900})
    root = page.locator(".cl-root")
    page.locator("main").evaluate("main => main.style.contain = 'paint'")  # As in JupyterLab.
    before = root.bounding_box()
    for leave in lambda: page.keyboard.press("Escape"), lambda: press(page, "Leave full screen"):
        press(page, "Full screen")
        page.wait_for_function(
            """root => {
                const { left, top, right, bottom } = root.getBoundingClientRect();
                const spare = [left, top, innerWidth - right, innerHeight - bottom];
                return Math.abs(Math.min(...spare)) < 2 && root.matches(":popover-open");
            }""",
            arg=root.element_handle(),
        )
        page.locator(".cl-next").click()
        leave()
        page.wait_for_function("!document.fullscreenElement")
        expect(page.get_by_role("button", name="Full screen", exact=True)).to_be_visible()
        assert root.bounding_box()["width"] == before["width"]
    assert step(page) == 2


def test_a_stored_output_mounts_as_vs_code_runs_it_and_takes_its_theme(page):
    page.set_content(f'<body class="vscode-dark" style="{VS_CODE_COLORS}">')
    for title in "first", "second":
        page.evaluate(AS_IN_VS_CODE, cl.play(run(), title=title).html())
    expect(page.locator(".cl-title")).to_have_text(["first", "second"])
    page.locator(".cl-next").last.click()
    expect(page.locator(".cl-counter")).to_contain_text(["0 /", "1 /"])
    expect(page.locator(".cl-caption").first).to_have_css("color", "rgb(204, 204, 204)")


def test_the_key_explains_the_marks_that_a_run_has_and_no_others(show):
    points, _, start = cl.datasets.ten_points()
    swaps = cl.kmedoids_steps(points, start, proposals=[(7, 6)], random_state=0)
    page = show(cl.play(run()), cl.play(swaps), cl.show.restarts([run(), run()], [2, 1]))
    assert [key.locator("span").all_inner_texts() for key in page.locator(".cl-marks").all()] == [
        ["a centre’s trail", "changed cluster"],
        ["a centre’s trail", "swap on trial", "refused candidate"],
        [],
    ]


def test_no_mean_hides_a_point_and_no_name_hides_another(show):
    points, names, start = cl.datasets.five_points()
    crowd = cl.kmedoids_steps(X, 4, random_state=0)
    page = show(
        cl.play(cl.kmeans_steps(points, start), names=names), cl.play(crowd, names=range(200))
    )
    few, many = page.locator(".cl-player").all()
    for player, needed in (few, [*names, "K1", "K2"]), (many, crowd.steps[-1].medoids):
        player.press("End")
        assert set(map(str, needed)) <= set(player.locator(".cl-name").all_text_contents())
        middles = player.locator(".cl-name").evaluate_all(MIDDLES)
        assert pdist(middles).min() > 10
    expect(few.locator(".cl-center ~ .cl-raised")).to_have_count(2)  # X4 and X5, beside K2.


def test_each_combination_of_controls_shows_its_own_run(show):
    page = show(cl.show.explore(run, k=[2, 3, 5], metric=["euclidean", "chebyshev"]))
    for metric in "chebyshev", "euclidean":
        page.get_by_role("button", name=metric).click()
        for position, k in enumerate([2, 3, 5]):
            page.get_by_role("slider", name="K").fill(str(position))
            expect(page.locator(".cl-center")).to_have_count(k)
            expect(page.locator(".cl-title")).to_contain_text(metric.capitalize())


def test_the_recorded_playground_switches_and_says_what_needs_jupyter(show):
    page = show(cl.show.playground(X, 3))
    pictures = {page.locator(".cl-stage").inner_html()}
    for name in "K-medoids", "Manhattan", "k-means++":
        page.get_by_role("button", name=name).click()
        pictures.add(page.locator(".cl-stage").inner_html())
    assert len(pictures) == 4
    expect(page.locator(".cl-hint")).to_contain_text("Jupyter")


@in_firefox_too
def test_a_click_on_the_map_plays_a_run_with_that_ending(show, start_map):
    page = show(start_map)
    cost, picture = page.locator(".cl-cost b"), page.locator(".cl-map")
    expect(cost).to_have_text("4")
    box = picture.bounding_box()
    picture.click(position={"x": box["width"] / 2, "y": 0.15 * box["height"]})
    expect(cost).to_have_text("9")
    expect(page.locator(".cl-legend [aria-pressed=true]")).to_contain_text("SSE 9")
    page.keyboard.press("ArrowLeft")
    page.get_by_role("button", name="SSE 4").click()
    expect(cost).to_have_text("4")


def test_picking_a_swap_reveals_its_price(show):
    points, names, start = cl.datasets.ten_points()
    page = show(cl.show.swap_picker(points, start, names), **PHONE)
    cell = page.get_by_role("button", name="X7 in place of X8")
    expect(cell).to_have_text("?")
    cell.tap()
    expect(cell).to_have_text("+2")
    expect(page.locator(".cl-caption")).to_contain_text("S = 22 − 20 = +2")
    page.get_by_role("button", name="Show every S").tap()
    expect(page.locator(".cl-gain")).to_have_text(["−2"] * 3)
    assert page.evaluate("document.documentElement.scrollWidth") <= 390


def test_the_marked_line_follows_the_step(show):
    page = show(cl.play(run(), code=True))
    for words in "labels = assign(", "centers = update(", "labels = assign(":
        page.locator(".cl-next").click()
        expect(page.locator("code[aria-current]")).to_contain_text([words])


def test_a_wrong_function_plays_beside_the_library_up_to_its_mistake(show):
    page = show(cl.show.watch(update=lambda X, labels: X[:3]), motion="no-preference")
    page.screenshot()  # A painted frame tells the player that it is in view.
    page.clock.run_for(15_000)
    expect(page.locator(".cl-heading")).to_have_text(["First difference", "Iteration 1: update"])
    expect(page.locator(".cl-caption").first).to_contain_text("Your update puts centre 0 at")
    expect(page.locator(".cl-player")).to_have_attribute("data-playing", "false")


def test_names_and_titles_stay_text(show):
    text = "</script><!-- <b>\"a\" & 'b'</b> $x$ 花"
    page = show(cl.play(cl.kmeans_steps([[0], [1]], 1), names=[text, "0"], title=text))
    expect(page.locator(".cl-title")).to_have_text(text)
    expect(page.locator(".cl-name")).to_have_text([text, "0", "K1"])


def test_without_scripts_a_still_remains(open_page):
    page = open_page(java_script_enabled=False)
    page.set_content(cl.play(run()).html())
    assert page.get_by_alt_text("200 points, K = 4").bounding_box()["height"] > 200


def test_a_saved_page_stands_alone_in_both_themes(open_page, tmp_path):
    path = tmp_path / "run.html"
    cl.play(run()).save(path)
    requests, inks, papers = [], [], []
    for scheme in "light", "dark":
        page = open_page(color_scheme=scheme)
        page.on("request", lambda request: requests.append(request.url))
        page.goto(path.as_uri())
        page.locator(".cl-next").click()
        assert step(page) == 1
        inks.append(page.locator(".cl-caption").evaluate("node => getComputedStyle(node).color"))
        papers.append(Image.open(BytesIO(page.screenshot())).convert("L").getpixel((2, 890)))
    assert papers[0] > 240 and papers[1] < 40
    assert set(requests) == {path.as_uri()}
    assert inks == ["rgb(0, 0, 0)", "rgb(255, 255, 255)"]


def small_exhibits():
    points, names, start = cl.datasets.ten_points()
    return [
        cl.play(run()),
        cl.show.explore(run, k=[2, 3, 4]),
        cl.show.playground(points, 2),
        cl.show.swap_picker(points, start, names),
    ]


@in_firefox_too
def test_tab_passes_through_every_exhibit_and_no_other_key_is_cancelled(show):
    page = show(*small_exhibits())
    page.evaluate("""() => {
        document.body.append(Object.assign(document.createElement("button"), { id: "end" }));
        window.keys = [];
        addEventListener("keydown", (event) => keys.push(event), true);
    }""")
    stops = page.locator("button:visible, input:visible, [tabindex]:visible").count()
    for _ in range(stops):
        for key in "PageDown", "Control+c", "Tab":
            page.keyboard.press(key)
    expect(page.locator("#end")).to_be_focused()
    assert page.evaluate("keys.filter(event => event.defaultPrevented).length") == 0
    page.locator(".cl-next").first.press("Enter")
    expect(page.locator(".cl-player").first).to_have_attribute("data-step", "1")


@in_firefox_too
def test_after_back_each_slider_agrees_with_its_picture(show, tmp_path):
    page = show(cl.show.explore(run, k=[2, 3, 5]))
    page.get_by_role("slider", name="K").press("End")
    page.locator(".cl-scrub").press("Home")
    # A page that listens for this is built again on Back, and not taken whole from a cache.
    page.evaluate("addEventListener('unload', () => {})")
    (tmp_path / "other.html").write_text(standalone("", "Elsewhere"))
    page.goto((tmp_path / "other.html").as_uri())
    page.evaluate("history.back()")
    expect(page.locator(".cl-root[data-ready]")).to_be_visible()
    k = [2, 3, 5][int(page.get_by_role("slider", name="K").input_value())]
    assert page.locator(".cl-center").count() == k
    assert page.locator(".cl-control > b").inner_text() == str(k)
    assert int(page.locator(".cl-scrub").input_value()) == step(page)


def test_a_slider_over_iterations_plays(show):
    page = show(cl.show.explore(lambda iteration: run(iteration), iteration=[1, 2, 3]))
    press(page.locator(".cl-controls"), "Play")
    page.clock.run_for(5000)
    expect(page.locator(".cl-center")).to_have_count(3)
    expect(page.get_by_role("slider", name="iteration")).to_have_value("2")


@in_firefox_too
@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_a_cluster_has_one_colour_in_players_and_figures(show, scheme):
    centers = np.c_[np.arange(9) % 3, np.arange(9) // 3]
    fig, (ax,) = cl.show.panels(size=(9, 1))
    ax.bar(range(9), 1, width=1, color=cl.show.COLORS[:9])
    ax.set(xlim=(-0.5, 8.5), ylim=(0, 1), position=(0, 0, 1, 1))
    player = cl.play(cl.kmeans_steps(centers, centers))
    page = show(cl.show.figure(fig, "Colours"), player)
    page.evaluate(
        "s => document.body.dataset.theme = document.documentElement.style.colorScheme = s", scheme
    )
    screen = Image.open(BytesIO(page.screenshot())).convert("RGB")
    box = page.get_by_alt_text("Colours").bounding_box()
    places = [(box["x"] + (k + 0.5) * box["width"] / 9, box["y"] + 40) for k in range(9)]
    in_figure = [screen.getpixel(place) for place in places]
    in_player = [screen.getpixel(middle(marker)) for marker in page.locator(".cl-center").all()]
    assert cl.distance_table(in_player, in_figure).argmin(axis=1).tolist() == list(range(9))
    assert np.abs(np.subtract(in_player, in_figure)).max() < 30


def test_paper_gets_the_end_of_a_run_and_the_screen_stays_at_its_start(chromium):
    with chromium.new_page() as page:
        page.set_content(cl.play(run()).html())
        page.evaluate("""addEventListener("beforeprint", () =>
            window.printed = document.querySelector(".cl-heading").textContent)""")
        page.pdf()
        assert page.evaluate("printed") == "Converged" and step(page) == 0
