"""Fixtures for every test. Nothing here reaches the real home or the network.

    def test_drop(host, model, shears):            # `host` has the plugin; make_host(...) takes options
        session = chat(host, "one", "two")         # from support.hosts
        shears("drop", session, "--from", 1)       # fails the test unless it exits 0; pass check=False to look
        shears.json("turns", session)
        host.prompt(session, "three")
        assert "one" not in model.last.text

Starting a host is most of a test's cost. A test that needs no restart and no options takes `shared_host`, which lasts
for its module: `home`, `model` and `shears` then belong to that host, and the model is reset for each test.
A module sets its options by overriding the `shared_options` fixture (scope="module").

With `"group": NAME` among those options the host outlasts the module, and serves every module in this worker that has
the very same options. Each module gets an empty `host.workspace`. A test there judges only its own sessions, and leaves
the host running, with the settings and the default model that it found.

`shears` runs in this process, but for tests/cli and tests/install, where the process is what is tested.
"""

import os
from contextlib import ExitStack

import pytest
from support import browser as browsers
from support.cli import InProcess, Shears
from support.hosts import launch
from support.model import Model

os.environ["SHEARS_LANG"] = "en"  # before any test module is collected: the CLI takes its language as it loads

SLOWEST_FIRST = ("walk", "browser", "install", "faults", "wire")


@pytest.hookimpl(tryfirst=True)
def pytest_xdist_auto_num_workers(config):
    """Run the whole suite in parallel, and named files in this process. Host tests mostly wait, hence one extra."""
    return 0 if config.args_source is config.ArgsSource.ARGS else min((os.cpu_count() or 1) + 1, 8)


def pytest_configure(config):
    config.option.loadscopereorder = False  # or xdist hands out last the files with few tests, such as the walk


def pytest_collection_modifyitems(items):
    """The quick tests, which need no host, come last and keep every worker busy to the end."""
    places = {folder: place for place, folder in enumerate(SLOWEST_FIRST)}
    items.sort(key=lambda item: places.get(item.path.parent.name, len(places)))


@pytest.fixture(scope="session", autouse=True)
def _isolated(tmp_path_factory):
    """Cover the fixtures that outlive a test, too."""
    user = tmp_path_factory.mktemp("user")
    with pytest.MonkeyPatch.context() as patch:
        for name in ("HOME", "USERPROFILE"):
            patch.setenv(name, str(user))
        for name in ("DEEPSEEK_API_KEY", "DEEPSEEK_BASE_URL", "DSH_HOME", "DSH_AGENTS_HOME", "SHEARS_PROFILE"):
            patch.delenv(name, raising=False)
        patch.setenv("DSH_TELEMETRY_DISABLED", "1")
        base = tmp_path_factory.getbasetemp()
        of_all_workers = base.parent if "PYTEST_XDIST_WORKER" in os.environ else base
        patch.setenv("NODE_COMPILE_CACHE", str(of_all_workers / "compiled"))  # the suite starts many hosts
        patch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
        yield


@pytest.fixture(autouse=True)
def home(request, tmp_path_factory, monkeypatch):
    """`$DSH_HOME`: empty, or the shared host's."""
    if "shared_host" in request.fixturenames:
        path = request.getfixturevalue("_shared")[0].home
    else:
        path = tmp_path_factory.mktemp("test") / "dsh"
        path.mkdir()
    monkeypatch.setenv("DSH_HOME", str(path))
    return path


@pytest.fixture
def model(request):
    if "shared_host" in request.fixturenames:
        yield request.getfixturevalue("_shared")[1]
    else:
        with Model() as model:
            yield model


@pytest.fixture
def make_host(home, model):
    """Start a host on `home`, with the options of `support.hosts.launch`. It is stopped after the test."""
    hosts = []

    def make(**options):
        hosts.append(launch(home, model, **options))
        return hosts[-1]

    yield make
    for host in hosts:
        host.stop()
        print(*host.output, sep="\n")  # shown when the test fails


@pytest.fixture
def host(make_host):
    return make_host()


@pytest.fixture(scope="module")
def shared_options():
    return {}


@pytest.fixture(scope="session")
def _groups():
    """The hosts that outlast a module, by their options, and the stack that stops them."""
    with ExitStack() as stack:
        yield {}, stack


@pytest.fixture(scope="module")
def _shared(tmp_path_factory, shared_options, _groups):
    def start(stack, group=None, **options):
        model = stack.enter_context(Model())
        home = tmp_path_factory.mktemp(group or "shared") / "dsh"
        return stack.enter_context(launch(home, model, start=False, **options)), model

    if "group" not in shared_options:
        with ExitStack() as stack:
            yield start(stack, **shared_options)
        return
    (running, stack), key = _groups, repr(shared_options)
    if key in running:
        running[key][0].workspace = tmp_path_factory.mktemp("workspace")
    else:
        running[key] = start(stack, **shared_options)
    yield running[key]


@pytest.fixture
def shared_host(_shared):
    host, model = _shared
    model.reset()
    yield host
    model.reset()
    print(*host.output, sep="\n")
    host.output.clear()


@pytest.fixture
def shears(request, home):
    return Shears(home) if request.path.parent.name in ("cli", "install") else InProcess(home)


@pytest.fixture(scope="session")
def browser():
    from playwright.sync_api import sync_playwright

    path = browsers.chromium()
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=[*browsers.FLAGS, *browsers.LESS_CPU])


@pytest.fixture
def open_page(browser):
    """`open_page(host, session, lang="zh", dark=True)`; see `support.browser`."""
    pages = []

    def open_page(host, session=None, **options):
        pages.append(browsers.open_host(browser, host, session, **options))
        return pages[-1]

    yield open_page
    for page in pages:
        page.context.close()
    assert [error for page in pages for error in page.errors] == []
