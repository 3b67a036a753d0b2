"""The report, in a real browser. The learners are simulated."""

import csv
import os
import shutil
from dataclasses import replace

import pytest
from selenium import webdriver
from selenium.webdriver.common.by import By

from eightcount.core.assessment import assess
from eightcount.core.report import write_report
from eightcount.core.routine import Move, Routine
from eightcount.core.simulate import Fault, with_fault
from eightcount.core.take import Marks
from support import dance

HOSTILE = '=1+1<script>document.title="run"</script><img src=x>'
ROUTINE = Routine("Study <b>", dance(0, 9), (Move("Opening", 0, 3), Move("@Middle", 3, 6), Move("End", 6, 9)))


@pytest.fixture(scope="module")
def takes():
    def take(name, degrees, date):
        motion = with_fault(
            with_fault(ROUTINE.motion, Fault("left_shoulder", degrees, 3, 6)), Fault("spine", degrees / 2, 3, 6)
        )
        return replace(assess(ROUTINE, Routine(name, motion)), date=date)

    marked = take(HOSTILE, 0, "2027-01-05").marked(Marks(((1.0, "-<i>Lovely</i>"),), {"3": "D"}))
    unseen = assess(ROUTINE, Routine("Hidden", replace(ROUTINE.motion, confidence=0 * ROUTINE.motion.confidence)))
    return [take("مريم", 10, "2027-01-09"), take("مريم", 70, "2027-01-02"), take("W" * 60, 70, ""), marked, unseen]


@pytest.fixture(scope="module")
def browser():
    program, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not (program and driver):
        pytest.skip("install chromium and chromedriver")
    options = webdriver.ChromeOptions()
    options.binary_location = program
    flags = ["--headless", "--disable-gpu", "--disable-background-networking", "--disable-component-update"]
    for flag in flags + ["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0):
        options.add_argument(flag)
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as browser:
        yield browser


@pytest.mark.parametrize("width", [360, 1280])
def test_the_page_fits_says_who_needs_help_and_keeps_names_as_text(browser, takes, tmp_path, width):
    write_report(ROUTINE, takes, path := tmp_path / "class.html", ["late.take: the file is empty"])
    browser.execute_cdp_cmd(
        "Emulation.setDeviceMetricsOverride", {"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": True}
    )
    browser.get(path.as_uri())

    def texts(selector):
        return [element.text for element in browser.find_elements(By.CSS_SELECTOR, selector)]

    assert (browser.title, texts("script, img, h1 b, li i")) == (ROUTINE.name, [])
    assert browser.execute_script(
        "return [document.documentElement.scrollWidth, performance.getEntriesByType('resource').length]"
    ) == [width, 0]
    assert dict(zip(texts("#help dt"), texts("#help dd a"))) == {"@Middle": "W" * 60, "End": HOSTILE}
    assert texts(".learner h2 bdi") == [HOSTILE, "Hidden", "W" * 60, "مريم"]
    assert (texts(".comments bdi"), texts(".unread li")) == (["-<i>Lovely</i>"], ["late.take: the file is empty"])
    first, latest = map(int, texts(".bars b"))
    assert latest > first + 10
    colours = {
        line.get_attribute("textContent").split(":")[0]: line.get_attribute("stroke")
        for line in browser.find_elements(By.CSS_SELECTOR, "#l2 .body line")
    }
    assert (colours["Left shoulder"], int(colours["Right elbow"][1:3], 16) < 90) == ("#ffea68", True)


def test_no_cell_of_the_table_is_a_formula(takes, tmp_path):
    write_report(ROUTINE, takes, tmp_path / "class.csv")
    with (tmp_path / "class.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert not [cell for row in rows for cell in (*row, *row.values()) if cell.startswith(("=", "+", "-", "@"))]
    assert (rows[0]["learner"], rows[0]["End grade"], rows[0]["total"], len(rows)) == ("'" + HOSTILE, "D", "100.0", 5)
