import os
import subprocess

import pytest
from authority import Authority
from hypothesis import HealthCheck, settings
from support import Lab, needs

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True, scope="session")
def no_git_identity():
    """Every test runs as on a machine where git has never been set up."""
    for name in [name for name in os.environ if name.startswith("GIT_")]:
        del os.environ[name]
    os.environ.update(GIT_CONFIG_GLOBAL=os.devnull, GIT_CONFIG_NOSYSTEM="1", GIT_TEST_FSYNC="0")


@pytest.fixture
def lab(tmp_path):
    return Lab(tmp_path / "study")


@pytest.fixture
def twenty(lab):
    """Twenty metrics under BH at 0.05, recorded. None is a discovery."""
    return lab.recorded()


@pytest.fixture
def no_figures(monkeypatch):
    """Drawing takes most of a report's time, and no table depends on it."""
    from ledger.report.document import Figure
    from ledger.report.writers import drawing

    empty = Figure("", lambda axes: axes.set_axis_off(), 0.2)
    blank = {file_format: drawing.render(empty, file_format) for file_format in ("svg", "png")}
    monkeypatch.setattr(drawing, "render", lambda figure, file_format: blank[file_format])


@pytest.fixture
def authority(tmp_path_factory, request, monkeypatch):
    needs("openssl")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    found = Authority(tmp_path_factory.mktemp("tsa"), getattr(request, "param", "ec -pkeyopt ec_paramgen_curve:P-256"))
    yield found
    found.server.shutdown()
    found.server.server_close()


@pytest.fixture
def key(tmp_path):
    needs("ssh-keygen")
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-C", "", "-f", tmp_path / "key"], check=True)
    (tmp_path / "signers").write_text("author@example.invalid " + (tmp_path / "key.pub").read_text())
    return tmp_path / "key"


@pytest.fixture(scope="module")
def chromium():
    from playwright.sync_api import sync_playwright

    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--no-first-run"]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=needs("chromium"), args=quiet)
        yield browser
        browser.close()


@pytest.fixture
def page(chromium):
    """Any error in a page's script, or any dialog that one opens, fails the test."""
    with chromium.new_context(viewport={"width": 1300, "height": 800}) as context:
        page, mishaps = context.new_page(), []
        page.on("pageerror", mishaps.append)
        page.on("dialog", lambda dialog: (mishaps.append(dialog.message), dialog.dismiss()))
        yield page
    assert mishaps == []
