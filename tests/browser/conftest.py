"""One Chromium for all these tests. Any console error, or request to another host, fails a test."""

import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import sync_playwright

QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


class _Handler(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@pytest.fixture(scope="package")
def browser():
    with sync_playwright() as playwright:
        installed = shutil.which("chromium") or shutil.which("chromium-browser")
        yield playwright.chromium.launch(executable_path=installed, args=QUIET)


@pytest.fixture(scope="package")
def host(tmp_path_factory):
    """Serves the folder above every test's files, so that each site lies under a sub-path."""
    handler = partial(_Handler, directory=tmp_path_factory.getbasetemp())
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


@pytest.fixture
def faults():
    found = []
    yield found
    assert found == []


@pytest.fixture
def visit(browser, host, faults, tmp_path_factory):
    """Opens a file, over "http" or as a "file", in one tab for each set of browser options."""
    pages = {}

    def new_page(options):
        page = browser.new_context(timezone_id="Pacific/Auckland", **options).new_page()
        page.set_default_timeout(20_000)
        page.on("console", lambda said: said.type == "error" and faults.append(said.text))
        page.on("pageerror", lambda error: faults.append(str(error)))
        own = (host, "file:", "data:")
        page.on("request", lambda sent: sent.url.startswith(own) or faults.append(sent.url))
        return page

    def open_page(path, suffix="", *, over="file", now=None, **options):
        key = repr(options)
        page = pages[key] = pages.get(key) or new_page(options)
        if now:
            page.clock.set_fixed_time(now)
        below = path.relative_to(tmp_path_factory.getbasetemp()).as_posix()
        page.goto((path.as_uri() if over == "file" else host + below) + suffix)
        return page

    yield open_page
    for page in pages.values():
        page.context.close()


@pytest.fixture(params=["http", "file"])
def over(request):
    return request.param
