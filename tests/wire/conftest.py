"""Here every host is lean, and modules share `wire.hosts.USUAL` unless they have other `shared_options`."""

from functools import partial

import pytest
from support.wire import Chat
from wire.hosts import USUAL


@pytest.fixture(scope="module")
def shared_options():
    return USUAL


@pytest.fixture
def make_host(make_host):
    return partial(make_host, lean=True)


@pytest.fixture
def chat(shared_host, model):
    return Chat(shared_host, model)
