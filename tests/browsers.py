"""Headless browsers that reach no network, where they are installed."""

import shutil

import pytest

PROGRAMS = {"chromium": ("chromium", "chromedriver"), "firefox": ("firefox-esr", "geckodriver")}


def start_browser(name, downloads):
    webdriver = pytest.importorskip("selenium.webdriver")
    program, driver = map(shutil.which, PROGRAMS[name])
    if not (program and driver):
        pytest.skip(f"{' and '.join(PROGRAMS[name])} are not installed")
    options = webdriver.ChromeOptions() if name == "chromium" else webdriver.FirefoxOptions()
    options.binary_location, options.enable_bidi = program, True
    options.unhandled_prompt_behavior = "accept"
    if name == "chromium":
        for flag in (
            "--headless=new",
            "--no-sandbox",
            "--disable-gpu",
            "--host-resolver-rules=MAP * ~NOTFOUND",
        ):
            options.add_argument(flag)
        options.add_experimental_option("prefs", {"download.default_directory": str(downloads)})
        return webdriver.Chrome(options, webdriver.ChromeService(driver))
    options.add_argument("-headless")
    options.set_preference("network.dns.disabled", True)
    options.set_preference("browser.download.folderList", 2)
    options.set_preference("browser.download.dir", str(downloads))
    options.set_preference("browser.download.alwaysOpenPanel", False)
    return webdriver.Firefox(options, webdriver.FirefoxService(driver))


def set_size(browser, width, height=800):
    """In the page's own pixels: a zoom of 200% halves them."""
    size = {"width": width, "height": height}
    browser.browsing_context.set_viewport(context=browser.current_window_handle, viewport=size)
