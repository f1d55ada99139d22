"""Here hosts are lean, and modules share `wire.hosts.USUAL` unless they have other `shared_options`."""

from collections import Counter
from functools import partial

import pytest
from support.wire import Chat
from wire.hosts import USUAL

MOST_OPEN = 60  # sessions


@pytest.fixture(scope="module")
def shared_options():
    return USUAL


@pytest.fixture(scope="session")
def _closed():
    """How many sessions each host had when it was last restarted."""
    return Counter()


@pytest.fixture
def shared_host(shared_host, _closed):
    """A host closes no session, and each open one slows the requests of all. In time a restart is cheaper."""
    sessions = len([*shared_host.home.glob("sessions/*/*")])
    if sessions - _closed[shared_host] > MOST_OPEN:
        shared_host.restart()
        _closed[shared_host] = sessions
    return shared_host


@pytest.fixture
def make_host(make_host):
    return partial(make_host, lean=True)


@pytest.fixture
def chat(shared_host, model):
    return Chat(shared_host, model)
