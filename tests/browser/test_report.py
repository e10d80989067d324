"""A saved report on paper, on a phone and under axe-core."""

import io
import os
import re
import shutil
import unicodedata

import numpy as np
import pandas as pd
import pytest
from pypdf import PdfReader

import clusterlab as cl
from tests.browser.site_fixtures import DESKTOP, PHONE
from tools.site.runtime import NODE_MODULES, download


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    penguins = pd.read_csv(cl.datasets.penguins_path())
    report = cl.cluster_table(penguins, k=[14])
    path = tmp_path_factory.mktemp("report") / "report.html"
    report.save(path)
    return report, path.as_uri()


@pytest.fixture(scope="module")
def axe():
    if not shutil.which("npm"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("axe-core needs npm on PATH")
    download()
    return NODE_MODULES / "axe-core/axe.min.js"


def printed_words(page, address):
    """Return the words of the PDF, once nothing is seen to run off the paper."""
    page.goto(address)
    margin = dict.fromkeys(["left", "right", "top", "bottom"], "1cm")
    sheets = PdfReader(io.BytesIO(page.pdf(format="A4", margin=margin))).pages
    # Text that is cut off at the edge could still be in the file, so measure the layout too.
    page.set_viewport_size({"width": 718, "height": 1000})
    page.emulate_media(media="print")
    assert page.evaluate(
        "[...document.querySelectorAll('td, th, img')]"
        ".every(part => part.getBoundingClientRect().right <= 718)"
    )
    text = " ".join(sheet.extract_text() for sheet in sheets)
    return unicodedata.normalize("NFKC", text).split()  # a PDF keeps ligatures


def test_a_printed_report_holds_every_cluster(page, saved):
    report, address = saved
    printed = "".join(printed_words(page, address))
    for label, row in report.clusters["typical_row"].items():
        assert f"Cluster{label}(" in printed
        assert f"{report.profile['body_mass_g'][label]:,.0f}" in printed
        assert f"Typical:row{row}." in printed


def test_long_texts_break_no_number_or_label_on_paper(page, tmp_path):
    rng = np.random.default_rng(0)
    comment = "The parcel came late and the box was dented, but the staff were helpful on day"
    table = pd.DataFrame({"age": rng.integers(18, 80, 90), "spend": rng.uniform(890, 891, 90)})
    table["comment"] = [f"{comment} {age // 20}." for age in table["age"]]
    report = cl.cluster_table(table, k=[4], columns=list(table))
    report.save(path := tmp_path / "report.html")
    words = printed_words(page, path.as_uri())
    assert {f"{spend:.2f}" for spend in report.profile["spend"]} <= set(words)
    shown = " ".join(page.locator("td, th").all_inner_texts())
    assert set(re.findall(r"\b[a-z]{4,}\b", shown)) <= set(re.findall(r"\w+", " ".join(words)))


def test_row_labels_stay_in_view_on_a_phone(open_page, saved):
    page = open_page(**PHONE)
    page.goto(saved[1])
    shifts = page.locator(".cl-table").evaluate_all(
        """boxes => boxes.filter(box => box.scrollWidth > box.clientWidth).map(box => {
            box.scrollLeft = box.scrollWidth;
            const label = box.querySelector("tbody th");
            return label.getBoundingClientRect().left - box.getBoundingClientRect().left;
        })"""
    )
    assert shifts and max(map(abs, shifts)) <= 1


def test_a_phone_shows_legible_charts_and_needs_no_sideways_scroll(open_page, saved):
    page = open_page(**PHONE)
    page.goto(saved[1])
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    heights = [image.bounding_box()["height"] for image in page.locator("img").all()]
    assert len(heights) == 3 and min(heights) > 250


@pytest.mark.parametrize("device", [DESKTOP, PHONE], ids=["desktop-light", "phone-dark"])
def test_axe_finds_no_violation(open_page, axe, saved, device):
    page = open_page(**device)
    page.goto(saved[1])
    page.add_script_tag(path=axe)
    assert page.evaluate("axe.run()")["violations"] == []
