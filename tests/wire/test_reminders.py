"""Reminders, as they reach the model."""

import pytest
from support.retrying import retried
from support.sent import assert_reported_as_received
from support.tale import ASKS_DEBT, ASKS_KEY, HIDDEN, TALE, folded_tale, reminders, summarize
from support.wire import starts_with
from wire.hosts import with_settings


@pytest.fixture
def tale(chat):
    return folded_tale(chat)


def test_a_prompt_gets_what_it_depends_on_once_and_the_cache_holds(tale):
    plain = tale.ask("继续")
    assert HIDDEN not in plain.text and not reminders(plain)

    first = tale.turn(ASKS_KEY).last  # of two steps
    (text,) = reminders(first)
    assert "Turn 2, assistant: " in text and HIDDEN in text and "十七文" not in text
    assert first.text.index(HIDDEN) < first.text.index(ASKS_KEY) and starts_with(first, plain)

    again = tale.ask("那把铜钥匙，阿青到底藏在哪里了？")
    assert again.text.count(HIDDEN) == 1 and starts_with(again, first)
    other = tale.ask(ASKS_DEBT)
    assert "十七文" in reminders(other)[-1] and starts_with(other, again)
    assert reminders(tale.ask("换个话题：Python 的装饰器怎么写？")) == reminders(other)

    assert_reported_as_received(tale, tale.model.seen(session=tale.id))
    marked = [row["turn"] for row in tale.get("timeline")["requests"] for m in row["marks"] if "reminder" in str(m)]
    assert marked == tale.get("state")["reminded"] and {10, 12} <= set(marked) and not {9, 13} & set(marked)
    assert tale.get("context")["parts"]["reminders"] > 0


def test_a_session_that_we_have_not_folded_gets_none(chat):
    for prompt, answer in TALE:
        chat.turn(prompt, answer * 20, steps=0)
    assert chat.command("/compact")["kind"] == "success"
    chat.post("pins/put", text="说话简短。")
    assert not reminders(chat.ask(ASKS_KEY))


def test_the_next_cut_ends_them_and_its_undo_brings_the_same_request_back(tale):
    tale.turn(ASKS_KEY, "门开了。" * 200, steps=0).turn("继续", steps=0)
    before = tale.last
    summarize(tale, [8])
    assert not reminders(tale.ask("继续")) and not tale.get("reminders", turn=9)["sent"]
    tale.post("undo")
    assert starts_with(tale.ask("继续"), before)
    assert_reported_as_received(tale, tale.model.seen(session=tale.id))


def test_a_cut_behind_a_reminder_leaves_it(tale):
    before = tale.ask(ASKS_KEY)
    tale.turn("继续", steps=0).turn("继续", steps=0).post("omit", first=10)
    assert starts_with(tale.ask("继续"), before)


def test_a_drop_a_replacement_and_an_omit_reach_it(tale):
    tale.ask(ASKS_KEY)
    tale.post("replace", old="灯塔", new="老灯塔")
    (text,) = reminders(tale.ask("继续"))
    assert f"藏在老{HIDDEN}" in text and "老老" not in text
    assert f"藏在老{HIDDEN}" in str(tale.get("reminders", turn=9)["passages"])

    tale.post("drop", first=9)
    assert HIDDEN not in tale.ask("继续").text
    tale.post("undrop", first=9)
    assert HIDDEN in tale.ask("继续").text

    tale.post("omit", first=1, last=7)
    assert HIDDEN not in tale.ask(ASKS_KEY).text and not tale.get("reminders", turn=9)["passages"]


def test_what_was_dropped_or_is_unfolded_again_is_not_quoted(tale):
    tale.ask(ASKS_KEY)
    tale.post("undo")
    assert tale.ask("继续").text.count(HIDDEN) == 1
    tale.post("drop", first=2)
    summarize(tale, range(1, 8))
    assert HIDDEN not in tale.ask(ASKS_KEY).text


def test_a_retry_has_one_and_a_fork_keeps_its_parents(tale):
    first = tale.ask(ASKS_KEY)
    retried(tale)
    assert tale.last.messages == first.messages
    tale.ask(ASKS_DEBT)
    forked = tale.fork(10).ask("继续")
    assert starts_with(forked, first) and "十七文" not in forked.text


def test_the_switch_ends_them_and_past_requests_stay_as_they_were(tale):
    size = tale.ask(ASKS_KEY) and tale.post("trim/run", keep="0", dry=True)["tokens_before"]
    with with_settings(tale.host, reminders=False):
        assert tale.post("trim/run", keep="0", dry=True)["tokens_before"] < size
        assert not reminders(tale.ask(ASKS_DEBT))
    assert "十七文" in reminders(tale.ask(ASKS_DEBT))[0]
    assert_reported_as_received(tale, tale.model.seen(session=tale.id))
