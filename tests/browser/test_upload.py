"""The upload button and the report's control, in a real JupyterLab."""

import numpy as np
import pandas as pd
from playwright.sync_api import expect

from clusterlab.tables import Upload
from tests.browser.lab import NOTEBOOK, PATIENCE
from tests.browser.test_player import AS_IN_VS_CODE

# A table named slow.csv computes until it is interrupted.
UPLOAD = """import threading
from pathlib import Path
import clusterlab.tables.upload as module

def cluster_table(path, real=module.cluster_table, **options):
    if path.name == "slow.csv":
        Path("started").touch()
        threading.Event().wait()
    return real(path, **options)

module.cluster_table = cluster_table
upload = module.Upload(k=[2])
upload"""
REPORT = """import pandas as pd
import clusterlab as cl
birds = pd.read_csv(cl.datasets.penguins_path())
cl.cluster_table(birds, k=[2, 3])"""


def run_new_cell(lab, page, code):
    lab.command(page, "notebook:insert-cell-below")
    page.evaluate(f"code => {NOTEBOOK}.content.activeCell.model.sharedModel.setSource(code)", code)
    lab.command(page, "notebook:run-cell")


def test_the_upload_mounts_as_vs_code_runs_it(page):
    page.evaluate(AS_IN_VS_CODE, Upload()._repr_html_())
    expect(page.get_by_label("Table to cluster")).to_be_disabled()
    expect(page.get_by_role("status")).to_contain_text("Run All Cells")


def test_an_upload_gives_a_report_to_change_and_save_or_says_why_not(lab, tmp_path):
    rng = np.random.default_rng(0)
    side = np.arange(60_000) % 3 == 0
    frame = pd.DataFrame(rng.normal(8 * side[:, None], size=(60_000, 10))).add_prefix("x")
    frame.to_csv(large := tmp_path / "large.csv", index=False)
    assert large.stat().st_size > 11e6
    (bad := tmp_path / "bad.csv").write_text("name\nAda\nBo\nCy\n")
    (slow := tmp_path / "slow.csv").write_text("x\n")

    page = lab.open("upload", [UPLOAD])
    lab.run_all(page)
    control = page.locator(".cl-table-control").first
    button, status = control.get_by_label("Table to cluster"), control.get_by_role("status")

    def upload(path):
        expect(button).to_be_enabled(timeout=PATIENCE)
        button.set_input_files(path)

    def download(name):
        with page.expect_download() as started:
            control.get_by_role("button", name=name).click()
        return started.value.path()

    upload(large)
    expect(control).to_contain_text("large.csv: 60,000 rows in 2 groups", timeout=PATIENCE)
    labelled = pd.read_csv(download("Download the table"))
    np.testing.assert_array_equal(labelled["cluster"], side)

    upload(bad)
    expect(status).to_contain_text("No report for bad.csv. No column is a", timeout=PATIENCE)
    expect(control).not_to_contain_text("60,000 rows")
    expect(control.get_by_role("button", name="Download the table")).to_be_hidden()

    upload(slow)
    while not (lab.folder / "started").exists():
        expect(status).not_to_contain_text("No report for slow.csv")
        page.wait_for_timeout(100)
    lab.command(page, "notebook:interrupt-kernel")
    expect(status).to_contain_text("Stopped", timeout=PATIENCE)

    frame.head(90).to_csv(bad, index=False)
    upload(bad)
    control.get_by_label("Role of x0").select_option("compared")
    expect(control.locator("code")).to_contain_text("('bad.csv', k=[2], columns=", timeout=PATIENCE)
    assert "columns that were not used" in download("Download the report").read_text("utf-8")

    run_new_cell(lab, page, "upload.report.at(3)")
    expect(page.get_by_role("heading", name="90 rows in 3 groups")).to_be_visible(timeout=PATIENCE)
    expect(status).to_contain_text("the notebook does not store this report")

    lab.command(page, "docmanager:save")
    lab.restart_kernel(page)
    expect(status).to_contain_text("upload the file again")
    expect(button).to_be_disabled()
    page.close()

    page = lab.open("upload")
    expect(page.locator(".cl-table-control").first).to_contain_text("Run All Cells")
    expect(page.get_by_role("cell", name="named in columns=").first).to_be_visible()
    expect(page.get_by_text("model not found")).to_have_count(0)
    page.close()


def test_the_control_gives_a_new_report_and_a_call_that_repeats_it(lab):
    page = lab.open("control", [REPORT])
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    lab.run_all(page)
    control = page.locator(".cl-table-control").first
    status, call = control.get_by_role("status"), control.locator("code")

    control.get_by_label("Role of sex").select_option("used")
    control.get_by_label("Scale of body_mass_g").select_option("log")
    control.get_by_label("K", exact=True).press("End")
    for part in "cl.cluster_table(birds, k=3", "'sex'", "log=['body_mass_g']":
        expect(call).to_contain_text(part, timeout=PATIENCE)
    expect(control).to_contain_text("in 3 groups")
    expect(control.get_by_label("K", exact=True)).to_be_focused()

    control.get_by_label("Scale of sex").select_option("log")
    expect(status).to_contain_text("Not changed. Column 'sex'", timeout=PATIENCE)
    expect(control.get_by_label("Scale of sex")).to_have_value("category")

    control.get_by_role("button", name="Copy the call").click()
    expect(control.get_by_role("button", name="Copied")).to_be_visible()
    run_new_cell(lab, page, page.evaluate("navigator.clipboard.readText()"))
    lines = [
        found.get_by_text("Cluster 2 (") for found in (control, page.locator(".cl-report").nth(1))
    ]
    expect(lines[1]).to_have_text(lines[0].inner_text(), timeout=PATIENCE)
    page.close()
