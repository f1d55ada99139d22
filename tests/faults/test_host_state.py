"""What we report follows the host: its settings, its model, where its logs are, and what it would not reload."""

import pytest
from faults.rig import probe, status, until
from support.wire import Chat, turns_in


@pytest.mark.parametrize(
    ("config", "names"),
    [
        (
            "{autopilot: on, enabled: no, cachePriceRatio: 0, maxChars: [1], dataDir: ~edits, recal: never}",
            ["autopilot", "enabled", "cachePriceRatio", "maxChars", "dataDir", "recal"],
        ),
        ("off", ["config"]),
    ],
)
def test_bad_settings_are_named_while_edits_go_on_applying(shared_host, model, shears, patch_file, config, names):
    chat = Chat(shared_host, model).fill(3, steps=0)
    chat.post("drop", first=1)
    patch_file.write_text(f"- id: shears\n  config: {config}\n")
    shared_host.restart()
    assert turns_in(chat.ask()) == [2, 3]
    reports = [shears("drop", chat.id, "--from", 2).stderr, shears("doctor", check=False).stdout]
    if names != ["config"]:  # the host hands the plugin nothing of a config that is no mapping
        reports.append(status(shared_host).json["problem"]["message"])
    assert [name for name in names for report in reports if f"{name} (" not in report] == []
    assert turns_in(chat.ask()) == [3]


def test_a_row_disabled_with_no_is_disabled_for_the_cli_too(shared_host, model, shears, patch_file):
    chat = Chat(shared_host, model).fill(2, steps=0)
    patch_file.write_text("- id: shears\n  disabled: no\n")
    until(lambda: status(shared_host).status == 404)
    assert "switched off" in shears("drop", chat.id, "--from", 1, check=False).stderr


def test_a_smaller_window_counts_before_any_request_has_gone_to_it(shared_host, model, shears, select_model):
    host = shared_host
    chat, flown = (Chat(host, model).fill(8, lines=250) for _ in range(2))
    flown.post("autopilot/set", enabled=True)
    assert chat.get("state")["tokens"] > 32_000 and turns_in(flown.ask()) == list(range(1, 9))

    select_model(chat, "small")
    assert chat.get("state")["window"] == shears.json("context", chat.id)["window"] == 32_000
    select_model(chat, "deepseek-flash")
    assert chat.get("state")["window"] == 1_000_000

    select_model(chat, "small")
    select_model(flown, "small")
    host.stop()
    assert shears.json("trim", chat.id, "--fit", "50%")["tokens_after"] <= 16_000
    host.start()
    for request in (chat.ask(), flown.ask()):
        assert request.body["model"] == "small" and model.count(request.text) < 32_000 * 0.6
    assert "trim" in dict(flown.history()) or "shrink" in dict(flown.history())


def test_relocated_sessions_are_found_by_the_host_and_the_cli(make_host, model, shears, tmp_path):
    root = tmp_path / "别处"
    host = make_host(patches=[{"id": "session-persistence-jsonl", "config": {"root": str(root)}}])
    chat = Chat(host, model).fill(3, steps=0)
    chat.post("drop", first=1)
    shears("drop", "latest", "--from", 2)
    assert turns_in(chat.ask()) == [3] and not (host.home / "sessions").exists()
    assert shears.json("doctor")[1]["detail"] == str(root)


def test_latest_is_never_an_archived_session(shared_host, model, shears):
    kept = Chat(shared_host, model).turn("the one in use", steps=0)
    archived = Chat(shared_host, model).turn("put away", steps=0)
    shared_host.call("workspace/archiveSession", request={"sessionId": archived.id})
    assert shears.json("turns", "latest") == shears.json("turns", kept.id) != shears.json("turns", archived.id)


def test_an_edit_that_the_host_would_not_reload_is_not_written(shared_host, model):
    host = shared_host
    chat = Chat(host, model).fill(3)
    before = chat.log_bytes()
    errors = probe(host, "appendBadly", sessionId=chat.id, module=(host.profile / "node_modules/dsh-shears").as_uri())
    assert [(error["code"], error["key"]) for error in errors] == [("host-refused", "error.host-refused.reload")] * 2
    assert "part a tool call" in errors[0]["message"] and "outside an open turn" in errors[1]["details"]["cause"]
    host.events(chat.id)
    assert chat.log_bytes() == before
    assert turns_in(chat.ask()) == [1, 2, 3]
