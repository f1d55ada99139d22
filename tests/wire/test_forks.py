"""What a fork inherits, where the host's own writing matters. The rules are in tests/edits/test_forks.py."""

import pytest
from support.wire import NO_UPLOAD, strip_parent, turns_in


@pytest.fixture(scope="module")
def shared_options():
    return {"lean": True, "compact_at": 40_000, "retain": 2_000, "patches": [NO_UPLOAD]}


def test_an_omit_over_the_hosts_pruning_holds_in_a_fork_from_inside_it(chat, model):
    chat.turn().turn(lines=300).fill(4, lines=60).turn(lines=700, steps=3)
    assert "middle pruned" in chat.ask().text and not model.seen("summary")
    chat.ask(), chat.ask()
    chat.post("omit", first=2, last=5)
    fork = chat.fork(3)
    for request in (fork.ask(), fork.ask(), fork.fork().ask()):
        assert turns_in(request) == turns_in(request, "answer") == [1] and "file-2" not in request.text


def test_a_fork_that_names_no_parent_has_its_edits(chat):
    chat.fill(5, steps=0).post("drop", first=2)
    chat.rewrite(3, "my version")
    chat.post("pins/put", text="Use tabs.")
    fork = chat.fork(4)
    chat.host.stop()
    strip_parent(fork.log_path)
    chat.host.start()
    request = fork.ask()
    assert turns_in(request, "answer") == [1, 4] and "my version" in request.text and "Use tabs." in request.text
