"""Rebuild the pictures for the README and for slides: ``python -m tools.figures [FOLDER]``."""

import argparse
import shutil
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.figure import Figure
from playwright.sync_api import sync_playwright

import clusterlab as cl
from clusterlab.practice import deal
from clusterlab.show.exhibits.practice import answer
from clusterlab.show.page import standalone
from tools.notebooks import ROOT


def kmeans_run() -> cl.Trace:
    """Four centres that start huddled in a corner, and find four groups."""
    X, _ = cl.datasets.blobs(400, 4, spread=1.7, random_state=3)
    corner = X.min(axis=0)
    return cl.kmeans_steps(X, np.add(corner, [(1, 9), (3, 6), (5, 4), (8, 1)]))


def kmedoids_player() -> cl.show.Player:
    X, names, start = cl.datasets.ten_points()
    trace = cl.kmedoids_steps(X, start, proposals=[(7, 6), (1, 3)], random_state=0)
    return cl.play(trace, names=names, paths=True)


def metrics() -> Figure:
    """The same centres divide the plane differently under each distance."""
    trace = kmeans_run()
    X, centers = trace.X, trace.steps[4].centers
    fig, axes = cl.show.panels(3, size=(11, 3.1))
    for ax, metric in zip(axes, ["euclidean", "manhattan", "chebyshev"], strict=True):
        labels = cl.distance_table(X, centers, metric).argmin(axis=1)
        title = metric.capitalize()
        cl.show.clusters(X, labels, centers, ax=ax, metric=metric, regions=True, title=title)
    return fig


def local_optima() -> Figure:
    """The best and the worst of twenty random starts."""
    X, _ = cl.datasets.blobs(500, 6, spread=1.2)
    runs = sorted((cl.kmeans_steps(X, 6, random_state=s) for s in range(20)), key=lambda t: t.cost)
    fig, axes = cl.show.panels(2, size=(9, 3.7))
    for ax, name, run in zip(axes, ["Best", "Worst"], [runs[0], runs[-1]], strict=True):
        title = f"{name} of {len(runs)} starts: SSE {run.cost:,.0f}"
        cl.show.clusters(X, run.labels, run.centers, ax=ax, regions=True, title=title)
    return fig


def photograph_practice(path: Path) -> None:
    """A problem in Chromium, just after a wrong answer. This Python gives the verdict."""
    python = """<script>window.clusterlabPython = {
      subscribe: (listener) => listener({ status: "ready" }), call: (_, request) => ask(request),
    }</script>"""
    assign, cost, *_ = deal("kmedoids", 1, 1).questions.values()
    message, euclidean_cost = next(iter(cost.mistakes))
    html = standalone("Practice", python + cl.show.practice("kmedoids").html())
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.set_viewport_size({"width": 900, "height": 900})
        page.expose_function("ask", answer)
        page.route("**/*", lambda route: route.fulfill(body=html, content_type="text/html"))
        page.goto("http://localhost/")  # A page with no address cannot keep progress, and says so.
        for blank, label in zip(page.locator(".cl-blank").all(), assign.answer, strict=True):
            blank.locator("input").nth(label).check()
        page.get_by_role("button", name="Check").click()
        page.get_by_role("textbox", name="Cost").fill(f"{np.ravel(euclidean_cost)[0]:.1f}")
        page.get_by_role("button", name="Check").click()
        page.get_by_text(message).wait_for()
        page.locator(".cl-root").screenshot(path=path, animations="disabled")


def build(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    cl.play(kmeans_run(), title="K-means").save(folder / "kmeans.gif")
    kmedoids_player().save(folder / "kmedoids.gif")
    photograph_practice(folder / "practice.png")
    for draw in metrics, local_optima:
        fig = draw()
        fig.savefig(folder / f"{draw.__name__}.png", dpi=150)
        plt.close(fig)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Rebuild the pictures.")
    parser.add_argument("folder", nargs="?", type=Path, default=ROOT / "figures")
    build(parser.parse_args().folder)
