"""Which prompts get a reminder, and what is in it."""

import pytest

from dsh_shears.conversation.tokens import text_tokens
from dsh_shears.recall.everyday import subjects
from dsh_shears.recall.index import Index
from dsh_shears.recall.ranking import document
from dsh_shears.recall.reminding import LABEL_TOKENS, choose, quoted

KEY = "老周把一把铜钥匙塞进你手里，说它能开西厢的柜子。"
THIMBLE = "Mara drops the thimble into the well."
GAP = ["你看了看窗外，叹了口气。", "You nod and walk to the window."] * 6
SCENE = ["我走进厨房。", "灶上的水壶正在冒汽。"]


def reminder(history, prompt, *, recent=SCENE, present="", budget=950):
    """`history` is folded, and `recent` is not."""
    texts, index = [*history, *recent], Index()
    index.put(document(seq, talk=text, work="", calls_a_tool=False) for seq, text in enumerate(texts))
    folded = set(range(len(history)))
    quotes = choose(index, range(len(texts)), folded, prompt=prompt, recent=recent, present=present, budget=budget)
    return [quoted(texts[quote.seq], quote) for quote in quotes]


def apart(*texts):
    return [each for text in texts for each in (*GAP, text)] + GAP


@pytest.mark.parametrize(
    ("text", "found"),
    [("我点点头，看了看窗外。", set()), ("我掏出钥匙", {"钥匙"}), ("I smiled, taking Tim's ＵＳＢ", {"tim", "usb"})],
)
def test_everyday_words_are_no_subjects(text, found):
    assert subjects(text) == found


@pytest.mark.parametrize(
    ("prompt", "wanted", "other"),
    [
        ("我掏出老周给的钥匙，试着插进锁孔。", KEY, THIMBLE),
        ("钥匙是谁给的？", KEY, THIMBLE),
        ("I climb down after the thimble.", THIMBLE, KEY),
        ("I climb down after the ｔｈｉｍｂｌｅ.", THIMBLE, KEY),
    ],
)
def test_an_action_or_a_question_gets_what_it_names_and_no_more(prompt, wanted, other):
    found = reminder(apart(KEY, THIMBLE), prompt)
    assert wanted in found and other not in found


@pytest.mark.parametrize(
    "prompt",
    [
        "继续",
        "go on",
        "",
        '" * (',
        "我叹了口气，看了看窗外。",
        "I nod and walk to the window.",
        "我提起水壶。",
        "换个话题：装饰器怎么写？",
        "New topic: compare Postgres, Redis and Kafka, in a thimble.",
    ],
)
def test_going_on_the_scene_in_hand_and_a_new_subject_get_none(prompt):
    assert reminder(apart(KEY, THIMBLE), prompt) == []


def test_a_companion_is_looked_up_when_asked_about_and_not_when_spoken_to():
    history, recent = apart(*(f"柳七磨了第{n}回刀。" for n in range(9)), "柳七怕狗。"), ["柳七跟在后面。"]
    assert "柳七怕狗。" in reminder(history, "柳七怕什么？", recent=recent)
    assert reminder(history, "柳七，你冷吗？", recent=recent) == reminder(history, "我看着柳七。", recent=recent) == []


def test_a_pronoun_stands_for_the_talk_before_it():
    assert KEY in reminder(apart(KEY, THIMBLE), "他当时是怎么讲的？", recent=["门外站着老周。"])


def test_an_old_thing_that_the_last_answer_brought_up_is_looked_up():
    assert KEY in reminder(apart(KEY), "我把老周的钥匙递过去。", recent=["她问起老周的钥匙。"])


def test_a_subject_at_the_end_of_a_long_prompt_counts():
    gestures = "，".join(a + b for a in "吃喝站躺靠蹲爬跑追退" for b in "抬低伸举放推抓握摸拍敲捡")
    assert KEY in reminder(apart(KEY), f"{gestures}，掏出钥匙。")


def test_a_later_change_comes_too_though_it_shares_no_word_with_the_prompt():
    moved = "That night the thimble is moved to the attic."
    found = reminder(apart("Mara hides a thimble in the lighthouse.", moved), "I row to the lighthouse.")
    assert found.index("Mara hides a thimble in the lighthouse.") < found.index(moved)


def test_the_last_mention_comes_even_when_better_matches_would_fill_the_budget():
    history = apart(*(f"第{n}天，铜钥匙还挂在老周腰上。" for n in range(20)), "钥匙掉进了河中。")
    found = reminder(history, "我问老周要铜钥匙。", budget=120)
    assert found[-1] == "钥匙掉进了河中。" and sum(LABEL_TOKENS + text_tokens(text) for text in found) <= 120


def test_what_the_request_has_is_not_added_again():
    history, prompt = apart(f"{KEY}柜子里是他的账本。"), "我掏出钥匙。"
    found = reminder(history, prompt, present=KEY)
    assert "柜子里是他的账本。" in found and KEY not in "".join(found)
    assert reminder(history, prompt, present="\n".join([KEY, *found])) == []


def test_of_a_long_answer_only_the_part_round_the_match_is_quoted_in_whole_sentences():
    filler = [f"Wave {n} breaks on the rocks below. " for n in range(300)]
    found = reminder(["".join([*filler[:150], THIMBLE, " ", *filler[150:]])], "I fetch the thimble.")
    assert THIMBLE in "".join(found) and "Wave 1 " not in "".join(found)
    assert all(text[0].isupper() and text.endswith(".") for text in found)
