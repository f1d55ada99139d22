"""Images that an edit brings back never jam a session, and never push out the one that was just sent."""

import base64

import pytest
from support.hosts import png
from support.logs import LogBuilder, image
from support.sent import assert_reported_as_received
from support.wire import Chat

from dsh_shears.demo.host import model_row

SIZE = 180  # pixels, which make 130,000 bytes on the wire
LIMIT = 1_000_000  # seven of those


@pytest.fixture(scope="module")
def shared_options():
    row = model_row()
    row["config"] |= {"maxInlineRequestImageBytes": LIMIT, "inlineImageOffloadByteQuantum": LIMIT // 2}
    return {"lean": True, "patches": [row]}


def images_in(request):
    blocks = (block for message in request.messages for block in message["content"])
    return [base64.b64decode(block["source"]["data"]) for block in blocks if block["type"] == "image"]


def show(chat, count):
    """A turn with new images, then one without. Returns the images."""
    pictures = [png(size=SIZE, noisy=True) for _ in range(count)]
    assert images_in(chat.ask("Look at these.", images=pictures))[-count:] == pictures
    chat.ask()
    return pictures


def cut_and_bring_back(chat, counts):
    """Omit each batch of images, and then undo all of that. Returns the images."""
    pictures, omits = [], []
    for count in counts:
        pictures += show(chat, count)
        omits.append(chat.post("omit", first=chat.turns - 1)["id"])
    for name in omits:
        chat.post("undo", id=name)
    return pictures


@pytest.fixture
def chat(shared_host, model):
    return Chat(shared_host, model).fill(1, steps=0)


def test_over_the_limit_the_oldest_restored_images_give_way(chat, shears):
    pictures = cut_and_bring_back(chat, [5, 5])
    sent = images_in(chat.ask())
    assert 0 < len(sent) < 8 and sent == pictures[-len(sent) :]
    assert images_in(chat.ask()) == images_in(chat.fork().ask()) == sent
    assert_reported_as_received(chat, chat.model.seen(session=chat.id))
    assert shears("request", chat.id).stdout.count("[An image that was taken out]") == len(pictures) - len(sent)
    assert chat.command("/compact")["kind"] == "success"


def test_just_under_the_limit_a_new_image_is_sent(chat):
    pictures = cut_and_bring_back(chat, [4, 3])
    assert images_in(chat.ask()) == pictures
    show(chat, 1)
    assert not chat.host.events(chat.id, "image/offload")


def test_undropped_images_give_way_to_a_new_one(chat):
    show(chat, 5)
    chat.post("drop", first=2)
    show(chat, 5)
    chat.post("undrop", all=True)
    show(chat, 1)
    assert_reported_as_received(chat, chat.model.seen(session=chat.id))


def test_the_images_of_a_rewritten_prompt_give_way_too(chat):
    show(chat, 6)
    chat.post("edits/put", messageId=chat.prompt_id(2), text="My words.")
    chat.ask()
    show(chat, 3)


def test_an_edit_that_brings_back_more_than_a_host_takes_by_default_says_so(home, shears):
    photo = image()
    photo["attachment"]["bytes"] = 2_400_000
    log = LogBuilder(home)
    for _ in range(3):
        log.turn([photo] * 4)
    path = log.write()
    shears("drop", path, "--from", 1, "--to", 3)
    assert "too-many-images" not in shears.json("undrop", path, "--from", 1)["warnings"]
    assert "22 MB" in shears.json("undrop", path, "--from", 2, "--dry")["warnings"]["too-many-images"]
