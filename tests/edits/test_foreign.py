import json

import pytest

from dsh_shears.locale.errors import ShearsError
from dsh_shears.locale.phrase import phrase
from dsh_shears.other_plugins.files import ForeignDrop, ForeignRewrite, Skipped, read_message_edits, read_scalpel

RULES = '{\n"version": 1,\n"sessions": {"会话": {"dropTurns": [[5, 7]], "dryRun": false}}\n}'


@pytest.fixture
def file(tmp_path):
    def write(content):
        if isinstance(content, dict):
            content = json.dumps({"version": 1, "sessions": content})
        path = tmp_path / "旧 file.json"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.mark.parametrize(
    "content",
    [
        RULES,
        RULES.encode("utf-8-sig"),
        RULES.replace("\n", "\r\n").encode("utf-16"),
        RULES.replace("]],", ']], // the "old" topic\n /* a\n b */'),
        RULES.replace("7]]", "7,],]").replace("false}", "false,\n}"),
        RULES.replace("false", 'false, "why": "see http://x/*,]"'),
        RULES.replace('"version": 1,', "").replace(', "dryRun": false', ""),
        RULES.replace("会话", " 会话 "),
    ],
)
def test_rules_are_read_as_people_type_and_save_them(file, content):
    assert read_scalpel(file(content)) == ([ForeignDrop("会话", 5, 7)], [])


@pytest.mark.parametrize(
    ("item", "turns"),
    [(5, (5, 5)), ([5], (5, 5)), ([5, None], (5, 5)), ([7, 5], (5, 7)), (["5", 7.0], (5, 7)), ([0, 3], (1, 3))],
)
def test_every_form_of_range_that_scalpel_takes_is_read(file, item, turns):
    assert read_scalpel(file({"s": {"dropTurns": [item]}})) == ([ForeignDrop("s", *turns)], [])


@pytest.mark.parametrize(
    "item", ["5-7", [], [1, 2, 3], [None, 3], [1.5, 3], True, 0, -2, [1, float("inf")], {}, 10**30]
)
def test_a_bad_range_is_reported_and_hides_no_other(file, item):
    drops, [skipped] = read_scalpel(file({"s": {"dropTurns": [item, [8, 9]]}}))
    assert drops == [ForeignDrop("s", 8, 9)]
    assert (skipped.session, skipped.entry) == ("s", json.dumps(item))


@pytest.mark.parametrize(
    ("rule", "reason"),
    [
        ({"dropTurns": [2], "dryRun": True}, "dry-run"),
        ({"dropTurns": [2], "dryRun": "true"}, "dry-run"),
        ({"dropTurns": [2], "dryRun": "maybe"}, "dryRun"),
        ({"dropTurns": [2], "dry_run": True}, '"dry_run" may mean a dry run'),
        ({"dropturns": [2]}, "dropTurns"),
        ({"dropTurns": "2"}, "dropTurns"),
        ([[2, 3]], "must be an object"),
    ],
)
def test_a_dry_or_doubtful_rule_is_never_activated(file, rule, reason):
    drops, [skipped] = read_scalpel(file({"bad": rule, "good": {"dropTurns": [1]}}))
    assert drops == [ForeignDrop("good", 1, 1)]
    assert skipped.session == "bad"
    assert reason in str(skipped.reason)


def test_an_entry_hidden_by_a_repeated_key_is_reported(file):
    path = file('{"sessions": {"s": {"dropTurns": [1]}, "s": {"dropTurns": [2], "dropTurns": [3]}}}')
    drops, skipped = read_scalpel(path)
    assert drops == [ForeignDrop("s", 3, 3)]
    assert [each.entry for each in skipped] == ['{"dropTurns": [1]}', '{"dropTurns": [2]}']


@pytest.mark.parametrize("read", [read_scalpel, read_message_edits])
@pytest.mark.parametrize(
    ("content", "code", "cause"),
    [
        (
            RULES.replace("5, 7", "5，7"),
            "unreadable-import",
            "line 3: Expecting ',' delimiter at column 37, found '，'",
        ),
        ("/* a\nb */\n{]", "unreadable-import", "line 3"),
        (RULES.encode("gbk"), "unreadable-import", "line 3: this is not UTF-8"),
        ("", "unreadable-import", "line 1"),
        ("[]", "unreadable-import", "not a JSON object"),
        pytest.param("[" * 200_000, "unreadable-import", "too deep", id="deep"),
        ('{"version": 1, "sessions": []}', "unreadable-import", '"sessions"'),
        (RULES.replace(": 1", ": 2"), "unknown-import-version", '"version" is 2'),
    ],
)
def test_a_file_that_cannot_be_understood_is_refused_with_place_and_cause(file, read, content, code, cause):
    path = file(content)
    with pytest.raises(ShearsError) as caught:
        read(path)
    assert caught.value.code == code
    assert str(caught.value).startswith(str(path))
    assert cause in str(caught.value)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(ShearsError, match=r"absent\.json"):
        read_scalpel(tmp_path / "absent.json")


def test_rewrites_are_read_verbatim_and_bad_ones_reported(file):
    text = ' 她说 "a // b" /* c */ [1,] \\ \ud83d\n'
    edits = {
        "m1": {"messageId": "m1", "text": text, "original": "旧", "version": "v", "createdAt": 1, "updatedAt": 2},
        "m2": {"text": 5},
        "m3": {"text": " "},
        "m4": {"text": "new"},
    }
    assert read_message_edits(file({"s": edits})) == (
        [ForeignRewrite("s", "m1", text.replace("\ud83d", "\ufffd")), ForeignRewrite("s", "m4", "new")],
        [
            Skipped("s", "m2", phrase("import.bad-rewrite", cause="Expected `str`, got `int` - at `$.text`")),
            Skipped("s", "m3", phrase("import.empty")),
        ],
    )
