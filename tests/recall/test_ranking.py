"""What `shears recall` finds, and in what order."""

import pytest
from support.logs import LogBuilder

from dsh_shears.dsh.host import DshHost
from dsh_shears.recall.index import Index
from dsh_shears.recall.ranking import document, rank
from dsh_shears.reports.recall import passages
from dsh_shears.session.workspace import Workspace
from dsh_shears.settings import Settings

FILLER = "".join(f"Step {n} of the survey went as planned. " for n in range(60))
TURNS = [
    ("Why is the invoice total wrong?", "The total is rounded twice, once in the ledger and once on export."),
    ("林晚后来去了哪里？", "她连夜离开客栈，搭船去了扬州，把玉佩留给了掌柜。"),
    ("数据库连不上", "原因是连接池太小，我把上限改成了 50，并给 retryPolicy 加了退避。"),
    ("Any news?", f"{FILLER}The lighthouse keeper hid the key under the third stair. {FILLER}"),
    ("What colour did you paint the boat?", "A deep teal, in the end."),
    ("家里养了什么", "一只叫团子的猫。"),
    ("Check the build", "It fails in getMarkdownTheme, see src/ui/theme.ts and ticket 7741-0923."),
    ("Check again", "Ticket 7741-0924 is about a theme too."),
]


@pytest.fixture
def find(home):
    log = LogBuilder(home)
    for prompt, answer in TURNS:
        log.turn(prompt, answer, reasoning="A private musing.")
    output = "ledger rounded export\n" * 20 + "sha=9f8e7d6c5b4a"
    log.turn("Run it", "Done.", tools=[("bash", {"command": "make 部署"}, output)])
    log.turn("Look back", "Done.", tools=[("shears_recall", {"query": "an earlier query"}, "Nothing.")])
    workspace = Workspace(DshHost(home), Settings())
    session = workspace.open(str(log.write()))
    yield lambda query: passages(session, query, limit=10)
    workspace.close()


@pytest.mark.parametrize(
    ("query", "passage"),
    [
        ("where does rounding happen in the ledger?", "rounded twice"),
        ("玉佩现在在谁手里", "留给了掌柜"),
        ("为什么要调大连接池", "连接池太小"),
        ("retry policy 怎么改的", "retryPolicy"),
        ("猫", "团子"),
        ("markdown theme failure", "getMarkdownTheme"),
        ("MarkdownTh", "getMarkdownTheme"),
        ("e7d6c5", "9f8e7d6c5b4a"),
        ("部署", "make 部署"),
    ],
)
def test_the_best_hit_answers_the_query(find, query, passage):
    assert passage in find(query)[0].excerpt


@pytest.mark.parametrize("query", ["who hides keys at the lighthouse", "keeper hid the KEY"])
def test_the_excerpt_is_the_passage_that_matched(find, query):
    excerpt = find(query)[0].excerpt
    assert "hid the key under the third stair" in excerpt and len(excerpt) < 650 and excerpt[0] == excerpt[-1] == "…"


def test_a_reply_is_found_by_the_words_of_its_question(find):
    assert "A deep teal, in the end." in [hit.excerpt for hit in find("the boat's colour")[:2]]


@pytest.mark.parametrize("query", ["rounded", "export ledger"])
def test_talk_comes_before_tool_output(find, query):
    hits = [hit for hit in find(query) if "ledger" in hit.excerpt]
    assert [hit.role for hit in hits] == ["assistant", "tool"]


@pytest.mark.parametrize(("query", "turns"), [("7741-0923", [7]), ("ui/theme.ts", [7]), ("7741-0925", [])])
def test_an_id_or_a_path_matches_whole_or_not_at_all(find, query, turns):
    assert [hit.turn for hit in find(query)] == turns


@pytest.mark.parametrize("query", ["musing", "an earlier query", "test agent"])
def test_reasoning_instructions_and_earlier_queries_are_not_searched(find, query):
    assert find(query) == []


@pytest.mark.parametrize(
    "query", ['"teal', "teal AND NOT (", "text: teal*", "NEAR(teal", "teal\0 ^ ・ ゛", "teal " * 999]
)
def test_nothing_in_a_query_is_syntax(find, query):
    assert "teal" in find(query)[0].excerpt


def best_of(texts, query):
    index, order = Index(), range(len(texts))
    index.put(document(seq, talk=text, work="", calls_a_tool=False) for seq, text in enumerate(texts))
    return [texts[hit.seq] for hit in rank(index, query, order, set(order), 5)]


@pytest.mark.parametrize(
    ("old", "new", "query"),
    [
        ("The request timeout is 30 s.", "Exports failed, so the timeout is 90 s now.", "what is the request timeout"),
        ("房租每月一千八。", "赵阿姨说，房租往后要两千一。", "房租每月多少"),
        ("We log with structlog.", "We switched from structlog to print.", "do we log with structlog"),
    ],
)
def test_a_later_state_comes_before_the_one_that_it_replaces(old, new, query):
    assert best_of([old, *["Fine."] * 12, new], query)[:2] == [new, old]


def test_later_figures_do_not_push_the_best_match_out():
    best, later = "The harbour bridge opened in 1932.", [f"The bridge was painted in {n}." for n in (1950, 1970, 1990)]
    talk = [each for said in (best, *later) for each in (said, *["Fine."] * 12)]
    assert best in best_of(talk, "when was the harbour bridge opened")[:2]


@pytest.mark.parametrize("later", ["Should the timeout be 90 s?", "The timeout looks fine to me."])
def test_a_question_or_a_mere_mention_replaces_nothing(later):
    old = "The request timeout is 30 s."
    assert best_of([old, *["Fine."] * 12, later], "what is the request timeout")[0] == old


@pytest.mark.parametrize(("text", "query"), [("型号是ＲＸ７８。", "rx78"), ("型号是 RX78。", "ＲＸ７８")])
def test_full_width_letters_match_plain_ones(text, query):
    assert best_of(["别的事。", text], query) == [text]


def test_an_earlier_asking_of_the_query_brings_its_reply_and_not_the_talk_round_it():
    before, asked, reply, far = "A key.", "Where is the brass key?", "The key is in a pot.", "The brass key is heavy."
    found = best_of([before, asked, reply, *["Fine."] * 12, far], asked)
    assert found[0] == asked and set(found[1:3]) == {reply, far}
