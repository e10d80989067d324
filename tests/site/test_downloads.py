"""The course as the site offers it."""

import re
import shutil
import subprocess

import pytest

from tools.site.downloads import write_course_archive


@pytest.fixture
def course(tmp_path):
    write_course_archive(archive := tmp_path / "course.zip")
    shutil.unpack_archive(archive, tmp_path)
    return tmp_path / "clusterlab"


def test_every_link_in_it_leads_to_a_file_in_it(course):
    text = "".join(path.read_text(encoding="utf-8") for path in course.glob("*.md"))
    links = re.findall(r"\]\((?!https?:)([^)#]+)", text)
    assert links and [link for link in links if not (course / link).exists()] == []


@pytest.mark.skipif(not shutil.which("make"), reason="needs make")
def test_it_offers_no_target_that_needs_the_repository(course):
    offered = subprocess.check_output(["make", "--silent", "help"], cwd=course, text=True)
    offered += (course / "README.md").read_text(encoding="utf-8")
    assert set(re.findall(r"^make (\w+)", offered, re.MULTILINE)) == {"help", "lab"}
