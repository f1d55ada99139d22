"""Undo takes back the last thing that the user did, redo makes it again, and a route does only what it was told."""

from support.wire import turns_in


def test_the_slash_commands_walk_back_and_forward(chat):
    chat.fill(4, steps=0)
    for line in ("/drop 1", "/drop 2-3", "/undrop 3", "/pin Use tabs."):
        chat.command(line)
    (pin,) = chat.get("pins/list")["pins"]
    chat.command(f"/unpin {pin['id']}")
    assert pin["id"] in chat.command("/undo")["text"] and "Use tabs." in chat.ask().text
    for left in ([3, 4], [4], [2, 3, 4]):
        assert chat.command("/undo")["kind"] == "success" and turns_in(chat.ask()) == left
    assert chat.command("/redo")["kind"] == "success" and turns_in(chat.ask()) == [4]


def test_a_paid_summary_is_made_again_with_no_new_call(chat, model):
    chat.fill(3, lines=200)
    model.queue("The paid summary.", kind="summary")
    chat.post("preview/apply", previewId=chat.preview({"t1": "summarize", "t2": "summarize"})["preview"]["id"])
    chat.post("undo")
    assert "The paid summary." not in chat.ask().text
    chat.post("redo")
    assert turns_in(chat.ask()) == [3] and "The paid summary." in chat.last.text
    assert len(model.seen("summary")) == 1


def test_a_field_that_a_route_does_not_know_is_refused_and_changes_nothing(chat):
    chat.fill(4, lines=200).post("drop", first=1)
    for route, body in [
        ("drop", {"from": 2, "dryRun": True}),
        ("omit", {"from": 2, "dry_run": True}),
        ("undo", {"editId": "nothing"}),
        ("undo", {"id": ""}),
        ("trim/run", {"turns": [2]}),
        ("shrink", {"seq": 12}),
    ]:
        assert chat.try_post(route, **body).status == 400, (route, body)
    assert chat.history() == [("drop", "active")] and turns_in(chat.ask()) == [2, 3, 4]
