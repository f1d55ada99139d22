"""Pins with words or a depth, and lorebooks."""

import json
import re
import zlib
from base64 import b64encode

import pytest
from support.logs import LogBuilder
from support.offline import edit, fork_at, opened, story, text

from dsh_shears.edits.drop import DropRequest
from dsh_shears.edits.lorebook import LorebookRequest
from dsh_shears.edits.pin import PinRequest, UnpinRequest
from dsh_shears.edits.replace import ReplaceRequest
from dsh_shears.edits.undo import RedoRequest, UndoRequest
from dsh_shears.locale.errors import ShearsError
from dsh_shears.params import slash
from dsh_shears.reports.history import history
from dsh_shears.reports.pins import pins
from dsh_shears.text.mentions import folded, mentions
from dsh_shears.view import content


def say(log, prompt, answer="OK"):
    log.turn(prompt, answer)
    log.write()


def rows(log):
    return [(row.text, row.when, row.depth) for row in pins(opened(log)).pins]


def refusal(log, request):
    with pytest.raises(ShearsError) as caught:
        edit(log, request)
    return caught.value.key.removeprefix("error.")


@pytest.mark.parametrize(
    ("word", "said", "found"),
    [
        ("Ann", "Then ANN's turn came.", True),
        ("Ann", "Anna planned it.", False),
        ("Ann", "Anna met Ann", True),
        ("Ann", "我见到Ann了", True),
        ("Ann", "我见到Ａｎｎ了", True),
        ("caf", "a café", False),
        ("old mill", "the old\n  mill", True),
        ("C++", "in C++17", True),
        ("d'Arc", "Jeanne d’Arc", True),
        ("林晚", "2个林晚a", True),
        ("林晚", "林中的晚上", False),
        ("アリス", "アリスは来た", True),
        ("мир", "мирный", False),
    ],
)
def test_a_word_is_whole_only_where_the_script_has_spaces(word, said, found):
    assert mentions(folded(said), word) is found


def test_words_are_looked_for_in_the_talk_as_the_model_reads_it(home):
    log = story(home, 3)
    for word in "q1", "q2", "a2", "file3", "Beth":
        edit(log, PinRequest(text=f"about-{word}", when=[word]))

    def sent():
        return [row.when[0] for row in pins(opened(log)).pins if row.sent and row.text in text(log)]

    assert sent() == ["a2"]  # with the coming prompt, a2, q3 and a3 are the last four
    edit(log, DropRequest(first=3))
    assert sent() == ["q2", "a2"]
    edit(log, ReplaceRequest(old="Beth", new="Cleo"))
    say(log, "Where is Cleo?")
    assert sent() == ["a2", "Cleo"]


@pytest.mark.parametrize(("depth", "before"), [(0, "call"), (1, "q3."), (2, "call"), (3, "q2."), (99, "q1.")])
def test_a_depth_counts_prompts_and_whole_answers(home, depth, before):
    log = story(home, 2)
    log.start_turn()
    log.user("q3.")
    log.assistant(calls=[("one", "read", {}), ("two", "read", {})])
    log.result("one", "first")
    log.write()
    edit(log, PinRequest(text="Note.", depth=depth))
    view = opened(log).view
    at = next(at for at, item in enumerate(view.shown) if item.op == "pin")
    following = view.shown[at + 1]
    assert ("call" if following.calls else content.messages(view.log, [following])[0].text) == before
    assert following.turn == {0: 3, 1: 3, 2: 2, 3: 2, 99: 1}[depth] and not view.shown[at - 1].calls


def test_a_change_keeps_what_it_does_not_name(home):
    log = story(home, 1)
    name = edit(log, slash.parse(PinRequest, '--when 林晚，晚晚 --when "old mill" --depth 2 Text --when x')).id
    words = ["林晚", "晚晚", "old mill"]
    assert rows(log) == [("Text --when x", words, 2)]
    edit(log, PinRequest(id=name, text="New"))
    edit(log, PinRequest(id=name, depth=0))
    assert rows(log) == [("New", words, 0)]
    edit(log, PinRequest(id=name, reset=True))
    assert rows(log) == [("New", [], None)]
    assert refusal(log, PinRequest(text="x", when=[" "])) == "invalid-text.pin-words"
    assert refusal(log, PinRequest(text="x", depth=-1)) == "invalid-amount.pin-depth"


def test_pins_cannot_fill_the_window(home):
    log = LogBuilder(home)
    log.turn("Hello")
    log.request(window=4_000)
    for word in "mill", "forge":
        log.write()
        edit(log, PinRequest(text=f"{word} " * 700, when=[word]))
    say(log, "To the forge.", "And the mill.")
    assert [(row.sent, row.crowded) for row in pins(opened(log)).pins] == [(True, False), (False, True)]
    assert refusal(log, PinRequest(text="word " * 2_400)) == "pins-too-large.window"


BOOK = {
    "entries": {
        "0": {"key": ["a3", "/mi+ll/i"], "content": "The mill.", "comment": "Mill", "order": 2, "scanDepth": None},
        "1": {"key": [], "content": "It always rains.", "constant": True, "order": 1, "position": 0, "depth": 4},
        "2": {"key": ["林晚"], "keysecondary": ["剑"], "content": "{{user}}的师姐。", "position": 4, "depth": 2},
        "3": {"key": ["ghost"], "content": "Unused.", "disable": True},
        "4": {"key": ["/only/"], "content": "By pattern."},
        "5": {"key": {}, "content": "Odd."},
    }
}
CARD = {
    "spec": "chara_card_v3",
    "data": {
        "name": "Mira",
        "character_book": {
            "entries": [
                {"keys": ["{{char}}"], "content": "{{Char}} rows.", "enabled": True, "insertion_order": 1},
                {
                    "keys": ["oar"],
                    "content": "@@role user\nAsh wood.",
                    "position": "after_char",
                    "extensions": {"position": 4, "depth": 0, "probability": 50, "sticky": None},
                },
                {"keys": ["sail"], "content": "None.", "enabled": False},
            ]
        },
    },
}


def book(value=BOOK):
    return LorebookRequest(file=json.dumps(value).encode(), name="valley")


def png(**texts):
    chunks = [b"IHDR" + bytes(13), *(b"tEXt%b\0%b" % (key.encode(), text) for key, text in texts.items()), b"IEND"]
    return b"\x89PNG\r\n\x1a\n" + b"".join((len(c) - 4).to_bytes(4) + c + zlib.crc32(c).to_bytes(4) for c in chunks)


def losses(outcome):
    listed = {code: words.params.get("entries") for code, words in outcome.cautions.items()}
    return {code.removeprefix("lore-"): entries for code, entries in listed.items() if entries}


def test_a_lorebook_is_one_entry_and_lists_what_it_could_not_carry_over(home):
    log = story(home, 3)
    outcome = edit(log, book())
    assert rows(log) == [("It always rains.", [], None), ("The mill.", ["a3"], None), ("{{user}}的师姐。", ["林晚"], 2)]
    assert losses(outcome) == {
        **{"disabled": ["ghost"], "wordless": ["/only/"], "malformed": ["#6"]},
        **{"pattern": ["Mill"], "filter": ["林晚"], "macro": ["林晚"]},
    }
    assert edit(log, book()).state == "unchanged" and history(opened(log)).total == 1
    assert "The mill." in text(log) and "师姐" not in text(log) and rows(fork_at(log, 1, "fork")) == rows(log)


def test_entries_of_one_order_go_by_their_number_and_not_by_their_place_in_the_file(home):
    log = story(home, 1)
    edit(log, book({"entries": {name: {"content": name, "constant": True} for name in ("10", "9", "1")}}))
    assert [row[0] for row in rows(log)] == ["1", "9", "10"]


def test_a_hand_off_takes_along_the_entries_that_are_left(home):
    log = story(home, 1)
    name = edit(log, book()).id
    edit(log, UnpinRequest(id=f"{name}-2"))
    now = opened(log).now
    along = now.edits[name].handed_on(now.view.effects)
    assert [entry.text for entry in along.entries] == ["It always rains.", "{{user}}的师姐。"]


def test_undo_takes_the_book_but_not_what_the_user_made_of_it(home):
    log = story(home, 3)
    name = edit(log, book()).id
    edit(log, PinRequest(id=f"{name}-2", text="My mill."))
    edit(log, UnpinRequest(id=f"{name}-3"))
    assert "lore-changed" in edit(log, UndoRequest(id=name)).cautions and rows(log) == [("My mill.", ["a3"], None)]
    edit(log, RedoRequest())
    assert [row[0] for row in rows(log)] == ["My mill.", "It always rains."]


@pytest.mark.parametrize(
    "file",
    [
        json.dumps(CARD).encode("utf-8-sig"),
        json.dumps(CARD["data"], indent=2).replace("\n", "\r\n").encode("utf-16"),
        png(chara=b64encode(b"{}"), ccv3=b64encode(json.dumps(CARD).encode())),
    ],
    ids=["json", "flat", "png"],
)
def test_a_cards_book_is_read(home, file):
    log = story(home, 1)
    outcome = edit(log, LorebookRequest(file=file))
    assert rows(log) == [("Mira rows.", ["Mira"], None), ("Ash wood.", ["oar"], 0)]
    assert losses(outcome) == {"disabled": ["sail"], "chance": ["oar"], "macro": ["oar"]}


def test_what_is_no_lorebook_is_refused_with_the_cause(home):
    log = story(home, 1)
    for file, case in [
        (b"", "lore-json"),
        ('{"entries": "林"}'.encode("gbk"), "lore-json"),
        (b"[1]", "not-lore"),
        (b'{"name": "Mira", "first_mes": "Hi"}', "no-book"),
        (png(), "no-card"),
    ]:
        assert refusal(log, LorebookRequest(file=file)) == f"unreadable-import.{case}"


def test_a_large_book_sends_only_what_has_come_up(home):
    log = story(home, 1)
    entries = [{"key": [f"地名{n}号", f"place{n}"], "content": f"<{n}>" + "山" * 500} for n in range(2_000)]
    assert edit(log, book({"entries": entries})).tokens_after < 5_000
    say(log, "去地名7号", "Then place1999.")
    assert re.findall(r"<(\d+)>", text(log)) == ["7", "1999"]
