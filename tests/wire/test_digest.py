"""What the model reads after a trim, by the size of the digest."""

import json
import random
import re

import pytest
from support.stories import CHINESE, STORIES
from support.wire import Chat, hand_off

from dsh_shears.demo.loopback import Reply

WORDS = ["".join(random.Random(n).sample("bcdfgklmaeiou", 6)) for n in range(2000)]


def tell_story(chat, model, turns=10):
    """Returns the sentences of the answers, none like another."""
    rng = random.Random(0)
    told = [[" ".join(rng.sample(WORDS, 9)).capitalize() + "." for _ in range(60)] for _ in range(turns)]
    for turn, answer in enumerate(told):
        model.queue(" ".join(answer))
        chat.ask(f"I walk on to place {turn}.")
    return [sentence for answer in told for sentence in answer]


def test_a_trim_of_coding_work_keeps_every_word_of_the_talk(chat, shears):
    chat.fill(8, lines=300)
    assert "keeps every word" in shears("trim", chat.id, "--keep", "0", "--dry").stdout
    outcome = chat.post("trim/run", keep="0")
    text = chat.ask().text
    assert all(f"question-{turn}." in text and f"answer-{turn}" in text for turn in range(1, 9))
    assert "file-1 line 250" not in text
    assert (outcome["talk_kept"], outcome["warnings"]) == (1, {})


def test_a_story_is_kept_by_the_size_given_and_notes_are_offered_with_their_price(chat, model, shears):
    told = tell_story(chat, model)[: 8 * 60]
    default = chat.post("trim/run", first=1, last=8, dry=True)
    assert default["talk_kept"] == pytest.approx(0.13, abs=0.02)
    assert re.search(r"--mode notes.*at about \$0\.\d+ each", default["warnings"]["notes-keep-more"])
    assert "notes-keep-more" in str(chat.preview({f"t{turn}": "digest" for turn in range(1, 9)}))
    for size in ("0", "30", "a lot"):
        assert chat.refused("trim/run", first=1, last=8, size=size)["code"] == "invalid-amount"
    assert chat.refused("trim/run", fit="5k", size="20%")["code"] == "invalid-body"

    outcome = json.loads(shears("trim", chat.id, "--from", "1", "--to", "8", "--size", "50%", "--json").stdout)
    text = chat.ask().text
    on_the_wire = sum(sentence in text for sentence in told) / len(told)
    assert 0.42 < on_the_wire < 0.5
    assert outcome["talk_kept"] == pytest.approx(on_the_wire, abs=0.02)


def test_a_fit_gives_its_digest_the_room_that_is_left(chat, model):
    chat.ask("Begin.")
    without_story = chat.get("state")["tokens"]
    told = tell_story(chat, model)
    target = int(0.3 * without_story + 0.7 * chat.get("state")["tokens"])
    assert 0.98 * target < chat.post("trim/run", fit=str(target))["tokens_after"] <= target
    text = chat.ask().text
    assert sum(sentence in text for sentence in told) > 0.55 * len(told)


def test_the_digest_of_a_short_session_holds_its_talk(chat, shears):
    chat.fill(6, steps=0)
    text = shears("digest", chat.id).stdout
    assert all(f"question-{turn}." in text and f"answer-{turn}" in text for turn in range(1, 7))


def test_a_summary_of_the_hosts_is_dated_and_no_longer_says_to_wait(chat, model):
    chat.fill(4, lines=100)
    model.queue(
        "## Intent\n- Move to Postgres.\n- Do not start implementing.\n## Next Step\n- Await approval.", kind="summary"
    )
    chat.command("/compact")
    chat.fill(4, lines=300)
    chat.post("trim/run", keep="0")
    text = chat.ask().text
    assert re.search(
        r"question-1\..*summary of turns 1-[34], as things stood then.*Postgres.*question-6\.", text, re.DOTALL
    )
    assert "start implementing" not in text and "Await approval" not in text


def test_a_step_that_only_thought_is_skipped_and_the_rest_of_the_selection_is_digested(shared_host, model):
    chat = Chat(shared_host, model).fill(2, lines=200)
    model.queue(Reply(calls=[chat.read("seen", 3)]), Reply(reasoning="Hm.", stop="max_tokens"))
    shared_host.prompt(chat.id, "Think.")
    chat.ask()
    preview = chat.preview({"t1": "digest", "t3s2": "digest"})["preview"]
    assert len(preview["ranges"]) == len(preview["skipped"]) == 1


def play(chat, story, turns):
    for number in turns:
        prompt, answer = story.turn(number)
        chat.model.queue(answer)
        chat.ask(prompt if number > 1 else story.card)


@pytest.mark.parametrize("language", STORIES)
def test_a_card_stays_whole_through_trims_and_hand_offs(chat, language):
    story = STORIES[language]
    for start in (1, 21):
        play(chat, story, range(start, start + 20))
        assert chat.post("trim/run", keep="0")["talk_kept"] < 1
    play(chat, story, [41])
    assert chat.last.text.count(story.card) == 1

    new = hand_off(chat, text=chat.post("handoff/draft")["text"])
    page = re.split("# The rest of|的其余内容", new.last.text)[0]
    assert all(each in page for each in (story.card, story.status.format(n=41, left=459), story.turn(41)[0]))
    play(new, story, range(42, 62))
    new.post("trim/run", keep="0")
    assert new.ask().text.count(story.card) == 1
    assert hand_off(new, text=new.post("handoff/draft")["text"]).last.text.count(story.card) == 1


def test_a_card_stays_whole_under_autopilot(chat, model):
    story = CHINESE._replace(scene=CHINESE.scene * 12)
    play(chat, story, [1])
    tokens = chat.get("state")["tokens"]
    chat.post("autopilot/set", enabled=True, threshold=str(tokens + 8000), target=str(tokens + 3000))
    play(chat, story, range(2, 30))
    assert len(chat.host.events(chat.id, "compaction/summary")) > 1
    assert all(request.text.count(story.card) == 1 for request in model.seen(session=chat.id))
