"""The page in Chromium, where that is installed."""

import shutil

import pytest

from mmrgbtdog.io.scoring import read_scoring
from mmrgbtdog.report.person import PersonScoring
from mmrgbtdog.report.request import ReportRequest, read_start
from mmrgbtdog.report.writer import write_report

PLAY = """
const [video, done] = arguments;
video.ontimeupdate = () => video.currentTime > 0.2 && done([video.videoWidth, Math.round(video.duration)]);
video.play().catch(error => done(String(error)));
"""


@pytest.fixture(scope="module")
def browser(tmp_path_factory, filmed_night):
    webdriver = pytest.importorskip("selenium.webdriver")
    if not (shutil.which("chromium") and shutil.which("chromedriver")):
        pytest.skip("chromium and chromedriver are not installed")
    folder = tmp_path_factory.mktemp("page")
    (folder / "s.csv").write_text("start,stop,behaviour\n0,25,lying\n25,30,moving\n")
    request = ReportRequest("<i>Rex", read_start("23:30"), PersonScoring(read_scoring(folder / "s.csv")))
    write_report(folder / "results", filmed_night[0], request, filmed_night[1])
    alone = (folder / "results/report.html").rename(folder / "sent.html")

    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for flag in "--headless=new", "--no-sandbox", "--disable-gpu", "--host-resolver-rules=MAP * ~NOTFOUND":
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    with webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver"))) as driver:
        driver.get(alone.as_uri())
        yield driver


def test_the_clips_play_with_no_errors(browser):
    videos = browser.find_elements("tag name", "video")
    assert [browser.execute_async_script(PLAY, video) for video in videos] == [[64, 4], [64, 3]]
    assert browser.find_element("tag name", "h1").text == "<i>Rex"
    assert browser.find_element("tag name", "img").get_property("naturalWidth") == 64
    assert browser.get_log("browser") == []


@pytest.mark.parametrize("width", [360, 1280])
def test_it_fits_the_screen(browser, width):
    size = {"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": False}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)
    assert browser.execute_script("return document.documentElement.scrollWidth") <= width


def test_on_paper_the_bouts_are_a_list(browser):
    browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"media": "print"})
    text = browser.find_element("id", "bouts").text
    browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"media": ""})
    assert "00:30:40 Spinning, 3 s, 4 turns" in text
    assert "A clip shows" not in text
