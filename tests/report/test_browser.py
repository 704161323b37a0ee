"""The pages in Chromium and Firefox, where those are installed."""

import base64
import json
import time
from dataclasses import replace
from datetime import datetime, timedelta

import numpy as np
import pytest
from browsers import PROGRAMS, set_size, start_browser
from toy_results import write_results

from mmrgbtdog import compare_results
from mmrgbtdog.io.scoring import read_scoring
from mmrgbtdog.report.editor.page import write_editor
from mmrgbtdog.report.person import PersonScoring
from mmrgbtdog.report.request import ReportRequest, read_start
from mmrgbtdog.report.writer import write_report
from mmrgbtdog.welfare.pens import PenLayout, read_pens, write_pens

selenium = pytest.importorskip("selenium.webdriver")
Wait = pytest.importorskip("selenium.webdriver.support.wait").WebDriverWait

PLAY = """
const [video, done] = arguments;
video.playbackRate = 8;
video.onended = () => done([video.videoWidth, Math.round(video.duration)]);
video.play().catch(error => done(String(error)));
"""
# What is wrong with the layout, as a list.
FAULTS = """
const all = selector => [...document.querySelectorAll(selector)], box = one => one.getBoundingClientRect();
const width = document.documentElement.clientWidth, faults = [];
if (document.documentElement.scrollWidth > width) faults.push("the page is too wide");
if (all("th, td").some(cell => !box(cell).width)) faults.push("a cell is hidden");
for (const table of all(".scroll")) {
  table.scrollLeft = 9999;
  const name = box(table.querySelector("th[scope=row]"));
  const last = box(table.querySelector("tbody td:last-child"));
  if (name.left < box(table).left - 1) faults.push(`${table.ariaLabel} loses its row names`);
  if (last.right > box(table).right + 1 || last.right < name.right + 40) faults.push(table.ariaLabel);
}
const ticks = all(".axis span").map(box).filter(one => one.width);
if (all(".axis").length && !ticks.length) faults.push("there are no times");
if (ticks.some((one, i) => one.left < (ticks[i - 1]?.right ?? 0) || one.right > width))
  faults.push("times collide");
return faults;
"""


@pytest.fixture(scope="module")
def pages(tmp_path_factory, filmed_night):
    folder = tmp_path_factory.mktemp("pages")
    (folder / "s.csv").write_text("start,stop,behaviour\n0,25,lying\n25,30,moving\n")
    request = ReportRequest("<i>Rex", read_start("23:30"), PersonScoring(read_scoring(folder / "s.csv")))
    write_report(folder / "results", filmed_night[0], request, filmed_night[1])
    (folder / "results/report.html").rename(folder / "report.html")
    for n in range(3):
        write_results(folder / f"week/{n}", "Rex" * 20, datetime(2026, 3, 14, 22) + timedelta(n), seconds=30)
    compare_results(folder / "week", folder)
    wide, tall = np.full((360, 640, 3), 99, np.uint8), np.full((400, 300, 3), 99, np.uint8)
    write_editor(folder / "pens.html", {"": [wide]})
    write_editor(folder / "cameras.html", {"ch01": [wide], "</script>": [tall]})
    return folder


@pytest.fixture(scope="module", params=PROGRAMS)
def browser(request, pages):
    with start_browser(request.param, pages / "downloads") as driver:
        yield driver


def show(browser, path, width=1280):
    set_size(browser, width, 1000)
    browser.get("about:blank")
    browser.get(path.as_uri())
    return lambda selector: browser.find_element("css selector", selector)


def tap(browser, element, *places):
    """At shares of its width and height."""
    script = "arguments[0].scrollIntoView({block: 'center'}); return arguments[0].getBoundingClientRect()"
    box, actions = browser.execute_script(script, element), selenium.ActionChains(browser, duration=0)
    for x, y in places:
        point = round(box["x"] + x * box["width"]), round(box["y"] + y * box["height"])
        actions.w3c_actions.pointer_action.move_to_location(*point).click()
    actions.perform()


def saved(browser, pages):
    browser.find_element("id", "save").click()
    assert browser.find_element("id", "problems").text == ""
    path, deadline = pages / "downloads/pens.json", time.monotonic() + 60
    while not (path.is_file() and path.stat().st_size) and time.monotonic() < deadline:
        time.sleep(0.05)
    return path.replace(pages / "saved.json")


def test_a_clip_plays_once(browser, pages):
    find = show(browser, pages / "report.html")
    assert browser.execute_async_script(PLAY, find("#bout-2 video")) == [64, 3]
    assert find("h1").text == "<i>Rex"


def test_a_tap_near_a_spell_gives_its_times_and_picture(browser, pages):
    find = show(browser, pages / "report.html", 360)
    tap(browser, find(".lane.moving"), (0.1, 0.5))
    assert "Moving, for 10 s\n23:30:20 to 23:30:30" in find("aside:target").text
    width = "const [image, done] = arguments; image.decode().then(() => done(image.naturalWidth))"
    assert browser.execute_async_script(width, find("aside:target img")) == 64
    browser.find_element("link text", "Later").click()
    assert "00:30:35 to 00:30:50" in find("aside:target").text
    browser.find_element("link text", "Close").click()
    assert not browser.find_elements("css selector", "aside:target")


@pytest.mark.parametrize("name", ["report", "compare", "pens"])
def test_all_of_a_page_stays_at_any_width(browser, pages, name):
    show(browser, pages / f"{name}.html")
    for width in (1280, 768, 640, 360, 200):
        set_size(browser, width)
        assert browser.execute_script(FAULTS) == [], width


def test_every_sheet_is_named_and_lists_the_bouts(browser, pages):
    pdfium = pytest.importorskip("pypdfium2")
    show(browser, pages / "report.html")
    document = pdfium.PdfDocument(base64.b64decode(browser.print_page()))
    sheets = [" ".join(sheet.get_textpage().get_text_range().split()) for sheet in document]
    assert len(sheets) > 2 and all("<i>Rex: kennel report" in sheet for sheet in sheets)
    assert "00:30:40 Spinning, 3 s, 4 turns" in " ".join(sheets) and "A clip shows" not in " ".join(sheets)


def test_pens_are_drawn_on_a_phone_saved_and_opened_again(browser, pages):
    find = show(browser, pages / "pens.html", 400)
    outline, floor = (
        [(0.1, 0.1), (0.5, 0.1), (0.5, 0.9), (0.1, 0.9)],
        [(0.1, 0.9), (0.5, 0.9), (0.4, 0.4), (0.2, 0.4)],
    )
    tap(browser, find("#stage"), *outline, outline[0])
    find("#dog").send_keys('Zoë "<b>"')
    find("#floor").click()
    tap(browser, find("#stage"), *(floor[i] for i in (2, 0, 3, 1)))
    find("#width").send_keys("2,4")
    find("#add-zone").click()
    tap(browser, find("#stage"), (0.2, 0.5), (0.4, 0.5), (0.3, 0.8), (0.9, 0.9))
    find("#undo").click()
    find("#finish").click()
    find("#save").click()
    assert "length" in find("#problems").text and "each of its zones a name" in find("#problems").text
    find("#length").send_keys("8 ft 6 in")
    find("#zones input").send_keys("bed")
    find("#add-hours").click()
    fill = "arguments[0].value = arguments[1]; arguments[0].dispatchEvent(new Event('input'))"
    for field, text in zip(
        browser.find_elements("css selector", "#hours input"), ("23:30", "01:00"), strict=True
    ):
        browser.execute_script(fill, field, text)
    find("#add-pen").click()
    tap(browser, find("#stage"), (0.6, 0.1), (0.9, 0.1), (0.9, 0.9))
    first, second = read_pens(path := saved(browser, pages))
    assert np.array(first.outline_px) == pytest.approx(np.multiply(outline, (640, 360)), abs=3)
    assert np.array(first.floor.corners_px) == pytest.approx(np.multiply(floor, (640, 360)), abs=3)
    assert (first.dog, first.floor.width_m, first.floor.length_m) == ('Zoë "<b>"', 2.4, 2.591)
    assert (first.zones[0].name, len(first.zones[0].outline_px), second.name) == ("bed", 3, "Pen 2")
    assert [f"{moment:%H:%M}" for moment in first.leave_out[0]] == ["23:30", "01:00"]

    # The same pens, as drawn on the camera's larger stream.
    write_pens(path, [pen.in_picture((1280, 720)) for pen in (first, second)])
    find = show(browser, pages / "pens.html")
    (pages / "wrong.json").write_text('{"pens": [{"outline": [[1, 2]]}]}')
    find("#file").send_keys(str(pages / "wrong.json"))
    Wait(browser, 60, 0.05).until(lambda _: "was not opened" in find("#problems").text)
    find("#file").send_keys(str(path))
    Wait(browser, 60, 0.05).until(lambda _: "Pen 2" in find("#tabs").text)
    selenium.ActionChains(browser, duration=0).drag_and_drop_by_offset(
        find("#marks button.pen"), -40, 0
    ).perform()
    moved, same = read_pens(saved(browser, pages))
    assert same == second and replace(moved, outline_px=first.outline_px) == first
    assert (
        moved.outline_px[1:] == first.outline_px[1:] and moved.outline_px[0][0] < first.outline_px[0][0] - 20
    )


def test_each_camera_gets_its_own_pens(browser, pages):
    find = show(browser, pages / "cameras.html")
    find("#whole").click()
    find("#camera option:last-child").click()
    find("#whole").click()
    path = saved(browser, pages)
    assert json.loads(path.read_text())["picture_size"] is None
    assert [(pen.camera, pen.outline_px) for pen in read_pens(path)] == [
        ("ch01", PenLayout.whole((640, 360)).outline_px),
        ("</script>", PenLayout.whole((300, 400)).outline_px),
    ]
