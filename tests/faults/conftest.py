"""One host in each worker serves these tests. It has the probe plugin, and on Linux an engine that can be made to die.

A test may restart it, or spoil its store. Other changes go through `probe`, `select_model` and `patch_file`, which take
them back afterwards.
"""

from functools import partial

import pytest
from faults.rig import HOST_OPTIONS, probe, reload_plugin
from support.wire import Chat


@pytest.fixture(scope="module")
def shared_options():
    return HOST_OPTIONS | {"group": "faults"}


@pytest.fixture
def shared_host(shared_host):
    yield shared_host
    if not shared_host.process or shared_host.process.poll() is not None:  # the test failed while it was down
        shared_host.restart()
    probe(shared_host, "reset")


@pytest.fixture
def make_host(make_host):
    return partial(make_host, lean=True)


@pytest.fixture
def rig(shared_host):
    return shared_host.rig


@pytest.fixture
def chat(shared_host, model):
    return Chat(shared_host, model).fill(4, lines=5)


@pytest.fixture
def select_model(shared_host):
    """Choosing a session's model also changes the host's default."""

    def select(chat, name):
        shared_host.select_model(chat.id, name)
        shared_host.events(chat.id, "turn/end")

    yield select
    shared_host.select_model(shared_host.create_session(), "deepseek-flash")


@pytest.fixture
def patch_file(shared_host):
    """The profile's patch, which holds our settings."""
    yield shared_host.profile / "cordis.patch.yml"
    reload_plugin(shared_host)
