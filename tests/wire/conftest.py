import pytest
from support.wire import Chat


@pytest.fixture
def chat(shared_host, model):
    return Chat(shared_host, model)
