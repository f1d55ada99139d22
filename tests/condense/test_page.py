"""The first page of a hand-off."""

import re

import pytest
from support.stories import CHINESE, STORIES
from support.talk import Talk

from dsh_shears.condense.digest import Size, digest
from dsh_shears.conversation.tokens import text_tokens
from dsh_shears.dsh.tools import exchanges

FAIL = "Error: no remote\n[exit code: 1]"


def handed(history):
    endings = {history[-1].turn: "completed"}
    return digest(history, exchanges(history), Size(600, text_tokens, 600), endings=endings, handoff=True)


def parts(history):
    """The page's text by heading."""
    return dict(re.findall(r"\n## (.*)\n((?s:.*?))(?=\n\n## |\Z)", handed(history).page))


def coding():
    history = Talk().user("hi").answer("Hello.").user("Port the billing service to Postgres.")
    history.edit("src/db.py", "a", "b").bash("make docs", FAIL).answer("The schema is **ported**.")
    history.user("The docs build now. Add a migration.").edit("src/migrate.py", "a", "b").edit("PLAN.md", "a", "b")
    history.answer("## Result\nThe migration is added.").user("Test it and deploy it.").bash("pytest", "3 passed")
    history.tool("todo_write", "ok", todos=[{"content": "Tag the release", "status": "pending"}])
    return history.bash("make deploy", FAIL).answer("The deploy needs a remote.")


def test_work_opens_with_its_goal_last_exchange_results_open_points_and_files():
    assert parts(coding()) == {
        "The goal at the start": "[2] User: Port the billing service to Postgres.",
        "The last exchange": "[4] User: Test it and deploy it.\n[4] AI: The deploy needs a remote.",
        "What was done last": "- [2] User: Port the billing service to Postgres. AI: The schema is ported.\n"
        "- [3] User: The docs build now. Add a migration. AI: The migration is added.\n"
        "- [4] `pytest` printed «3 passed»",
        "What is open": "- `make deploy` failed when last tried, in turn 4: «Error: no remote»\n"
        "- To do (list of turn 4): «Tag the release»",
        "Files changed, the latest first": "- «PLAN.md»\n- «src/{migrate.py, db.py}»",
    }


def test_the_digest_does_not_repeat_what_the_page_has_whole():
    text = handed(coding()).text
    assert "The migration is added." in text
    assert not re.search("Port the billing|needs a remote|Tag the release", text)


def test_a_last_word_of_assent_comes_with_the_request_before_it():
    last = parts(coding().user("ok").answer("👍"))["The last exchange"]
    assert "Test it and deploy it." in last and last.endswith("[5] AI: 👍")


def test_a_long_session_still_has_one_page():
    history = Talk()
    for n in range(200):
        history.user(f"Move module {n}. " + "It has some history. " * 200).edit(f"src/part_{n}/module.py", "a", "b")
        history.answer("It went well. " * 400 + f"Module {n} is moved.")
    page = handed(history).page
    assert text_tokens(page) < 1800
    assert "Move module 199." in page and "Module 199 is moved." in page and page.endswith(" more")


@pytest.mark.parametrize("language", STORIES)
def test_a_story_opens_with_its_card_its_latest_status_and_its_last_exchange(language):
    story = STORIES[language]
    made = handed(story.talk(40))
    wanted = story.card, story.status.format(n=40, left=460), story.turn(40)[0], story.scene.format(n=40)
    places = [made.page.index(each) for each in wanted]
    assert places == sorted(places)
    assert story.card[:15] not in made.text and not re.search("银两|Fuel", made.text)


def test_a_long_status_block_is_whole_in_a_small_digest():
    status = "【状态栏】\n银两：{left}两\n" + "\n".join(
        f"物品{c}：一件很旧的东西，来历不明" for c in "甲乙丙丁戊己庚辛壬癸子丑寅卯"
    )
    history = CHINESE._replace(status=status).talk(12)
    assert status.format(left=488) in digest(history, [], Size(600, text_tokens, 300)).text


@pytest.mark.parametrize(
    "status",
    [
        "```\n时间：子时\n好感度：{n}/100\n心情：警惕。\n```",
        "<status>\nHP: {n}/20\nGold: 4\n</status>",
        "| 属性 | 值 |\n|---|---|\n| 生命 | {n} |\n| 金币 | 12 |",
        "📍 地点：客栈 ｜ ❤️ 好感：{n} ｜ 💰 银两：12",
        "[HP {n}/20 | MP 4 | Gold 30]",
        "<details><summary>状态栏</summary>\n\n- 服装：长裙。\n- **自语**：“还不走……”\n- 好感：{n}\n</details>",
        "地点：客栈\n内心想法：“他怎么还不走。”\n衣着：长裙\n好感度：{n}",
        "【时间】傍晚\n【地点】客栈\n【好感度】{n}",
        "状态：体力 {n}/100，灵石 12",
    ],
)
def test_a_status_block_is_known_by_its_fields(status):
    history = CHINESE._replace(status=f"{status}\n\n你要怎么做？").talk(9).user("（OOC：先停一下）").answer("好的。")
    assert f'（第 9 轮）\n"""\n{status.format(n=9)}\n"""' in handed(history).page


@pytest.mark.parametrize("ending", ["沈青梧：“走吧。”\n老周：“好。”\n小二：“慢走。”", "1. 推门\n2. 上楼\n3. 离开"])
def test_speech_and_choices_are_no_status_block(ending):
    assert "最新的状态栏" not in handed(CHINESE._replace(status=ending).talk(9)).page


def test_the_card_outlasts_one_hand_off_after_another():
    first = handed(CHINESE.talk())
    history = Talk().summary(f"{first.page}\n\n{first.text}").user("我上楼。").answer("楼上没有人。")
    second = handed(history)
    assert second.page.count(CHINESE.card) == 1 and CHINESE.card[:15] not in second.text
    assert "银两：460两" in second.page
